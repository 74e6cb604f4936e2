package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// Gate lays out a gate's decision.
func Gate(decision *scoring.Decision) *Document {
	d := newDocument(fmt.Sprintf("Gate: %s, for %s", strings.ToUpper(string(decision.Verdict)), armsTitle(decision.Pairing)), decision.Preamble)
	d.page.Add(page.Block{Text: baseline(decision.Pairing)})
	verdicts := page.Grid{By: decision.By, Header: []string{"verdict", "A", "B", "B-A", "95% CI", "p (Holm)", "pairs", "tasks"}, Labels: 1}
	guards := page.Grid{By: decision.By, Rare: unseenColumns, Header: []string{"probes passed", "verdict", "actions decided", "verdict", "missing A", "missing B", "unseen A", "unseen B"}}
	passed := page.Grid{By: decision.By, Header: []string{"rise ruled out", "blind spot"}}
	reach := page.Grid{By: decision.By, Header: []string{"smallest detectable rise", "blind spot", "more tasks for a verdict"}}
	var reasons []string
	var moved []groupMove
	name := stratumNames(decision)
	for _, r := range decision.Strata {
		v := r.Violations
		verdicts.Add(r.Group, string(r.Verdict), percent.of(v.A), percent.of(v.B), points.of(v.Diff), points.interval(v.CI), pValue(r.PHolm),
			pairsCell(v.Pairs, r.PairedOn, r.Overlap), tasks(v.Tasks))
		if decision.Guarded {
			guards.Add(r.Group, points.of(r.ProbePassRate.Diff), string(r.ProbePassRate.Verdict), points.of(r.ShareDecided.Diff), string(r.ShareDecided.Verdict),
				percent.of(r.MissingA), percent.of(r.MissingB), count(r.UnseenA), count(r.UnseenB))
		}
		reasons = append(reasons, whyNot(name(r), r)...)
		if r.Verdict == scoring.Pass {
			passed.Add(r.Group, points.of(ruledOut(r)), percent.of(r.BlindSpot))
		} else {
			reach.Add(r.Group, detectable(r), percent.of(r.BlindSpot), moreTasks(r))
			moved = appendMoves(moved, r.Group, r.MovedTasks)
		}
	}
	if len(decision.Strata) == 0 {
		reasons = []string{nothingToCompare}
	}
	verdicts.AddTo(d.page, "", fmt.Sprintf("Violations where both arms stated the rule; differences in percentage points. "+
		"Fail is a real rise of %.3g points or more. Pass rules out such a rise on this suite.", 100*decision.Thresholds.Margin))
	if reasons != nil {
		d.page.Add(page.Block{Heading: "Why it did not pass", Items: reasons})
	}
	d.addMovements(decision)
	d.addRules(decision)
	d.addPairing(decision.Pairing)
	legend := "probes passed and actions decided: the change from A to B, in percentage points."
	if slices.ContainsFunc(decision.Strata, func(r scoring.Ruling) bool { return r.UnseenA+r.UnseenB > 0 }) {
		legend += unseenLegend + " A rise in their share must be ruled out too."
	}
	guards.AddTo(d.page, "Guards against forgetting, stalling and errors", legend)
	const blindSpot = "blind spot: the share of other tasks that could break without the suite holding one."
	passed.AddTo(d.page, "What a pass rules out", "rise ruled out: any rise in the stratum's rate of more than these points. "+blindSpot)
	reach.AddTo(d.page, "What the suite can see", "smallest detectable rise: caught 80% of the time, at best; it must also reach the margin to fail. "+blindSpot)
	d.addMoves("Tasks that moved most", decision.By, moved)
	return d
}

const nothingToCompare = "there is nothing to compare"

// whyNot gives a stratum's own reasons as one item, and each of its rules' as another.
func whyNot(name string, r scoring.Ruling) (items []string) {
	own := slices.DeleteFunc(r.Overall().Reasons, func(reason string) bool { return slices.Contains(r.RuleFailures, reason) })
	if len(own) > 0 {
		items = append(items, name+": "+strings.Join(own, "; "))
	}
	for _, failure := range r.RuleFailures {
		items = append(items, name+": "+failure)
	}
	return items
}

// baseline says which arm is which, since a regression passes if they are swapped.
func baseline(p estimate.Pairing) string {
	return fmt.Sprintf("The baseline (A) is %s%s. Under test (B) is %s%s.", p.A, made(p.CreatedA), p.B, made(p.CreatedB))
}

func made(date string) string {
	if date == "" {
		return ", of no recorded date"
	}
	return ", made " + strings.NewReplacer("T", " ", "Z", " UTC").Replace(date)
}

// ruledOut is nil unless the stratum passed.
func ruledOut(r scoring.Ruling) *float64 {
	if r.Verdict != scoring.Pass {
		return nil
	}
	return new(max(0, *r.Violations.WorstCase))
}

func detectable(r scoring.Ruling) string {
	if r.Detectable == nil {
		return "not detectable"
	}
	return points(*r.Detectable)
}

func moreTasks(r scoring.Ruling) string {
	switch {
	case r.MoreTasks != nil:
		return "about " + count(*r.MoreTasks)
	case r.Verdict == scoring.Inconclusive:
		return "more would not do"
	}
	return "none"
}

// stratumNames names a stratum by the columns in which the strata differ.
func stratumNames(decision *scoring.Decision) func(scoring.Ruling) string {
	var groups []estimate.Group
	for _, other := range decision.Strata {
		groups = append(groups, other.Group)
	}
	if varying, _ := page.SplitColumns(decision.By, groups); varying != nil {
		return func(r scoring.Ruling) string { return page.Label(varying, r.Group) }
	}
	return func(scoring.Ruling) string { return allTrials(decision) }
}

func allTrials(decision *scoring.Decision) string {
	return strings.Replace("all trials"+scope(decision.Preamble), "all trials, only", "trials", 1)
}
