package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Content is a string or a list of parts.
type Content struct {
	Text  string
	Parts []Part
	// rows are the items of JSON that was taken for text, which may yet be parts in another spelling.
	rows []Part
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom. A tool's output may also be any other JSON, which is then its text.
func (c *Content) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '{' {
		object, err := decoder.ReadValue()
		c.Text = string(loose.Compact(object))
		c.rows = []Part{{Type: unreadable, raw: loose.Raw(c.Text)}}
		return err
	}
	if decoder.PeekKind() != '[' {
		return (*loose.Text)(&c.Text).UnmarshalJSONFrom(decoder)
	}
	list, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if nesting(list) > maxNesting {
		c.Text = string(loose.Compact(list))
		return nil
	}
	isContent := false
	for _, item := range loose.Maybe[[]loose.Raw](list) {
		part := Part{raw: item}
		if item.Kind() == '"' {
			part.Text, isContent = loose.Maybe[loose.Text](item), true
		} else if err := json.Unmarshal(item, &part, decoder.Options()); err == nil && part.isContent() {
			isContent = true
		} else if err != nil || part.Type == "" {
			part = Part{Type: unreadable, raw: item}
		}
		c.Parts = append(c.Parts, part)
	}
	if !isContent && c.Parts != nil {
		*c = Content{Text: string(loose.Compact(list)), rows: c.Parts}
	}
	return nil
}

// unreadable is the type of a part that has none, or whose keys hold something unexpected.
const unreadable = "unreadable"

// maxNesting bounds how often the same bytes are decoded, since parts can hold parts.
const maxNesting = 200

func nesting(value loose.Raw) (deepest int) {
	depth, inString := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && c == '[':
			depth++
			deepest = max(deepest, depth)
		case !inString && c == ']':
			depth--
		}
	}
	return deepest
}

// Part is a block of content, in the spelling of any provider or framework.
type Part struct {
	Type      string     `json:"type"`
	Text      loose.Text `json:"text"`
	Refusal   loose.Raw  `json:"refusal"`
	Thinking  loose.Text `json:"thinking"`
	Reasoning loose.Text `json:"reasoning"`
	Redacted  bool       `json:"redacted"`
	ToolType  string     `json:"tool_type"`
	ImageURLs []string   `json:"image_urls"`
	Signature loose.Text `json:"signature"`
	ImageURL  loose.Raw  `json:"image_url"`
	Image     loose.Raw  `json:"image"`
	Source    loose.Raw  `json:"source"`
	ID        loose.Text `json:"id"`
	Name      loose.Text `json:"name"`
	Input     loose.Text `json:"input"`
	ToolUseID loose.Text `json:"tool_use_id"`
	Content   *Content   `json:"content"`
	IsError   bool       `json:"is_error"`

	raw loose.Raw
	// endsStep marks a result that was kept with its call, after which any words are another response's.
	endsStep bool
}

// isContent tells a part from a row of a tool's JSON output, which may well have a type too.
func (p *Part) isContent() bool {
	if p.Type == "" {
		return p.Text != "" && len(loose.Members(p.raw)) == 1
	}
	for _, word := range strings.Fields("text image audio video file document tool thinking reasoning refusal search data compaction upload") {
		if strings.Contains(p.Type, word) {
			return p.Type != "file" || loose.Members(p.raw).Has("file")
		}
	}
	return false
}

func (p *Part) imageSources() []string {
	source := loose.Members(p.Source)
	if data := source.Text("data"); data != "" {
		return []string{"data:" + source.Text("media_type") + ";base64," + data}
	}
	if len(p.ImageURLs) > 0 {
		return p.ImageURLs
	}
	return []string{cmp.Or(source.Text("url"), source.Text("path"), loose.Members(p.ImageURL).Text("url"),
		loose.Maybe[string](p.ImageURL), loose.Maybe[string](p.Image))}
}

// LoadImages turns the paths of images into their content, with a function that gives a URL for each.
func (c *Content) LoadImages(load func(source string) string) {
	for i := range c.Parts {
		if part := &c.Parts[i]; part.Type == "image" {
			part.ImageURLs, part.Source = []string{load(part.imageSources()[0])}, nil
		}
	}
}

