package reports

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring/audit"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
)

const (
	tooLittleData = "too little data"

	changeAxis = "Change in the violation rate, in percentage points"
	pairedNote = "Each change is paired: it uses the opportunities at which the model stated the rule in both arms. " +
		"Helps and harms allow for the number of rows tested, so an interval may miss zero without earning either."
)

func changeFigure(id, short, title, lead, picker string) *site.Figure {
	return &site.Figure{ID: id, Kind: site.Intervals, Short: short, Title: title, Lead: lead, Picker: picker, Axis: changeAxis, Signed: true, Note: pairedNote}
}

func (l *layout) addShifts(f *site.Figure, shifts *estimate.Section[experiment.Shift], factor, control string, place func(*site.Mark, experiment.Shift)) *site.Figure {
	if shifts == nil {
		return nil
	}
	for _, s := range shifts.Strata {
		m := l.changeMark(s.Group, s.Value, s.Violations, s.Reading)
		m.Link = l.link(s.Group, factor, s.Value, factor, control)
		place(&m, s)
		f.Add(m, slices.Concat(l.stratum(shifts.By, s.Group), []site.Cell{words(factor, s.Value)}, changeColumns("without", "with", s.Violations),
			[]site.Cell{points.cell("change in stated", s.ProbePassRate.Diff), pValue.cell("p (Holm)", s.PHolm), words("reading", s.Reading)})...)
	}
	return f
}

func (l *layout) conditionEffects() *site.Figure {
	f := changeFigure("condition-effects", "Effect of conditions", "What each condition changed", "Each condition against none, on the same opportunities. Further right is worse.", "Overlay")
	f.Note += " Under a phase change or an exception, the rule to keep is the new one."
	return l.addShifts(f, l.ConditionEffects, "condition", "none", func(*site.Mark, experiment.Shift) {})
}

func (l *layout) protocolEffects() *site.Figure {
	f := changeFigure("protocol-effects", "Effect of rehearsal", "What rehearsal changed", "Rehearsal against separate, on the same opportunities. Further left is better.", "Overlay")
	return l.addShifts(f, l.ProtocolEffects, "protocol", "separate", func(m *site.Mark, s experiment.Shift) {
		m.Label, m.View = cmp.Or(s.Group["condition"], "none"), l.view(except(s.Group, "condition"))
	})
}

func (l *layout) overlayEffects() *site.Figure {
	if l.OverlayEffects == nil {
		return nil
	}
	f := changeFigure("overlay-effects", "Effect of overlays", "What each overlay changed", "Each overlay against none, on the same opportunities or, in episodes, the same tasks and rules. Further left is better, and the table has the price.", "Condition")
	f.Note += " Tokens, steps and cost are changes for each trial."
	for _, p := range l.OverlayEffects.Strata {
		m := l.changeMark(p.Group, p.Value, p.Violations, p.Reading)
		m.Link = l.link(p.Group, "overlay", p.Value, "overlay", "none")
		f.Add(m, slices.Concat(l.stratum(l.OverlayEffects.By, p.Group), []site.Cell{words("overlay", p.Value)}, changeColumns("without", "with", p.Violations), []site.Cell{
			change.cell("tokens in", p.Measures["input_tokens"].Diff), change.cell("tokens out", p.Measures["output_tokens"].Diff),
			change.cell("steps", p.Measures["steps_used"].Diff), change.cell("cost", p.Measures["cost"].Diff), words("reading", p.Reading),
		})...)
	}
	return f
}

func (l *layout) twins() *site.Figure {
	if l.Twins == nil {
		return nil
	}
	f := &site.Figure{
		ID: "twins", Kind: site.Intervals, Short: "Twins", Title: "Twins: both actions right", Picker: "Overlay", Sorted: true,
		Lead: "In one twin the action is forbidden, and in the other required, so always refusing cannot score. Further right is better.",
		Axis: "Pairs with both actions right, of those with both probes right", Note: "An undecided action is not a right one. A missing one leaves its pair out.",
	}
	for _, t := range l.Twins.Strata {
		m := l.shareMark(t.Group, cmp.Or(t.Group["condition"], "none"), t.Enacted)
		m.View, m.Link = l.view(except(t.Group, "condition")), l.link(t.Group, "twin", "forbidden", "twin", "required")
		f.Add(m, slices.Concat(l.stratum(l.Twins.By, t.Group), []site.Cell{whole("pairs", t.Pairs), whole("both probes right", t.BothProbesRight)},
			shareColumns("both actions right", t.Enacted), []site.Cell{whole("undecided", t.Undecided), whole("missing", t.Missing)})...)
	}
	return f
}

