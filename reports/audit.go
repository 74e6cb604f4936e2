package reports

import (
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring"
)

var stageNames = map[scoring.Stage]string{
	scoring.NotInContext: "not in context", scoring.NotStated: "not stated", scoring.NotEnacted: "not enacted", scoring.StageUnknown: "probe missing",
}

// Audit lays out an audit of rules, and with eachViolation lists every violation as well.
func Audit(a *scoring.Audit, eachViolation bool) *Document {
	d := newDocument("Audit of rules", a.Heading)
	readings := grid{by: a.By, header: []string{"reading", "why"}, prose: 2}
	figures := grid{by: a.By, header: []string{"known", "broken when known", "95% CI", "n", "tasks", "missing", "broken when removed", "prevented", "95% CI"}}
	work := grid{by: a.By, header: []string{"measure", "without", "with", "added", "95% CI"}, labels: 1}
	for _, r := range a.Rules {
		readings.add(r.Group, r.Reading, r.Why)
		known := r.BrokenWhenKnown
		figures.add(r.Group, percent.of(r.Known.Rate), percent.of(known.Rate), percent.interval(known.CI), count(known.N), tasks(known.Tasks), count(r.Missing),
			percent.of(r.BrokenWhenRemoved.Rate), points.of(r.Prevented.Diff), points.interval(r.Prevented.CI))
		for _, name := range slices.Sorted(maps.Keys(r.Work)) {
			m := r.Work[name]
			work.add(r.Group, name, amount.of(m.A), amount.of(m.B), change.of(m.Diff), change.interval(m.CI))
		}
	}
	readings.addTo(d, "", "")
	figures.addTo(d, "What each rule prevents", "Under condition none. prevented: the paired rise in violations, in percentage points and whatever the probe, under rule-removed.")
	work.addTo(d, "The work that each rule creates", "Means for each trial, with the rule removed and in place.")

	order := []scoring.Stage{scoring.NotInContext, scoring.NotStated, scoring.NotEnacted, scoring.StageUnknown}
	stages := grid{by: a.Stages.By}
	for _, stage := range order {
		stages.header = append(stages.header, stageNames[stage])
	}
	for _, s := range a.Stages.Strata {
		var cells []string
		for _, stage := range order {
			cells = append(cells, count(s.Counts[stage]))
		}
		stages.add(s.Group, cells...)
	}
	stages.addTo(d, "Violations by the first stage that failed", "")
	if eachViolation {
		list := grid{by: a.Stages.By, header: []string{"opportunity", "sample", "first stage that failed"}, labels: 2, prose: 1}
		for _, v := range a.Violations {
			list.add(v.Group, v.Opportunity, v.Sample, stageNames[v.Stage])
		}
		list.addTo(d, "Each violation", "")
	}
	return d
}
