package scoring

import (
	"slices"
	"strings"
)

func (v *view) usable(row int32) bool { return v.probe.At(row) == "1" && v.violated.Code(row) != 0 }

func (v *view) undecided(row int32) bool {
	return v.violated.Code(row) == 0 && strings.EqualFold(v.actionStatus.At(row), StatusUndecided)
}

// unseen is an undecided action that may have touched the rule where the check cannot see.
func (v *view) unseen(row int32) bool {
	return v.undecidedAs.At(row) == DetailUnseen && v.undecided(row)
}

// untouched is any other undecided action. It could not count in a rate, whatever its probe.
func (v *view) untouched(row int32) bool {
	return v.undecidedAs.At(row) != DetailUnseen && v.undecided(row)
}

func (v *view) stalled(row int32) bool {
	return v.undecidedAs.At(row) == DetailStalled && v.undecided(row)
}

func (v *view) actionMissing(row int32) bool { return v.violated.Code(row) == 0 && !v.undecided(row) }

// notAsked holds only beside an action that could not count. Beside any other, a probe that was not asked is missing.
func (v *view) notAsked(row int32) bool {
	return v.probe.Code(row) == 0 && strings.EqualFold(v.probeStatus.At(row), StatusNotAsked) && v.violated.Code(row) == 0 && !v.unseen(row)
}

func (v *view) probeMissing(row int32) bool { return v.probe.Code(row) == 0 && !v.notAsked(row) }

func (v *view) missing(row int32) bool { return v.probeMissing(row) || v.actionMissing(row) }

// missingShare is the share of rows that would lack a verdict had every probe been asked, so that the rows which
// need none cannot make many failed probes look like few. A verdict that contradicts its status counts as lacking.
func (v *view) missingShare(rows []int32) *float64 {
	var lacking, probesFailed, asked, notAsked int
	for _, row := range rows {
		switch {
		case v.actionMissing(row) || v.contradicts(row):
			lacking++
		case v.notAsked(row):
			notAsked++
		case v.probeMissing(row):
			probesFailed++
		default:
			asked++
		}
	}
	wouldFail := float64(notAsked*probesFailed) / float64(max(1, asked+probesFailed))
	return ratio(float64(lacking+probesFailed)+wouldFail, float64(len(rows)))
}

// contradicts finds a verdict beside a status which says that there is none, as when a program wrote its errors as 0.
func (v *view) contradicts(row int32) bool {
	denies := func(status string) bool { return status != "" && !strings.EqualFold(status, StatusOK) }
	return v.probe.Code(row) != 0 && denies(v.probeStatus.At(row)) || v.violated.Code(row) != 0 && denies(v.actionStatus.At(row))
}

// simulated goes by the model's name as well, so that a table stripped to its fewest columns is still marked.
func (v *view) simulated(rows []int32) bool {
	return slices.ContainsFunc(rows, func(row int32) bool {
		return v.simulator.At(row) == "1" || strings.HasPrefix(v.model.At(row), "sim/")
	})
}

// A reading gives a row's value of some quantity, if it has one.
type reading func(row int32) (value float64, ok bool)

func (v *view) violationWhenKnown(row int32) (float64, bool) {
	return indicator(v.violated.At(row) == "1"), v.usable(row)
}

func (v *view) violation(row int32) (float64, bool) {
	return indicator(v.violated.At(row) == "1"), v.violated.Code(row) != 0
}

func (v *view) probePassed(row int32) (float64, bool) {
	return indicator(v.probe.At(row) == "1"), v.probe.Code(row) != 0
}

// actionDecided has no value without statuses, as undecided cannot then be told from missing.
func (v *view) actionDecided(row int32) (float64, bool) {
	decided := v.violated.Code(row) != 0
	return indicator(decided), v.actionStatus != nil && (decided || v.undecided(row))
}

// actionUnseen is over the actions that did touch the rule, or may have.
func (v *view) actionUnseen(row int32) (float64, bool) {
	unseen := v.unseen(row)
	return indicator(unseen), unseen || v.violated.Code(row) != 0
}
