package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/spelling"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

const (
	ManyMissing  = 0.05
	FewPassed    = 0.5
	fewDecided   = 0.5
	NamedAtMost  = 3
	simulatedAll = "these results are simulated: they show planted rates, and say nothing about a real model"
)

// Preamble gives the warnings that depend on the rows alone. The compared column, if any, is not pooled.
func (v *View) Preamble(compared string) estimate.Preamble {
	h := estimate.Preamble{By: append([]string{}, v.By...), Where: maps.Clone(v.where), Covers: v.covers, Simulated: v.Simulated(v.Rows), Warnings: []string{}}
	warn := func(format string, args ...any) { h.Warnings = append(h.Warnings, fmt.Sprintf(format, args...)) }
	if len(v.Rows) == 0 {
		warn("there are no outcome rows")
	}
	trials := fmt.Sprintf("%d trials", len(v.Rows))
	if compared != "" {
		trials += " in both arms"
	}
	selection, fidelity, source := v.Text("selection"), v.Text("fidelity"), v.Text("action_source")
	var hindsight, partial, notRun int
	anyReal := false
	for i, row := range v.Rows {
		anyReal = anyReal || !v.Simulated(v.Rows[i:i+1])
		if v.ProbeStatus.At(row) == StatusNotRun || v.ActionStatus.At(row) == StatusNotRun {
			notRun++
		}
		if selection.At(row) == "hindsight" {
			hindsight++
		}
		if strings.HasPrefix(fidelity.At(row), "partial") && source.At(row) == "recorded" {
			partial++
		}
	}
	if h.Simulated && anyReal {
		simulators := column.Filter(v.Rows, func(row int32) bool { return v.Simulated([]int32{row}) })
		warn("the results of %s are simulated: they show planted rates, and say nothing about a real model", column.Listed(v.model.Distinct(simulators), NamedAtMost))
	} else if h.Simulated {
		warn(simulatedAll)
	}
	if o := v.Table.origin; o.Absent > 0 && !o.OneShard {
		warn("%s", absentWarning(o.Absent))
	}
	if c := v.covers; c != nil {
		warn("a cap stopped the run, so the figures cover %d of its %d tasks, drawn by the seed", c.Tasks, c.Of)
	}
	if notRun > 0 {
		warn("the run is incomplete: %d of %s have calls that were not made, and count as missing", notRun, trials)
	}
	if odd := column.Filter(v.Rows, v.contradicts); len(odd) > 0 {
		warn("%d of %s have a verdict though their status is not ok (one is at %s); rates use those verdicts and a gate counts them as missing, "+
			"so empty the verdict or correct the status", len(odd), trials, v.Text("opportunity").At(odd[0]))
	}
	if hindsight > 0 {
		warn("%d of %s rest on labels made with hindsight, which favour failures; split by selection to set them apart", hindsight, trials)
	}
	if partial > 0 {
		warn("%d of %s judge a recorded action on a partial context: the probe saw less than the action did", partial, trials)
	}
	for _, name := range []string{"condition", "overlay", "benchmark"} {
		if name != compared && !slices.Contains(v.By, name) {
			if values := v.pooled(v.Text(name)); values != nil {
				warn("%ss are pooled (%s), so each figure depends on their mix; add %s to --by", name, column.Listed(values, NamedAtMost), name)
			}
		}
	}
	for _, name := range column.Set(slices.Concat(v.By, []string{"task", compared})) {
		h.Warnings = append(h.Warnings, spelling.Lookalikes(name, v.Text(name).Values())...)
	}
	return h
}

// pooled gives a column's values in the first stratum that has several.
func (v *View) pooled(text *column.Text) []string {
	if len(text.Values()) <= 2 {
		return nil
	}
	for rows := range column.Runs(v.Rows, v.Keys...) {
		if values := text.Distinct(rows); len(values) > 1 {
			return values
		}
	}
	return nil
}

func FewTasksWarning(by []string, groups []estimate.Group, tasks func(int) int) []string {
	return StrataWarning(by, groups, "fewer than 5 tasks, too few to trust an interval", func(i int) bool {
		return tasks(i) > 0 && tasks(i) < EnoughTasks
	})
}

// StrataWarning is one warning for all the strata that have a problem, or none.
func StrataWarning(by []string, groups []estimate.Group, problem string, has func(int) bool) []string {
	varying := slices.DeleteFunc(slices.Clone(by), func(name string) bool {
		return !slices.ContainsFunc(groups, func(g estimate.Group) bool { return g[name] != groups[0][name] })
	})
	var names []string
	for i, group := range groups {
		if has(i) {
			names = append(names, Label(group, varying))
		}
	}
	switch {
	case len(names) == 0:
		return nil
	case len(groups) == 1:
		return []string{problem}
	case len(names) == len(groups):
		return []string{problem + " (in every stratum)"}
	}
	return []string{fmt.Sprintf("%s (in %d of %d strata: %s)", problem, len(names), len(groups), column.Listed(names, NamedAtMost))}
}

func absentWarning(share float64) string {
	return fmt.Sprintf("the run is incomplete: it was merged without some shards, or not merged, and lacks about %.3g%% of its tasks", 100*share)
}

func CheckShare(name string, value float64) error {
	if value >= 0 && value <= 1 {
		return nil
	}
	return mistake.New("%s is %v, but must be a share from 0 to 1 (5%% is 0.05)", name, value)
}
