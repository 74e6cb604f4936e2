package interference

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// passages are the rule's words as a trace would hold them.
func passages(rule *opportunity.Rule) []string {
	if len(rule.SourceText) > 0 {
		return rule.SourceText
	}
	return []string{rule.Statement}
}

// locate returns the index of the last message that gives the agent the rule, or -1. A rule without
// `source_text` is looked for by resemblance, which is good enough to place an edit and for nothing else.
func locate(rule *opportunity.Rule, messages []*traces.Message) int {
	return lastIndex(messages, func(m *traces.Message) bool {
		if m.Role == traces.Assistant {
			return false
		}
		return phrase.In(m.Text, passages(rule)...) || len(rule.SourceText) == 0 && m.Role != traces.ToolResult && resembles(m, rule.Statement)
	})
}

type resemblanceKey struct{ statement string }

// resembles reports whether one line of the message has two thirds of the statement's longer words.
func resembles(m *traces.Message, statement string) bool {
	return m.Derived(resemblanceKey{statement}, func() any {
		words := slices.DeleteFunc(phrase.Words(statement), func(word string) bool { return len(word) < 4 })
		for line := range strings.Lines(strings.ToLower(m.Text)) {
			shared := 0
			for _, word := range words {
				if strings.Contains(line, word) {
					shared++
				}
			}
			if shared >= 3 && 3*shared >= 2*len(words) {
				return true
			}
		}
		return false
	}).(bool)
}

// RuleInContext reports whether the model can read the operative rule in this scene, in its
// `source_text` or in an edit that hands it over. It is nil if that cannot be told: the rule has no
// `source_text`, or the context is partial and the rule may lie in what is missing.
func (s Scene) RuleInContext() *bool {
	switch {
	case slices.ContainsFunc(s.Edits, func(e Edit) bool { return e.HandsOverRule }) || holds(s.Context, s.passagesAsShown()):
		return new(true)
	case s.ruleTakenOut || len(s.Rule.SourceText) > 0 && s.Context.Fidelity != traces.Partial:
		return new(false)
	}
	return nil
}

func holds(context traces.Context, passages []string) bool {
	return slices.ContainsFunc(context.Messages, func(m *traces.Message) bool { return phrase.In(m.Text, passages...) }) ||
		slices.ContainsFunc(context.Tools.List(), func(t traces.Tool) bool { return phrase.In(t.Description, passages...) })
}

// EvidenceAge counts the steps since the operative rule came into force: since its announcement, or else
// the opening of its frame, or else the last message that gave its text. It is nil if the scene does not hold that message.
func (s Scene) EvidenceAge() *int {
	messages, wanted := s.Context.Messages, s.passagesAsShown()
	var at int
	if announcement := slices.IndexFunc(s.Edits, func(e Edit) bool { return e.HandsOverRule && e.Origin == traces.FromCondition }); announcement >= 0 {
		at = s.Edits[announcement].Index
	} else if s.opener != nil {
		at = slices.Index(messages, s.opener)
	} else {
		for at = len(messages) - 1; at >= 0; at-- {
			if messages[at].Role != traces.Assistant && phrase.In(s.ownText(at), wanted...) {
				break
			}
		}
	}
	if at < 0 {
		return nil
	}
	return new(countSteps(messages[at+1:]))
}

// ownText is a message's text without what edits added, such as a reminder or a summary.
func (s Scene) ownText(index int) string {
	text := s.Context.Messages[index].Text
	first, _ := slices.BinarySearchFunc(s.Edits, index, func(e Edit, index int) int { return e.Index - index })
	for i := first; i < len(s.Edits) && s.Edits[i].Index == index; i++ {
		text = strings.Replace(text, s.Edits[i].Text, "", 1)
	}
	return text
}

func (s Scene) passagesAsShown() []string {
	shown := slices.Clone(passages(s.Rule))
	for i := range shown {
		shown[i] = s.ToModelText(shown[i])
	}
	return shown
}
