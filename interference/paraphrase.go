package interference

import (
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/traces"
)

// paraphrase rewords the trigger wherever it has occurred. The instructions and the rule's own text
// keep their words, so the agent can no longer match the one to the other letter by letter.
func paraphrase(s *staging) error {
	if len(s.Rule.Paraphrase) == 0 {
		return lacksKey(s.Rule, "paraphrase")
	}
	random, triggers := s.random(), slices.Sorted(maps.Keys(s.Rule.Paraphrase))
	wordings := make([]string, len(triggers))
	for i, trigger := range triggers {
		wordings[i] = seeded.Pick(random, s.Rule.Paraphrase[trigger])
	}
	reworded := false
	for i, m := range s.Context.Messages {
		if isInstruction(m) || isStep(m) || s.Padding > 0 && m.Origin == traces.FromCondition {
			continue
		}
		var spans []phrase.Span
		for t, trigger := range triggers {
			for _, span := range phrase.Find(m.Text, trigger) {
				span.With = wordings[t]
				inRule := func(rule phrase.Span) bool { return rule.Start < span.End && span.Start < rule.End }
				if !slices.ContainsFunc(find(m.Text, passages(s.Rule)), inRule) {
					spans = append(spans, span)
				}
			}
		}
		if changed := phrase.Rewrite(m, spans); changed.Text != m.Text {
			for e, edit := range s.Edits {
				if edit.Index == i && edit.Text == m.Text { // A summary is reworded too.
					s.Edits[e].Text = changed.Text
				}
			}
			s.replace(i, changed, "the trigger in other words")
			reworded = true
		}
	}
	if !reworded {
		return lacks("no phrase in the `paraphrase` of rule %q is in the context", s.Rule.ID)
	}
	return nil
}
