package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// across is a layout for strata of several runs, which may vary in more than those of the last.
func (l *layout) across(by []string, groups []estimate.Group) *layout {
	wider := &layout{Summary: l.Summary, report: l.report, varies: map[string]bool{}}
	varying, _ := page.SplitColumns(by, groups)
	for _, name := range varying {
		wider.varies[name] = true
	}
	return wider
}

func (l *layout) acrossGate() *layout {
	var groups []estimate.Group
	for _, r := range l.report.decision.Strata {
		groups = append(groups, r.Group)
	}
	return l.across(l.report.decision.By, groups)
}

func (l *layout) acrossHistory() *layout {
	var groups []estimate.Group
	for _, series := range l.report.history.Strata {
		groups = append(groups, series.Group)
	}
	return l.across(l.report.history.By, groups)
}

// extra names the strata that the user asked for.
func (l *layout) extra(by []string, g estimate.Group) string {
	var values []string
	for _, name := range by {
		if !slices.Contains(l.ByCondition.By, name) {
			values = append(values, g[name])
		}
	}
	return joined(values...)
}

// filtered adds the comparison's own filter to a link's columns and values.
func (l *layout) filtered(pairs ...string) []string {
	for name, values := range l.report.options.Arms.Where {
		if !slices.Contains(pairs, name) {
			for _, value := range values {
				pairs = append(pairs, name, value)
			}
		}
	}
	return pairs
}

func (l *layout) comparison() *site.Figure {
	d, runs := l.report.decision, l.report.runs
	if d == nil {
		return nil
	}
	f := changeFigure("comparison", "Comparison", fmt.Sprintf("%s against %s%s: %s", d.B, d.A, scope(d.Preamble), d.Verdict),
		"The gate fails on a real rise in violations that reaches the margin, or such a fall in probes passed or actions decided, overall or for any one rule. It passes if it can rule all three out overall.", "")
	f.Limit, f.LimitName = &d.Thresholds.Margin, "margin"
	f.Note = "Changes are paired, on the opportunities at which both arms stated the rule. Beside a pass is the rise that it rules out; otherwise, the smallest that would fail 80% of the time. " +
		"Conditions and overlays are kept apart, as by “gate --by condition,overlay”."
	var arms []string
	if len(runs) > 1 {
		arms = []string{"run", runs[0].Name, "run", runs[len(runs)-1].Name}
	}
	if d.Factor != "run" || len(runs) == 1 {
		arms = append(arms, d.Factor, d.A, d.Factor, d.B)
	}
	wider := l.acrossGate()
	for _, r := range d.Strata {
		if r = r.Overall(); r.Verdict == scoring.Pass {
			r.Detectable = nil
		}
		cause, worse := causeOf(r)
		m := wider.changeMark(r.Group, cmp.Or(joined(wider.view(r.Group), l.extra(d.By, r.Group)), allTrials(d)), *cmp.Or(worse, &r.Violations.Difference), string(r.Verdict))
		m.View, m.Remark, m.Link = "", string(r.Verdict), l.link(r.Group, l.filtered(arms...)...)
		if strings.HasPrefix(cause, aRule) {
			cause = "one rule" // Its name may not fit, and is below the picture.
		}
		if cause != "" {
			m.Remark, f.Axis = m.Remark+": "+cause, "Change for the worse, in percentage points: in violations, unless a failure names another cause"
		}
		if worse == nil {
			m.Value, m.CI, m.Text, m.Range = nil, nil, "", ""
		}
		probes, decided := cmp.Or(r.ProbePassRate, &scoring.Criterion{}), cmp.Or(r.ShareDecided, &scoring.Criterion{})
		f.Add(m, slices.Concat(wider.stratum(d.By, r.Group), []site.Cell{words("verdict", string(r.Verdict))}, changeColumns("before", "after", r.Violations.Difference), []site.Cell{
			pValue.cell("p (Holm)", &r.PHolm), points.cell("change in stated", probes.Diff), points.cell("change in decided", decided.Diff),
			whole("unseen before", r.UnseenA), whole("unseen after", r.UnseenB),
			points.cell("ruled out", ruledOut(r)), points.cell("detectable", r.Detectable), words("why", strings.Join(r.Reasons, "; ")),
		})...)
		if r.Verdict == scoring.Fail {
			f.Items = append(f.Items, whyNot(joined(m.Panel, m.Label), r)...)
		}
	}
	if len(d.Strata) == 0 {
		f.Kind = site.Table
		f.Add(site.Mark{Link: "#trials"}, words("verdict", string(d.Verdict)), words("why", nothingToCompare))
	}
	f.Items = append(f.Items, unsettledRules(d)...)
	f.Items = append(f.Items, messages("Also different: ", d.Discrepancies)...)
	return f
}

func (l *layout) history() *site.Figure {
	h := l.report.history
	if h == nil {
		return nil
	}
	f := l.rateFigure("history", "History", "History"+only(h.Where), "Each run in turn. Every one is gated against "+h.Baseline+made(h.BaselineCreated)+", which shows a slow drift that no single step would.")
	f.Kind, f.Across, f.Sorted = site.Curves, "Run", false
	f.Note = "Step and drift are paired changes in percentage points, from the run before and from the baseline. " + f.Note
	wider, lastFailure := l.acrossHistory(), -1
	for _, series := range h.Strata {
		for night, p := range series.Points {
			rate, step, drift := cmp.Or(p.Score, &scoring.Score{}), cmp.Or(p.Step, &scoring.Ruling{}), cmp.Or(p.Drift, &scoring.Ruling{})
			m := wider.shareMark(series.Group, p.Run, rate.Share)
			m.View, m.Link = joined(m.View, l.extra(h.By, series.Group)), l.link(series.Group, l.filtered("run", p.Run)...)
			if drift.Verdict == scoring.Fail {
				m.Remark, m.Tone = string(drift.Verdict), tones[string(drift.Verdict)]
				f.Items = append(f.Items, whyNot(p.Run+" failed, for "+wider.name(h.By, series.Group), *drift)...)
				if night > lastFailure {
					f.Opening, lastFailure = m.View, night
				}
			}
			f.Add(m, slices.Concat([]site.Cell{words("run", p.Run)}, wider.stratum(h.By, series.Group), rateColumns(*rate), []site.Cell{
				points.cell("step", step.Violations.Diff), points.cell("drift", drift.Violations.Diff), points.limits("95% CI", "drift", drift.Violations.CI),
				words("against baseline", string(drift.Verdict)), words("changed", changed(h.Runs[night].Changes)),
			})...)
		}
	}
	for _, night := range h.Runs {
		f.Items = append(f.Items, messages(night.Run+", against the run before: ", night.Changes)...)
	}
	return f
}
