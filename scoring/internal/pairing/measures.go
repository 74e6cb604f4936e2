package pairing

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// TaskSuccess is a verdict, but is compared as a measure.
const TaskSuccess = "task_success"

// OfTraces are the measures that each row of a trace repeats. A trace counts once in them, however many rows it has.
var OfTraces = []string{TaskSuccess, "episode_steps", "episode_tokens"}

// EachMeasure puts each stratum's paired differences into its map, holding one column in memory at a time.
func (m *Pairs) EachMeasure(names []string, strata []Stratum, into func(stratum int) map[string]estimate.Difference) {
	for _, name := range m.Table.Present(names) {
		read := query.Measured(m.Numbers(name))
		for i, s := range strata {
			pairs, rows := m, s.Rows
			if slices.Contains(OfTraces, name) {
				pairs, rows = m.traces(rows, read)
			}
			d := pairs.paired(rows, read, stats.Mean)
			if name == TaskSuccess {
				d = pairs.PairedShare(rows, read)
			}
			if d.Pairs > 0 {
				into(i)[name] = d
			}
		}
	}
}

// traces keeps one row of each arm's traces that has a value, and pairs them whatever rules they met.
func (m *Pairs) traces(rows []int32, read query.Reading) (*Pairs, []int32) {
	byTrace, trace := *m, m.Text("trace")
	byTrace.Pair = slices.Clone(m.Unit)
	if i := slices.Index(query.CellColumnsBut(m.Factor), "opportunity"); i >= 0 {
		byTrace.Pair[i] = nil
	}
	rows = column.Filter(rows, func(row int32) bool { _, ok := read(row); return ok })
	eachTrace := append(slices.Clip(byTrace.Pair), trace)
	column.Sort(rows, eachTrace...)
	var once []int32
	for same := range column.Runs(rows, eachTrace...) {
		for _, inArm := range []func(int32) bool{m.InA, m.InB} {
			if i := slices.IndexFunc(same, inArm); i >= 0 {
				once = append(once, same[i])
			}
		}
	}
	return &byTrace, once
}
