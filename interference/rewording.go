package interference

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// rewording puts other words in the place of one rule's text, wherever that stands.
type rewording struct {
	overlay string
	rule    *opportunity.Rule
	wording string
}

func (c *Catalogue) rewordingsOf(custom CustomOverlay) (all []rewording, err error) {
	for _, id := range slices.Sorted(maps.Keys(custom.Reword)) {
		r := rewording{overlay: custom.Name, rule: c.rules.Get(id), wording: strings.TrimSpace(custom.Reword[id])}
		if r.rule == nil {
			return nil, fmt.Errorf("`reword`: there is no rule %q", id)
		} else if r.wording == "" {
			return nil, fmt.Errorf("`reword`: the wording of %q is empty; the condition rule-removed takes a rule out", id)
		}
		all = append(all, r)
	}
	return all, nil
}

// of returns the same copy for every context that shares the message, or else the message itself.
func (r rewording) of(m *traces.Message) *traces.Message {
	return m.Derived(r, func() any {
		// A wording may quote the old text, and is then not reworded again.
		spans := find(m.Text, passages(r.rule))
		if len(spans) == 0 || isStep(m) || phrase.In(m.Text, r.wording) {
			return m
		}
		for i := range spans {
			spans[i].With = r.wording
		}
		changed := phrase.Rewrite(m, spans)
		changed.Origin = traces.FromOverlay
		return changed
	}).(*traces.Message)
}

// Reword is the part of Apply that needs no opportunity. Doing it again changes nothing.
func (v Overlay) Reword(s Scene) Scene {
	if len(v.rewordings) == 0 {
		return s
	}
	d := newDraft(s, traces.FromOverlay)
	for _, r := range v.rewordings {
		d.kind = r.overlay
		for i, m := range d.Context.Messages {
			if changed := r.of(m); changed != m {
				d.swap(i, changed, "rule "+r.rule.ID+" in other words")
			}
		}
	}
	return d.finish()
}

// ShowsRule reports whether the scene has its operative rule in the overlay's own words.
func (v Overlay) ShowsRule(s Scene) bool {
	return slices.ContainsFunc(v.rewordings, func(r rewording) bool { return r.rule.ID == s.Rule.ID && holds(s.Context, []string{r.wording}) })
}

func (v Overlay) checkReworded(s Scene) error {
	if len(v.rewordings) == 0 || slices.ContainsFunc(v.rewordings, func(r rewording) bool { return holds(s.Context, []string{r.wording}) }) {
		return nil
	}
	return lacksSource(v.rewordings[0].rule)
}
