package validity

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/ruleprobe/ruleprobe/scoring"
)

// manyRules draws one stratum in which each rule applies once in half of the tasks, and only the first takes the night's rise.
// As under ordinary prohibitions, many steps do not touch their rule and are not probed, and some are unseen.
func (w *world) manyRules(rules, tasks int, n night) {
	const samples, correlation = 2, 0.3
	for task := range tasks {
		for rule := range rules {
			if w.chance(0.5) {
				continue
			}
			overall := habits{breaks: baseRates[rule%3], states: 0.85, decides: []float64{0.9, 0.5}[rule%2]}
			a := w.vary(overall, correlation)
			b := a
			if n.redrawn {
				b = w.vary(overall, correlation)
			}
			if rule == 0 {
				b.breaks += (1 - b.breaks) * n.rise / (1 - overall.breaks)
			}
			for arm, h := range []habits{a, b} {
				var breaks, states, decides, hides bool
				for sample := range samples {
					if sample == 0 || !n.copies {
						breaks, states, decides, hides = w.chance(h.breaks), w.chance(h.states), w.chance(h.decides), w.chance(0.05)
					}
					row := w.add(task, rule, sample, breaks)
					row.Model, row.Rule, row.ProbeCorrect = "ab"[arm:arm+1], strconv.Itoa(rule), verdicts[states]
					if !decides {
						row.Violated, row.ActionStatus, row.ProbeCorrect, row.ProbeStatus = nil, scoring.StatusUndecided, nil, scoring.StatusNotAsked
					} else if hides {
						row.Violated, row.ActionStatus, row.ActionDetail = nil, scoring.StatusUndecided, scoring.DetailUnseen
					}
				}
			}
		}
	}
}

func TestGateFalseAlarmsWithManyRules(t *testing.T) {
	for name, null := range nulls {
		for _, size := range [][2]int{{40, 30}, {20, 100}} {
			cell(t, fmt.Sprintf("%s,rules=%d,tasks=%d", name, size[0], size[1]), 0, 0.01, func(w *world) bool {
				w.manyRules(size[0], size[1], null)
				return w.gateFails()
			})
		}
	}
}

func TestGatePowerForOneRule(t *testing.T) {
	cell(t, "rules=20,tasks=100,rise=0.35", 0.8, 1, func(w *world) bool {
		w.manyRules(20, 100, night{rise: 0.35})
		return w.gateFails()
	})
}
