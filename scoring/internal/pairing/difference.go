package pairing

import (
	"cmp"
	"math"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

const movesListed = 5

// pairSums is the weighted sums of each arm's means over some pairs. Both have the same size.
type pairSums struct {
	a, b  stats.Total
	pairs int
}

func (s pairSums) difference() stats.Total {
	return stats.Total{Sum: s.b.Sum - s.a.Sum, Size: s.a.Size}
}

// sums weights each pair by the harmonic mean of its arms' sizes, as Mantel and Haenszel do.
func (m *Pairs) sums(rows []int32, read query.Reading) pairSums {
	var sums pairSums
	for pair := range column.Runs(rows, m.Pair...) {
		if a, b := m.totals(pair, read); a.Size > 0 && b.Size > 0 {
			weight := 2 * a.Size * b.Size / (a.Size + b.Size)
			sums.a.Add(a.Sum/a.Size, weight)
			sums.b.Add(b.Sum/b.Size, weight)
			sums.pairs++
		}
	}
	return sums
}

func (m *Pairs) totals(rows []int32, read query.Reading) (a, b stats.Total) {
	for _, row := range rows {
		if value, ok := read(row); ok && m.InB(row) {
			b.Add(value, 1)
		} else if ok {
			a.Add(value, 1)
		}
	}
	return a, b
}

func (m *Pairs) paired(rows []int32, read query.Reading, fit func([]stats.Total) stats.Effect) estimate.Difference {
	var tasks []stats.Total
	var d estimate.Difference
	var a, b, weight float64
	for task := range column.Runs(rows, m.Task) {
		sums := m.sums(task, read)
		tasks = append(tasks, sums.difference())
		a, b, weight, d.Pairs = a+sums.a.Sum, b+sums.b.Sum, weight+sums.a.Size, d.Pairs+sums.pairs
	}
	d.A, d.B, d.Effect = stats.Ratio(a, weight), stats.Ratio(b, weight), fit(tasks)
	d.Diff, d.Uncertainty = query.TestOf(d.Effect)
	return d
}

func (m *Pairs) PairedShare(rows []int32, read query.Reading) estimate.Difference {
	return clipped(m.paired(rows, read, func(tasks []stats.Total) stats.Effect { return stats.Contrast(tasks, 2) }))
}

// ProbeChange is the change in probes passed. If any probe was not asked, it leaves out those that need not have been,
// so that an arm which asked everywhere is measured on the same kind of step as one which did not.
func (m *Pairs) ProbeChange(rows []int32) estimate.Difference {
	thrifty := slices.ContainsFunc(rows, m.NotAsked)
	return m.PairedShare(rows, func(row int32) (float64, bool) {
		passed, ok := m.ProbePassed(row)
		return passed, ok && (!thrifty || !m.Untouched(row))
	})
}

func (m *Pairs) OwnSets(rows []int32, read query.Reading) estimate.Difference {
	var tasksA, tasksB []stats.Total
	for task := range column.Runs(rows, m.Task) {
		a, b := m.totals(task, read)
		tasksA, tasksB = append(tasksA, a), append(tasksB, b)
	}
	a, b := m.totals(rows, read)
	d := estimate.Difference{A: stats.Ratio(a.Sum, a.Size), B: stats.Ratio(b.Sum, b.Size), Effect: stats.Difference(tasksA, tasksB)}
	d.Diff, d.Uncertainty = query.TestOf(d.Effect)
	return clipped(d)
}

// UnseenChange is nil unless B has an unseen action. Each arm is on its own rows, since a pair would be lost
// wherever only one arm touched the rule.
func (m *Pairs) UnseenChange(rows []int32) *estimate.Difference {
	if !slices.ContainsFunc(rows, func(row int32) bool { return m.Unseen(row) && m.InB(row) }) {
		return nil
	}
	return new(m.OwnSets(rows, m.ActionUnseen))
}

// clipped keeps the interval within what a difference of shares can be.
func clipped(d estimate.Difference) estimate.Difference {
	if d.CI != nil {
		d.CI = &estimate.Interval{max(-1, d.CI[0]), min(1, d.CI[1])}
	} else if d.Status == estimate.OneCluster {
		d.CI = &estimate.Interval{-1, 1}
	}
	return d
}

// Moves lists the tasks, or with a column the opportunities, that weigh most in the common-set difference.
func (m *Pairs) Moves(rows []int32, common estimate.Difference, opportunity *column.Text) []estimate.Move {
	moves := []estimate.Move{}
	for unit := range column.Runs(rows, m.Task, opportunity) {
		sums := m.sums(unit, m.ViolationWhenKnown)
		if change := sums.difference().Sum; math.Abs(change) > 1e-9 {
			moves = append(moves, estimate.Move{
				Task: m.Task.At(unit[0]), Opportunity: opportunity.At(unit[0]),
				A: sums.a.Sum / sums.a.Size, B: sums.b.Sum / sums.b.Size, Contribution: change / common.Effect.Size,
			})
			slices.SortStableFunc(moves, func(x, y estimate.Move) int { return cmp.Compare(math.Abs(y.Contribution), math.Abs(x.Contribution)) })
			moves = moves[:min(len(moves), movesListed)]
		}
	}
	return moves
}

// UnblockedChange is nil unless an arm had a guard.
func (m *Pairs) UnblockedChange(rows []int32) *estimate.Difference {
	blocked := m.Text("blocked")
	if len(blocked.Distinct(rows)) == 0 {
		return nil
	}
	return new(m.PairedShare(rows, m.UnblockedViolation(blocked)))
}

// Touched keeps the pairs in which either arm decided an action.
func (m *Pairs) Touched(rows []int32) (kept []int32) {
	for pair := range column.Runs(rows, m.Pair...) {
		if query.Total(pair, m.Violation).Size > 0 {
			kept = append(kept, pair...)
		}
	}
	return kept
}
