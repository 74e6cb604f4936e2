// Package trend asks whether the rate changes along a trace.
package trend

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Result holds a slope over trace position for each stratum.
type Result struct {
	estimate.Preamble
	Strata []experiment.Trend `json:"strata"`
}

// OverPosition gives the slope of the rate over position within traces. It is an association:
// late opportunities may be for other rules than early ones.
func OverPosition(table *scoring.Table, q scoring.Query) (*Result, error) {
	t := (*query.Table)(table)
	if _, err := t.Resolve("position"); err != nil {
		return nil, err
	}
	v, err := t.View(query.Choice(q), "")
	if err != nil {
		return nil, err
	}
	unit := v.Texts("task", "trace", "scaffold", "condition", "overlay")
	v.Sort(unit...)
	position := experiment.Coded(v.Text("position"), store.NumberIn)
	trends := &Result{Preamble: v.Preamble(""), Strata: []experiment.Trend{}}
	var groups []estimate.Group
	var doubts []query.Doubts
	for group, rows := range v.Strata() {
		trends.Strata = append(trends.Strata, experiment.Slope(v, group, rows, unit, position))
		groups, doubts = append(groups, group), append(doubts, v.Doubts(rows))
	}
	experiment.ReadTrends(len(trends.Strata), func(i int) *experiment.Trend { return &trends.Strata[i] })
	trends.Warnings = append(trends.Warnings, slices.Concat(
		query.StrataWarning(v.By, groups, "no slope, as no trace has usable rows at two positions", func(i int) bool { return trends.Strata[i].Status == estimate.NoData }),
		query.FewTasksWarning(v.By, groups, func(i int) int { return trends.Strata[i].Tasks }),
		query.StrataWarning(v.By, groups, "over 5% of outcomes missing, and late ones may be missing most", func(i int) bool { return doubts[i].ManyMissing }),
		query.StrataWarning(v.By, groups, "under half of probes passed", func(i int) bool { return doubts[i].FewPassed }),
	)...)
	return trends, v.Err
}
