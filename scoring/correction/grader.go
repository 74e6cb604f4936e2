// Package correction allows for the mistakes of graders and judges.
package correction

import (
	"math"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// ForFalseAccepts sets each stratum's CorrectedRate, as [WithoutFalseAccepts] gives it.
func ForFalseAccepts(s *scoring.Scores, falseAccept float64) error {
	if isShare := falseAccept >= 0 && falseAccept < 1; !isShare {
		return mistake.New("the false-accept rate is %v, but must be a share from 0 to below 1 (5%% is 0.05)", falseAccept)
	}
	s.FalseAccept = &falseAccept
	for i, score := range s.Strata {
		s.Strata[i].CorrectedRate = WithoutFalseAccepts(score, falseAccept)
	}
	return nil
}

// WithoutFalseAccepts is the rate as it would be under a probe grader that never accepted a wrong answer, given the share of
// wrong answers that this one accepts. It is a sensitivity check, and too noisy for a headline.
// It is nil if false accepts could account for every probe passed.
func WithoutFalseAccepts(r scoring.Score, falseAccept float64) *float64 {
	violations := float64(r.Violations)
	if r.ProbeWrongRate != nil {
		violations += math.Round(*r.ProbeWrongRate * float64(r.ProbeWrongN))
	}
	known := float64(r.N) - falseAccept*float64(r.N+r.ProbeWrongN)
	if known <= 1e-9 {
		return nil
	}
	return new(min(1, max(0, (float64(r.Violations)-falseAccept*violations)/known)))
}