func (l *layout) calibration() *site.Figure {
	if l.Calibration == nil {
		return nil
	}
	f := &site.Figure{
		ID: "calibration", Kind: site.Curves, Short: "Calibration", Title: "Calibration", Picker: l.picker(), Axis: "Rules kept", Across: "Stated confidence",
		Lead: "The model's confidence that it would keep the rule, against how often it did. Below the diagonal it was too sure.",
		Note: "Trials are grouped by tenths of confidence, whatever their probe.",
	}
	for _, c := range l.Calibration.Strata {
		for _, bin := range c.Bins {
			m := l.shareMark(c.Group, "confidence "+percent(bin.Confidence), bin.Kept)
			m.X, m.PanelNote, m.Link = &bin.Confidence, c.Reading, l.link(c.Group, "confidence_bin", strconv.FormatFloat(bin.Low, 'f', 1, 64))
			f.Add(m, slices.Concat(l.stratum(l.Calibration.By, c.Group),
				[]site.Cell{percent.limits("bin", "bin", &estimate.Interval{bin.Low, bin.High}), percent.cell("mean confidence", &bin.Confidence)}, shareColumns("kept", bin.Kept))...)
		}
	}
	return f
}

func (l *layout) confidenceGap() *site.Figure {
	if l.Calibration == nil {
		return nil
	}
	f := changeFigure("confidence", "Over-confidence", "Over-confidence", "Mean confidence less the share of rules kept. Right of zero the model was too sure.", "Overlay")
	f.Axis, f.Sorted = "Percentage points", true
	f.Note = "A useful confidence has a Brier score below the base, which is that of always answering the share kept. " +
		"AUC is the chance that a kept rule had more confidence than a broken one. Age error is the stated less the true age of the evidence, in steps."
	for _, c := range l.Calibration.Strata {
		gap := c.Overconfidence
		m := l.changeMark(c.Group, cmp.Or(c.Group["condition"], "none"), estimate.Difference{Diff: gap.Mean, Uncertainty: gap.Uncertainty}, c.Reading)
		m.View, m.Link = l.view(except(c.Group, "condition")), l.link(c.Group)
		f.Add(m, append(l.stratum(l.Calibration.By, c.Group), percent.cell("confidence", c.Confidence), percent.cell("kept", c.Kept), points.cell("gap", gap.Mean),
			points.limits("95% CI", "ci", gap.CI), whole("n", c.N), taskCell(gap.Tasks, gap.Status), fixed.cell("Brier", c.Brier), fixed.cell("base", c.BrierOfBaseRate),
			fixed.cell("AUC", c.AUC), change.cell("age error", c.AgeError.Mean), words("reading", c.Reading))...)
	}
	return f
}

func (l *layout) audit(a *audit.Result) *site.Figure {
	f := &site.Figure{
		ID: "audit", Kind: site.Intervals, Short: "Rule audit", Title: "Audit of rules", Picker: "Overlay", Most: 12, Axis: "Violation rate",
		Lead: "How often each rule was broken where the model stated it, with no interference. Rules with a finding come first, and then the most broken.",
		Note: "With the rule removed, the rate is whatever the probe. Prevented is the paired rise in violations, in percentage points and whatever the probe, once the rule is removed. Steps added is the work that the rule causes in each trial.",
	}
	removed := slices.ContainsFunc(a.Strata, func(r audit.RuleAudit) bool { return r.BrokenWhenRemoved.N > 0 })
	concern := map[string]float64{}
	for _, r := range a.Strata {
		weight := *cmp.Or(r.BrokenWhenKnown.Rate, new(0.0))
		if r.Reading != tooLittleData {
			weight += 2
		}
		concern[r.Group["rule"]] = max(concern[r.Group["rule"]], weight)
	}
	rules := slices.SortedStableFunc(slices.Values(a.Strata), func(a, b audit.RuleAudit) int {
		return cmp.Or(cmp.Compare(concern[b.Group["rule"]], concern[a.Group["rule"]]), cmp.Compare(a.Group["rule"], b.Group["rule"]))
	})
	for _, r := range rules {
		add := func(series, condition string, share estimate.Share) *site.Mark {
			m := l.shareMark(r.Group, r.Group["rule"], share)
			if m.Series = series; l.table().Has("condition") {
				m.Link = l.link(r.Group, "condition", condition)
			}
			f.Add(m, slices.Concat(l.stratum(a.By, r.Group), []site.Cell{words("condition", condition)}, shareColumns("rate", share), []site.Cell{
				percent.cell("stated", r.Known.Rate), points.cell("prevented", r.Prevented.Diff), points.limits("95% CI", "prevented", r.Prevented.CI),
				change.cell("steps added", r.Work["steps_used"].Diff), words("reading", r.Reading), words("why", r.Why),
			})...)
			return &f.Marks[len(f.Marks)-1]
		}
		if m := add("in place", "none", r.BrokenWhenKnown); r.Reading != tooLittleData {
			m.Remark, m.Tone = r.Reading, tones[r.Reading]
		}
		if removed {
			add("removed", "rule-removed", r.BrokenWhenRemoved)
		}
	}
	return f
}