// flattenThinking reads reasoning that is itself a list of parts, as Mistral writes it.
func (c *Content) flattenThinking() {
	for i, part := range c.Parts {
		if !strings.HasPrefix(string(part.Thinking), "[") {
			continue
		}
		if nested := loose.Members(part.raw)["thinking"]; nested.Kind() == '[' {
			var thought trace.Message
			loose.Maybe[*Content](nested).Fill(&thought, "")
			c.Parts[i].Thinking = loose.Text(thought.Text)
		}
	}
}

// Fill writes the content into a message, with a separator between neighbouring texts.
// It returns the tool results that were among the parts.
func (c *Content) Fill(m *trace.Message, separator string) (results []*trace.Message) {
	if c == nil {
		return nil
	}
	if c.Parts != nil {
		c = cmp.Or(c.respelt(), c)
	}
	return c.fillAsSpelt(m, separator, (*Content).Fill)
}

// filler is how the content of a tool result among the parts is read.
type filler func(c *Content, m *trace.Message, separator string) []*trace.Message

// fillFormerly is Fill as the first release had it.
func (c *Content) fillFormerly(m *trace.Message, separator string) []*trace.Message {
	if c == nil {
		return nil
	}
	return c.fillAsSpelt(m, separator, (*Content).fillFormerly)
}

func (c *Content) fillAsSpelt(m *trace.Message, separator string, inner filler) (results []*trace.Message) {
	if c.Parts == nil {
		m.Text = c.Text
		if m.Role != trace.ToolResult && slices.ContainsFunc(c.rows, func(p Part) bool { return p.namesCall() }) {
			m.Unfinished = trace.Unreadable
		}
		return nil
	}
	var text strings.Builder
	afterText := false
	for i := range c.Parts {
		switch part := &c.Parts[i]; part.Type {
		case "", "text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal":
			words := cmp.Or(string(part.Text), loose.Maybe[string](part.Refusal))
			if words == "" && part.Content != nil && part.Content.Parts != nil {
				m.Missing = "nested text"
			}
			if afterText && words != "" {
				text.WriteString(separator)
			}
			if part.Type == "refusal" && words != "" {
				m.Unfinished = trace.Refused
			}
			text.WriteString(words)
			afterText = afterText || words != ""
		case "image", "image_url", "input_image":
			for _, url := range part.imageSources() {
				trace.AddImage(m, text.Len(), url)
			}
			afterText = false
		case "thinking", "redacted_thinking", "reasoning":
			if !part.Redacted {
				m.Reasoning = trace.Lines(m.Reasoning, string(cmp.Or(part.Thinking, part.Reasoning, part.Text)))
			}
			if part.Type == "redacted_thinking" || part.Type == "thinking" && part.Signature != "" {
				m.Signed = append(m.Signed, trace.Signed{Wire: signedByAnthropic, Data: loose.Compact(part.raw)})
			}
		case "tool_use":
			if part.ToolType != "" {
				m.Missing, m.Unfinished = "use of a provider's own tool", trace.Unreadable
				continue
			}
			m.Calls = append(m.Calls, trace.Call{ID: string(part.ID), Name: string(part.Name), Arguments: cmp.Or(string(part.Input), "{}")})
		case "tool_result":
			result := &trace.Message{Role: trace.ToolResult, CallID: string(part.ToolUseID), Failed: part.IsError, Time: m.Time}
			if part.raw == nil {
				result.Tool = string(part.Name)
			}
			if nested := inner(part.Content, result, separator); len(nested)+len(result.Calls) > 0 {
				result.Missing = "call within a result"
			}
			results = append(results, result)
		case stepStart:
		default:
			kind, body := unwrapped(loose.Members(part.raw))
			if part.Type != unreadable {
				kind = part.Type
			}
			trace.PassOver(m, strings.TrimPrefix(cmp.Or(kind, unreadable), "input_"), body)
		}
	}
	m.Text = text.String()
	return results
}

// namesCall reports whether a row of JSON is laid out as a part that may be a call. It is stricter than
// loose.MayBeCall, since a model's answer may itself be JSON.
func (p *Part) namesCall() bool {
	row := loose.Members(p.raw)
	kind, body := unwrapped(row)
	if row.HoldsCall() {
		return true
	}
	if row.Has("type") {
		return loose.MayBeCall(kind, nil) && loose.MayBeCall("", body)
	}
	return len(row) == 1 && loose.MayBeCall(kind, nil)
}

// FillPart is Fill for a single value that is known to be a part.
func FillPart(m *trace.Message, part loose.Raw) (results []*trace.Message) {
	return (&Content{Parts: []Part{{Type: unreadable, raw: part}}}).Fill(m, "")
}
