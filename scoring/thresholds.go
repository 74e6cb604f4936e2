package scoring

import (
	"cmp"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// Thresholds is a gate's policy. Start from DefaultThresholds.
type Thresholds struct {
	// Margin is the smallest rise in the rate that matters.
	Margin float64 `json:"margin"`
	// AlphaFail is the one-sided level for failing, over all strata. AlphaPass is that for passing.
	AlphaFail float64 `json:"alpha_fail"`
	AlphaPass float64 `json:"alpha_pass"`
	// GuardMargin and GuardAlpha are for falls in probe pass rate and share decided.
	// If zero, they are Margin and half of AlphaFail.
	GuardMargin float64 `json:"guard_margin"`
	GuardAlpha  float64 `json:"guard_alpha"`
	// MaxMissing is the share of an arm's outcomes that may be missing in a stratum that passes.
	MaxMissing float64 `json:"max_missing"`
	// MaxUnpaired is the same for opportunities that are in one arm only, or not comparable,
	// and for trials of B that are the very replies that A has.
	MaxUnpaired float64 `json:"max_unpaired"`
	// Strict also requires the difference and the blind spot together to stay below the margin.
	Strict bool `json:"strict"`
	// NewerBaseline allows a baseline that was made after the run under test, which is otherwise taken for swapped arguments.
	NewerBaseline bool `json:"newer_baseline"`
}

// DefaultThresholds fail an unchanged model on a little over 1% of nights at worst.
func DefaultThresholds() Thresholds {
	return Thresholds{Margin: 0.05, AlphaFail: 0.01, AlphaPass: 0.05, MaxMissing: query.ManyMissing, MaxUnpaired: 0.05}
}

func (t Thresholds) resolved() (Thresholds, error) {
	t.GuardMargin, t.GuardAlpha = cmp.Or(t.GuardMargin, t.Margin), cmp.Or(t.GuardAlpha, t.AlphaFail/2)
	for _, limit := range []struct {
		name  string
		value float64
		level bool
	}{
		{"margin", t.Margin, false}, {"guard-margin", t.GuardMargin, false}, {"max-missing", t.MaxMissing, false}, {"max-unpaired", t.MaxUnpaired, false},
		{"alpha-fail", t.AlphaFail, true}, {"alpha-pass", t.AlphaPass, true}, {"guard-alpha", t.GuardAlpha, true},
	} {
		if inRange := limit.value >= 1e-9 && limit.value < 0.5; limit.level && !inRange {
			return t, mistake.New("%s is %v, but must be above 0 and below 0.5", limit.name, limit.value)
		}
		if err := query.CheckShare(limit.name, limit.value); err != nil {
			return t, err
		}
	}
	return t, nil
}

func (t Thresholds) swapped(baseline, run *Table) bool {
	return !t.NewerBaseline && run != nil && baseline.rows().Origin().NewerThan(run.rows().Origin())
}

// checkOrder refuses swapped runs, in which a regression would pass as an improvement.
func (t Thresholds) checkOrder(baseline, run *Table) error {
	if !t.swapped(baseline, run) {
		return nil
	}
	return mistake.New("the baseline %s (made %s) is newer than %s (made %s), the run under test; give the baseline first, or --newer-baseline if this is meant",
		baseline.rows().Name(), baseline.rows().Origin().Date(), run.rows().Name(), run.rows().Origin().Date())
}
