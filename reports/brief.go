package reports

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// Summary lays out a run in one line for each model.
func Summary(s *scoring.Summary) *Document {
	d, l := newDocument(ratesTitle, estimate.Preamble{Simulated: s.Simulated, Warnings: s.Warnings}), layoutOf(s)
	g := page.Grid{By: []string{"model"}, Header: []string{"stated", "broke it", "95% CI", "n", "tasks", "missing", "unseen"}, Rare: []string{"missing", "unseen"}}
	if slices.ContainsFunc(s.Headlines.Strata, func(p scoring.Headline) bool { return p.Worst != nil }) {
		g.Header, g.Prose = append(g.Header, "hurt most by"), 1
	}
	var settings, notes []string
	for _, p := range s.Headlines.Strata {
		settings = append(settings, under(p.Group))
	}
	settings = slices.Compact(settings)
	for _, p := range s.Headlines.Strata {
		name := l.panel(p.Group)
		if len(settings) > 1 {
			name = joined(name, strings.ToLower(under(p.Group)[:1])+under(p.Group)[1:])
		}
		cells := []string{percent.of(p.Known.Rate), percent.of(p.Rate), percent.interval(p.CI), count(p.N), tasks(p.Tasks), count(p.Missing), count(p.Unseen), harm(p)}
		g.Add(map[string]string{"model": name}, cells[:len(g.Header)]...)
		if m := p.OverRules; m != nil && m.Dominated {
			notes = append(notes, name+": "+m.Largest+" alone gives "+percent(m.LargestShare)+" of n. The mean over rules is "+percent(m.Rate)+" ("+span(percent, &m.CI)+").")
		}
	}
	if len(settings) == 1 {
		d.page.Title += ", " + strings.ToLower(settings[0][:1]) + settings[0][1:]
	}
	if slices.ContainsFunc(s.Headlines.Strata, func(p scoring.Headline) bool { return strings.Contains(tasks(p.Tasks), "!") }) {
		notes = append(notes, "!: too few tasks to trust the interval.")
	}
	if s.Loads != nil {
		for _, c := range s.Loads.Strata {
			if len(c.Points) > 1 {
				notes = append(notes, joined(l.panel(c.Group), l.view(c.Group))+": the rate "+passing(c)+".")
			}
		}
	}
	if s.Generalisation != nil {
		notes = append(notes, "Some tasks are held out, so the report also has the generalisation test.")
	}
	if len(s.Headlines.Strata) == 0 {
		notes = append(notes, "There are no trials.")
	}
	g.AddTo(d.page, "", strings.Join(notes, " "))
	return d
}

// harm names a condition only if its rise is clear.
func harm(p scoring.Headline) string {
	switch w := p.Worst; {
	case w == nil:
		return undefined
	case weak(w.Violations.Status):
		return "too few tasks to say"
	case w.Reading != "harms":
		return "nothing clearly"
	default:
		return w.Value + " (" + points(*w.Violations.Diff) + " points)"
	}
}
