package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// verdict is the gate's banner. It names the strata that did not pass, and any earlier run that failed.
func (l *layout) verdict() *site.Verdict {
	d := l.report.decision
	if d == nil {
		return searchVerdict(l.report.last().Search)
	}
	var where []string
	wider := l.acrossGate()
	for _, r := range d.Strata {
		if r = r.Overall(); r.Verdict == d.Verdict {
			name := wider.name(d.By, r.Group)
			if cause, _ := causeOf(r); cause != "" {
				name += " (" + cause + ")"
			}
			where = append(where, name)
		}
	}
	meaning := map[scoring.Verdict]string{
		scoring.Pass:         "a change for the worse of %.3g points is ruled out on this suite",
		scoring.Fail:         "it got worse by %.3g points or more",
		scoring.Inconclusive: "a change for the worse of %.3g points is neither shown nor ruled out",
	}[d.Verdict]
	finding := fmt.Sprintf(meaning+", in %d of %d strata", 100*d.Thresholds.Margin, len(where), len(d.Strata))
	if len(d.Strata) == 0 {
		finding = nothingToCompare
	} else if d.Verdict != scoring.Pass {
		finding += ": " + firstOf(where)
	}
	v := &site.Verdict{Figure: "comparison", Title: "Gate: " + string(d.Verdict), Word: string(d.Verdict), Text: fmt.Sprintf("%s against %s%s: %s. %s", d.B, d.A, scope(d.Preamble), finding, baseline(d.Pairing))}
	v.Earlier = firstOf(l.earlierFailures())
	return v
}

func firstOf(names []string) string {
	const most = 4
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, "; ")
}

// name tells a stratum from all others, and always gives its model and condition.
func (l *layout) name(by []string, g estimate.Group) string {
	view := l.view(g)
	if view == "" && g["condition"] != "" {
		view = g["condition"]
	}
	if name := joined(l.panel(g), view, l.extra(by, g)); name != "" {
		return name
	}
	return "all trials"
}

// earlierFailures are those against the baseline of the runs before the last.
func (l *layout) earlierFailures() (failed []string) {
	h := l.report.history
	if h == nil {
		return nil
	}
	wider := l.acrossHistory()
	for night := len(h.Runs) - 2; night >= 0; night-- {
		for _, series := range h.Strata {
			if p := series.Points[night]; p.Drift != nil && p.Drift.Verdict == scoring.Fail {
				failed = append(failed, p.Run+" ("+wider.name(h.By, series.Group)+")")
			}
		}
	}
	return failed
}

const aRule = "the rule "

// causeOf names what failed a stratum whose pooled violations did not. Its change for the worse is nil if the ruling lacks that.
func causeOf(r scoring.Ruling) (cause string, worse *estimate.Difference) {
	failed := func(c *scoring.Criterion) bool { return c != nil && c.Verdict == scoring.Fail }
	rule := slices.IndexFunc(r.Rules, func(rule scoring.RuleRuling) bool { return rule.Verdict == scoring.Fail })
	switch {
	case r.Verdict != scoring.Fail || failed(&r.Violations):
		return "", &r.Violations.Difference
	case failed(r.ProbePassRate):
		return "fewer probes passed", fall(r.ProbePassRate.Difference)
	case failed(r.ShareDecided):
		return "fewer actions decided", fall(r.ShareDecided.Difference)
	case failed(r.ShareUnseen):
		return "more actions unseen", &r.ShareUnseen.Difference
	case rule < 0:
		return "fewer actions decided", nil
	case r.Rules[rule].Violations.Verdict == scoring.Fail:
		return aRule + r.Rules[rule].Rule, &r.Rules[rule].Violations.Difference
	}
	return aRule + r.Rules[rule].Rule, nil
}

// fall turns a difference so that more is worse.
func fall(d estimate.Difference) *estimate.Difference {
	if d.Diff != nil {
		d.Diff = new(-*d.Diff)
	}
	if d.CI != nil {
		d.CI = &estimate.Interval{-d.CI[1], -d.CI[0]}
	}
	return &d
}
