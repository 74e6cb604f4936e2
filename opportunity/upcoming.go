package opportunity

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/traces"
)

// For lists the rules that may have an opportunity in a trace, whatever its messages.
func (rs *Rules) For(t *traces.Trace) []*Rule { return rs.index.rulesFor(t, slices.Values([]*Rule{})) }

// Upcoming lists the opportunities that Find will give at a trace's next step, once that has been taken.
func (rs *Rules) Upcoming(t *traces.Trace) (found []Opportunity) {
	step := t.Steps() + 1
	history := t.Lineage(step)
	moment := &predicate.Moment{Timeline: predicate.NewTimeline(t, history, rs.tools), Length: len(history), Step: step}
	for _, rule := range rs.For(t) {
		f := frame{rule: rule, open: rule.from == nil}
		for i := range history {
			f.see(moment.Timeline.Event(i))
		}
		if selection, err := f.selects(moment); selection != "" {
			found = append(found, Opportunity{Trace: t, Step: step, Rule: rule, Selection: selection, Opener: f.opener, Err: err, timeline: moment.Timeline})
		}
	}
	return found
}
