package scoring

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

func (t *Table) sameFile(other *Table) bool {
	return t.file != nil && other.file != nil && os.SameFile(t.file, other.file)
}

// countReused finds a run that is set against itself. Run again into the same folder, a suite makes no call and
// repeats its old outcomes, so a nightly gate against a copy of them would pass for ever.
func (m *matching) countReused() {
	alike := m.wholeRuns() || m.A == m.B
	if len(m.runs) < 2 || !alike && m.Factor != "model" {
		return
	}
	first, second := m.runs[0], m.runs[1]
	sameFile := alike && first.sameFile(second)
	// A call's id is a digest of its request, so it names one reply only within one run folder.
	if !sameFile && !first.origin.sharesRun(second.origin) {
		return
	}
	calls := m.text("calls")
	// With the calls cut from a table, nothing shows that its replies are new.
	wholly := sameFile || alike && (!first.Has("calls") || !second.Has("calls"))
	var reused, all int
	for i := range m.strata {
		s := &m.strata[i]
		var own, answered int
		for pair := range column.Runs(s.all, m.pair...) {
			earlier := column.Filter(pair, m.inA)
			for _, row := range column.Filter(pair, m.inB) {
				if !wholly && calls.Code(row) == 0 {
					continue
				}
				if answered++; wholly || slices.ContainsFunc(earlier, func(other int32) bool { return sameCalls(calls.At(row), calls.At(other)) }) {
					own++
				}
			}
		}
		s.reused, reused, all = float64(own)/float64(max(1, answered)), reused+own, all+answered
	}
	if reused > 0 {
		m.warn(fmt.Sprintf("%d of B's %d trials are the same replies of the same run as A's, so no difference can show in them; "+
			"give each run a folder of its own", reused, all))
	}
}

// sameCalls allows one trial to have calls that the other did without, such as a probe that was not asked.
func sameCalls(a, b string) bool {
	x, y := strings.Fields(a), strings.Fields(b)
	return len(x) > 0 && len(y) > 0 && (len(without(x, y)) == 0 || len(without(y, x)) == 0)
}
