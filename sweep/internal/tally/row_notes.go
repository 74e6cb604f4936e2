package tally

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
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

// recalled holds, by model, the rules that it states with no rule in view.
type recalled map[string]map[string]bool

func (r *recalled) note(row *scoring.Outcome) {
	if row.Measures[probe.StatedFromMemory] != 1 {
		return
	}
	if *r == nil {
		*r = recalled{}
	}
	if (*r)[row.Model] == nil {
		(*r)[row.Model] = map[string]bool{}
	}
	(*r)[row.Model][row.OperativeRule] = true
}

func (r recalled) warnings() (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		warnings = append(warnings, fmt.Sprintf("%s states these rules without being given them, so a right probe does not show that it read them: %s",
			name, strings.Join(slices.Sorted(maps.Keys(r[name])), ", ")))
	}
	return warnings
}
