package wire

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

type messagesReply struct {
	Model       string           `json:"model"`
	Error       text             `json:"error"`
	Content     []jsontext.Value `json:"content"`
	StopReason  string           `json:"stop_reason"`
	StopDetails text             `json:"stop_details"`
	Usage       struct {
		Uncached   count `json:"input_tokens"`
		Output     count `json:"output_tokens"`
		CacheRead  count `json:"cache_read_input_tokens"`
		CacheWrite count `json:"cache_creation_input_tokens"`
		Lifetimes  struct {
			Hour count `json:"ephemeral_1h_input_tokens"`
		} `json:"cache_creation"`
	} `json:"usage"`
}

func (r *messagesReply) failed() bool { return r.Error != "" }

func (r *messagesReply) reply() (model.Reply, error) {
	m, u := new(traces.Message), r.Usage
	reply := model.Reply{Message: m, Served: r.Model, Usage: usage(u.Uncached+u.CacheRead+u.CacheWrite, u.Output, u.CacheRead, u.CacheWrite)}
	if reply.Usage != nil {
		reply.Usage.CacheWriteHour = int(max(min(u.Lifetimes.Hour, u.CacheWrite), 0))
	}
	switch r.StopReason {
	case "":
		return model.Reply{}, passing("the reply has no stop reason")
	case "end_turn", "tool_use", "stop_sequence":
	case "schema_enforcement_failed":
		reply.Stop = model.Malformed
	case "refusal":
		reply.Stop = model.Refused
	case "model_context_window_exceeded":
		reply.Stop = model.Overflow
	default: // "max_tokens", and any reason that does not say that the reply is whole.
		reply.Stop = model.CutOff
	}
	if reply.Stop != model.Finished {
		reply.Detail = excerpt(strings.TrimSpace(r.StopReason + " " + string(r.StopDetails)))
	}
	for _, raw := range r.Content {
		var block struct {
			Type     string `json:"type"`
			Text     string `json:"text"`
			Thinking string `json:"thinking"`
			ID       string `json:"id"`
			Name     string `json:"name"`
			Input    text   `json:"input"`
		}
		if err := json.Unmarshal(raw, &block, lenient); err != nil {
			return model.Reply{}, passing("a content block cannot be read: " + excerpt(string(raw)))
		}
		switch block.Type {
		case "text":
			addParagraph(&m.Text, block.Text)
		case "tool_use":
			m.Calls = append(m.Calls, traces.Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		case "thinking", "redacted_thinking":
			addParagraph(&m.Reasoning, block.Thinking)
			m.Signed = append(m.Signed, traces.Signed{Wire: signedByAnthropic, Data: []byte(raw)})
		}
	}
	return reply, nil
}
