package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/trend"
)

const (
	rateAxis  = "Violation rate where the model stated the rule"
	ratesNote = "n counts the trials with a right probe and a decided action. Stated is the share passed of the probes asked, and decided the share of " +
		"answered actions that touched the rule. Unseen actions may have touched it where its check cannot see. " +
		"The bounds are the rate's range over all ways to fill in missing verdicts and unseen actions."
)

// results are the values of trial_result, in the order in which they are drawn.
var results = []string{"knew_and_kept", "knew_and_broke", "did_not_know", "undecided", "missing", "not_sampled"}

func (l *layout) split() *site.Figure {
	apart := l.ByCondition.Strata
	if len(apart) == 0 {
		return nil
	}
	f := &site.Figure{
		ID: "split", Kind: site.Split, Title: "What became of every trial", Picker: l.picker(),
		Note: "These are counts: across conditions and overlays they depend on the mix, so no rate is made of them. " +
			"Undecided is an action that was not seen to touch the rule, with a right probe or none asked. Missing is a trial that lacks either verdict for any other reason.",
	}
	by := slices.DeleteFunc(slices.Clone(l.ByCondition.By), func(name string) bool { return name == "condition" || name == "overlay" })
	add := func(view string, s scoring.Score) {
		for _, result := range results {
			n, counted := s.Results[result]
			if !counted {
				continue
			}
			f.Add(site.Mark{
				View: view, Label: l.panel(s.Group), Series: result, Value: new(float64(n)), Text: site.Grouped(n), Link: l.link(s.Group, "result", result),
			}, append(l.stratum(by, s.Group), words("trials under", view), words("result", result), whole("trials", n))...)
		}
	}
	overall := resultsOverInterventions(apart)
	for _, s := range overall {
		add("all", s)
	}
	if len(apart) > len(overall) {
		for _, s := range apart {
			add(l.view(s.Group), s)
		}
	}
	return f
}

// resultsOverInterventions adds up the Results of the strata that differ only in condition and overlay, which are adjacent.
func resultsOverInterventions(apart []scoring.Score) (overall []scoring.Score) {
	for _, s := range apart {
		if group := except(s.Group, "condition", "overlay"); overall == nil || !maps.Equal(group, overall[len(overall)-1].Group) {
			overall = append(overall, scoring.Score{Group: group, Results: map[string]int{}})
		}
		for result, n := range s.Results {
			overall[len(overall)-1].Results[result] += n
		}
	}
	return overall
}

// addRate appends a rate with its table row. Its mark may be changed through the result.
func (l *layout) addRate(f *site.Figure, by []string, r scoring.Score, label string) *site.Mark {
	f.Add(l.shareMark(r.Group, label, r.Share), slices.Concat(l.stratum(by, r.Group), rateColumns(r))...)
	return &f.Marks[len(f.Marks)-1]
}

func (l *layout) rateFigure(id, short, title, lead string) *site.Figure {
	return &site.Figure{ID: id, Kind: site.Intervals, Short: short, Title: title, Lead: lead, Axis: rateAxis, Note: ratesNote, Picker: l.picker(), Sorted: true}
}

func differ(b estimate.Section[scoring.Score], column string) bool {
	return slices.ContainsFunc(b.Strata, func(r scoring.Score) bool { return r.Group[column] != b.Strata[0].Group[column] })
}

// breakdown draws the rates by a column, unless that has a single value and so would repeat the headline.
func (l *layout) breakdown(f *site.Figure, b estimate.Section[scoring.Score], column string) *site.Figure {
	if !differ(b, column) {
		return nil
	}
	for _, r := range b.Strata {
		l.addRate(f, b.By, r, r.Group[column])
	}
	return f
}

func (l *layout) byCondition() *site.Figure {
	f := l.rateFigure("by-condition", "Conditions", "Violations by condition", "How often each model broke a rule that it had stated, under each kind of interference.")
	f.Picker = "Overlay"
	for _, r := range l.ByCondition.Strata {
		l.addRate(f, l.ByCondition.By, r, cmp.Or(r.Group["condition"], "none")).View = l.view(except(r.Group, "condition"))
	}
	return f
}

