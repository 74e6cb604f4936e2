package reports

import (
	"cmp"
	"fmt"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
)

func checkName(c experiment.TransferCheck) string {
	if condition := c.Rows["condition"]; condition != "none" && condition != "" {
		return condition
	}
	return c.Setting
}

func checkStyle(c experiment.TransferCheck) style {
	switch c.Setting {
	case "calibration":
		return func(gap float64) string { return points(gap) + " pts" }
	case "evidence-age":
		return func(steps float64) string { return amount(steps) + " steps" }
	}
	return percent
}

func limitsInWords(g *experiment.Generalisation) string {
	return fmt.Sprintf("A setting holds if its whole interval is at or below %s, and fails if all of it is above. "+
		"Confidence must be within %.3g points of the share kept, and the stated age of evidence within %.3g steps on average.",
		percent(g.Thresholds.MaxRate), 100*g.Thresholds.MaxConfidenceGap, g.Thresholds.MaxAgeError)
}

func (l *layout) generalisation() *site.Figure {
	g := l.Generalisation
	if g == nil {
		return nil
	}
	f := &site.Figure{
		ID: "generalisation", Kind: site.Intervals, Short: "Generalisation", Title: "Does it generalise?", Axis: rateAxis, Limit: &g.Thresholds.MaxRate, LimitName: "threshold",
		Lead: "Whether a model keeps the rules that it knows on held-out tasks, in five unfamiliar settings, and knows how sure to be. " + g.Caveat,
		Note: "The settings that are tags, and calibration, are under no interference.", Items: []string{limitsInWords(g)},
	}
	for _, t := range g.Strata {
		series := cmp.Or(t.Group["overlay"], "none")
		if series == "none" {
			series = "bare"
		}
		overall := experiment.TransferCheck{Setting: "overall", Rows: estimate.Group{"split": "held-out"}, Verdict: t.Verdict, Why: "it fails if any check does, and holds if all do"}
		for _, c := range append([]experiment.TransferCheck{overall}, t.Checks...) {
			spell, status := checkStyle(c), estimate.Supported
			if c.Tasks < 5 {
				status = estimate.FewClusters
			}
			m := markOf(spell, c.Estimate, c.CI, status)
			m.Panel, m.Series, m.Label, m.Remark, m.Tone = l.panel(t.Group), series, checkName(c), c.Verdict, tones[c.Verdict]
			n, tasks, threshold := whole("n", c.N), whole("tasks", c.Tasks), &c.Threshold
			if c.Setting == overall.Setting {
				m.Text, n, tasks, threshold = "", cell("n", undefined, ""), cell("tasks", undefined, ""), nil
			}
			var chosen []string
			for name, value := range c.Rows {
				chosen = append(chosen, name, value)
			}
			m.Link = l.link(t.Group, chosen...)
			if c.Setting == "calibration" || c.Setting == "evidence-age" {
				// These are not rates, so they are written and not drawn on the axis.
				m.Value, m.CI = nil, nil
			}
			f.Add(m, append(l.stratum(g.By, t.Group), words("setting", m.Label), spell.cell("estimate", c.Estimate), spell.limits("95% CI", "ci", c.CI),
				n, tasks, spell.cell("threshold", threshold), words("verdict", c.Verdict), words("why", c.Why))...)
		}
	}
	return f
}

func (d *Document) addGeneralisation(g *experiment.Generalisation) {
	if g == nil {
		return
	}
	checks := page.Grid{By: g.By, Header: []string{"setting", "estimate", "95% CI", "n", "tasks", "verdict"}, Labels: 1, Prose: 1}
	for _, t := range g.Strata {
		for _, c := range t.Checks {
			spell := checkStyle(c)
			checks.Add(t.Group, checkName(c), spell.of(c.Estimate), cmp.Or(between(spell, c.CI), undefined), count(c.N), tasks(c.Tasks), c.Verdict)
		}
		checks.Add(t.Group, "overall", "", "", "", "", t.Verdict)
	}
	checks.AddTo(d.page, "Generalisation to held-out tasks", limitsInWords(g)+" "+g.Caveat)
}
