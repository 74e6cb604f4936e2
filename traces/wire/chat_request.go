package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

const unsignedCall = `{"google":{"thought_signature":"` + noSignature + `"}}`

type chatFormat struct{ Dialect }

type chatMessage struct {
	Role             trace.Role       `json:"role"`
	Content          any              `json:"content"`
	ToolCallID       string           `json:"tool_call_id,omitzero"`
	ToolCalls        []chatCall       `json:"tool_calls,omitzero"`
	Reasoning        string           `json:"reasoning,omitzero"`
	ReasoningContent string           `json:"reasoning_content,omitzero"`
	ReasoningDetails []jsontext.Value `json:"reasoning_details,omitzero"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	ExtraContent jsontext.Value `json:"extra_content,omitzero"`
}

func (chatFormat) tool(tool trace.Tool) any {
	type function struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitzero"`
		Parameters  jsontext.Value `json:"parameters"`
		Strict      *bool          `json:"strict,omitzero"`
	}
	return struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}{"function", function{tool.Name, tool.Description, schema(tool), tool.Strict}}
}

func chatImage(url string) part {
	return part{Type: "image_url", ImageURL: map[string]string{"url": url}}
}

func (f chatFormat) message(m *trace.Message, mark Mark) (out encoded) {
	message := chatMessage{Role: m.Role, Content: content(m, "text", chatImage, mark)}
	switch m.Role {
	case trace.Developer:
		if f.NoDeveloperRole {
			message.Role = trace.System
		}
	case trace.Assistant:
		f.addCalls(&message, m)
		f.addReasoning(&message, m)
	case trace.ToolResult:
		message.ToolCallID = m.CallID
		if len(m.Images) > 0 {
			// A tool message holds only text here, so its images follow in a user message.
			message.Content = m.Text
			shown := []part{{Type: "text", Text: imagesOfResult(m)}}
			for _, image := range m.Images {
				shown = append(shown, chatImage(image.URL))
			}
			out.add(chatMessage{Role: trace.User, Content: shown})
			out.values, out.after = nil, out.values
		}
	}
	out.add(message)
	return out
}

func (f chatFormat) addCalls(message *chatMessage, m *trace.Message) {
	for i, call := range m.Calls {
		sent := chatCall{ID: call.ID, Type: "function"}
		sent.Function.Name, sent.Function.Arguments = toolName(call.Name), f.arguments(call)
		switch {
		case !f.ThoughtSignatures:
		case f.KeepReasoning && !isAbsent(call.Extra):
			sent.ExtraContent = jsontext.Value(call.Extra)
		case i == 0:
			sent.ExtraContent = jsontext.Value(unsignedCall)
		}
		message.ToolCalls = append(message.ToolCalls, sent)
	}
	if m.Text == "" && len(m.Calls) > 0 {
		message.Content = nil
	}
}

func (f chatFormat) addReasoning(message *chatMessage, m *trace.Message) {
	if f.ReasoningDetails {
		for _, signed := range f.signed(m, signedByChat) {
			var details []jsontext.Value
			if json.Unmarshal(signed, &details, lenient) != nil {
				details = []jsontext.Value{signed}
			}
			message.ReasoningDetails = append(message.ReasoningDetails, details...)
		}
	}
	switch {
	case !f.KeepReasoning || len(message.ReasoningDetails) > 0:
	case f.ReasoningField == "reasoning":
		message.Reasoning = m.Reasoning
	case f.ReasoningField == "reasoning_content":
		message.ReasoningContent = m.Reasoning
	}
}

func (chatFormat) join(dst []byte, turns []turn) []byte {
	dst = append(dst, `,"messages":[`...)
	waiting := 0
	for i, t := range turns {
		dst = appendValues(dst, t.values)
		if i+1 == len(turns) || turns[i+1].role != trace.ToolResult {
			for ; waiting <= i; waiting++ {
				dst = appendValues(dst, turns[waiting].after)
			}
		}
	}
	return append(dst, ']')
}
