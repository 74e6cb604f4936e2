package strictserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type function struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Strict      *bool          `json:"strict"`
}

type chatMessage struct {
	Role       string         `json:"role"`
	Content    jsontext.Value `json:"content"`
	ToolCallID string         `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
		Extra *struct {
			Google struct {
				Signature string `json:"thought_signature"`
			} `json:"google"`
		} `json:"extra_content"`
	} `json:"tool_calls"`
	Reasoning        string   `json:"reasoning"`
	ReasoningContent string   `json:"reasoning_content"`
	ReasoningDetails []object `json:"reasoning_details"`
}

func readChat(r *Request, rules rules) error {
	var messages []chatMessage
	var tools []struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	if err := errors.Join(r.field("messages", &messages), r.field("tools", &tools), r.refuseFields("max_output_tokens", "input")); err != nil {
		return err
	}
	if !r.Stream && r.Fields["stream_options"] != nil {
		return errors.New("stream_options needs stream")
	}
	for _, tool := range tools {
		if tool.Type != "function" || tool.Function.Parameters.Kind() == 'n' {
			return fmt.Errorf("the tool %q is malformed", tool.Function.Name)
		}
		if err := checkSchema(tool.Function.Name, tool.Function.Parameters); err != nil && (gpt.MatchString(r.Model) || strings.Contains(r.Model, "claude")) {
			return err
		}
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	for _, sent := range messages {
		m := Message{Role: sent.Role, CallID: sent.ToolCallID}
		if len(sent.ToolCalls) == 0 || sent.Content != nil && sent.Content.Kind() != 'n' {
			if err := m.readContent(sent.Content, "text", "image_url", rules); err != nil {
				return err
			}
		}
		if err := errors.Join(sent.readReasoning(&m, rules), sent.readCalls(&m, rules)); err != nil {
			return err
		}
		r.Messages = append(r.Messages, m)
	}
	return nil
}

func (sent chatMessage) readReasoning(m *Message, rules rules) error {
	for field, reasoning := range map[string]string{"reasoning": sent.Reasoning, "reasoning_content": sent.ReasoningContent} {
		if reasoning != "" && field != rules.reasoningField {
			return fmt.Errorf("unknown parameter: %s", field)
		} else if reasoning != "" {
			m.Reasoning = append(m.Reasoning, reasoning)
		}
	}
	for _, detail := range sent.ReasoningDetails {
		text, _ := detail["text"].(string)
		if !rules.reasoningDetails || detail["signature"] != Signature(text) {
			return errors.New("reasoning_details cannot be verified")
		}
		m.Reasoning = append(m.Reasoning, text)
	}
	return nil
}

func (sent chatMessage) readCalls(m *Message, rules rules) error {
	for i, call := range sent.ToolCalls {
		switch {
		case call.Type != "function", call.Extra != nil && !rules.thoughtSignatures:
			return fmt.Errorf("the call %q is malformed", call.ID)
		case call.Extra != nil && isSignature(call.Extra.Google.Signature):
			m.Reasoning = append(m.Reasoning, call.Extra.Google.Signature)
		case rules.thoughtSignatures && i == 0 && (call.Extra == nil || call.Extra.Google.Signature != "skip_thought_signature_validator"):
			return fmt.Errorf("the call %q lacks its thought_signature", call.ID)
		}
		m.Calls = append(m.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
	}
	return nil
}

func chatReply(_ *Request, a Answer, u usage, rules rules) object {
	message := object{"role": "assistant", "content": a.Text}
	finish := cmp.Or(map[Finish]string{CutOff: "length", Filtered: "content_filter"}[a.Finish], "stop")
	if a.Finish == Refusal {
		message["content"], message["refusal"] = nil, cmp.Or(a.Text, "No.")
	}
	if a.Reasoning != "" && rules.reasoningField != "" {
		message[rules.reasoningField] = a.Reasoning
	}
	if a.Reasoning != "" && rules.reasoningDetails {
		message["reasoning_details"] = []object{{"type": "reasoning.text", "index": 0, "text": a.Reasoning, "signature": Signature(a.Reasoning)}}
	}
	var calls []object
	for _, call := range a.Calls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
	}
	if calls != nil {
		message["tool_calls"] = calls
		if rules.thoughtSignatures { // Gemini also ends a call with "stop".
			calls[0]["extra_content"] = object{"google": object{"thought_signature": Signature(a.Reasoning)}}
		} else if a.Finish == Finished {
			finish = "tool_calls"
		}
	}
	return object{"id": "chat", "object": "chat.completion", "created": 1.5, "model": a.Served,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		"usage": object{"prompt_tokens": u.input, "completion_tokens": u.output, "total_tokens": u.input + u.output,
			"prompt_tokens_details": object{"cached_tokens": u.read, "cache_write_tokens": u.written}}}
}

func chatEvents(r *Request, reply object) []object {
	var events []object
	send := func(delta object, finish any) {
		events = append(events, object{"id": "chat", "object": "chat.completion.chunk", "model": reply["model"], "usage": nil,
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	choice := reply["choices"].([]object)[0]
	message := choice["message"].(object)
	send(object{"role": "assistant"}, nil)
	details, _ := message["reasoning_details"].([]object)
	for _, detail := range details {
		for _, half := range halves(detail["text"]) {
			send(object{"reasoning_details": []object{{"type": detail["type"], "index": 0, "text": half}}}, nil)
		}
		send(object{"reasoning_details": []object{{"type": detail["type"], "index": 0, "signature": detail["signature"]}}}, nil)
	}
	for _, field := range []string{"reasoning", "reasoning_content", "refusal", "content"} {
		if message[field] != nil {
			for _, half := range halves(message[field]) {
				send(object{field: half}, nil)
			}
		}
	}
	calls, _ := message["tool_calls"].([]object)
	for i, call := range calls {
		function, opening := call["function"].(object), maps.Clone(call)
		opening["index"], opening["function"] = i, object{"name": function["name"], "arguments": ""}
		send(object{"tool_calls": []object{opening}}, nil)
		for _, half := range halves(function["arguments"]) {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": half}}}}, nil)
		}
	}
	send(object{}, choice["finish_reason"])
	if r.Fields["stream_options"] != nil {
		events = append(events, object{"id": "chat", "choices": []object{}, "usage": reply["usage"]})
	}
	return events
}
