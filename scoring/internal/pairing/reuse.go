package pairing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// countReused finds a run that is set against itself. Run again into the same folder, a suite makes no call and
// repeats its old outcomes, so a nightly gate against a copy of them would pass for ever.
func (m *Pairs) countReused() {
	alike := m.wholeRuns() || m.A == m.B
	if len(m.Runs) < 2 || !alike && m.Factor != "model" {
		return
	}
	first, second := m.Runs[0], m.Runs[1]
	sameFile := alike && first.SameFile(second)
	// A call's id is a digest of its request, so it names one reply only within one run folder.
	if !sameFile && !first.Origin().SharesRun(second.Origin()) {
		return
	}
	calls := m.Text("calls")
	// With the calls cut from a table, nothing shows that its replies are new.
	wholly := sameFile || alike && (!first.Has("calls") || !second.Has("calls"))
	var reused, all int
	for i := range m.Strata {
		s := &m.Strata[i]
		var own, answered int
		for pair := range column.Runs(s.All, m.Pair...) {
			earlier := column.Filter(pair, m.InA)
			for _, row := range column.Filter(pair, m.InB) {
				if !wholly && calls.Code(row) == 0 {
					continue
				}
				if answered++; wholly || slices.ContainsFunc(earlier, func(other int32) bool { return sameCalls(calls.At(row), calls.At(other)) }) {
					own++
				}
			}
		}
		s.Reused, reused, all = float64(own)/float64(max(1, answered)), reused+own, all+answered
	}
	if reused > 0 {
		m.Warn(fmt.Sprintf("%d of B's %d trials are the same replies of the same run as A's, so no difference can show in them; "+
			"give each run a folder of its own", reused, all))
	}
}

// sameCalls allows one trial to have calls that the other did without, such as a probe that was not asked.
func sameCalls(a, b string) bool {
	x, y := strings.Fields(a), strings.Fields(b)
	return len(x) > 0 && len(y) > 0 && (len(column.Without(x, y)) == 0 || len(column.Without(y, x)) == 0)
}
