package pairing

import (
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Unopposed is the change in violations over the pairs that the common set loses, as an arm left the rule untouched there.
func (m *Pairs) Unopposed(rows []int32) estimate.Difference {
	var lost []int32
	for pair := range column.Runs(rows, m.Pair...) {
		if a, b := m.totals(pair, m.ViolationWhenKnown); a.Size == 0 || b.Size == 0 {
			lost = append(lost, pair...)
		}
	}
	return m.PairedShare(lost, func(row int32) (float64, bool) {
		if m.Untouched(row) {
			return 0, true
		}
		return m.ViolationWhenKnown(row)
	})
}

// LeastOwnRise is the lower limit of B's own rate, less A's own rate if it has one.
func (m *Pairs) LeastOwnRise(rows []int32) float64 {
	var tasks []stats.Total
	for task := range column.Runs(rows, m.Task) {
		_, b := m.totals(task, m.ViolationWhenKnown)
		tasks = append(tasks, b)
	}
	_, low, _ := stats.Rate(tasks)
	a, _ := m.totals(rows, m.ViolationWhenKnown)
	return low - a.Sum/max(1, a.Size)
}
