package spans

import (
	"cmp"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// instructed reads an input whose system prompt, as text or as parts, may be logged apart from it.
func (c *call) instructed(instructions, messages string) []*draft.Message {
	input := c.structured(messages)
	if instructions == "" || len(input) == 0 || input[0].Role == draft.System {
		return input
	}
	system := &draft.Message{Role: draft.System}
	addParts(system, draft.Maybe[[]draft.Object]([]byte(instructions)))
	system.Text = cmp.Or(system.Text, instructions)
	return append([]*draft.Message{system}, input...)
}

// structured reads a list of messages with parts, as the GenAI conventions and Gemini have them, or of chat messages.
func (c *call) structured(text string) (messages []*draft.Message) {
	if text == "" {
		return nil
	}
	list, err := draft.Decode[[]draft.Raw]([]byte(text))
	if err != nil {
		c.err = draft.Inside("its messages (is there a limit on the length of attributes?)", err)
	}
	for _, item := range list {
		written := draft.Members(item)
		if !written.Has("parts") {
			plain, err := new(draft.Maybe[chat.Message](item)).Drafts("\n")
			messages, c.err = append(messages, plain...), cmp.Or(c.err, err)
			continue
		}
		role, err := chat.Role(cmp.Or(written.Text("role"), draft.Assistant))
		c.err = cmp.Or(c.err, err)
		m := &draft.Message{Role: role, Unfinished: draft.Unfinished(written.Text("finish_reason"))}
		messages = appendMessage(messages, m, addParts(m, draft.Maybe[[]draft.Object](written["parts"])))
	}
	return messages
}

func addParts(m *draft.Message, parts []draft.Object) (results []*draft.Message) {
	anyText := func(o draft.Object, keys ...string) (text string) {
		for _, key := range keys {
			text = cmp.Or(text, string(draft.Maybe[draft.Text](o[key])))
		}
		return text
	}
	var others []draft.Object
	for _, part := range parts {
		kind := part.Text("type")
		for key, geminiKind := range map[string]string{"function_call": "tool_call", "function_response": "tool_call_response"} {
			if part[key].Kind() == '{' {
				part, kind = draft.Members(part[key]), geminiKind
			}
		}
		switch {
		case kind == "tool_call":
			m.Calls = append(m.Calls, draft.Call{ID: part.Text("id"), Name: part.Text("name"), Arguments: cmp.Or(anyText(part, "arguments", "args"), "{}")})
		case kind == "tool_call_response":
			results = append(results, &draft.Message{
				Role: draft.ToolResult, CallID: part.Text("id"), Tool: part.Text("name"), Text: anyText(part, "response", "result"),
			})
		case kind == "reasoning", kind == "thinking", draft.Maybe[bool](part["thought"]):
			m.Reasoning = draft.Lines(m.Reasoning, anyText(part, "content", "text"))
		case kind == "text", kind == "" && part.Has("text"):
			m.Text = draft.Lines(m.Text, anyText(part, "content", "text"))
		case kind == "blob" && part.Text("modality") == "image":
			m.AddImage(len(m.Text), "data:"+part.Text("mime_type")+";base64,"+part.Text("content"))
		case part.Text("modality") == "image":
			m.AddImage(len(m.Text), part.Text("uri"))
		default:
			others = append(others, part)
		}
	}
	for _, part := range others {
		results = append(results, addOtherPart(m, part)...)
	}
	return results
}

// addOtherPart is for a part in a provider's own spelling, which instrumentation has passed on as it was.
func addOtherPart(m *draft.Message, part draft.Object) (results []*draft.Message) {
	if modality := part.Text("modality"); modality != "" {
		m.Missing = modality + " content"
		return nil
	}
	piece := &draft.Message{Role: m.Role}
	results = chat.FillPart(piece, draft.Raw(draft.Encode(part)))
	m.Absorb(draft.Overlooked(piece))
	return draft.Reread(results, nil)
}
