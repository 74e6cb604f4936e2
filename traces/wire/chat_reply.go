package wire

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type chatReply struct {
	ID    loose.Text `json:"id"`
	Model string     `json:"model"`
	// Provider is the host that OpenRouter chose.
	Provider loose.Text   `json:"provider"`
	Error    loose.Text   `json:"error"`
	Choices  []chatChoice `json:"choices"`
	Usage    struct {
		Prompt     count       `json:"prompt_tokens"`
		Completion count       `json:"completion_tokens"`
		Total      count       `json:"total_tokens"`
		Cache      cacheCounts `json:"prompt_tokens_details"`
		charge
	} `json:"usage"`
}

type chatChoice struct {
	Message      *Message   `json:"message"`
	FinishReason string     `json:"finish_reason"`
	Error        loose.Text `json:"error"`
	// NativeReason is the reason that a gateway was given, where it says only "error" or "stop".
	NativeReason loose.Text `json:"native_finish_reason"`
}

func (r *chatReply) failed() bool {
	return r.Error != "" || slices.ContainsFunc(r.Choices, func(c chatChoice) bool { return c.Error != "" })
}

// reply takes several choices for the parts of one turn, as gateways spread it.
func (r *chatReply) reply() (Reply, error) {
	if len(r.Choices) == 0 {
		return Reply{}, errors.New("the reply has no choices")
	}
	// Gemini counts its reasoning in the total alone.
	output := max(r.Usage.Completion, r.Usage.Total-r.Usage.Prompt)
	reply := Reply{ID: string(r.ID), Model: r.Model, Host: string(r.Provider), Usage: usage(r.Usage.Prompt, output, r.Usage.Cache.Read, r.Usage.Cache.Write)}
	r.Usage.addTo(reply.Usage)
	for _, choice := range r.Choices {
		if native, _ := chatEnding(string(choice.NativeReason)); native == Malformed {
			choice.FinishReason = string(choice.NativeReason)
		}
		ending, err := chatEnding(choice.FinishReason)
		if err != nil {
			return Reply{}, err
		}
		if ending != Whole {
			reply.Ending, reply.Detail = ending, choice.FinishReason
		}
		if choice.Message == nil {
			continue
		}
		choice.Message.Role = string(trace.Assistant)
		choice.Message.Content.flattenThinking()
		parts, err := choice.Message.Drafts("")
		if err != nil {
			return Reply{}, fmt.Errorf("the reply cannot be read: %w", err)
		}
		reply.add(parts)
	}
	if reply.Message == nil && reply.Ending == Whole {
		return Reply{}, errors.New("the reply has no message")
	}
	return reply, nil
}

func chatEnding(reason string) (Ending, error) {
	switch finish, _, _ := strings.Cut(strings.ToLower(reason), ":"); finish {
	case "", "stop", "tool_calls", "tool_call", "function_call", "end_turn", "tool_use", "stop_sequence", "eos", "eos_token":
		return Whole, nil
	case "content_filter", "safety", "recitation", "prohibited_content":
		return Filtered, nil
	case "malformed_function_call", "function_call_filter", "unexpected_tool_call":
		return Malformed, nil
	case "refusal":
		return Refused, nil
	case "error", "abort", "insufficient_system_resource":
		return Whole, errors.New("the reply ended with the finish reason " + reason)
	}
	return CutOff, nil
}
