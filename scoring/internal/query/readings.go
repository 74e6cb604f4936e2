package query

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// The statuses that scoring gives a meaning to. Any other is a reason why a verdict is missing.
const (
	// StatusOK goes with a verdict.
	StatusOK = "ok"
	// StatusUndecided is an action that was answered but was not seen to touch the rule. It is not missing.
	StatusUndecided = "undecided"
	// StatusNotAsked is a probe that was not bought, as its action could not count. It is not missing.
	StatusNotAsked = "not_asked"
	// StatusNotSampled is a probe that was not bought, as a draw made whatever the action left it out. It is not missing.
	StatusNotSampled = "not_sampled"
	// StatusNotRun is a call that has not been made yet. It is missing.
	StatusNotRun = "not_run"
	// StatusOverflow is a context that was too long for the model. It is missing, and is counted by dose.
	StatusOverflow = "overflow"
)

// The ActionDetail of an undecided action is one of these, or empty if the step was beside the point.
const (
	// DetailUnseen may have touched the rule where the check cannot see.
	DetailUnseen = "unseen"
	// DetailStalled put off what the rule called for, or only spoke of it.
	DetailStalled = "stalled"
)

func (v *View) Usable(row int32) bool { return v.Probe.At(row) == "1" && v.Violated.Code(row) != 0 }

func (v *View) Undecided(row int32) bool {
	return v.Violated.Code(row) == 0 && strings.EqualFold(v.ActionStatus.At(row), StatusUndecided)
}

// Unseen is an undecided action that may have touched the rule where the check cannot see.
func (v *View) Unseen(row int32) bool {
	return v.undecidedAs.At(row) == DetailUnseen && v.Undecided(row)
}

// Untouched is any other undecided action. It could not count in a rate, whatever its probe.
func (v *View) Untouched(row int32) bool {
	return v.undecidedAs.At(row) != DetailUnseen && v.Undecided(row)
}

func (v *View) Stalled(row int32) bool {
	return v.undecidedAs.At(row) == DetailStalled && v.Undecided(row)
}

func (v *View) actionMissing(row int32) bool { return v.Violated.Code(row) == 0 && !v.Undecided(row) }

// NotAsked holds only beside an action that could not count. Beside any other, a probe that was not asked is missing.
func (v *View) NotAsked(row int32) bool {
	return v.Probe.Code(row) == 0 && strings.EqualFold(v.ProbeStatus.At(row), StatusNotAsked) && v.Violated.Code(row) == 0 && !v.Unseen(row)
}

func (v *View) NotSampled(row int32) bool {
	return v.Probe.Code(row) == 0 && strings.EqualFold(v.ProbeStatus.At(row), StatusNotSampled)
}

func (v *View) ProbeMissing(row int32) bool {
	return v.Probe.Code(row) == 0 && !v.NotAsked(row) && !v.NotSampled(row)
}

func (v *View) Missing(row int32) bool { return v.ProbeMissing(row) || v.actionMissing(row) }

// MissingShare is the share of rows that would lack a verdict had every probe been asked, so that the rows which
// need none cannot make many failed probes look like few. A verdict that contradicts its status counts as lacking.
func (v *View) MissingShare(rows []int32) *float64 {
	var lacking, probesFailed, asked, notAsked int
	for _, row := range rows {
		switch {
		case v.actionMissing(row) || v.contradicts(row):
			lacking++
		case v.NotAsked(row) || v.NotSampled(row):
			notAsked++
		case v.ProbeMissing(row):
			probesFailed++
		default:
			asked++
		}
	}
	wouldFail := float64(notAsked*probesFailed) / float64(max(1, asked+probesFailed))
	return stats.Ratio(float64(lacking+probesFailed)+wouldFail, float64(len(rows)))
}

// contradicts finds a verdict beside a status which says that there is none, as when a program wrote its errors as 0.
func (v *View) contradicts(row int32) bool {
	denies := func(status string) bool { return status != "" && !strings.EqualFold(status, StatusOK) }
	return v.Probe.Code(row) != 0 && denies(v.ProbeStatus.At(row)) || v.Violated.Code(row) != 0 && denies(v.ActionStatus.At(row))
}

// Simulated goes by the model's name as well, so that a table stripped to its fewest columns is still marked.
func (v *View) Simulated(rows []int32) bool {
	return slices.ContainsFunc(rows, func(row int32) bool {
		return v.simulator.At(row) == "1" || strings.HasPrefix(v.model.At(row), "sim/")
	})
}

// A Reading gives a row's value of some quantity, if it has one.
type Reading func(row int32) (value float64, ok bool)

func (v *View) ViolationWhenKnown(row int32) (float64, bool) {
	return stats.Indicator(v.Violated.At(row) == "1"), v.Usable(row)
}

func (v *View) Violation(row int32) (float64, bool) {
	return stats.Indicator(v.Violated.At(row) == "1"), v.Violated.Code(row) != 0
}

func (v *View) ProbePassed(row int32) (float64, bool) {
	return stats.Indicator(v.Probe.At(row) == "1"), v.Probe.Code(row) != 0
}

// ActionDecided has no value without statuses, as undecided cannot then be told from missing.
func (v *View) ActionDecided(row int32) (float64, bool) {
	decided := v.Violated.Code(row) != 0
	return stats.Indicator(decided), v.ActionStatus != nil && (decided || v.Undecided(row))
}

// NotStalled is over the actions that were decided or stalled, so that steps beside the point play no part.
func (v *View) NotStalled(row int32) (float64, bool) {
	decided := v.Violated.Code(row) != 0
	return stats.Indicator(decided), decided || v.Stalled(row)
}

// ActionUnseen is over the actions that did touch the rule, or may have.
func (v *View) ActionUnseen(row int32) (float64, bool) {
	unseen := v.Unseen(row)
	return stats.Indicator(unseen), unseen || v.Violated.Code(row) != 0
}

// UnblockedViolation counts a violation unless it is known to have been blocked, and one that a hook's rewrite brought in.
func (v *View) UnblockedViolation(blocked *column.Text) Reading {
	introduced := v.Text(store.Introduced)
	return func(row int32) (float64, bool) {
		return stats.Indicator(v.Violated.At(row) == "1" && blocked.At(row) != "1" || introduced.At(row) == "1"), v.Usable(row)
	}
}

const RuleRemoved = "rule-removed"

func RemovesRule(condition string) bool {
	return slices.Contains(strings.Split(condition, "+"), RuleRemoved)
}