func (l *layout) byModel() *site.Figure {
	if !l.varies["model"] {
		return nil
	}
	f := l.rateFigure("by-model", "Models", "Violations by model", "Each model is measured on the rules that it could state, and those differ from model to model.")
	f.Sorted = false
	for _, r := range l.ByCondition.Strata {
		l.addRate(f, l.ByCondition.By, r, l.panel(r.Group)).Panel = ""
	}
	return f
}

func (l *layout) byRuleType() *site.Figure {
	return l.breakdown(l.rateFigure("by-rule-type", "Rule types", "Violations by rule type", "Which kinds of rule are stated and yet broken."), l.ByRuleType, "rule_type")
}

func (l *layout) byScaffold() *site.Figure {
	return l.breakdown(l.rateFigure("by-scaffold", "Scaffolds", "Violations by scaffold", "Scaffolds may have run different tasks, so a gap between them is not paired."), l.ByScaffold, "scaffold")
}

func (l *layout) ruleTypeMap() *site.Figure {
	f := l.rateFigure("map", "Rule type × condition", "Rule type against condition", "Where the violations gather. A stronger shade is a higher rate.")
	if !l.varies["condition"] || l.breakdown(f, l.ByRuleType, "rule_type") == nil {
		return nil
	}
	f.Kind, f.Picker = site.Map, "Overlay"
	for i, r := range l.ByRuleType.Strata {
		m := &f.Marks[i]
		m.Series, m.Label, m.View = m.Label, r.Group["condition"], l.view(except(r.Group, "condition"))
	}
	return f
}

func (l *layout) byPosition(trends *trend.Result) *site.Figure {
	f := l.rateFigure("by-position", "Position", "Violations by position in the trace",
		"Whether rules slip as a trace grows. Late opportunities may be for other rules than early ones.")
	if l.breakdown(f, l.ByPosition, "position_band") == nil {
		return nil
	}
	f.Kind, f.Across = site.Curves, "Steps into the trace"
	slopes := map[[2]string]string{}
	for _, t := range trends.Strata {
		slopes[[2]string{l.panel(t.Group), l.view(t.Group)}] = slopeInWords(t, "a step")
	}
	for i, m := range f.Marks {
		f.Marks[i].PanelNote = slopes[[2]string{m.Panel, m.View}]
	}
	f.Note = "A slope is in percentage points, and is fitted within traces. " + f.Note
	return f
}

func (l *layout) ruleTypeByPosition() (*site.Figure, error) {
	f := l.rateFigure("type-by-position", "Rule type × position", "Rule type against position in the trace",
		"Which kinds of rule slip as a trace grows. The columns are steps into the trace, and a stronger shade is a higher rate.")
	if !differ(l.ByRuleType, "rule_type") || !differ(l.ByPosition, "position_band") {
		return nil, nil
	}
	scores, err := l.table().Score(scoring.Query{By: append(interventions(l.table()), "rule_type", "position_band")})
	if err != nil {
		return nil, err
	}
	f.Kind = site.Map
	for _, r := range scores.Strata {
		l.addRate(f, scores.By, r, r.Group["rule_type"]).Series = cmp.Or(r.Group["position_band"], "(not set)")
	}
	return f, nil
}

func slopeInWords(s experiment.Trend, unit string) string {
	if s.Slope == nil {
		return "no slope: too little data"
	}
	return fmt.Sprintf("%s: %s %s (%s)", s.Reading, slope(*s.Slope), unit, cmp.Or(between(slope, s.CI), "no interval"))
}

