package reports

import (
	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// Score lays out rates, and the experiments beside them.
func Score(s *scoring.Scores) *Document {
	title, weighted := ratesTitle, s.Weight != ""
	if weighted {
		title += ", as the mean over rules"
	}
	d := newDocument(title, s.Preamble)
	d.addRates("", s.By, s.Strata, true)
	d.addLegend(s.Strata, true)
	d.addJudgeCorrections(s.By, s.Strata)
	d.addRuleMeans(s.By, s.Strata, weighted)
	d.addMissing(s.By, s.Strata)
	d.addConsistency(s.By, s.Strata)
	d.addEffects(s.By, s.Strata)
	d.addExperiments(s.Experiments)
	if s.FalseAccept != nil {
		g := page.Grid{By: s.By, Header: []string{"rate", "corrected"}}
		for _, score := range s.Strata {
			g.Add(score.Group, percent.of(score.Rate), percent.of(score.CorrectedRate))
		}
		g.AddTo(d.page, "If the probe grader accepts "+percent(*s.FalseAccept)+" of wrong answers", "A sensitivity check, too noisy for a headline.")
	}
	return d
}

// mainResults lays out the headlines, and the rates under every condition and overlay.
func mainResults(s *scoring.Summary) *Document {
	d := newDocument(ratesTitle, estimate.Preamble{Simulated: s.Simulated, Warnings: s.Warnings})
	d.addHeadlines(layoutOf(s).headlines())
	d.addRates("Every condition and overlay", s.ByCondition.By, s.ByCondition.Strata, false)
	d.addLegend(s.ByCondition.Strata, false)
	d.addMissing(s.ByCondition.By, s.ByCondition.Strata)
	d.addEffects(s.ByCondition.By, s.ByCondition.Strata)
	d.addLoads(s.Loads)
	d.addTwins(s.Twins)
	d.addGeneralisation(s.Generalisation)
	return d
}
