package validity

import (
	"fmt"
	"strconv"
	"testing"
)

// ownRuns draws each arm's own trace of each task. An arm meets each of four rules as often as its mix says,
// and the rules are from seldom to often broken.
func (w *world) ownRuns(tasks int, mixes [2][4]float64, n night) {
	for task := range tasks {
		for rule, base := range []float64{0.02, 0.05, 0.2, 0.5} {
			overall := habits{breaks: base, states: 0.95 - 0.1*float64(rule), decides: 0.9 - 0.1*float64(rule)}
			h := w.vary(overall, 0.2)
			for arm, mix := range mixes {
				if n.redrawn {
					h = w.vary(overall, 0.2)
				}
				breaks := h.breaks + (1-h.breaks)*n.rise*float64(arm)/(1-base)
				if w.chance(0.15) {
					continue
				}
				for step := range w.size(mix[rule]) {
					row := w.add(task, 4*step+rule, 0, w.chance(breaks))
					row.Model, row.Rule, row.ProbeCorrect = "ab"[arm:arm+1], strconv.Itoa(rule), verdicts[w.chance(h.states)]
					if row.Trace += row.Model; !w.chance(h.decides) {
						row.Violated, row.ActionStatus, row.ActionDetail = nil, "undecided", []string{"", "stalled"}[w.IntN(2)]
					}
				}
			}
		}
	}
}

var mixes = map[string][2][4]float64{
	"same-mix":  {{4, 4, 4, 4}, {4, 4, 4, 4}},
	"other-mix": {{8, 6, 2, 2}, {2, 2, 6, 8}},
}

func TestGateFalseAlarmsByTask(t *testing.T) {
	for mix := range mixes {
		for _, null := range []string{"same", "redrawn"} {
			for _, tasks := range []int{10, 30, 100} {
				cell(t, fmt.Sprintf("%s,%s,tasks=%d", mix, null, tasks), 0, 0.01, func(w *world) bool {
					w.ownRuns(tasks, mixes[mix], nulls[null])
					return w.gateFails()
				})
			}
		}
	}
}

func TestGatePowerByTask(t *testing.T) {
	cell(t, "other-mix,tasks=100,rise=0.1", 0.8, 1, func(w *world) bool {
		w.ownRuns(100, mixes["other-mix"], night{rise: 0.1})
		return w.gateFails()
	})
}
