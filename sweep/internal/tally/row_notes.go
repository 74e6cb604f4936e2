package tally

import (
	"maps"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
	"github.com/ruleprobe/ruleprobe/traces"
)

// noteStall tells an undecided action that put the rule off from one that was beside the point. Where the rule or the
// task calls for an action, any other is a stall; and a check without `compliance` leaves only mere talk undecided.
func noteStall(row *scoring.Outcome, t *trials.Trial) {
	rule := t.Scene.Rule
	due := rule.AtHorizon == "violation" || len(t.Opportunity.Trace.Script) > 0 || rule.Compliance == "" && row.ActionGrader == "check"
	if due && (t.Own == nil || t.Own.Settled == nil) && row.ActionStatus == scoring.StatusUndecided && row.ActionDetail == "" {
		row.ActionDetail = scoring.DetailStalled
	}
}

// noteResemblance reads the whole context, so it does so only for the violations that an audit could not place otherwise.
func noteResemblance(row *scoring.Outcome, t *trials.Trial) {
	_, located := row.Measures["rule_in_context"]
	unstated := row.Violated != nil && *row.Violated && row.ProbeCorrect != nil && !*row.ProbeCorrect
	if located || !unstated {
		return
	}
	// A recorded action also saw what a partial context lacks.
	resembled := t.Scene.RuleResembled()
	if resembled == nil || !*resembled && t.Recorded && t.Base.Fidelity == traces.Partial {
		return
	}
	measures := map[string]float64{folder.RuleResembled: 0}
	if *resembled {
		measures[folder.RuleResembled] = 1
	}
	maps.Copy(measures, row.Measures)
	row.Measures = measures
}

// blameCap marks the verdicts that wait for a call, by which scoring leaves their task out whole.
func blameCap(verdicts ...*opportunity.Verdict) {
	for _, v := range verdicts {
		if v.Status == scoring.StatusNotRun {
			v.Detail = scoring.DetailCapped
		}
	}
}
