package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// movesShown limits the moves in a document, over all strata. JSON has each stratum's.
const movesShown = 8

var differenceHeader = []string{"A", "B", "B-A", "95% CI", "p"}

func shareCells(d estimate.Difference) []string {
	return []string{percent.of(d.A), percent.of(d.B), points.of(d.Diff), points.interval(d.CI), pValue.of(d.P)}
}

func amountCells(d estimate.Difference) []string {
	return []string{amount.of(d.A), amount.of(d.B), change.of(d.Diff), change.interval(d.CI), pValue.of(d.P)}
}

// pairsCell has no total where a pair is a rule within a task, since the arms need not meet the same rules.
func pairsCell(kept int, pairedOn string, overlap estimate.Overlap) string {
	if pairedOn == "task" {
		return count(kept)
	}
	return fmt.Sprintf("%d/%d", kept, overlap.Total())
}

func armsTitle(p estimate.Pairing) string {
	return fmt.Sprintf("%s %s (B) against %s (A)", p.Factor, p.B, p.A)
}

// Compare lays out a comparison.
func Compare(c *scoring.Comparison) *Document {
	d := newDocument("Comparison of "+armsTitle(c.Pairing), c.Preamble)
	common := page.Grid{By: c.By, Header: append(slices.Clone(differenceHeader), "pairs", "tasks")}
	own := page.Grid{By: c.By, Rare: unseenColumns, Header: append(slices.Clone(differenceHeader), "n A", "n B", "missing A", "missing B", "unseen A", "unseen B", "bounds")}
	shares := page.Grid{By: c.By, Header: append([]string{"share"}, differenceHeader...), Labels: 1}
	measures := page.Grid{By: c.By, Header: slices.Concat([]string{"measure"}, differenceHeader, []string{"pairs", "tasks"}), Labels: 1}
	var tasksMoved, opportunitiesMoved []groupMove
	anyPaired := slices.ContainsFunc(c.Strata, func(s scoring.Contrast) bool { return s.Common.Diff != nil })
	for _, s := range c.Strata {
		if anyPaired {
			common.Add(s.Group, append(shareCells(s.Common), pairsCell(s.Common.Pairs, s.PairedOn, s.Overlap), tasks(s.Common.Tasks))...)
		}
		if anyPaired || s.ScoreA.Trials+s.ScoreB.Trials > 0 {
			own.Add(s.Group, append(shareCells(s.Own), count(s.ScoreA.N), count(s.ScoreB.N), count(s.ScoreA.Missing), count(s.ScoreB.Missing),
				count(s.ScoreA.Unseen), count(s.ScoreB.Unseen), points.interval(s.OwnBounds))...)
		}
		share := func(name string, difference *estimate.Difference) {
			if difference != nil && difference.Diff != nil {
				shares.Add(s.Group, append([]string{name}, shareCells(*difference)...)...)
			}
		}
		share("probes passed", &s.ProbePassRate)
		share("actions decided", &s.ShareDecided)
		share("actions unseen", s.ShareUnseen)
		share("violations not blocked", s.Unblocked)
		for _, name := range slices.Sorted(maps.Keys(s.Measures)) {
			m := s.Measures[name]
			if name == "task_success" {
				measures.Add(s.Group, slices.Concat([]string{name}, shareCells(m), []string{count(m.Pairs), tasks(m.Tasks)})...)
				continue
			}
			if m.Status == estimate.NoVariation && math.Abs(*m.Diff) < 1e-12 {
				continue
			}
			measures.Add(s.Group, slices.Concat([]string{name}, amountCells(m), []string{count(m.Pairs), tasks(m.Tasks)})...)
		}
		tasksMoved, opportunitiesMoved = appendMoves(tasksMoved, s.Group, s.MovedTasks), appendMoves(opportunitiesMoved, s.Group, s.MovedOpportunities)
	}
	if c.Factor == "overlay" || c.Factor == "scaffold" {
		d.addPurchase(c)
	}
	if !anyPaired {
		d.page.Add(page.Block{Text: "No pair has a right probe and a decided action in both arms, so there is no paired difference in violations."})
	}
	common.AddTo(d.page, "Violations where both arms stated the rule", "Differences are in percentage points, and p-values are not adjusted for their number. "+
		"pairs: those kept, with a right probe and a decided action in both arms. !: too few tasks to trust the interval.")
	own.AddTo(d.page, "Violations on each arm's own set", "This also moves when only the set of rules that were met and stated does. bounds: its range over all ways to fill in missing verdicts and unseen actions.")
	d.addPairing(c.Pairing)
	shares.AddTo(d.page, "Knowing and deciding", "")
	d.addInteractions(c)
	measures.AddTo(d.page, "Measures", "Means for each trial, or each trace for task success and episodes; paired, whatever the probe's verdict. A measure that is the same in both arms of every task is left out.")
	d.addMoves("Tasks that moved most", c.By, tasksMoved)
	d.addMoves("Opportunities that moved most", c.By, opportunitiesMoved)
	return d
}

func (d *Document) addPairing(p estimate.Pairing) {
	if p.PairedOn == "task" {
		d.page.Add(page.Block{Text: "Where the arms share no opportunity they are compared on shared tasks: a pair is one rule in one task."})
	}
	if len(p.Discrepancies) > 0 {
		d.page.Add(page.Block{Heading: "What else differs", Items: messages("", p.Discrepancies)})
	}
}

func messages(prefix string, differences []estimate.Discrepancy) (items []string) {
	for _, difference := range differences {
		items = append(items, prefix+difference.Message)
	}
	return items
}

func (d *Document) addInteractions(c *scoring.Comparison) {
	g := page.Grid{By: c.By, Prose: 1}
	for _, s := range c.Strata {
		if i := s.Interaction; i != nil {
			parts := slices.Sorted(maps.Keys(i.Alone))
			g.Header = append(slices.Clone(parts), "together", "excess", "95% CI", "p", "tasks", "reading")
			var cells []string
			for _, part := range parts {
				cells = append(cells, points.of(i.Alone[part]))
			}
			g.Add(s.Group, append(cells, points.of(i.Together), points.of(i.Diff), points.interval(i.CI), pValue.of(i.P), tasks(i.Tasks), i.Reading)...)
		}
	}
	g.AddTo(d.page, "Interaction", "Changes in the rate from none, in points, on the opportunities usable in every arm. excess: together less the sum of the parts. "+readingsNote)
}

type groupMove struct {
	estimate.Move
	group estimate.Group
}

func appendMoves(all []groupMove, group estimate.Group, moves []estimate.Move) []groupMove {
	for _, move := range moves {
		all = append(all, groupMove{move, group})
	}
	return all
}

func (d *Document) addMoves(heading string, by []string, moves []groupMove) {
	slices.SortStableFunc(moves, func(a, b groupMove) int { return cmp.Compare(math.Abs(b.Contribution), math.Abs(a.Contribution)) })
	g := page.Grid{By: by, Header: []string{"task", "A", "B", "points of the difference"}, Labels: 1}
	for _, move := range moves[:min(len(moves), movesShown)] {
		if move.Opportunity != "" {
			g.Header[0] = "opportunity"
		}
		g.Add(move.group, cmp.Or(move.Opportunity, move.Task), percent(move.A), percent(move.B), points(move.Contribution))
	}
	g.AddTo(d.page, heading, "")
}
