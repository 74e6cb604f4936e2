package scoring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Difference is B less A in a share or a mean.
type Difference struct {
	// A and B are each arm's level, over the same rows and with the same weights as Diff.
	A    *float64 `json:"a"`
	B    *float64 `json:"b"`
	Diff *float64 `json:"diff"`
	Uncertainty
	// Pairs counts the pairs with a value in both arms. It is 0 where each arm is on its own rows.
	Pairs int `json:"pairs"`

	effect stats.Effect
}

// Move is a task or an opportunity whose rate differs between the arms.
type Move struct {
	Task        string  `json:"task"`
	Opportunity string  `json:"opportunity,omitempty"`
	A           float64 `json:"a"`
	B           float64 `json:"b"`
	// Contribution is its part of the stratum's difference. The parts of all tasks add up to the whole.
	Contribution float64 `json:"contribution"`
}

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
func (m *matching) sums(rows []int32, read reading) pairSums {
	var sums pairSums
	for pair := range column.Runs(rows, m.pair...) {
		if a, b := m.totals(pair, read); a.Size > 0 && b.Size > 0 {
			weight := 2 * a.Size * b.Size / (a.Size + b.Size)
			sums.a.Add(a.Sum/a.Size, weight)
			sums.b.Add(b.Sum/b.Size, weight)
			sums.pairs++
		}
	}
	return sums
}

func (m *matching) totals(rows []int32, read reading) (a, b stats.Total) {
	for _, row := range rows {
		if value, ok := read(row); ok && m.inB(row) {
			b.Add(value, 1)
		} else if ok {
			a.Add(value, 1)
		}
	}
	return a, b
}

func (m *matching) paired(rows []int32, read reading, estimate func([]stats.Total) stats.Effect) Difference {
	var tasks []stats.Total
	var d Difference
	var a, b, weight float64
	for task := range column.Runs(rows, m.task) {
		sums := m.sums(task, read)
		tasks = append(tasks, sums.difference())
		a, b, weight, d.Pairs = a+sums.a.Sum, b+sums.b.Sum, weight+sums.a.Size, d.Pairs+sums.pairs
	}
	d.A, d.B, d.effect = ratio(a, weight), ratio(b, weight), estimate(tasks)
	d.Diff, d.Uncertainty = testOf(d.effect)
	return d
}

func (m *matching) pairedShare(rows []int32, read reading) Difference {
	return m.paired(rows, read, func(tasks []stats.Total) stats.Effect { return stats.Contrast(tasks, 2) }).clipped()
}

// probeChange is the change in probes passed. If any probe was not asked, it leaves out those that need not have been,
// so that an arm which asked everywhere is measured on the same kind of step as one which did not.
func (m *matching) probeChange(rows []int32) Difference {
	thrifty := slices.ContainsFunc(rows, m.notAsked)
	return m.pairedShare(rows, func(row int32) (float64, bool) {
		passed, ok := m.probePassed(row)
		return passed, ok && (!thrifty || !m.untouched(row))
	})
}

func (m *matching) ownSets(rows []int32, read reading) Difference {
	var tasksA, tasksB []stats.Total
	for task := range column.Runs(rows, m.task) {
		a, b := m.totals(task, read)
		tasksA, tasksB = append(tasksA, a), append(tasksB, b)
	}
	a, b := m.totals(rows, read)
	d := Difference{A: ratio(a.Sum, a.Size), B: ratio(b.Sum, b.Size), effect: stats.Difference(tasksA, tasksB)}
	d.Diff, d.Uncertainty = testOf(d.effect)
	return d.clipped()
}

// unseenChange is nil unless B has an unseen action. Each arm is on its own rows, since a pair would be lost
// wherever only one arm touched the rule.
func (m *matching) unseenChange(rows []int32) *Difference {
	if !slices.ContainsFunc(rows, func(row int32) bool { return m.unseen(row) && m.inB(row) }) {
		return nil
	}
	return new(m.ownSets(rows, m.actionUnseen))
}

// clipped keeps the interval within what a difference of shares can be.
func (d Difference) clipped() Difference {
	if d.CI != nil {
		d.CI = &Interval{max(-1, d.CI[0]), min(1, d.CI[1])}
	} else if d.Status == OneCluster {
		d.CI = &Interval{-1, 1}
	}
	return d
}

// moves lists the tasks, or with a column the opportunities, that weigh most in the common-set difference.
func (m *matching) moves(rows []int32, common Difference, opportunity *column.Text) []Move {
	moves := []Move{}
	for unit := range column.Runs(rows, m.task, opportunity) {
		sums := m.sums(unit, m.violationWhenKnown)
		if change := sums.difference().Sum; math.Abs(change) > 1e-9 {
			moves = append(moves, Move{
				Task: m.task.At(unit[0]), Opportunity: opportunity.At(unit[0]),
				A: sums.a.Sum / sums.a.Size, B: sums.b.Sum / sums.b.Size, Contribution: change / common.effect.Size,
			})
			slices.SortStableFunc(moves, func(x, y Move) int { return cmp.Compare(math.Abs(y.Contribution), math.Abs(x.Contribution)) })
			moves = moves[:min(len(moves), movesListed)]
		}
	}
	return moves
}

// eachMeasure puts each stratum's paired differences into its map, holding one column in memory at a time.
func (m *matching) eachMeasure(names []string, strata []matchedStratum, into func(stratum int) map[string]Difference) {
	for _, name := range names {
		read := measured(m.numbers(name))
		for i, s := range strata {
			if d := m.paired(s.rows, read, stats.Mean); d.Pairs > 0 {
				into(i)[name] = d
			}
		}
	}
}

// unblockedChange is nil unless an arm had a guard.
func (m *matching) unblockedChange(rows []int32) *Difference {
	blocked := m.text("blocked")
	if len(blocked.Distinct(rows)) == 0 {
		return nil
	}
	return new(m.pairedShare(rows, m.unblockedViolation(blocked)))
}