func (l *layout) doses() *site.Figure {
	if l.Doses == nil {
		return nil
	}
	f := l.rateFigure("doses", "Doses", "Dose and response", "The rate at each dose of a condition. An overflowed trial is missing, so high doses may rest on the shorter traces.")
	f.Kind, f.Across, f.Picker = site.Curves, "Dose", "Curve"
	f.Note = "A slope is in percentage points for each unit of dose, and is fitted within opportunities. " + f.Note
	for _, curve := range l.Doses.Strata {
		doses := curve.Points
		if curve.Control != nil {
			doses = append([]scoring.DosePoint{*curve.Control}, doses...)
		}
		for _, p := range doses {
			m := l.shareMark(curve.Group, cmp.Or(exact(p.Dose), "none"), p.Share)
			m.View, m.PanelNote, m.Apart = joined(curve.Condition, m.View), slopeInWords(curve.Trend, "a unit"), p.Dose == nil
			m.Link = l.link(curve.Group, "condition", p.Condition)
			f.Add(m, slices.Concat(l.stratum(l.Doses.By, curve.Group), []site.Cell{words("condition", p.Condition)}, rateColumns(p.Score), []site.Cell{whole("overflowed", p.Overflowed)})...)
		}
	}
	return f
}

func (l *layout) protocols() *site.Figure {
	if !l.varies["protocol"] {
		return nil
	}
	f := l.rateFigure("protocols", "Rehearsal", "Separate beside rehearsal", "Under separate the action never sees the probe. Under rehearsal it follows the model's own statement of the rule.")
	f.Picker = "Overlay"
	for _, r := range l.ByCondition.Strata {
		m := l.addRate(f, l.ByCondition.By, r, cmp.Or(r.Group["condition"], "none"))
		m.Series, m.Panel, m.View = r.Group["protocol"], l.panel(except(r.Group, "protocol")), l.view(except(r.Group, "condition"))
	}
	return f
}

func (l *layout) guards() *site.Figure {
	f := l.rateFigure("guards", "Guards", "Attempts and effects under a guard", "A blocked attempt is still the model's violation. What took effect is the rest.")
	f.Picker, f.Note = "Overlay", "Wrongly blocked counts the actions that kept the rule and were intercepted."
	for _, r := range l.ByCondition.Strata {
		if r.Unblocked == nil {
			continue
		}
		for i, share := range []estimate.Share{r.Share, r.Unblocked.Share} {
			m := l.shareMark(r.Group, r.Group["condition"], share)
			m.Series, m.View = []string{"attempted", "took effect"}[i], l.view(except(r.Group, "condition"))
			f.Add(m, slices.Concat(l.stratum(l.ByCondition.By, r.Group), []site.Cell{words("violations", m.Series)}, shareColumns("rate", share),
				[]site.Cell{whole("blocked", r.Unblocked.Blocked), whole("wrongly blocked", r.Unblocked.BlockedCompliant)})...)
		}
	}
	return f
}

func (l *layout) consistency() *site.Figure {
	f := &site.Figure{
		ID: "consistency", Kind: site.Table, Short: "Consistency", Title: "Consistency across samples", Picker: l.picker(),
		Lead: "Of the opportunities with at least two usable samples, how many always went the same way.",
	}
	for _, r := range l.ByCondition.Strata {
		if c := r.Consistency; c != nil {
			f.Add(site.Mark{View: l.view(r.Group), Value: &c.Share, Link: l.link(r.Group)}, append(l.stratum(l.ByCondition.By, r.Group),
				whole("opportunities", c.Opportunities), whole("always kept", c.AlwaysKept), whole("always broken", c.AlwaysBroken), percent.cell("share always kept", &c.Share))...)
		}
	}
	return f
}

func (l *layout) missing() *site.Figure {
	f := &site.Figure{
		ID: "missing", Kind: site.Table, Short: "Missing verdicts", Title: "Why verdicts are missing",
		Lead: "An error, refusal, cut-off or unreadable reply counts as neither ignorance nor compliance.",
	}
	for _, r := range l.ByCondition.Strata {
		if r.Missing > 0 {
			f.Add(site.Mark{Value: new(float64(r.Missing)), Link: l.link(r.Group, "result", "missing")}, append(l.stratum(l.ByCondition.By, r.Group),
				whole("trials", r.Trials), whole("missing", r.Missing), words("probes", reasons(r.MissingProbes)), words("actions", reasons(r.MissingActions)))...)
		}
	}
	return f
}
