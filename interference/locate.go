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
