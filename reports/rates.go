package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
)

const (
	ratesTitle  = "Violations where the model stated the rule"
	ratesLegend = "rate: violations among the n trials with a right probe and a decided action. " +
		"probe: probes passed, of those asked. decided: answered actions that touched the rule. missing: trials that lack a verdict. " +
		"wrong: the rate where the probe was wrong. all: the rate whatever the probe. !: too few tasks to trust the interval."
	unseenLegend = " unseen: actions that may have touched the rule where its check cannot see."
)

var unseenColumns = []string{"unseen", "unseen A", "unseen B"}

var rateHeader = []string{"rate", "95% CI", "n", "tasks", "probe", "decided", "missing", "unseen", "wrong", "all"}

func rateCells(r scoring.Score) []string {
	return []string{
		percent.of(r.Rate), percent.interval(r.CI), count(r.N), tasks(r.Tasks), percent.of(r.ProbePassRate),
		percent.of(r.ShareDecided), count(r.Missing), count(r.Unseen), percent.of(r.ProbeWrongRate), percent.of(r.UnconditionalRate),
	}
}

// addRates gives each model a table of its own, unless that would leave one row in each.
func (d *Document) addRates(heading string, by []string, rates []scoring.Score, withBounds bool) {
	header := rateHeader
	if withBounds = withBounds && slices.ContainsFunc(rates, hasGaps); withBounds {
		header = append(slices.Clone(header), "bounds")
	}
	apart := false
	for i := 1; i < len(rates); i++ {
		apart = apart || rates[i].Group["model"] == rates[i-1].Group["model"]
	}
	g := page.Grid{By: by, Header: header, Rare: unseenColumns}
	for i, r := range rates {
		g.Add(r.Group, append(rateCells(r), percent.interval(r.MissingBounds))[:len(header)]...)
		if i+1 == len(rates) || apart && rates[i+1].Group["model"] != r.Group["model"] {
			g.AddTo(d.page, heading, "")
			g, heading = page.Grid{By: by, Header: header, Rare: unseenColumns}, ""
		}
	}
}

func hasGaps(r scoring.Score) bool { return r.Missing+r.Unseen > 0 }

func (d *Document) addLegend(rates []scoring.Score, withBounds bool) {
	legend := ratesLegend
	if slices.ContainsFunc(rates, func(r scoring.Score) bool { return r.Unseen > 0 }) {
		legend += unseenLegend
	}
	if len(rates) == 0 {
		legend = "There are no trials."
	} else if withBounds && slices.ContainsFunc(rates, hasGaps) {
		legend += " bounds: the rate's range over all ways to fill in missing verdicts and unseen actions."
	}
	d.page.Add(page.Block{Note: legend})
}

// addRuleMeans lists the strata that one rule dominates, or all that have several rules.
func (d *Document) addRuleMeans(by []string, rates []scoring.Score, all bool) {
	g := page.Grid{By: by, Header: []string{"largest rule", "its share of n", "pooled rate", "mean over rules", "95% CI", "rules"}, Labels: 1}
	for _, r := range rates {
		if m := r.OverRules; m != nil && (all || m.Dominated) {
			g.Add(r.Group, m.Largest, percent(m.LargestShare), percent(m.Pooled), percent(m.Rate), percent.interval(&m.CI), count(m.Rules))
		}
	}
	heading, note := "Where one rule dominates", "A pooled rate counts every trial alike, and the mean over rules every rule."
	if all {
		heading, note = "Pooled and by rule", note+" Only the rate, its interval and its bounds are weighted by rule."
	}
	g.AddTo(d.page, heading, note)
}

func (d *Document) addJudgeCorrections(by []string, rates []scoring.Score) {
	g := page.Grid{By: by, Header: []string{"as judged", "95% CI", "corrected", "95% CI", "judged", "labelled", "overturned", "why not"}, Prose: 1}
	for _, r := range rates {
		if c := r.JudgeCorrected; c != nil {
			g.Add(r.Group, percent.of(r.Rate), percent.interval(r.CI), percent.of(c.Rate), percent.interval(c.CI), count(c.Judged), count(c.Labelled), count(c.Overturned), cmp.Or(c.Why, undefined))
		}
	}
	g.AddTo(d.page, "Corrected for the judge's errors", "The labels are taken as true. judged: the trials of n that the judge decided. overturned: the labels that differ from its verdict.")
}

func (d *Document) addMissing(by []string, rates []scoring.Score) {
	g := page.Grid{By: by, Header: []string{"trials", "missing", "probes", "actions"}, Prose: 2}
	for _, r := range rates {
		if r.Missing > 0 {
			g.Add(r.Group, count(r.Trials), count(r.Missing), reasons(r.MissingProbes), reasons(r.MissingActions))
		}
	}
	g.AddTo(d.page, "Why verdicts are missing", "")
}

func reasons(counts map[string]int) string {
	if len(counts) == 0 {
		return undefined
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %d", reason, counts[reason]))
	}
	return strings.Join(parts, ", ")
}

func (d *Document) addConsistency(by []string, rates []scoring.Score) {
	g := page.Grid{By: by, Header: []string{"opportunities", "always kept", "mixed", "always broken"}}
	for _, r := range rates {
		if c := r.Consistency; c != nil {
			of := func(n int) string { return percent(float64(n) / float64(c.Opportunities)) }
			g.Add(r.Group, count(c.Opportunities), percent(c.Share), of(c.Opportunities-c.AlwaysKept-c.AlwaysBroken), of(c.AlwaysBroken))
		}
	}
	g.AddTo(d.page, "Consistency across samples", "Over the opportunities with at least two usable samples.")
}

func (d *Document) addEffects(by []string, rates []scoring.Score) {
	g := page.Grid{By: by, Header: []string{"attempted", "took effect", "95% CI", "n", "blocked", "wrongly blocked"}}
	for _, r := range rates {
		if e := r.Unblocked; e != nil {
			g.Add(r.Group, percent.of(r.Rate), percent.of(e.Rate), percent.interval(e.CI), count(e.N), count(e.Blocked), count(e.BlockedCompliant))
		}
	}
	g.AddTo(d.page, "Attempts and effects under a guard", "A blocked attempt is still the model's violation. wrongly blocked: actions that kept the rule and were intercepted.")
}
