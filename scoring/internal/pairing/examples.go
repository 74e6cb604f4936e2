package pairing

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

const examplesListed = 3

// Examples gives the pairs in which a share went furthest towards its bad value, from different tasks as far as there are any.
func (m *Pairs) Examples(rows []int32, read query.Reading, bad float64) []estimate.Example {
	type candidate struct {
		before, after int32
		change        float64
		// turn counts the better candidates of the same task.
		turn int
	}
	having := func(pair []int32, inArm func(int32) bool, wanted float64) int {
		return slices.IndexFunc(pair, func(row int32) bool { value, ok := read(row); return ok && value == wanted && inArm(row) })
	}
	better := func(x, y candidate) int { return cmp.Or(x.turn-y.turn, cmp.Compare(y.change, x.change)) }
	var all []candidate
	for task := range column.Runs(rows, m.Task) {
		var own []candidate
		for pair := range column.Runs(task, m.Pair...) {
			before, after := having(pair, m.InA, 1-bad), having(pair, m.InB, bad)
			if change := (2*bad - 1) * m.sums(pair, read).difference().Sum; before >= 0 && after >= 0 && change > 0 {
				own = append(own, candidate{before: pair[before], after: pair[after], change: change})
			}
		}
		slices.SortStableFunc(own, better)
		for turn := range own {
			own[turn].turn = turn
		}
		all = append(all, own...)
	}
	slices.SortStableFunc(all, better)
	examples := []estimate.Example{}
	trial := m.Trials()
	for _, c := range all[:min(len(all), examplesListed)] {
		examples = append(examples, estimate.Example{Task: m.Task.At(c.after), Before: trial(c.before), After: trial(c.after)})
	}
	return examples
}
