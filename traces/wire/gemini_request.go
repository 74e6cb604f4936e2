package wire

import (
	"cmp"
	"mime"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// geminiFormat encodes a message as parts, which join then wraps in turns.
type geminiFormat struct{ Dialect }

type geminiPart struct {
	Text       string          `json:"text,omitzero"`
	InlineData *geminiImage    `json:"inlineData,omitzero"`
	FileData   *geminiImage    `json:"fileData,omitzero"`
	Call       *geminiFunction `json:"functionCall,omitzero"`
	Result     *geminiFunction `json:"functionResponse,omitzero"`
	Signature  string          `json:"thoughtSignature,omitzero"`
}

type geminiImage struct {
	MediaType string `json:"mimeType"`
	Data      string `json:"data,omitzero"`
	URL       string `json:"fileUri,omitzero"`
}

type geminiFunction struct {
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Args     jsontext.Value `json:"args,omitzero"`
	Response any            `json:"response,omitzero"`
}

// tool gives the schema as parametersJsonSchema, since `parameters` takes only a subset of it.
func (geminiFormat) tool(tool trace.Tool) any {
	return struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitzero"`
		Parameters  jsontext.Value `json:"parametersJsonSchema"`
	}{tool.Name, tool.Description, objectSchema(tool)}
}

func geminiPicture(address string) geminiPart {
	if source := messagesImage(address).Source.(imageSource); source.Data != "" {
		return geminiPart{InlineData: &geminiImage{MediaType: source.MediaType, Data: source.Data}}
	}
	image := &geminiImage{MediaType: "image/jpeg", URL: address}
	if parsed, err := url.Parse(address); err == nil {
		if guess := mime.TypeByExtension(path.Ext(parsed.Path)); strings.HasPrefix(guess, "image/") {
			image.MediaType = guess
		}
	}
	return geminiPart{FileData: image}
}

func (f geminiFormat) message(m *trace.Message, _ Mark) (out encoded) {
	if m.Role == trace.ToolResult {
		return f.result(m)
	}
	var all []geminiPart
	for _, p := range parts(m, "text", func(url string) part { return part{ImageURL: url} }, NoMark) {
		if url, isImage := p.ImageURL.(string); isImage {
			all = append(all, geminiPicture(url))
		} else {
			all = append(all, geminiPart{Text: p.Text})
		}
	}
	if len(all) == 0 && len(m.Calls) == 0 && !isInstruction(m.Role) {
		all = []geminiPart{{Text: emptyTurn}}
	}
	if signed := f.signed(m, signedByGemini); len(signed) > 0 && len(all) > 0 {
		all[len(all)-1].Signature = loose.Maybe[string](signed[len(signed)-1])
	}
	for i, call := range m.Calls {
		sent := geminiPart{Call: &geminiFunction{ID: call.ID, Name: toolName(call.Name), Args: jsontext.Value(f.arguments(call))}}
		if extra := loose.Members(call.Extra); f.KeepReasoning {
			sent.Signature = cmp.Or(extra.Text("google", "thought_signature"), extra.Text("vertex", "thought_signature"))
		}
		if i == 0 {
			sent.Signature = cmp.Or(sent.Signature, noSignature)
		}
		all = append(all, sent)
	}
	for _, p := range all {
		out.add(p)
	}
	return out
}

// result leaves its images for a later turn, since that of the results may hold nothing else.
func (geminiFormat) result(m *trace.Message) (out encoded) {
	if len(m.Images) > 0 {
		out.add(geminiPart{Text: imagesOfResult(m)})
		for _, image := range m.Images {
			out.add(geminiPicture(image.URL))
		}
		out.values, out.after = nil, out.values
	}
	response := map[string]string{"output": m.Text}
	if m.Failed {
		response = map[string]string{"error": m.Text}
	}
	out.add(geminiPart{Result: &geminiFunction{ID: m.CallID, Name: toolName(m.Tool), Response: response}})
	return out
}

func (geminiFormat) join(dst []byte, turns []turn) []byte {
	const byUser, byModel = `{"role":"user","parts":[`, `{"role":"model","parts":[`
	if first := turns[0]; isInstruction(first.role) {
		if turns = turns[1:]; len(first.values) > 0 {
			dst = append(append(appendValues(dst, []byte(`"systemInstruction":{"parts":[`)), first.values...), "]}"...)
		}
	}
	dst = appendValues(dst, []byte(`"contents":[`))
	for len(turns) > 0 {
		opening, length := byUser, 1
		if turns[0].role == trace.Assistant {
			opening = byModel
		}
		for length < len(turns) && turns[0].role == trace.ToolResult && turns[length].role == trace.ToolResult {
			length++
		}
		dst = appendValues(dst, []byte(opening))
		for _, t := range turns[:length] {
			dst = appendValues(dst, t.values)
		}
		if slices.ContainsFunc(turns[:length], func(t turn) bool { return len(t.after) > 0 }) {
			dst = append(dst, "]},"+byUser...)
			for _, t := range turns[:length] {
				dst = appendValues(dst, t.after)
			}
		}
		dst, turns = append(dst, "]}"...), turns[length:]
	}
	return append(dst, ']')
}

type toolKey string

// withToolNames gives each result the name of its call, by which Gemini pairs the two.
func withToolNames(messages []*trace.Message) []*trace.Message {
	named := slices.Clone(messages)
	var calls []trace.Call
	for i, m := range messages {
		if m.Role == trace.Assistant {
			calls = m.Calls
		}
		for _, call := range calls {
			if m.Role == trace.ToolResult && m.CallID == call.ID && m.Tool != call.Name {
				named[i] = m.Derived(toolKey(call.Name), func() any {
					changed := m.Clone()
					changed.Tool = call.Name
					return changed
				}).(*trace.Message)
			}
		}
	}
	return named
}
