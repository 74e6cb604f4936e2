package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

type chatReply struct {
	Model string `json:"model"`
	// Provider is the host that OpenRouter chose.
	Provider text         `json:"provider"`
	Error    text         `json:"error"`
	Choices  []chatChoice `json:"choices"`
	Usage    struct {
		Prompt     count       `json:"prompt_tokens"`
		Completion count       `json:"completion_tokens"`
		Total      count       `json:"total_tokens"`
		Cache      cacheCounts `json:"prompt_tokens_details"`
	} `json:"usage"`
}

type chatChoice struct {
	Message      *chatAnswer `json:"message"`
	FinishReason string      `json:"finish_reason"`
	Error        text        `json:"error"`
	// NativeReason is the reason that a gateway was given, where it says only "error" or "stop".
	NativeReason text `json:"native_finish_reason"`
}

type chatAnswer struct {
	Content          chatContent    `json:"content"`
	Refusal          string         `json:"refusal"`
	Reasoning        text           `json:"reasoning"`
	ReasoningContent text           `json:"reasoning_content"`
	ReasoningDetails jsontext.Value `json:"reasoning_details"`
	ToolCalls        []struct {
		ID           text           `json:"id"`
		Function     chatFunction   `json:"function"`
		ExtraContent jsontext.Value `json:"extra_content"`
	} `json:"tool_calls"`
	FunctionCall *chatFunction `json:"function_call"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments text   `json:"arguments"`
}

// chatContent is a string, or a list of parts among which may be reasoning.
type chatContent struct{ text, reasoning, refusal string }

func (c *chatContent) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return json.UnmarshalDecode(dec, &c.text)
	}
	var pieces []struct {
		Type     string      `json:"type"`
		Text     string      `json:"text"`
		Thinking chatContent `json:"thinking"`
		Refusal  string      `json:"refusal"`
	}
	err := json.UnmarshalDecode(dec, &pieces)
	for _, piece := range pieces {
		if piece.Type == "text" || piece.Type == "output_text" {
			c.text += piece.Text
		} else {
			c.reasoning += piece.Text + piece.Thinking.text
		}
		c.refusal += piece.Refusal
	}
	return err
}

func (r *chatReply) failed() bool {
	return r.Error != "" || slices.ContainsFunc(r.Choices, func(c chatChoice) bool { return c.Error != "" })
}

// reply takes several choices for the parts of one turn, since no request asks for more than one.
func (r *chatReply) reply() (model.Reply, error) {
	if len(r.Choices) == 0 {
		return model.Reply{}, passing("the reply has no choices")
	}
	// Gemini counts its reasoning in the total alone.
	output := max(r.Usage.Completion, r.Usage.Total-r.Usage.Prompt)
	reply := model.Reply{Served: r.Model, Usage: usage(r.Usage.Prompt, output, r.Usage.Cache.Read, r.Usage.Cache.Write)}
	if r.Provider != "" {
		reply.Served += " via " + string(r.Provider)
	}
	for _, choice := range r.Choices {
		if native, _ := chatStop(string(choice.NativeReason)); native == model.Malformed {
			choice.FinishReason = string(choice.NativeReason)
		}
		stop, err := chatStop(choice.FinishReason)
		if err != nil {
			return model.Reply{}, err
		}
		if stop != model.Finished {
			reply.Stop, reply.Detail = stop, choice.FinishReason
		}
		if choice.Message == nil {
			continue
		}
		reply.Message = joined(reply.Message, choice.Message.message())
		if refusal := cmp.Or(choice.Message.Refusal, choice.Message.Content.refusal); refusal != "" {
			reply.Stop, reply.Detail = model.Refused, excerpt(refusal)
		}
	}
	if reply.Message == nil && reply.Stop == model.Finished {
		return model.Reply{}, passing("the reply has no message")
	}
	return reply, nil
}

func chatStop(reason string) (model.Stop, error) {
	switch finish, _, _ := strings.Cut(strings.ToLower(reason), ":"); finish {
	case "", "stop", "tool_calls", "tool_call", "function_call", "end_turn", "tool_use", "stop_sequence", "eos", "eos_token":
		return model.Finished, nil
	case "content_filter", "safety", "recitation", "prohibited_content":
		return model.Filtered, nil
	case "malformed_function_call", "function_call_filter", "unexpected_tool_call":
		return model.Malformed, nil
	case "refusal":
		return model.Refused, nil
	case "error", "abort", "insufficient_system_resource":
		return "", passing("the reply ended with the finish reason " + reason)
	}
	return model.CutOff, nil // "length", and any reason that does not say that the reply is whole.
}

// joined adds a further part to a turn, without what it only repeats.
func joined(turn, part *traces.Message) *traces.Message {
	if turn == nil {
		return part
	}
	if part.Text != turn.Text {
		addParagraph(&turn.Text, part.Text)
	}
	if part.Reasoning != turn.Reasoning {
		addParagraph(&turn.Reasoning, part.Reasoning)
	}
	if turn.Signed == nil {
		turn.Signed = part.Signed
	}
	earlier := turn.Calls
	for _, call := range part.Calls {
		if !slices.ContainsFunc(earlier, func(c traces.Call) bool {
			return c.ID == call.ID && c.Name == call.Name && c.Arguments == call.Arguments
		}) {
			turn.Calls = append(turn.Calls, call)
		}
	}
	return turn
}

func (a *chatAnswer) message() *traces.Message {
	m := &traces.Message{Text: a.Content.text, Reasoning: cmp.Or(string(a.ReasoningContent), string(a.Reasoning), a.Content.reasoning)}
	if !isAbsent(a.ReasoningDetails) && string(a.ReasoningDetails) != "[]" {
		m.Signed = []traces.Signed{{Wire: signedByChat, Data: []byte(a.ReasoningDetails)}}
	}
	for _, call := range a.ToolCalls {
		made := traces.Call{ID: string(call.ID), Name: call.Function.Name, Arguments: string(call.Function.Arguments)}
		if !isAbsent(call.ExtraContent) {
			made.Extra = []byte(call.ExtraContent)
		}
		m.Calls = append(m.Calls, made)
	}
	if f := a.FunctionCall; f != nil && f.Name != "" && len(m.Calls) == 0 {
		m.Calls = []traces.Call{{Name: f.Name, Arguments: string(f.Arguments)}}
	}
	return m
}
