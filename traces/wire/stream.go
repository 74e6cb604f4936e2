package wire

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// Assemble turns a stream of server-sent events into the body that an unstreamed call would have had,
// which may be an error. A stream that stops short is an error.
func Assemble(api API, stream []byte) ([]byte, error) { return AssembleEvents(api, events(stream)) }

// AssembleEvents is Assemble for the data of each event.
func AssembleEvents(api API, events iter.Seq[[]byte]) ([]byte, error) {
	var a assembler
	switch api {
	case Responses:
		a = new(responsesAssembler)
	case Messages:
		a = new(messagesAssembler)
	case Gemini:
		a = new(geminiAssembler)
	default:
		a = new(chatAssembler)
	}
	for data := range events {
		if string(data) == "[DONE]" {
			break
		}
		var event struct {
			Type  string     `json:"type"`
			Error loose.Text `json:"error"`
		}
		err := json.Unmarshal(data, &event, lenient)
		if err == nil && event.Error != "" {
			return data, nil
		}
		if err == nil && event.Type == "error" {
			return append(append([]byte(`{"error":`), data...), '}'), nil
		}
		if err != nil || a.add(event.Type, data) != nil {
			return nil, errors.New("the stream holds an event that cannot be read")
		}
	}
	whole := a.whole()
	if whole == nil {
		return nil, errors.New("the stream ended before the reply did")
	}
	return json.Marshal(whole, lenient, json.Deterministic(true))
}

type assembler interface {
	add(eventType string, data []byte) error
	// whole is nil until the reply is complete.
	whole() any
}

// events yields the data of each event.
func events(stream []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var data []byte
		for line := range bytes.Lines(stream) {
			line = bytes.TrimRight(line, "\r\n")
			if rest, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				data = append(data, bytes.TrimPrefix(rest, []byte(" "))...)
			} else if len(line) == 0 && len(data) > 0 {
				if !yield(data) {
					return
				}
				data = nil
			}
		}
		if len(data) > 0 {
			yield(data)
		}
	}
}

// growing is a JSON object that arrives in pieces.
type growing map[string]any

// pieces is a string that arrives in pieces.
type pieces struct{ bytes.Buffer }

func (p *pieces) MarshalText() ([]byte, error) { return p.Bytes(), nil }

// merge extends the named string fields, and replaces any other field that the delta fills.
func (g growing) merge(delta map[string]jsontext.Value, extended ...string) {
	for key, value := range delta {
		var piece string
		if slices.Contains(extended, key) && value.Kind() == '"' && json.Unmarshal(value, &piece, lenient) == nil {
			sofar, ok := g[key].(*pieces)
			if !ok {
				sofar = new(pieces)
				g[key] = sofar
			}
			sofar.WriteString(piece)
		} else if isFilled(value) {
			g[key] = value
		}
	}
}

func isFilled(value jsontext.Value) bool { return !isAbsent(value) && string(value) != `""` }

type responsesAssembler struct {
	response jsontext.Value
	// items are for a server whose last event does not repeat them.
	items []jsontext.Value
}

func (a *responsesAssembler) add(eventType string, data []byte) error {
	if eventType == "response.output_item.done" {
		a.items = append(a.items, loose.Members(data)["item"].Clone())
	}
	if eventType != "response.completed" && eventType != "response.incomplete" && eventType != "response.failed" {
		return nil
	}
	var event struct {
		Response jsontext.Value `json:"response"`
	}
	err := json.Unmarshal(data, &event, lenient)
	a.response = event.Response
	return err
}

func (a *responsesAssembler) whole() any {
	if a.response == nil {
		return nil
	}
	if response := loose.Members(a.response); len(a.items) > 0 && response != nil && len(loose.Maybe[[]jsontext.Value](response["output"])) == 0 {
		response["output"] = loose.Raw(loose.Encode(a.items))
		return response
	}
	return a.response
}
