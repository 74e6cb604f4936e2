package wire

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type chatAssembler struct {
	reply, choice, message growing
	calls                  []*streamedCall
	details                []*streamedDetail
	endedBadly             bool
}

type streamedCall struct {
	index            int
	id               string
	fields, function growing
}

type streamedDetail struct {
	key    string
	fields growing
}

//nolint:staticcheck // It does not know the `embed` option.
type chatChunk struct {
	Choices []struct {
		Delta struct {
			ToolCalls    []callDelta                 `json:"tool_calls"`
			FunctionCall map[string]jsontext.Value   `json:"function_call"`
			Details      []map[string]jsontext.Value `json:"reasoning_details"`
			Rest         map[string]jsontext.Value   `json:",embed"`
		} `json:"delta"`
		Rest map[string]jsontext.Value `json:",embed"`
	} `json:"choices"`
	Rest map[string]jsontext.Value `json:",embed"`
}

//nolint:staticcheck // It does not know the `embed` option.
type callDelta struct {
	Index    int                       `json:"index"`
	ID       string                    `json:"id"`
	Function map[string]jsontext.Value `json:"function"`
	Rest     map[string]jsontext.Value `json:",embed"`
}

func (a *chatAssembler) add(_ string, data []byte) error {
	var chunk chatChunk
	if err := json.Unmarshal(data, &chunk, lenient); err != nil {
		return err
	}
	if a.reply == nil {
		a.reply, a.choice, a.message = growing{}, growing{}, growing{}
	}
	a.reply.merge(chunk.Rest)
	for _, choice := range chunk.Choices {
		// A gateway may spread one turn over several choices. One that was cut short leaves the turn so.
		if !a.endedBadly {
			a.choice.merge(choice.Rest)
			if reason := choice.Rest["finish_reason"]; reason.Kind() == '"' {
				end, err := chatEnding(string(reason[1 : len(reason)-1]))
				a.endedBadly = end != Whole || err != nil
			}
		}
		if parts := choice.Delta.Rest["content"]; parts.Kind() == '[' {
			if err := flattenParts(choice.Delta.Rest); err != nil {
				return err
			}
		}
		a.message.merge(choice.Delta.Rest, "content", "refusal", "reasoning", "reasoning_content")
		if legacy := choice.Delta.FunctionCall; isFilled(legacy["name"]) || isFilled(legacy["arguments"]) {
			choice.Delta.ToolCalls = append(choice.Delta.ToolCalls, callDelta{Index: -1, Function: legacy})
		}
		for _, delta := range choice.Delta.ToolCalls {
			call := a.call(delta)
			call.fields.merge(delta.Rest)
			call.function.merge(delta.Function, "arguments")
		}
		for _, delta := range choice.Delta.Details {
			key := string(delta["type"]) + string(delta["index"]) + string(delta["id"])
			if len(a.details) == 0 || a.details[len(a.details)-1].key != key || delta["data"] != nil {
				a.details = append(a.details, &streamedDetail{key, growing{}})
			}
			a.details[len(a.details)-1].fields.merge(delta, "text", "summary")
		}
	}
	return nil
}

// flattenParts turns content that is a list of parts into strings, which can be extended.
func flattenParts(delta map[string]jsontext.Value) error {
	content, err := loose.Decode[Content](delta["content"])
	var m trace.Message
	content.flattenThinking()
	content.Fill(&m, "")
	pieces := map[string]string{"content": m.Text, "reasoning": m.Reasoning}
	if m.Unfinished == trace.Refused {
		pieces["content"], pieces["refusal"] = "", m.Text
	}
	for key, piece := range pieces {
		delta[key], _ = jsontext.AppendQuote(nil, piece) // Decoded text is valid.
	}
	return err
}

// call finds the call that a delta continues. Gemini gives every call the index 0, so a new id is a new call.
func (a *chatAssembler) call(delta callDelta) *streamedCall {
	for _, call := range slices.Backward(a.calls) {
		if call.index == delta.Index && (delta.ID == call.id || delta.ID == "") {
			var name string
			_ = json.Unmarshal(delta.Function["name"], &name) // A delta need not have one.
			if delta.ID == "" && call.id == "" && name != "" && call.function["name"] != nil {
				break
			}
			return call
		}
	}
	call := &streamedCall{index: delta.Index, id: delta.ID, function: growing{}}
	call.fields = growing{"id": delta.ID, "function": call.function}
	a.calls = append(a.calls, call)
	return call
}

func (a *chatAssembler) whole() any {
	if a.choice["finish_reason"] == nil {
		return nil
	}
	var calls, details []growing
	for _, call := range a.calls {
		calls = append(calls, call.fields)
	}
	for _, detail := range a.details {
		details = append(details, detail.fields)
	}
	if calls != nil {
		a.message["tool_calls"] = calls
	}
	if details != nil {
		a.message["reasoning_details"] = details
	}
	a.choice["message"], a.reply["choices"] = a.message, []growing{a.choice}
	return a.reply
}
