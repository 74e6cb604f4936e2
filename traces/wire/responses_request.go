package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type responsesFormat struct{ Dialect }

// responsesItem has no `id`: with one, OpenAI would demand the reasoning that came with the item.
type responsesItem struct {
	Type      string     `json:"type"`
	Role      trace.Role `json:"role,omitzero"`
	Phase     string     `json:"phase,omitzero"`
	Content   any        `json:"content,omitzero"`
	CallID    string     `json:"call_id,omitzero"`
	Name      string     `json:"name,omitzero"`
	Arguments string     `json:"arguments,omitzero"`
	Output    any        `json:"output,omitzero"`
}

// tool always states `strict`, since Responses otherwise rewrites the schema.
func (responsesFormat) tool(tool trace.Tool) any {
	return struct {
		Type        string         `json:"type"`
		Name        string         `json:"name"`
		Description string         `json:"description,omitzero"`
		Parameters  jsontext.Value `json:"parameters"`
		Strict      bool           `json:"strict"`
	}{"function", tool.Name, tool.Description, schema(tool), tool.Strict != nil && *tool.Strict}
}

func responsesImage(url string) part { return part{Type: "input_image", ImageURL: url, Detail: "auto"} }

func (f responsesFormat) message(m *trace.Message, mark Mark) (out encoded) {
	body := content(m, "input_text", responsesImage, mark)
	if m.Role == trace.ToolResult {
		out.add(responsesItem{Type: "function_call_output", CallID: m.CallID, Output: body})
		return out
	}
	for _, signed := range f.signed(m, signedByResponses) {
		// Without its encrypted content, an item only points to something that the trace's author stored.
		var item struct {
			EncryptedContent string `json:"encrypted_content"`
		}
		if json.Unmarshal(signed, &item, lenient) == nil && item.EncryptedContent != "" {
			out.add(signed)
		}
	}
	if m.Text != "" && m.Role == trace.Assistant {
		for _, item := range byPhase(m) {
			out.add(item)
		}
	} else if len(m.Calls) == 0 {
		out.add(responsesItem{Type: "message", Role: m.Role, Content: body})
	}
	for _, call := range m.Calls {
		out.add(responsesItem{Type: "function_call", CallID: call.ID, Name: toolName(call.Name), Arguments: f.arguments(call)})
	}
	return out
}

func (responsesFormat) join(dst []byte, turns []turn) []byte {
	dst = append(dst, `,"input":[`...)
	for _, t := range turns {
		dst = appendValues(dst, t.values)
	}
	return append(dst, ']')
}
