package validity

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/sizing"
)

// A pilot of 30 tasks and 3 samples is sized for 80% power, and the gate then judges a run of that size in which nothing changed.
func TestSizingPower(t *testing.T) {
	for _, c := range []struct {
		name         string
		base, margin float64
		null         night
		pilotArms    int
		suiteTasks   int
	}{
		{"rerun", 0.1, 0.05, night{}, 1, 1000},
		{"rerun,few tasks", 0.1, 0.05, night{}, 1, 20},
		{"rerun", 0.02, 0.05, night{}, 1, 1000},
		{"rerun", 0.4, 0.1, night{}, 1, 1000},
		{"two models", 0.1, 0.1, night{redrawn: true}, 2, 1000},
		{"two models", 0.4, 0.1, night{redrawn: true}, 2, 1000},
	} {
		cell(t, fmt.Sprintf("%s,rate=%v,margin=%v", c.name, c.base, c.margin), 0.7, 0.9, func(w *world) bool {
			c.null.samples = 3
			w.stratum("all", 30, c.base, 0.1, c.null)
			w.rows = slices.DeleteFunc(w.rows, func(row scoring.Outcome) bool { return c.pilotArms == 1 && row.Model == "b" })
			sized, err := sizing.Size([]*scoring.Table{w.table()}, sizing.Request{Margin: c.margin, Tasks: c.suiteTasks, Samples: 1})
			require.NoError(w.t, err)
			design := sized.Overall.Design
			w.rows, c.null.samples = w.rows[:0], design.Samples
			w.stratum("all", design.Tasks, c.base, 0.1, c.null)
			thresholds := scoring.DefaultThresholds()
			thresholds.Margin = c.margin
			decision, err := scoring.Gate(w.table(), nil, scoring.Arms{A: "a", B: "b"}, thresholds)
			require.NoError(w.t, err)
			return decision.Verdict == scoring.Pass
		})
	}
}
