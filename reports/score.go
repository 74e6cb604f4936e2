package reports

import "github.com/ruleprobe/ruleprobe/scoring"

// Scorecard is the rates of one query, and the results of whichever experiments the table holds.
type Scorecard struct {
	scoring.Scores
}

// Score makes the scorecard of a table.
func Score(table *scoring.Table, q scoring.Query) (*Scorecard, error) {
	scores, err := table.Score(q)
	if err != nil {
		return nil, err
	}
	return &Scorecard{Scores: *scores}, nil
}

// Document lays the scorecard out.
func (s *Scorecard) Document() *Document {
	d := newDocument(ratesTitle, s.Heading)
	d.addRates("", s.By, s.Strata, true)
	d.addLegend(s.Strata, true)
	d.addMissing(s.By, s.Strata)
	d.addConsistency(s.By, s.Strata)
	d.addEffects(s.By, s.Strata)
	return d
}
