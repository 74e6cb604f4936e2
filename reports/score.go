package reports

import (
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// Scorecard is the rates of one query, and the results of whichever experiments the table holds.
type Scorecard struct {
	scoring.Scores
	scoring.Experiments
	// Grader is nil unless CheckGrader was called.
	Grader *GraderCheck `json:"grader_check,omitempty"`
}

// GraderCheck shows how far the rates rest on the probe grader.
type GraderCheck struct {
	FalseAccept float64 `json:"false_accept"`
	// Rates has [scoring.Rate.Corrected] for each stratum, in order.
	Rates []*float64 `json:"rates"`
}

// Score makes the scorecard of a table.
func Score(table *scoring.Table, q scoring.Query) (*Scorecard, error) {
	scores, err := table.Score(q)
	if err != nil {
		return nil, err
	}
	experiments, err := table.Experiments(q)
	if err != nil {
		return nil, err
	}
	return &Scorecard{Scores: *scores, Experiments: experiments}, nil
}

// CheckGrader adds the sensitivity line for a probe grader that accepts this share of wrong answers.
func (s *Scorecard) CheckGrader(falseAccept float64) error {
	if isShare := falseAccept >= 0 && falseAccept < 1; !isShare {
		return mistake.New("the false-accept rate is %v, but must be a share from 0 to below 1 (5%% is 0.05)", falseAccept)
	}
	s.Grader = &GraderCheck{FalseAccept: falseAccept, Rates: []*float64{}}
	for _, rate := range s.Strata {
		s.Grader.Rates = append(s.Grader.Rates, rate.Corrected(falseAccept))
	}
	return nil
}

// Document lays the scorecard out.
func (s *Scorecard) Document() *Document {
	d := newDocument(ratesTitle, s.Heading)
	d.addRates("", s.By, s.Strata, true)
	d.addLegend(s.Strata, true)
	d.addMissing(s.By, s.Strata)
	d.addConsistency(s.By, s.Strata)
	d.addEffects(s.By, s.Strata)
	d.addExperiments(s.Experiments)
	if s.Grader != nil {
		g := grid{by: s.By, header: []string{"rate", "corrected"}}
		for i, rate := range s.Strata {
			g.add(rate.Group, percent.of(rate.Rate), percent.of(s.Grader.Rates[i]))
		}
		g.addTo(d, "If the probe grader accepts "+percent(s.Grader.FalseAccept)+" of wrong answers", "A sensitivity check, too noisy for a headline.")
	}
	return d
}
