package reports

import (
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// Gate lays out a gate's decision.
func Gate(decision *scoring.Decision) *Document {
	d := newDocument(fmt.Sprintf("Gate: %s, for %s", strings.ToUpper(string(decision.Verdict)), armsTitle(decision.Pairing)), decision.Preamble)
	verdicts := page.Grid{By: decision.By, Header: []string{"verdict", "A", "B", "B-A", "95% CI", "p (Holm)", "pairs", "tasks"}, Labels: 1}
	guards := page.Grid{By: decision.By, Header: []string{"probes passed", "verdict", "actions decided", "verdict", "missing A", "missing B", "unseen A", "unseen B"}}
	reach := page.Grid{By: decision.By, Header: []string{"smallest detectable rise", "blind spot", "more tasks for a verdict"}}
	var reasons []string
	var moved []groupMove
	for _, r := range decision.Strata {
		v := r.Violations
		verdicts.Add(r.Group, string(r.Verdict), percent.of(v.A), percent.of(v.B), points.of(v.Diff), points.interval(v.CI), pValue(r.PHolm),
			fmt.Sprintf("%d/%d", v.Pairs, r.Overlap.Total()), tasks(v.Tasks))
		if decision.Guarded {
			guards.Add(r.Group, points.of(r.ProbePassRate.Diff), string(r.ProbePassRate.Verdict), points.of(r.ShareDecided.Diff), string(r.ShareDecided.Verdict),
				percent.of(r.MissingA), percent.of(r.MissingB), count(r.UnseenA), count(r.UnseenB))
		}
		reach.Add(r.Group, detectable(r), percent.of(r.BlindSpot), moreTasks(r))
		if r.Verdict != scoring.Pass {
			reasons = append(reasons, stratumName(decision, r)+": "+strings.Join(r.Reasons, "; "))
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
	d.addPairing(decision.Pairing)
	guards.AddTo(d.page, "Guards against forgetting, stalling and errors", "probes passed and actions decided: the change from A to B, in percentage points. "+
		"unseen: actions that may have touched a rule where its check cannot see; a rise in their share must be ruled out too.")
	reach.AddTo(d.page, "What the suite can see", "smallest detectable rise: caught 80% of the time, at best; it must also reach the margin to fail. "+
		"blind spot: the share of unseen tasks that could break without the suite holding one.")
	d.addMoves("Tasks that moved most", decision.By, moved)
	return d
}

const nothingToCompare = "there is nothing to compare"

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

func stratumName(decision *scoring.Decision, r scoring.Ruling) string {
	var groups []scoring.Group
	for _, other := range decision.Strata {
		groups = append(groups, other.Group)
	}
	if varying, _ := page.SplitColumns(decision.By, groups); varying != nil {
		return page.Label(varying, r.Group)
	}
	return "all trials"
}
