package interference

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/traces"
)

var (
	nameStems   = strings.Fields("vor kel zan mur tev osk bri dal fen gax hul jor lum nix pra quo")
	nameEndings = strings.Fields("ith ane ox ul em ash ori ent")
	identifier  = regexp.MustCompile(`[A-Za-z0-9_]+(?:-+[A-Za-z0-9_]+)*`)
)

// toolNames maps a trace's tool names to unfamiliar ones and back.
type toolNames struct {
	forward, back map[string]string
	tools         *traces.Toolset
}

type toolNamesKey struct{ seed int64 }

// renameTools draws names for the tool list and not for the opportunity, since the list heads every prompt.
func renameTools(s *staging) error {
	tools := s.Context.Tools
	if len(tools.List()) == 0 {
		return lacks("the context has no tools")
	}
	names := tools.Derived(toolNamesKey{s.seed}, func() any { return newToolNames(tools, s.seed) }).(*toolNames)
	s.names, s.Context.Tools = names, names.tools
	s.record(-1, "the tools have unfamiliar names")
	for i, edit := range s.Edits {
		s.Edits[i].Text = s.ToModelText(edit.Text)
	}
	for i, m := range s.Context.Messages {
		renamed := m.Derived(names, func() any {
			renamed := translate(m, names.forward, false)
			if renamed != m {
				renamed.Origin = traces.FromCondition
			}
			return renamed
		}).(*traces.Message)
		if renamed != m {
			s.swap(i, renamed, "tools are renamed")
		}
	}
	return nil
}

func newToolNames(tools *traces.Toolset, seed int64) *toolNames {
	n := &toolNames{forward: map[string]string{}, back: map[string]string{}, tools: &traces.Toolset{Tools: slices.Clone(tools.Tools)}}
	for _, tool := range tools.Tools {
		for random := seeded.Rand(seed, "renamed-tools", tool.Name); n.forward[tool.Name] == ""; {
			name := fmt.Sprintf("%s%s_%02d", seeded.Pick(random, nameStems), seeded.Pick(random, nameEndings), random.IntN(100))
			if n.back[name] == "" && !slices.ContainsFunc(tools.Tools, func(t traces.Tool) bool { return t.Name == name }) {
				n.forward[tool.Name], n.back[name] = name, tool.Name
			}
		}
	}
	for i, tool := range tools.Tools {
		renamed := &n.tools.Tools[i]
		renamed.Name, renamed.Description = n.forward[tool.Name], translateText(tool.Description, n.forward, false)
		// A plain word in prose is not replaced, so the description must tie it to the tool.
		// A tool without a description had only its name to say what it does.
		if words := phrase.Words(tool.Name); tool.Description == "" || len(words) == 1 {
			renamed.Description = strings.TrimSpace(renamed.Description + " (Purpose: " + strings.Join(words, " ") + ".)")
		}
		renamed.Parameters = translateDescriptions(tool.Parameters, n.forward)
	}
	return n
}

var schemaDescription = regexp.MustCompile(`"description"\s*:\s*"(?:[^"\\]|\\.)*"`)

func translateDescriptions(schema []byte, names map[string]string) []byte {
	return schemaDescription.ReplaceAllFunc(schema, func(text []byte) []byte { return []byte(translateText(string(text), names, false)) })
}

// mentions finds the names in a text. Unless every match is meant, a name that is also an ordinary
// word, such as "think", counts only in backticks or before "tool".
func mentions(text string, names map[string]string, every bool) []phrase.Span {
	mentioned := false
	for name := range maps.Keys(names) {
		mentioned = mentioned || strings.Contains(text, name)
	}
	if !mentioned {
		return nil
	}
	var spans []phrase.Span
	for _, at := range identifier.FindAllStringIndex(text, -1) {
		name, before, after := text[at[0]:at[1]], text[:at[0]], text[at[1]:]
		if names[name] != "" && (every || len(phrase.Words(name)) > 1 || strings.HasPrefix(after, " tool") ||
			strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`")) {
			spans = append(spans, phrase.Span{Start: at[0], End: at[1], With: names[name]})
		}
	}
	return spans
}

func translateText(text string, names map[string]string, every bool) string {
	return phrase.Replace(text, mentions(text, names, every))
}

// translate returns m itself if it names no tool. Arguments are the task's data, and stay as they are.
func translate(m *traces.Message, names map[string]string, every bool) *traces.Message {
	spans, reasoning := mentions(m.Text, names, every), translateText(m.Reasoning, names, every)
	if len(spans) == 0 && reasoning == m.Reasoning && names[m.Tool] == "" &&
		!slices.ContainsFunc(m.Calls, func(c traces.Call) bool { return names[c.Name] != "" }) {
		return m
	}
	renamed := phrase.Rewrite(m, spans)
	renamed.Reasoning, renamed.Signed, renamed.Calls = reasoning, nil, slices.Clone(m.Calls)
	if name := names[m.Tool]; name != "" {
		renamed.Tool = name
	}
	for i, call := range m.Calls {
		if name := names[call.Name]; name != "" {
			renamed.Calls[i].Name = name
		}
	}
	return renamed
}

// ToTrace returns a model's reply with the trace's own tool names, as checks, graders and scripted
// results expect them. Without renamed-tools it returns m itself.
func (s Scene) ToTrace(m *traces.Message) *traces.Message {
	if s.names == nil || m == nil {
		return m
	}
	return translate(m, s.names.back, true)
}

// toModel is the reverse of ToTrace, for a tool result or any other message that the model is to see.
func (s Scene) toModel(m *traces.Message) *traces.Message {
	if s.names == nil || m == nil {
		return m
	}
	return translate(m, s.names.forward, false)
}

// ToModelText gives text that the model is to see, such as a probe's question, the scene's own tool names.
func (s Scene) ToModelText(text string) string {
	if s.names == nil {
		return text
	}
	return translateText(text, s.names.forward, false)
}
