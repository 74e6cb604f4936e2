package wire

import (
	"errors"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type messagesReply struct {
	ID          loose.Text `json:"id"`
	Model       string     `json:"model"`
	Error       loose.Text `json:"error"`
	Content     Content    `json:"content"`
	StopReason  string     `json:"stop_reason"`
	StopDetails loose.Text `json:"stop_details"`
	Usage       struct {
		Uncached   count `json:"input_tokens"`
		Output     count `json:"output_tokens"`
		CacheRead  count `json:"cache_read_input_tokens"`
		CacheWrite count `json:"cache_creation_input_tokens"`
		Lifetimes  struct {
			Hour count `json:"ephemeral_1h_input_tokens"`
		} `json:"cache_creation"`
		charge
	} `json:"usage"`
}

func (r *messagesReply) failed() bool { return r.Error != "" }

func (r *messagesReply) reply() (Reply, error) {
	u := r.Usage
	reply := Reply{ID: string(r.ID), Model: r.Model, Usage: usage(u.Uncached+u.CacheRead+u.CacheWrite, u.Output, u.CacheRead, u.CacheWrite)}
	if u.addTo(reply.Usage); reply.Usage != nil {
		reply.Usage.CacheWriteHour = int(max(min(u.Lifetimes.Hour, u.CacheWrite), 0))
	}
	switch r.StopReason {
	case "":
		return Reply{}, errors.New("the reply has no stop reason")
	case "end_turn", "tool_use", "stop_sequence":
	case "schema_enforcement_failed":
		reply.Ending = Malformed
	case "refusal":
		reply.Ending = Refused
	case "model_context_window_exceeded":
		reply.Ending = Overflow
	default:
		reply.Ending = CutOff
	}
	if reply.Ending != Whole {
		reply.Detail = strings.TrimSpace(r.StopReason + " " + string(r.StopDetails))
	}
	parts, err := (&Message{Role: string(trace.Assistant), Content: r.Content}).Drafts(paragraphs)
	reply.add(parts)
	return reply, err
}
