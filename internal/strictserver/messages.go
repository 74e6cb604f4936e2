package strictserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type block struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Source struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
		URL       string `json:"url"`
	} `json:"source"`
	ID           string         `json:"id"`
	Name         string         `json:"name"`
	Input        jsontext.Value `json:"input"`
	ToolUseID    string         `json:"tool_use_id"`
	Content      []block        `json:"content"`
	IsError      bool           `json:"is_error"`
	Thinking     *string        `json:"thinking"`
	Signature    string         `json:"signature"`
	CacheControl object         `json:"cache_control"`
}

func readMessages(r *Request, rules rules) error {
	if rules.version != "" && string(r.Fields["anthropic_version"]) != marshal(rules.version) {
		return errors.New("anthropic_version must be " + rules.version)
	}
	var limit int
	var system []block
	var turns []struct {
		Role    string  `json:"role"`
		Content []block `json:"content"`
	}
	var tools []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		InputSchema object `json:"input_schema"`
	}
	if err := errors.Join(r.field("max_tokens", &limit), r.field("system", &system), r.field("messages", &turns), r.field("tools", &tools)); err != nil {
		return err
	}
	if limit == 0 || len(turns) == 0 {
		return errors.New("max_tokens and messages are required")
	}
	if r.Header.Get("Anthropic-Version") >= "2026-10-21" {
		if err := r.refuseFields("temperature", "top_p", "top_k"); err != nil {
			return err
		}
	}
	for _, tool := range tools {
		if tool.InputSchema["type"] != "object" {
			return fmt.Errorf("the input_schema of %q must have the type object", tool.Name)
		}
		if err := checkSchema(tool.Name, jsontext.Value(marshal(tool.InputSchema))); err != nil {
			return err
		}
		r.Tools = append(r.Tools, tool.Name)
	}
	for _, b := range system {
		if err := r.addTurn("system", []block{b}); err != nil {
			return err
		}
	}
	for i, turn := range turns {
		if !oneOf(turn.Role, "user", "assistant") || len(turn.Content) == 0 {
			return fmt.Errorf("messages.%d needs content, and the role user or assistant", i)
		}
		if turn.Content[0].Type == "tool_result" && (i == 0 || turns[i-1].Role != "assistant") {
			return fmt.Errorf("messages.%d: all results must be in the turn after their calls", i)
		}
		if err := r.addTurn(turn.Role, turn.Content); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return nil
}

func (r *Request) addTurn(role string, blocks []block) error {
	for ; len(blocks) > 0 && blocks[0].Type == "tool_result" && role == "user"; blocks = blocks[1:] {
		result := Message{Role: "tool", CallID: blocks[0].ToolUseID}
		if blocks[0].IsError && len(blocks[0].Content) == 0 {
			return errors.New("a result that is an error cannot be empty")
		}
		if blocks[0].CacheControl != nil {
			result.Marks++
		}
		if err := result.readBlocks(blocks[0].Content); err != nil {
			return err
		}
		r.Messages = append(r.Messages, result)
	}
	if len(blocks) == 0 {
		return nil
	}
	r.Messages = append(r.Messages, Message{Role: role})
	return r.Messages[len(r.Messages)-1].readBlocks(blocks)
}

func (m *Message) readBlocks(blocks []block) error {
	for _, b := range blocks {
		if b.CacheControl != nil {
			m.Marks++
		}
		switch {
		case b.Type == "text" && strings.TrimSpace(b.Text) != "":
			m.Text += b.Text
		case b.Type == "image" && b.Source.Type == "base64" && strings.HasPrefix(b.Source.MediaType, "image/"):
			m.Images = append(m.Images, "data:"+b.Source.MediaType+";base64,"+b.Source.Data)
		case b.Type == "image" && b.Source.Type == "url" && strings.HasPrefix(b.Source.URL, "https://"):
			m.Images = append(m.Images, b.Source.URL)
		case b.Type == "tool_use" && m.Role == "assistant":
			m.Calls = append(m.Calls, Call{b.ID, b.Name, string(b.Input)})
		case b.Type == "thinking" && m.Role == "assistant" && m.Text == "" && b.CacheControl == nil && b.Thinking != nil && b.Signature == Signature(*b.Thinking):
			m.Reasoning = append(m.Reasoning, *b.Thinking)
		default:
			return fmt.Errorf("a %s block is empty, malformed or out of place in a %s message", b.Type, m.Role)
		}
	}
	return nil
}

func messagesReply(_ *Request, a Answer, u usage, _ rules) object {
	var content []object
	if a.Reasoning != "" {
		content = append(content, object{"type": "thinking", "thinking": a.Reasoning, "signature": Signature(a.Reasoning)})
	}
	if a.Text != "" {
		content = append(content, object{"type": "text", "text": a.Text})
	}
	stop := "end_turn"
	for _, call := range a.Calls {
		stop = "tool_use"
		content = append(content, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": jsontext.Value(cmp.Or(call.Arguments, "{}"))})
	}
	return object{"id": "msg_1", "type": "message", "role": "assistant", "model": a.Served, "content": content,
		"stop_reason": cmp.Or(map[Finish]string{CutOff: "max_tokens", Refusal: "refusal", Filtered: "refusal"}[a.Finish], stop),
		"usage": object{"input_tokens": u.input - u.read - u.written, "output_tokens": u.output,
			"cache_read_input_tokens": u.read, "cache_creation_input_tokens": u.written}}
}

func messagesEvents(_ *Request, reply object) []object {
	opening, counts := maps.Clone(reply), maps.Clone(reply["usage"].(object))
	closing := object{"output_tokens": counts["output_tokens"], "input_tokens": nil}
	opening["content"], opening["stop_reason"], opening["usage"], counts["output_tokens"] = []object{}, nil, counts, 1
	events := []object{{"type": "message_start", "message": opening}, {"type": "ping"}}
	for i, whole := range reply["content"].([]object) {
		empty := maps.Clone(whole)
		events = append(events, object{"type": "content_block_start", "index": i, "content_block": empty})
		send := func(kind, field string, value any) {
			for _, half := range halves(value) {
				events = append(events, object{"type": "content_block_delta", "index": i, "delta": object{"type": kind, field: half}})
			}
		}
		for _, field := range []string{"text", "thinking", "signature"} {
			if whole[field] != nil {
				empty[field] = ""
				send(field+"_delta", field, whole[field])
			}
		}
		if whole["input"] != nil {
			empty["input"] = object{}
			send("input_json_delta", "partial_json", marshal(whole["input"]))
		}
		events = append(events, object{"type": "content_block_stop", "index": i})
	}
	return append(events, object{"type": "message_delta", "delta": object{"stop_reason": reply["stop_reason"]}, "usage": closing},
		object{"type": "message_stop"})
}
