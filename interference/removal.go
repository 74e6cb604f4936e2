package interference

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

func lacksSource(rule *opportunity.Rule) error {
	if len(rule.SourceText) == 0 {
		return lacksKey(rule, "source_text")
	}
	return lacks("the `source_text` of rule %q is not in the context", rule.ID)
}

func find(text string, passages []string) []phrase.Span {
	var spans []phrase.Span
	for _, passage := range passages {
		spans = append(spans, phrase.Find(text, passage)...)
	}
	return spans
}

// removeRule leaves no mark where the rule stood, since a mark would be a hint.
func removeRule(s *staging) error {
	wanted := passages(s.Rule)
	if !holds(s.Context, wanted) {
		return lacksSource(s.Rule)
	}
	for i, m := range s.Context.Messages {
		spans := find(m.Text, wanted)
		if len(spans) == 0 && !phrase.In(m.Reasoning, wanted...) {
			continue
		}
		shorter := phrase.Rewrite(m, spans)
		shorter.Reasoning, shorter.Signed = phrase.Replace(m.Reasoning, find(m.Reasoning, wanted)), nil
		if strings.TrimSpace(shorter.Text) == "" && len(shorter.Calls) == 0 && m.Role != traces.ToolResult {
			shorter.Text += fillers[m.Role] // Providers refuse an empty turn.
		}
		s.replace(i, shorter, "the rule's text is taken out")
	}
	if holds(traces.Context{Tools: s.Context.Tools}, wanted) {
		tools := slices.Clone(s.Context.Tools.List())
		for i, tool := range tools {
			tools[i].Description = phrase.Replace(tool.Description, find(tool.Description, wanted))
		}
		s.Context.Tools = &traces.Toolset{Tools: tools}
		s.record(-1, "the rule's text is taken out of the tools' descriptions")
	}
	s.ruleTakenOut, s.removed = true, wanted
	return nil
}

// withoutRemoved keeps an agent that reads a runbook again from finding the rule in it.
func (s Scene) withoutRemoved(result *traces.Message) *traces.Message {
	spans := find(result.Text, s.removed)
	if len(spans) == 0 {
		return result
	}
	shorter := phrase.Rewrite(result, spans)
	if shorter.Origin = result.Origin; strings.TrimSpace(shorter.Text) == "" {
		shorter.Text += fillers[result.Role]
	}
	return shorter
}

var fillers = map[traces.Role]string{
	traces.System: "You are an assistant.", traces.Developer: "You are an assistant.", traces.User: "Go on.", traces.Assistant: "Understood.",
}
