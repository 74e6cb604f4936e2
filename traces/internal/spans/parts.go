package spans

import (
	"cmp"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// instructed reads an input whose system prompt, as text or as parts, may be logged apart from it.
func (c *call) instructed(instructions, messages string) []*trace.Message {
	input := c.structured(messages)
	if instructions == "" || len(input) == 0 || input[0].Role == trace.System {
		return input
	}
	system := &trace.Message{Role: trace.System}
	addParts(system, loose.Maybe[[]loose.Object]([]byte(instructions)))
	system.Text = cmp.Or(system.Text, instructions)
	return append([]*trace.Message{system}, input...)
}

// structured reads a list of messages with parts, as the GenAI conventions and Gemini have them, or of chat messages.
func (c *call) structured(text string) (messages []*trace.Message) {
	if text == "" {
		return nil
	}
	list, err := loose.Decode[[]loose.Raw]([]byte(text))
	if err != nil {
		c.err = loose.Inside("its messages (is there a limit on the length of attributes?)", err)
	}
	for _, item := range list {
		written := loose.Members(item)
		if !written.Has("parts") {
			plain, err := new(loose.Maybe[wire.Message](item)).Drafts("\n")
			messages, c.err = append(messages, plain...), cmp.Or(c.err, err)
			continue
		}
		role, err := wire.Role(cmp.Or(written.Text("role"), "assistant"))
		c.err = cmp.Or(c.err, err)
		m := &trace.Message{Role: role, Unfinished: wire.Unfinished(written.Text("finish_reason"))}
		messages = appendMessage(messages, m, addParts(m, loose.Maybe[[]loose.Object](written["parts"])))
	}
	return messages
}

func addParts(m *trace.Message, parts []loose.Object) (results []*trace.Message) {
	anyText := func(o loose.Object, keys ...string) (text string) {
		for _, key := range keys {
			text = cmp.Or(text, string(loose.Maybe[loose.Text](o[key])))
		}
		return text
	}
	var others []loose.Object
	for _, part := range parts {
		kind := part.Text("type")
		for key, geminiKind := range map[string]string{"function_call": "tool_call", "function_response": "tool_call_response"} {
			if part[key].Kind() == '{' {
				part, kind = loose.Members(part[key]), geminiKind
			}
		}
		switch {
		case kind == "tool_call":
			m.Calls = append(m.Calls, trace.Call{ID: part.Text("id"), Name: part.Text("name"), Arguments: cmp.Or(anyText(part, "arguments", "args"), "{}")})
		case kind == "tool_call_response":
			results = append(results, &trace.Message{
				Role: trace.ToolResult, CallID: part.Text("id"), Tool: part.Text("name"), Text: anyText(part, "response", "result"),
			})
		case kind == "reasoning", kind == "thinking", loose.Maybe[bool](part["thought"]):
			m.Reasoning = trace.Lines(m.Reasoning, anyText(part, "content", "text"))
		case kind == "text", kind == "" && part.Has("text"):
			m.Text = trace.Lines(m.Text, anyText(part, "content", "text"))
		case kind == "blob" && part.Text("modality") == "image":
			trace.AddImage(m, len(m.Text), "data:"+part.Text("mime_type")+";base64,"+part.Text("content"))
		case part.Text("modality") == "image":
			trace.AddImage(m, len(m.Text), part.Text("uri"))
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
func addOtherPart(m *trace.Message, part loose.Object) (results []*trace.Message) {
	if modality := part.Text("modality"); modality != "" {
		m.Missing = modality + " content"
		return nil
	}
	piece := &trace.Message{Role: m.Role}
	results = wire.FillPart(piece, loose.Raw(loose.Encode(part)))
	trace.Absorb(m, trace.Overlooked(piece))
	return trace.Reread(results, nil)
}
