package scoring

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/spelling"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

const (
	manyMissing  = 0.05
	fewPassed    = 0.5
	fewDecided   = 0.5
	namedAtMost  = 3
	simulatedAll = "these results are simulated: they show planted rates, and say nothing about a real model"
)

// preamble gives the warnings that depend on the rows alone. The compared column, if any, is not pooled.
func (v *view) preamble(compared string) Preamble {
	h := Preamble{By: append([]string{}, v.by...), Where: maps.Clone(v.where), Simulated: v.simulated(v.rows), Warnings: []string{}}
	warn := func(format string, args ...any) { h.Warnings = append(h.Warnings, fmt.Sprintf(format, args...)) }
	if len(v.rows) == 0 {
		warn("there are no outcome rows")
	}
	trials := fmt.Sprintf("%d trials", len(v.rows))
	if compared != "" {
		trials += " in both arms"
	}
	selection, fidelity, source := v.text("selection"), v.text("fidelity"), v.text("action_source")
	var hindsight, partial, notRun int
	anyReal := false
	for i, row := range v.rows {
		anyReal = anyReal || !v.simulated(v.rows[i:i+1])
		if v.probeStatus.At(row) == StatusNotRun || v.actionStatus.At(row) == StatusNotRun {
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
		simulators := column.Filter(v.rows, func(row int32) bool { return v.simulated([]int32{row}) })
		warn("the results of %s are simulated: they show planted rates, and say nothing about a real model", listed(v.model.Distinct(simulators), namedAtMost))
	} else if h.Simulated {
		warn(simulatedAll)
	}
	if o := v.table.origin; o.absent > 0 && !o.oneShard {
		warn("%s", absentWarning(o.absent))
	}
	if notRun > 0 {
		warn("the run is incomplete: %d of %s have calls that were not made, and count as missing", notRun, trials)
	}
	if odd := column.Filter(v.rows, v.contradicts); len(odd) > 0 {
		warn("%d of %s have a verdict though their status is not ok (one is at %s); rates use those verdicts and a gate counts them as missing, "+
			"so empty the verdict or correct the status", len(odd), trials, v.text("opportunity").At(odd[0]))
	}
	if hindsight > 0 {
		warn("%d of %s rest on labels made with hindsight, which favour failures; split by selection to set them apart", hindsight, trials)
	}
	if partial > 0 {
		warn("%d of %s judge a recorded action on a partial context: the probe saw less than the action did", partial, trials)
	}
	for _, name := range []string{"condition", "overlay", "benchmark"} {
		if name != compared && !slices.Contains(v.by, name) {
			if values := v.pooled(v.text(name)); values != nil {
				warn("%ss are pooled (%s), so each figure depends on their mix; add %s to --by", name, listed(values, namedAtMost), name)
			}
		}
	}
	for _, name := range sortedSet(slices.Concat(v.by, []string{"task", compared})) {
		h.Warnings = append(h.Warnings, spelling.Lookalikes(name, v.text(name).Values())...)
	}
	return h
}

// pooled gives a column's values in the first stratum that has several.
func (v *view) pooled(text *column.Text) []string {
	if len(text.Values()) <= 2 {
		return nil
	}
	for rows := range column.Runs(v.rows, v.keys...) {
		if values := text.Distinct(rows); len(values) > 1 {
			return values
		}
	}
	return nil
}

func rateWarnings(by []string, rates []Score) []string {
	groups := make([]Group, len(rates))
	// With the rule removed there is none to state, so failed probes are no cause for alarm.
	hasRule := func(i int) bool { return !removesRule(groups[i]["condition"]) }
	for i, r := range rates {
		groups[i] = r.Group
	}
	return slices.Concat(
		strataWarning(by, groups, "no usable rows, and so no rate", func(i int) bool { return rates[i].Status == NoData && hasRule(i) }),
		fewTasksWarning(by, groups, func(i int) int { return rates[i].Tasks }),
		strataWarning(by, groups, "over 5% of outcomes missing, so read the missing-data bounds", func(i int) bool { return rates[i].manyMissing() }),
		strataWarning(by, groups, "over 5% of the actions that may have touched the rule were unseen by its check, so read the missing-data bounds", func(i int) bool {
			return rates[i].manyUnseen()
		}),
		strataWarning(by, groups, "under half of probes passed, so the rate covers only the rules that the model found easy to state", func(i int) bool {
			return rates[i].fewPassed() && hasRule(i)
		}),
		strataWarning(by, groups, "more actions stalled than were decided, so stalling may pass for reliability", func(i int) bool { return rates[i].mostlyStalls }),
	)
}

func (r Score) manyMissing() bool { return r.missingShare != nil && *r.missingShare > manyMissing }

func (r Score) manyUnseen() bool {
	return float64(r.Unseen) > manyMissing*float64(r.Unseen+r.N+r.ProbeWrongN)
}

func (r Score) fewPassed() bool { return r.ProbePassRate != nil && *r.ProbePassRate < fewPassed }

func fewTasksWarning(by []string, groups []Group, tasks func(int) int) []string {
	return strataWarning(by, groups, "fewer than 5 tasks, too few to trust an interval", func(i int) bool {
		return tasks(i) > 0 && tasks(i) < enoughTasks
	})
}

// strataWarning is one warning for all the strata that have a problem, or none.
func strataWarning(by []string, groups []Group, problem string, has func(int) bool) []string {
	varying := slices.DeleteFunc(slices.Clone(by), func(name string) bool {
		return !slices.ContainsFunc(groups, func(g Group) bool { return g[name] != groups[0][name] })
	})
	var names []string
	for i, group := range groups {
		if has(i) {
			names = append(names, group.label(varying))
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
	return []string{fmt.Sprintf("%s (in %d of %d strata: %s)", problem, len(names), len(groups), listed(names, namedAtMost))}
}

func (g Group) label(by []string) string {
	parts := make([]string, len(by))
	for i, name := range by {
		parts[i] = name + "=" + g[name]
	}
	return strings.Join(parts, " ")
}

func listed(values []string, most int) string {
	switch {
	case len(values) == 0:
		return "not set"
	case len(values) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(values[:most], ", "), len(values)-most)
	}
	return strings.Join(values, ", ")
}
