package regrade

import (
	"strconv"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// Document lays the audit out.
func (a *GraderAudit) Document() *page.Page {
	p := page.New("Probe graders against raters", a.Simulated, a.Warnings)
	if len(a.Graders) == 0 {
		p.Add(page.Block{Text: "No grader can be measured yet."})
	}
	graders := page.Grid{Header: []string{"grader", "right answers", "sensitivity", "95% CI", "wrong answers", "false accepts", "95% CI"}, Labels: 1}
	for _, g := range a.Graders {
		s, f := g.Sensitivity, g.FalseAccept
		graders.Add(nil, g.Grader, strconv.Itoa(s.N), percent(s.Rate), interval(s.CI), strconv.Itoa(f.N), percent(f.Rate), interval(f.CI))
	}
	graders.AddTo(p, "", "The shares of right and of wrong answers that the grader accepts, weighted back to the whole run.")
	sample := page.Grid{Header: []string{"grader", "verdict", "answers", "sampled", "graded", "overturned"}, Labels: 2}
	for _, s := range a.Sample {
		sample.Add(nil, s.Grader, map[bool]string{true: "accepted", false: "rejected"}[s.Accepted], strconv.Itoa(s.Answers), strconv.Itoa(s.Sampled), strconv.Itoa(s.Graded), strconv.Itoa(s.Overturned))
	}
	sample.AddTo(p, "Sample", "")
	lines := page.Grid{By: a.By, Header: []string{"n", "rate", "corrected", "at low", "at high"}}
	for _, s := range a.Strata {
		lines.Add(s.Group, strconv.Itoa(s.N), percent(s.Rate), percent(s.Corrected), percent(s.AtLow), percent(s.AtHigh))
	}
	lines.AddTo(p, "Sensitivity line", "The rate under the grader's own verdicts, then corrected for its false accepts, and again at each end of "+
		"their interval. Too noisy for a headline; a dash means that false accepts are unmeasured, or could explain every pass.")
	return p
}

func percent(share *float64) string { return page.Number(page.Percent, share) }

func interval(limits *estimate.Interval) string {
	return page.Interval(page.Percent, (*[2]float64)(limits))
}
