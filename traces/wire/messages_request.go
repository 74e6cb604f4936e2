package wire

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// messagesFormat encodes a message as content blocks, which join then wraps in turns.
type messagesFormat struct{ Dialect }

type toolBlock struct {
	Type      string         `json:"type"`
	ID        string         `json:"id,omitzero"`
	Name      string         `json:"name,omitzero"`
	Input     jsontext.Value `json:"input,omitzero"`
	ToolUseID string         `json:"tool_use_id,omitzero"`
	Content   []part         `json:"content,omitzero"`
	IsError   bool           `json:"is_error,omitzero"`
	markFields
}

func (messagesFormat) tool(tool trace.Tool) any {
	return struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitzero"`
		InputSchema jsontext.Value `json:"input_schema"`
	}{tool.Name, tool.Description, objectSchema(tool)}
}

func messagesImage(url string) part {
	if rest, inline := strings.CutPrefix(url, "data:"); inline {
		header, data, _ := strings.Cut(rest, ",")
		mediaType, _, _ := strings.Cut(header, ";")
		return part{Type: "image", Source: imageSource{Type: "base64", MediaType: mediaType, Data: data}}
	}
	return part{Type: "image", Source: imageSource{Type: "url", URL: url}}
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type,omitzero"`
	Data      string `json:"data,omitzero"`
	URL       string `json:"url,omitzero"`
}

func (f messagesFormat) message(m *trace.Message, mark Mark) (out encoded) {
	if m.Role == trace.ToolResult {
		result := toolBlock{Type: "tool_result", ToolUseID: m.CallID, Content: parts(m, "text", messagesImage, NoMark), markFields: mark.fields()}
		result.IsError = m.Failed && len(result.Content) > 0 // An error without content is refused.
		out.add(result)
		return out
	}
	textMark := mark
	if len(m.Calls) > 0 {
		textMark = NoMark
	}
	blocks := parts(m, "text", messagesImage, textMark)
	if len(blocks) == 0 && len(m.Calls) == 0 {
		if isInstruction(m.Role) {
			return out
		}
		blocks = []part{{Type: "text", Text: emptyTurn, markFields: mark.fields()}}
	}
	for _, signed := range f.signed(m, signedByAnthropic) {
		out.add(signed)
	}
	for _, block := range blocks {
		out.add(block)
	}
	for i, call := range m.Calls {
		use := toolBlock{Type: "tool_use", ID: call.ID, Name: toolName(call.Name), Input: jsontext.Value(f.arguments(call))}
		if i == len(m.Calls)-1 {
			use.markFields = mark.fields()
		}
		out.add(use)
	}
	return out
}

// An instruction in mid-conversation keeps its place, and these blocks say who it is from.
const (
	beforeInstruction = `{"type":"text","text":"<system>"}`
	afterInstruction  = `{"type":"text","text":"</system>"}`
)

func (messagesFormat) join(dst []byte, turns []turn) []byte {
	const systemField = `,"system":[`
	dst = append(dst, systemField...)
	for ; len(turns) > 0 && isInstruction(turns[0].role); turns = turns[1:] {
		dst = appendValues(dst, turns[0].values)
	}
	if dst[len(dst)-1] == '[' {
		dst = dst[:len(dst)-len(systemField)]
	} else {
		dst = append(dst, ']')
	}
	dst = append(dst, `,"messages":[`...)
	for i, t := range turns {
		switch {
		case len(t.values) == 0:
			continue
		case t.role == trace.Assistant:
			dst = appendValues(dst, []byte(`{"role":"assistant","content":[`))
		case t.role == trace.ToolResult && i > 0 && turns[i-1].role == trace.ToolResult:
			dst = dst[:len(dst)-len("]}")] // One turn holds all the results.
		default:
			dst = appendValues(dst, []byte(`{"role":"user","content":[`))
		}
		if isInstruction(t.role) {
			dst = appendValues(appendValues(append(dst, beforeInstruction...), t.values), []byte(afterInstruction))
		} else {
			dst = appendValues(dst, t.values)
		}
		dst = append(dst, "]}"...)
	}
	return append(dst, ']')
}
