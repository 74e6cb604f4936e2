package reports

import (
	"github.com/ruleprobe/ruleprobe/reports/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// GraderAudit is how a run's probe graders fared against raters, and what that does to its rates.
type GraderAudit struct {
	scoring.Heading
	Sample  []SampledStratum   `json:"sample"`
	Graders []scoring.Accuracy `json:"graders"`
	Strata  []SensitivityLine  `json:"strata"`
}

// SampledStratum counts the distinct answers that one grader accepted, or rejected.
type SampledStratum struct {
	Grader   string `json:"grader"`
	Accepted bool   `json:"accepted"`
	Answers  int    `json:"answers"`
	Sampled  int    `json:"sampled"`
	// Graded counts those on which the raters have settled, and Overturned those of them where they differ from the grader.
	Graded     int `json:"graded"`
	Overturned int `json:"overturned"`
}

// SensitivityLine is a rate under the grader's own verdicts, and [scoring.Rate.Corrected] for its false accepts.
type SensitivityLine struct {
	Group     scoring.Group `json:"group"`
	N         int           `json:"n"`
	Rate      *float64      `json:"rate"`
	Corrected *float64      `json:"corrected"`
	// AtLow and AtHigh are Corrected at the ends of the false-accept rate's interval.
	AtLow  *float64 `json:"corrected_at_low"`
	AtHigh *float64 `json:"corrected_at_high"`
}

// Document lays the audit out.
func (a *GraderAudit) Document() *Document {
	d := newDocument("Probe graders against raters", a.Heading)
	if len(a.Graders) == 0 {
		d.page.Add(page.Block{Text: "No grader can be measured yet."})
	}
	graders := grid{header: []string{"grader", "right answers", "sensitivity", "95% CI", "wrong answers", "false accepts", "95% CI"}, labels: 1}
	for _, g := range a.Graders {
		s, f := g.Sensitivity, g.FalseAccept
		graders.add(nil, g.Grader, count(s.N), percent.of(s.Rate), percent.interval(s.CI), count(f.N), percent.of(f.Rate), percent.interval(f.CI))
	}
	graders.addTo(d, "", "The shares of right and of wrong answers that the grader accepts, weighted back to the whole run.")
	sample := grid{header: []string{"grader", "verdict", "answers", "sampled", "graded", "overturned"}, labels: 2}
	for _, s := range a.Sample {
		sample.add(nil, s.Grader, map[bool]string{true: "accepted", false: "rejected"}[s.Accepted], count(s.Answers), count(s.Sampled), count(s.Graded), count(s.Overturned))
	}
	sample.addTo(d, "Sample", "")
	lines := grid{by: a.By, header: []string{"n", "rate", "corrected", "at low", "at high"}}
	for _, s := range a.Strata {
		lines.add(s.Group, count(s.N), percent.of(s.Rate), percent.of(s.Corrected), percent.of(s.AtLow), percent.of(s.AtHigh))
	}
	lines.addTo(d, "Sensitivity line", "The rate under the grader's own verdicts, then corrected for its false accepts, and again at each end of "+
		"their interval. Too noisy for a headline; a dash means that false accepts are unmeasured, or could explain every pass.")
	return d
}
