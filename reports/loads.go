package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

const (
	loadsTitle  = "Violations by load"
	droppedNote = "A rule whose own words were not in the context, as after a compaction, is left out of these rates: " +
		"dropped counts such decided actions, with the share that broke the rule, whatever the probe, and the share of probes passed."
)

// passing says at which load the rate passes its limit.
func passing(c scoring.LoadCurve) string {
	limit := fmt.Sprintf("%g%%", 100*c.Limit)
	rated := slices.DeleteFunc(slices.Clone(c.Points), func(p scoring.LoadPoint) bool { return p.Rate == nil })
	switch {
	case len(rated) == 0:
		return "is not known at any load"
	case c.PassesAt == nil:
		return "never passes " + limit + " at the loads measured"
	case c.ClearlyAt == nil:
		return fmt.Sprintf("passes %s at load %g, but not clearly", limit, *c.PassesAt)
	case *c.ClearlyAt != *c.PassesAt:
		return fmt.Sprintf("passes %s at load %g, and clearly at %g", limit, *c.PassesAt, *c.ClearlyAt)
	}
	return fmt.Sprintf("passes %s at load %g", limit, *c.PassesAt)
}

func besideLoad(p scoring.LoadPoint) (success estimate.Share, dropped scoring.Dropped) {
	return *cmp.Or(p.TaskSuccess, &success), *cmp.Or(p.Dropped, &dropped)
}

func (d *Document) addLoads(loads *estimate.Section[scoring.LoadCurve]) {
	if loads == nil {
		return
	}
	points := page.Grid{By: loads.By, Labels: 1, Header: []string{"load", "rate", "95% CI", "n", "tasks", "probe", "all", "task success"}}
	lost := page.Grid{By: loads.By, Labels: 1, Header: []string{"load", "dropped", "broken", "probe"}}
	readings := page.Grid{By: loads.By, Prose: 1, Header: []string{"the rate"}}
	for _, c := range loads.Strata {
		for _, p := range c.Points {
			success, dropped := besideLoad(p)
			points.Add(c.Group, fmt.Sprint(p.Load), percent.of(p.Rate), percent.interval(p.CI), count(p.N), tasks(p.Tasks),
				percent.of(p.Known.Rate), percent.of(p.UnconditionalRate), percent.of(success.Rate))
			if p.Dropped != nil {
				lost.Add(c.Group, fmt.Sprint(p.Load), count(dropped.Violated.N), percent.of(dropped.Violated.Rate), percent.of(dropped.Known.Rate))
			}
		}
		if len(c.Points) > 1 {
			readings.Add(c.Group, passing(c))
		}
	}
	points.AddTo(d.page, loadsTitle, "")
	readings.AddTo(d.page, "", "")
	lost.AddTo(d.page, "Rules that were not in the context", droppedNote)
}

func (l *layout) loads() *site.Figure {
	if l.Loads == nil {
		return nil
	}
	f := l.rateFigure("loads", "Load", loadsTitle, "The rate at each load, with the share of tasks done and of probes passed beside it.")
	f.Kind, f.Across, f.Axis = site.Curves, "Load", "Share"
	f.Note = "Clearly means that the whole interval is above the limit. " + droppedNote
	for _, c := range l.Loads.Strata {
		for _, p := range c.Points {
			success, dropped := besideLoad(p)
			add := func(measure string, share estimate.Share, note string) {
				m := l.shareMark(c.Group, fmt.Sprint(p.Load), share)
				m.Panel, m.PanelNote, m.Link = joined(m.Panel, measure), note, l.link(c.Group, "load", m.Label)
				f.Add(m, slices.Concat(l.stratum(l.Loads.By, c.Group), []site.Cell{words("load", m.Label), words("measure", measure)}, shareColumns("share", share))...)
			}
			add("broke it", p.Share, passing(c))
			add("task success", success, "")
			add("probes passed", p.Known, "")
			if p.Dropped != nil {
				add("dropped and broken", dropped.Violated, "whatever the probe")
			}
		}
	}
	return f
}
