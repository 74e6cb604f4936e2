package strictserver

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

type responsesItem struct {
	Type             string         `json:"type"`
	ID               string         `json:"id"`
	Role             string         `json:"role"`
	Phase            string         `json:"phase"`
	Content          jsontext.Value `json:"content"`
	CallID           string         `json:"call_id"`
	Name             string         `json:"name"`
	Arguments        string         `json:"arguments"`
	Output           jsontext.Value `json:"output"`
	Summary          []object       `json:"summary"`
	EncryptedContent string         `json:"encrypted_content"`
}

func readResponses(r *Request, rules rules) error {
	var items []responsesItem
	var tools []struct {
		Type string `json:"type"`
		function
	}
	limit := 16
	if err := errors.Join(r.field("input", &items), r.field("tools", &tools), r.field("max_output_tokens", &limit),
		r.refuseFields("messages", "max_tokens", "max_completion_tokens", "reasoning_effort", "seed")); err != nil {
		return err
	}
	if limit < 16 {
		return errors.New("max_output_tokens must be 16 or more")
	}
	for _, tool := range tools {
		if tool.Type != "function" || tool.Strict == nil {
			return fmt.Errorf("the tool %q does not state `strict`, so its schema would be rewritten", tool.Name)
		}
		if err := checkSchema(tool.Name, tool.Parameters); err != nil && gpt.MatchString(r.Model) {
			return err
		}
		r.Tools = append(r.Tools, tool.Name)
	}
	for i, item := range items {
		if item.Type == "reasoning" && (i+1 == len(items) || !items[i+1].byAssistant()) {
			return errors.New("a reasoning item lacks the item that follows it")
		}
		if i == 0 || !item.byAssistant() || !items[i-1].byAssistant() || item.Type == "message" && items[i-1].Type == "message" {
			r.Messages = append(r.Messages, Message{Role: cmp.Or(item.Role, "assistant")})
		}
		if err := item.read(&r.Messages[len(r.Messages)-1], rules); err != nil {
			return err
		}
	}
	return nil
}

func (item responsesItem) byAssistant() bool {
	return item.Role == "assistant" || oneOf(item.Type, "reasoning", "function_call")
}

func (item responsesItem) read(m *Message, rules rules) error {
	if item.ID != "" && item.EncryptedContent == "" {
		return fmt.Errorf("the item %q is not stored", item.ID)
	}
	if item.Phase != "" && (item.Role != "assistant" || !oneOf(item.Phase, "commentary", "final_answer")) {
		return fmt.Errorf("a %s item cannot have the phase %q", item.Role, item.Phase)
	}
	switch item.Type {
	case "message":
		if item.Role == "assistant" {
			m.Phase = item.Phase
			return m.readContent(item.Content, "output_text", "", rules)
		}
		return m.readContent(item.Content, "input_text", "input_image", rules)
	case "function_call":
		m.Calls = append(m.Calls, Call{item.CallID, item.Name, item.Arguments})
	case "function_call_output":
		m.Role, m.CallID = "tool", item.CallID
		return m.readContent(item.Output, "input_text", "input_image", rules)
	case "reasoning":
		if item.Summary == nil || !isSignature(item.EncryptedContent) {
			return errors.New("the encrypted content cannot be verified")
		}
		m.Reasoning = append(m.Reasoning, item.EncryptedContent)
	default:
		return fmt.Errorf("unknown item type %q", item.Type)
	}
	return nil
}

func responsesReply(_ *Request, a Answer, u usage, _ rules) object {
	var output []object
	if a.Reasoning != "" {
		output = append(output, object{"type": "reasoning", "id": "rs_1", "encrypted_content": Signature(a.Reasoning),
			"summary": []object{{"type": "summary_text", "text": a.Reasoning}}})
	}
	content := object{"type": "output_text", "text": a.Text, "annotations": []object{}}
	if a.Finish == Refusal {
		content = object{"type": "refusal", "refusal": cmp.Or(a.Text, "No.")}
	}
	if a.Text != "" || a.Finish == Refusal {
		output = append(output, object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{content}})
		if a.Phase != "" {
			output[len(output)-1]["phase"] = a.Phase
		}
	}
	for _, call := range a.Calls {
		output = append(output, object{"type": "function_call", "id": "fc_1", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
	}
	reply := object{"id": "resp_1", "object": "response", "model": a.Served, "status": "completed", "error": nil,
		"incomplete_details": nil, "output": output, "usage": object{"input_tokens": u.input, "output_tokens": u.output,
			"input_tokens_details": object{"cached_tokens": u.read, "cache_write_tokens": u.written}}}
	if reason := map[Finish]string{CutOff: "max_output_tokens", Filtered: "content_filter"}[a.Finish]; reason != "" {
		reply["status"], reply["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	return reply
}

func responsesEvents(_ *Request, reply object) []object {
	events := []object{{"type": "response.created", "response": object{"status": "in_progress", "error": nil}}}
	for i, item := range reply["output"].([]object) {
		events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	return append(events, object{"type": "response." + reply["status"].(string), "response": reply})
}
