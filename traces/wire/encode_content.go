package wire

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// part is a piece of text or an image, in any of the formats.
type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitzero"`
	ImageURL any    `json:"image_url,omitzero"`
	Detail   string `json:"detail,omitzero"`
	Source   any    `json:"source,omitzero"`
	markFields
}

type markFields struct {
	CacheControl    jsontext.Value `json:"cache_control,omitzero"`
	CacheBreakpoint jsontext.Value `json:"prompt_cache_breakpoint,omitzero"`
}

func (m Mark) fields() markFields {
	switch m {
	case CacheControl:
		return markFields{CacheControl: jsontext.Value(`{"type":"ephemeral"}`)}
	case CacheBreakpoint:
		return markFields{CacheBreakpoint: jsontext.Value(`{"mode":"explicit"}`)}
	}
	return markFields{}
}

// parts splits a message's text at its images, and marks the last part.
func parts(m *trace.Message, textType string, image func(url string) part, mark Mark) []part {
	var all []part
	start := 0
	textUpTo := func(end int) {
		end = min(max(end, start), len(m.Text))
		if !isBlank(m.Text[start:end]) {
			all = append(all, part{Type: textType, Text: m.Text[start:end]})
		}
		start = end
	}
	for _, picture := range m.Images {
		textUpTo(picture.At)
		all = append(all, image(picture.URL))
	}
	textUpTo(len(m.Text))
	if len(all) > 0 {
		all[len(all)-1].markFields = mark.fields()
	}
	return all
}

// content is the message's text as a plain string, which every server takes, unless only parts will do.
func content(m *trace.Message, textType string, image func(url string) part, mark Mark) any {
	if len(m.Images) == 0 && mark == NoMark {
		return m.Text
	}
	return parts(m, textType, image, mark)
}

// arguments are sent as the model wrote them wherever the endpoint allows.
func (d Dialect) arguments(call trace.Call) string {
	if isBlank(call.Arguments) {
		return "{}"
	}
	value := jsontext.Value(call.Arguments)
	if !d.ObjectArguments || value.Kind() == '{' && value.IsValid(lenient) {
		return call.Arguments
	}
	quoted, _ := jsontext.AppendQuote(nil, call.Arguments) // Its only error is for bytes that it has replaced.
	return `{"raw_arguments":` + string(quoted) + `}`
}

// signed returns the reasoning of one wire format that should go back to the model.
func (d Dialect) signed(m *trace.Message, wire string) []jsontext.Value {
	var kept []jsontext.Value
	for _, signed := range m.Signed {
		if d.KeepReasoning && signed.Wire == wire && !isAbsent(signed.Data) {
			kept = append(kept, jsontext.Value(signed.Data))
		}
	}
	return kept
}

// The values of trace.Signed.Wire.
const (
	signedByChat      = "chat"
	signedByResponses = "responses"
	signedByAnthropic = "anthropic"
	signedByGemini    = "gemini"
)

const (
	// emptyTurn stands for empty text where that is refused. To drop the turn would merge its neighbours.
	emptyTurn = "(empty)"
	// noSignature is what Google documents for a call that Gemini did not make.
	noSignature = "skip_thought_signature_validator"
)

// imagesOfResult introduces a result's images where they must follow in a user turn.
func imagesOfResult(m *trace.Message) string {
	return "Images from the result of call " + m.CallID + ":"
}
