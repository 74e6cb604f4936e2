package wire

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

type chatReply struct {
	Model string `json:"model"`
	// Provider is the host that OpenRouter chose.
	Provider text `json:"provider"`
	Error    text `json:"error"`
	Choices  []struct {
		Message      *chatAnswer `json:"message"`
		FinishReason string      `json:"finish_reason"`
		Error        text        `json:"error"`
	} `json:"choices"`
	Usage struct {
		Prompt     count       `json:"prompt_tokens"`
		Completion count       `json:"completion_tokens"`
		Total      count       `json:"total_tokens"`
		Cache      cacheCounts `json:"prompt_tokens_details"`
	} `json:"usage"`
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
	return r.Error != "" || len(r.Choices) > 0 && r.Choices[0].Error != ""
}

func (r *chatReply) reply() (model.Reply, error) {
	if len(r.Choices) == 0 {
		return model.Reply{}, passing("the reply has no choices")
	}
	choice := r.Choices[0]
	// Gemini counts its reasoning in the total alone.
	output := max(r.Usage.Completion, r.Usage.Total-r.Usage.Prompt)
	reply := model.Reply{Served: r.Model, Usage: usage(r.Usage.Prompt, output, r.Usage.Cache.Read, r.Usage.Cache.Write)}
	if r.Provider != "" {
		reply.Served += " via " + string(r.Provider)
	}
	finish, _, _ := strings.Cut(strings.ToLower(choice.FinishReason), ":")
	switch finish {
	case "", "stop", "tool_calls", "tool_call", "function_call", "end_turn", "tool_use", "stop_sequence", "eos", "eos_token":
	case "content_filter", "safety", "recitation", "prohibited_content":
		reply.Stop = model.Filtered
	case "malformed_function_call", "function_call_filter":
		reply.Stop = model.Malformed
	case "refusal":
		reply.Stop = model.Refused
	case "error", "abort", "insufficient_system_resource":
		return model.Reply{}, passing("the reply ended with the finish reason " + choice.FinishReason)
	default: // "length", and any reason that does not say that the reply is whole.
		reply.Stop = model.CutOff
	}
	if reply.Stop != model.Finished {
		reply.Detail = choice.FinishReason
	}
	if choice.Message == nil {
		if reply.Stop == model.Finished {
			return model.Reply{}, passing("the reply has no message")
		}
		return reply, nil
	}
	reply.Message = choice.Message.message()
	if refusal := cmp.Or(choice.Message.Refusal, choice.Message.Content.refusal); refusal != "" {
		reply.Stop, reply.Detail = model.Refused, excerpt(refusal)
	}
	return reply, nil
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
