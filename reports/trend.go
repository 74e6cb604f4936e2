package reports

import (
	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/trend"
)

// Trend lays out slopes over trace position.
func Trend(t *trend.Result) *Document {
	d := newDocument("Change in the violation rate over trace position", t.Preamble)
	g := page.Grid{By: t.By, Header: slopeHeader, Prose: 1}
	for _, s := range t.Strata {
		g.Add(s.Group, slopeCells(s)...)
	}
	g.AddTo(d.page, "", "slope: percentage points for each step, within traces, where the model stated the rule. "+
		"Late opportunities may be for other rules, so split by rule_type too. !: too few tasks to trust the interval. "+readingsNote)
	return d
}

const readingsNote = "The readings allow for the number of rows tested."

var slopeHeader = []string{"slope", "95% CI", "p", "n", "tasks", "reading"}

func slopeCells(s experiment.Trend) []string {
	return []string{slope.of(s.Slope), slope.interval(s.CI), pValue.of(s.P), count(s.N), tasks(s.Tasks), s.Reading}
}
