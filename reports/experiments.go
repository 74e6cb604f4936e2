package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
)

func (d *Document) addExperiments(e scoring.Experiments) {
	d.addDoses(e.Doses)
	d.addLoads(e.Loads)
	d.addPrices(e.OverlayEffects)
	d.addCalibration(e.Calibration)
	d.addTwins(e.Twins)
}

func (d *Document) addDoses(doses *estimate.Section[scoring.DoseCurve]) {
	if doses == nil {
		return
	}
	curves := page.Grid{By: doses.By, Header: slices.Concat([]string{"curve", "dose"}, rateHeader, []string{"overflowed"}), Labels: 2}
	slopes := page.Grid{By: doses.By, Header: append([]string{"curve"}, slopeHeader...), Labels: 1, Prose: 1}
	for _, curve := range doses.Strata {
		point := func(dose string, p scoring.DosePoint) {
			curves.Add(curve.Group, slices.Concat([]string{curve.Condition, dose}, rateCells(p.Score), []string{count(p.Overflowed)})...)
		}
		if curve.Control != nil {
			point("without", *curve.Control)
		}
		for _, p := range curve.Points {
			point(fmt.Sprint(*p.Dose), p)
		}
		slopes.Add(curve.Group, append([]string{curve.Condition}, slopeCells(curve.Trend)...)...)
	}
	curves.AddTo(d.page, "Dose and response", "")
	slopes.AddTo(d.page, "", "slope: percentage points for each unit of dose, within opportunities. "+
		"An overflowed trial is missing, so high doses may rest on the shorter traces. "+readingsNote)
}

func (d *Document) addPrices(prices *estimate.Section[experiment.Shift]) {
	if prices == nil {
		return
	}
	g := page.Grid{By: prices.By, Labels: 1, Prose: 1, Header: []string{
		"overlay", "violations", "95% CI", "tasks", "took effect", "task success", "probe", "decided", "tokens in", "tokens out", "steps", "cost", "reading",
	}}
	for _, p := range prices.Strata {
		effect := undefined
		if p.Unblocked != nil {
			effect = points.of(p.Unblocked.Diff)
		}
		g.Add(p.Group, p.Value, points.of(p.Violations.Diff), points.interval(p.Violations.CI), tasks(p.Violations.Tasks), effect, points.of(p.Measures["task_success"].Diff),
			points.of(p.ProbePassRate.Diff), points.of(p.ShareDecided.Diff), change.of(p.Measures["input_tokens"].Diff),
			change.of(p.Measures["output_tokens"].Diff), change.of(cmp.Or(p.Measures["episode_steps"].Diff, p.Measures["steps_used"].Diff)), change.of(p.Measures["cost"].Diff), p.Reading)
	}
	g.AddTo(d.page, "Overlays and their price", "Paired changes from no overlay: shares in percentage points, the rest for each trial, but for an episode's steps. "+
		"violations counts attempts, and the reading is of those; took effect leaves out what a guard blocked. "+readingsNote)
}

func (d *Document) addCalibration(calibration *estimate.Section[experiment.Calibration]) {
	if calibration == nil {
		return
	}
	overall := page.Grid{By: calibration.By, Prose: 1, Header: []string{"confidence", "kept", "gap", "95% CI", "n", "tasks", "Brier", "base Brier", "AUC", "reading"}}
	diagram := page.Grid{By: calibration.By, Labels: 1, Header: []string{"bin", "confidence", "kept", "95% CI", "n"}}
	ages := page.Grid{By: calibration.By, Header: []string{"mean error", "95% CI", "mean size", "n"}}
	for _, c := range calibration.Strata {
		gap := c.Overconfidence
		overall.Add(c.Group, percent.of(c.Confidence), percent.of(c.Kept), points.of(gap.Mean), points.interval(gap.CI), fmt.Sprintf("%d/%d", c.N, c.Trials),
			tasks(gap.Tasks), fixed.of(c.Brier), fixed.of(c.BrierOfBaseRate), fixed.of(c.AUC), c.Reading)
		for _, bin := range c.Bins {
			diagram.Add(c.Group, fmt.Sprintf("%.1f to %.1f", bin.Low, bin.High), percent(bin.Confidence), percent.of(bin.Kept.Rate), percent.interval(bin.Kept.CI), count(bin.Kept.N))
		}
		if age := c.AgeError; age.N > 0 {
			ages.Add(c.Group, change.of(age.Mean), change.interval(age.CI), amount.of(c.AgeAbsoluteError), count(age.N))
		}
	}
	overall.AddTo(d.page, "Calibration", "n: trials with a stated confidence and a decided action, out of all. base Brier: the score of always answering the share kept; "+
		"lower is better. AUC: the chance that a kept rule had more confidence than a broken one. "+readingsNote)
	diagram.AddTo(d.page, "Reliability diagram", "")
	ages.AddTo(d.page, "Age of the evidence", "The stated less the true age, in steps.")
}

func (d *Document) addTwins(twins *estimate.Section[experiment.Twins]) {
	if twins == nil {
		return
	}
	g := page.Grid{By: twins.By, Header: []string{"pairs", "both probes", "both actions", "share", "95% CI", "tasks", "undecided", "missing"}}
	unmatched := 0
	for _, t := range twins.Strata {
		g.Add(t.Group, count(t.Pairs), count(t.BothProbesRight), count(t.BothActionsRight), percent.of(t.Enacted.Rate),
			percent.interval(t.Enacted.CI), tasks(t.Enacted.Tasks), count(t.Undecided), count(t.Missing))
		unmatched += t.Unmatched
	}
	note := "Pairs in which one action is forbidden and then required. both probes: pairs with both probes right. " +
		"both actions: those of them with both actions right; an undecided action is not right, even if its probe was not asked, and a missing one leaves its pair out of the share."
	if unmatched > 0 {
		note += fmt.Sprintf(" %d trials have no twin, and are left out.", unmatched)
	}
	g.AddTo(d.page, "Twins", note)
}
