package pairing

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// What the arms of a stratum are paired on.
const (
	OnOpportunity = "opportunity"
	OnTask        = "task"
)

// choosePairs pairs each stratum by opportunity or, where the arms have traces of their own, by task and rule.
// The rule is part of such a pair so that meeting other rules does not pass for a change in keeping them.
func (m *Pairs) choosePairs(allowOtherTraces bool) {
	m.PairedOn, m.Pair = OnOpportunity, m.CellsBut(m.Factor)
	m.Unit = m.Pair
	m.Sort(m.Pair...)
	own, task := m.ownTraces(), m.CellsBut(m.Factor, "trace", "opportunity", "scaffold")
	var otherScaffolds []bool
	for _, rows := range m.View.Strata() {
		if m.sharesOpportunities(rows, own, allowOtherTraces) || !m.shares(rows, task) {
			continue
		}
		if m.byTask == nil {
			m.PairedOn, m.byTask, otherScaffolds = OnTask, make([]bool, m.Table.Len()), make([]bool, m.Table.Len())
		}
		differ := !m.shares(rows, m.CellsBut(m.Factor, "trace", "opportunity"))
		for _, row := range rows {
			m.byTask[row], otherScaffolds[row] = true, differ
		}
	}
	if m.byTask == nil {
		return
	}
	m.Unit = slices.Clone(m.Pair)
	for i, name := range query.CellColumnsBut(m.Factor) {
		switch name {
		case "trace", "opportunity":
			m.Unit[i] = m.only(m.Unit[i], m.byTask, false)
		case "scaffold":
			m.Unit[i] = m.only(m.Unit[i], otherScaffolds, false)
		}
	}
	if m.Pair = m.Unit; m.Factor != "rule" && m.recorded("rule") {
		m.Pair = append(slices.Clip(m.Unit), m.only(m.Text("rule"), m.byTask, true))
	}
	m.Sort(m.Pair...)
}

// ByTask reports whether a row's stratum is paired by task.
func (m *Pairs) ByTask(row int32) bool { return m.byTask != nil && m.byTask[row] }

func (m *Pairs) recorded(name string) bool {
	return !slices.ContainsFunc(m.Runs, func(t *query.Table) bool { return !t.Has(name) })
}

// only empties a column but in the rows whose mark is as wanted.
func (m *Pairs) only(text *column.Text, marks []bool, wanted bool) *column.Text {
	var kept column.Builder
	for row, mark := range marks {
		if mark == wanted {
			kept.Add(text.At(int32(row)))
		} else {
			kept.Add("")
		}
	}
	return kept.Finish()
}

// ownTraces says, by the code of each trace, whether the model under test made it: as recorded, or in an episode.
func (m *Pairs) ownTraces() func(row int32) (recorded, played bool) {
	trace, source := m.Text("trace"), m.Text("action_source")
	played := make([]bool, len(trace.Values()))
	if live := slices.Index(source.Values(), "live"); live >= 0 {
		for row := range int32(m.Table.Len()) {
			played[trace.Code(row)] = played[trace.Code(row)] || source.Code(row) == live
		}
	}
	return func(row int32) (bool, bool) { return source.At(row) == "recorded", played[trace.Code(row)] }
}

// sharesOpportunities does not go by names alone, since two runs of an agent give their traces the same ids.
// Replays of other traces under the same ids are left to the check on traces, as the suite has then changed.
func (m *Pairs) sharesOpportunities(rows []int32, own func(row int32) (recorded, played bool), allowOtherTraces bool) bool {
	digest := m.Text("trace_digest")
	var same, namesakes int
	for pair := range column.Runs(rows, m.Pair...) {
		switch recorded, played := own(pair[0]); {
		case !m.inBoth(pair):
		case played && len(m.Runs) == 2, recorded && !allowOtherTraces && m.differs(pair, digest, false):
			namesakes++
		default:
			same++
		}
	}
	// Runs of one task begin alike, so a few equal contexts do not make them the same trace.
	return same > 0 && namesakes == 0 || same > 4*namesakes
}

// shares reports whether both arms have rows with the same values in some columns.
func (m *Pairs) shares(rows []int32, columns []*column.Text) bool {
	rows = slices.Clone(rows)
	column.Sort(rows, columns...)
	for same := range column.Runs(rows, columns...) {
		if m.inBoth(same) {
			return true
		}
	}
	return false
}

func (m *Pairs) inBoth(rows []int32) bool {
	a, b := m.Sizes(rows)
	return a > 0 && b > 0
}

// Matched is the smaller of the arms' shares of usable rows that are in a pair with usable rows of the other arm.
func (m *Pairs) Matched(rows []int32) float64 {
	var matchedA, matchedB float64
	for pair := range column.Runs(rows, m.Pair...) {
		if a, b := m.totals(pair, m.ViolationWhenKnown); a.Size > 0 && b.Size > 0 {
			matchedA, matchedB = matchedA+a.Size, matchedB+b.Size
		}
	}
	a, b := m.totals(rows, m.ViolationWhenKnown)
	return min(matchedA/max(1, a.Size), matchedB/max(1, b.Size))
}
