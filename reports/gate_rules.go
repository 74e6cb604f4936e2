package reports

import (
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

func (d *Document) addRules(decision *scoring.Decision) {
	failed := page.Grid{By: decision.By, Header: []string{"rule", "A", "B", "B-A", "95% CI", "p (Holm)", "pairs", "tasks"}, Labels: 1}
	for _, r := range decision.Strata {
		for _, rule := range r.Rules {
			if v := rule.Violations; v.Verdict == scoring.Fail {
				failed.Add(r.Group, rule.Rule, percent.of(v.A), percent.of(v.B), points.of(v.Diff), points.interval(v.CI), pValue(v.PHolm), count(v.Pairs), tasks(v.Tasks))
			}
		}
	}
	failed.AddTo(d.page, "Rules that are broken more often", "Any one of these fails the gate, whatever its stratum's pooled rate did.")
	if items := unsettledRules(decision); items != nil {
		d.page.Add(page.Block{Heading: "Rules with too little data", Items: items, Note: "These do not stop a pass, which speaks for each stratum's pooled rate."})
	}
}

// unsettledRules lists the rules that neither passed nor failed.
func unsettledRules(decision *scoring.Decision) (items []string) {
	name := stratumNames(decision)
	for _, r := range decision.Strata {
		var untested, open []string
		for _, rule := range r.Rules {
			switch v := rule.Violations; {
			case rule.Verdict != scoring.Inconclusive:
			case v.Status != estimate.Supported:
				untested = append(untested, rule.Rule)
			default:
				open = append(open, fmt.Sprintf("%s (%s, up to %s)", rule.Rule, points.of(v.Diff), points.of(v.WorstCase)))
			}
		}
		if untested != nil {
			items = append(items, name(r)+": too few tasks to test "+someOf(untested))
		}
		if open != nil {
			items = append(items, name(r)+": a rise is neither shown nor ruled out for "+someOf(open))
		}
	}
	return items
}

func someOf(names []string) string {
	// A list too long to read needs only a taste.
	const most = 5
	if len(names) <= 30 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more, which the JSON of gate lists", strings.Join(names[:most], ", "), len(names)-most)
}
