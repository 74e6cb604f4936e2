package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

var callPath = regexp.MustCompile(`^(.*?)/+(?:(chat/completions|responses|messages)|models/([^:]+):(?:streamG|g)enerateContent)/?$`)

// Route reads the path of a call to a model, and gives no API for any other. Only Gemini's paths name the model.
func Route(path string) (api API, base, model string) {
	match := callPath.FindStringSubmatch(path)
	switch {
	case match == nil, strings.Contains(match[1], "/threads/"):
		return "", "", ""
	case match[3] != "":
		return Gemini, match[1], match[3]
	case match[2] == "chat/completions":
		return Chat, match[1], ""
	}
	return API(match[2]), match[1], ""
}

// historyFields name each format's list of messages.
var historyFields = map[API]string{Chat: "messages", Responses: "input", Messages: "messages", Gemini: "contents"}

// IsKnown reports whether a name from a file is that of a wire format.
func (a API) IsKnown() bool { return historyFields[a] != "" }

// SplitRequest takes a request's body apart in one pass, and changes nothing in it but to make a lone message a list.
// The request shares the body's bytes.
func SplitRequest(api API, body []byte) (*trace.Request, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), lenient)
	var err error
	next := func() []byte {
		value, valueErr := decoder.ReadValue()
		end := int(decoder.InputOffset())
		err = cmp.Or(err, valueErr)
		return body[end-len(value) : end : end]
	}
	passes := func(kind jsontext.Kind) bool {
		if decoder.PeekKind() != kind {
			return false
		}
		_, _ = decoder.ReadToken() // It is a bracket.
		return true
	}
	r, hasHistory := &trace.Request{API: string(api), Fields: map[string]json.RawMessage{}}, false
	if !passes('{') {
		return nil, errors.New("the request is not a JSON object")
	}
	for err == nil && !passes('}') {
		if name := loose.Maybe[string](next()); name != historyFields[api] {
			r.Fields[name] = next()
			continue
		}
		switch hasHistory = true; {
		case passes('['):
			for err == nil && !passes(']') {
				r.History = r.History.Then(next())
			}
		case decoder.PeekKind() == '"':
			r.History = r.History.Then(slices.Concat([]byte(`{"role":"user","content":`), next(), []byte("}")))
		default:
			r.History = r.History.Then(next())
		}
	}
	if err == nil && !hasHistory {
		err = errors.New("the request has no messages")
	}
	return r, err
}

// Field returns the first of these fields that a request has.
func Field(r *trace.Request, names ...string) loose.Raw {
	for _, name := range names {
		if value := loose.Raw(r.Fields[name]); !loose.IsNull(value) {
			return value
		}
	}
	return nil
}

// Instructions returns the field that holds the system prompt of a request, if its messages do not.
func Instructions(r *trace.Request) loose.Raw {
	return Field(r, "system", "instructions", "systemInstruction", "system_instruction")
}

// DecodeInstructions reads that field.
func DecodeInstructions(field loose.Raw) []*trace.Message {
	if parts := loose.Members(field)["parts"]; field.Kind() == '{' && parts != nil {
		field = parts
	}
	m := &trace.Message{Role: trace.System}
	if loose.Maybe[*Content](field).Fill(m, paragraphs); m.Text == "" {
		return nil
	}
	return []*trace.Message{m}
}

// Decoded is what one item of a request's history says.
type Decoded struct {
	Messages []*trace.Message
	// Piece means that the item belongs to one response with any such item before it.
	Piece bool
	// Tools are added to the request's own.
	Tools *trace.Toolset
}

// DecodeItem reads one item of a request's history, as DecodeReply would have read it from the model.
func DecodeItem(api API, text loose.Raw) (d Decoded, err error) {
	if api == Responses {
		it, err := loose.Decode[item](text)
		if err != nil {
			return d, err
		}
		if it.Type == "additional_tools" {
			d.Tools, err = DecodeTools(api, it.Tools)
			return d, err
		}
		if it.Type == "agent_message" { // What one of Codex's agents tells another.
			it.Role = string(trace.User)
		}
		d.Messages, err = it.drafts(text)
		d.Piece = len(d.Messages) == 1 && d.Messages[0].Role == trace.Assistant
		return d, err
	}
	if api == Gemini {
		d.Messages = decodeGeminiContent(loose.Members(text))
		return d, nil
	}
	m, err := loose.Decode[Message](text)
	if err != nil {
		return d, err
	}
	separator := paragraphs
	if api != Messages && m.Role != string(trace.User) {
		separator = ""
	}
	d.Messages, err = m.Drafts(separator)
	return d, err
}

// decodeGeminiContent gives the results in a user's turn, and then whatever else that holds.
func decodeGeminiContent(content loose.Object) (messages []*trace.Message) {
	parts := loose.Maybe[[]loose.Raw](content["parts"])
	if content.Text("role") == "model" {
		return []*trace.Message{GeminiTurn(parts)}
	}
	said := &trace.Message{Role: trace.User}
	for _, text := range parts {
		part := loose.Members(text)
		result, inline := loose.Members(part.First("functionResponse", "function_response")), loose.Members(part.First("inlineData", "inline_data"))
		switch kind := inline.FirstText("mimeType", "mime_type"); {
		case result != nil:
			response := loose.Members(result["response"])
			m := &trace.Message{Role: trace.ToolResult, CallID: result.Text("id"), Tool: result.Text("name"), Failed: response.First("error") != nil}
			if m.Text = result.FirstText("response"); len(response) == 1 && response.First("output", "error") != nil {
				m.Text = response.FirstText("output", "error")
			}
			if result.First("parts") != nil {
				m.Missing = "media in a result"
			}
			messages = append(messages, m)
		case strings.HasPrefix(kind, "image/"):
			trace.AddImage(said, len(said.Text), "data:"+kind+";base64,"+inline.Text("data"))
		case part.Has("text"):
			addParagraph(&said.Text, part.Text("text"))
		default:
			kind, _ = unwrapped(part)
			said.Missing = kind + " content"
		}
	}
	if len(messages) == 0 || said.Text != "" || said.Images != nil || said.Missing != "" {
		messages = append(messages, said)
	}
	return messages
}

// DecodeTools reads the tools of a request. None is an empty list.
func DecodeTools(api API, field loose.Raw) (*trace.Toolset, error) {
	if api == Gemini {
		var declared []loose.Raw
		for _, group := range loose.Maybe[[]loose.Object](field) {
			declared = append(declared, loose.Maybe[[]loose.Raw](group.First("functionDeclarations", "function_declarations"))...)
		}
		field = loose.Raw(loose.Encode(declared))
	}
	tools, err := ParseTools(field)
	return cmp.Or(tools, &trace.Toolset{}), err
}
