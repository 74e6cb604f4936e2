package reports

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// History lays out each stratum over a series of runs.
func History(h *scoring.History) *Document {
	d := newDocument("History of violations where the model stated the rule, against the baseline "+h.Baseline+made(h.BaselineCreated), h.Preamble)
	header := []string{"run", "rate", "95% CI", "n", "tasks", "probe", "decided", "missing", "unseen", "step", "drift", "95% CI", "against baseline", "changed"}
	for _, series := range h.Strata {
		g := page.Grid{By: h.By, Header: header, Labels: 1, Prose: 2, Rare: unseenColumns}
		for night, point := range series.Points {
			cells := slices.Repeat([]string{undefined}, len(header))
			cells[0], cells[13] = point.Run, changed(h.Runs[night].Changes)
			if point.Score != nil {
				copy(cells[1:9], rateCells(*point.Score))
			}
			if point.Step != nil {
				cells[9] = points.of(point.Step.Violations.Diff)
			}
			if r := point.Drift; r != nil {
				copy(cells[10:], []string{points.of(r.Violations.Diff), points.interval(r.Violations.CI), string(r.Verdict)})
			} else if filepath.Clean(point.Run) == filepath.Clean(h.Baseline) {
				cells[12] = "baseline"
			}
			g.Add(series.Group, cells...)
		}
		g.AddTo(d.page, "", "")
	}
	d.page.Add(page.Block{Note: fmt.Sprintf("step and drift: the paired change in points from the run before and from the baseline. "+
		"against baseline: the gate's verdict at a margin of %.3g points. changed: what differs from the run before.", 100*h.Margin)})
	var changes, drifts []string
	for _, night := range h.Runs {
		changes = append(changes, messages(night.Run+": ", night.Changes)...)
	}
	for _, series := range h.Strata {
		if last := series.Points[len(series.Points)-1]; last.Drift != nil && last.Drift.Verdict != scoring.Pass {
			drifts = append(drifts, strings.TrimPrefix(page.Label(h.By, series.Group)+": ", ": ")+strings.Join(last.Drift.Reasons, "; "))
		}
	}
	if drifts != nil {
		d.page.Add(page.Block{Heading: "The latest run against the baseline", Items: drifts})
	}
	if changes != nil {
		d.page.Add(page.Block{Heading: "Changes from the run before (A)", Items: changes})
	}
	return d
}

func changed(differences []estimate.Discrepancy) string {
	var names []string
	for _, difference := range differences {
		names = append(names, difference.In)
	}
	return strings.Join(names, ", ")
}
