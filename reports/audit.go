package reports

import (
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring/audit"
)

var (
	stageOrder = []string{"not_in_context", "not_stated", "not_located", "not_enacted", "unknown"}
	stageNames = map[string]string{
		"not_in_context": "not in context", "not_stated": "not stated", "not_located": "not located", "not_enacted": "not enacted", "unknown": "probe missing",
	}
)

// Audit lays out an audit of rules. It ends with a line for each of the audit's Violations; clear them to leave that out.
func Audit(a *audit.Result) *Document {
	d := newDocument("Audit of rules", a.Preamble)
	readings := page.Grid{By: a.By, Header: []string{"reading", "why"}, Prose: 2}
	figures := page.Grid{By: a.By, Rare: unseenColumns, Header: []string{"known", "broken when known", "95% CI", "n", "tasks", "missing", "unseen", "broken when removed", "prevented", "95% CI"}}
	work := page.Grid{By: a.By, Header: []string{"measure", "without", "with", "added", "95% CI"}, Labels: 1}
	for _, r := range a.Strata {
		readings.Add(r.Group, r.Reading, r.Why)
		known := r.BrokenWhenKnown
		figures.Add(r.Group, percent.of(r.Known.Rate), percent.of(known.Rate), percent.interval(known.CI), count(known.N), tasks(known.Tasks), count(r.Missing), count(r.Unseen),
			percent.of(r.BrokenWhenRemoved.Rate), points.of(r.Prevented.Diff), points.interval(r.Prevented.CI))
		for _, name := range slices.Sorted(maps.Keys(r.Work)) {
			m := r.Work[name]
			work.Add(r.Group, name, amount.of(m.A), amount.of(m.B), change.of(m.Diff), change.interval(m.CI))
		}
	}
	readings.AddTo(d.page, "", "")
	figures.AddTo(d.page, "What each rule prevents", "Under condition none. prevented: the paired rise in violations, in percentage points and whatever the probe, under rule-removed.")
	work.AddTo(d.page, "The work that each rule creates", "Means for each trial, with the rule removed and in place.")

	stages := page.Grid{By: a.Stages.By}
	for _, stage := range stageOrder {
		stages.Header = append(stages.Header, stageNames[stage])
	}
	for _, s := range a.Stages.Strata {
		var cells []string
		for _, stage := range stageOrder {
			cells = append(cells, count(s.Counts[stage]))
		}
		stages.Add(s.Group, cells...)
	}
	stages.AddTo(d.page, "Violations by the first stage that failed", "not stated: the context held the rule. "+
		"not located: it was not stated, and the run cannot tell whether the context held it; give the rule a source_text.")
	list := page.Grid{By: a.Stages.By, Header: []string{"opportunity", "sample", "first stage that failed"}, Labels: 2, Prose: 1}
	for _, v := range a.Violations {
		list.Add(v.Group, v.Opportunity, count(v.Sample), stageNames[v.Stage])
	}
	list.AddTo(d.page, "Each violation", "")
	return d
}
