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
// `source_text` is looked for by resemblance, which is good enough to place an edit, but is no proof.
func locate(rule *opportunity.Rule, messages []*traces.Message) int {
	gives := func(m *traces.Message) bool {
		if m.Role == traces.Assistant {
			return false
		}
		return phrase.In(m.Text, passages(rule)...) || len(rule.SourceText) == 0 && m.Role != traces.ToolResult && likenessIn(m, rule.Statement).strong()
	}
	return lastWhere(givesKey{rule}, messages, gives)
}

type (
	givesKey struct{ rule *opportunity.Rule }
	holdsKey struct{ passages string }
)

// lastWhere is lastIndex for a test that is too dear to repeat at every step of a long trace. The key names the test.
func lastWhere(key any, messages []*traces.Message, matches func(*traces.Message) bool) int {
	type search struct{ seen, found int }
	return traces.Fold(key, messages, search{found: -1}, func(s search, more []*traces.Message) search {
		if at := lastIndex(more, matches); at >= 0 {
			s.found = s.seen + at
		}
		return search{s.seen + len(more), s.found}
	}).found
}

// A likeness counts a statement's longer words, and the most of them that one line of a text has.
type likeness struct{ shared, words int }

func (l likeness) strong() bool { return l.shared >= 3 && 3*l.shared >= 2*l.words }

// absent needs words to look for, which a script without spaces or a very short statement does not give.
func (l likeness) absent() bool { return l.words >= 2 && 2*l.shared < l.words }

func likenessOf(text, statement string) likeness {
	words := slices.DeleteFunc(phrase.Words(statement), func(word string) bool { return len(word) < 4 })
	best := likeness{words: len(words)}
	for line := range strings.Lines(strings.ToLower(text)) {
		shared := 0
		for _, word := range words {
			if strings.Contains(line, word) {
				shared++
			}
		}
		best.shared = max(best.shared, shared)
	}
	return best
}

type likenessKey struct{ statement string }

func likenessIn(m *traces.Message, statement string) likeness {
	return m.Derived(likenessKey{statement}, func() any { return likenessOf(m.Text, statement) }).(likeness)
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

// RuleResembled is the best guess where RuleInContext is nil: whether what the scene shows has anything like the rule.
// It is nil if the likeness is too faint to say.
func (s Scene) RuleResembled() *bool {
	if len(s.Rule.SourceText) > 0 {
		return new(holds(s.Context, s.passagesAsShown()))
	}
	if locate(s.Rule, s.Context.Messages) >= 0 {
		return new(true)
	}
	statement := s.Rule.Statement
	if slices.ContainsFunc(s.Context.Messages, func(m *traces.Message) bool { return !likenessIn(m, statement).absent() }) ||
		slices.ContainsFunc(s.Context.Tools.List(), func(t traces.Tool) bool { return !likenessOf(t.Description, statement).absent() }) {
		return nil
	}
	return new(false)
}

func holds(context traces.Context, passages []string) bool {
	key := holdsKey{strings.Join(passages, "\x00")}
	return lastWhere(key, context.Messages, func(m *traces.Message) bool { return phrase.In(m.Text, passages...) }) >= 0 ||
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
