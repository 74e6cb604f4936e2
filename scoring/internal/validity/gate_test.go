package validity

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
)

// habits are a model's chances on one task or opportunity.
type habits struct{ breaks, states, decides float64 }

func (w *world) vary(h habits, correlation float64) habits {
	return habits{w.around(h.breaks, correlation), w.around(h.states, correlation), w.around(h.decides, correlation)}
}

// A night is one way in which two arms come about.
type night struct {
	// copies makes an opportunity's samples copies of one draw, as at temperature 0.
	copies bool
	// redrawn gives B other strengths and weaknesses than A, with the same means.
	redrawn bool
	// rise is added to the mean rate, by turning the same share of every opportunity's compliances into violations.
	rise float64
	// samples is 5 if it is 0.
	samples int
}

// nulls are the nights on which nothing truly changed.
var nulls = map[string]night{"same": {}, "copies": {copies: true}, "redrawn": {redrawn: true}}

func (w *world) stratum(name string, tasks int, base, correlation float64, n night) {
	const withinTask = 0.3
	samples := cmp.Or(n.samples, 5)
	overall := habits{breaks: base, states: 0.85, decides: 0.9}
	for task := range tasks {
		taskA := w.vary(overall, correlation)
		taskB := w.vary(overall, correlation)
		for opportunity := range w.opportunities() {
			a := w.vary(taskA, withinTask)
			b := a
			if n.redrawn {
				b = w.vary(taskB, withinTask)
			}
			b.breaks += (1 - b.breaks) * n.rise / (1 - base)
			for arm, h := range []habits{a, b} {
				var breaks, states, decides bool
				for sample := range samples {
					if sample == 0 || !n.copies {
						breaks, states, decides = w.chance(h.breaks), w.chance(h.states), w.chance(h.decides)
					}
					row := w.add(task, opportunity, sample, breaks)
					row.Model, row.RuleType, row.Trace, row.ProbeCorrect = "ab"[arm:arm+1], name, name, verdicts[states]
					row.Rule = strconv.Itoa(opportunity % 4)
					if w.chance(0.01) {
						row.Violated, row.ActionStatus = nil, "error"
					} else if !decides {
						row.Violated, row.ActionStatus = nil, scoring.StatusUndecided
					}
				}
			}
		}
	}
}

func (w *world) gateFails() bool {
	arms := scoring.Arms{Query: scoring.Query{By: []string{"rule_type"}}, A: "a", B: "b"}
	decision, err := scoring.Gate(w.table(), nil, arms, scoring.DefaultThresholds())
	require.NoError(w.t, err)
	require.True(w.t, decision.Guarded)
	if decision.Verdict == scoring.Fail && !slices.ContainsFunc(decision.Strata, func(r scoring.Ruling) bool { return r.Verdict == scoring.Fail }) {
		w.byRuleAlone++
	}
	return decision.Verdict == scoring.Fail
}

func TestGateFalseAlarms(t *testing.T) {
	for name, null := range nulls {
		for _, tasks := range []int{5, 10, 30} {
			cell(t, fmt.Sprintf("%s,tasks=%d", name, tasks), 0, 0.01, func(w *world) bool {
				for stratum := range 8 {
					w.stratum(strconv.Itoa(stratum), tasks, baseRates[stratum%3], correlations[(stratum+1)/3], null)
				}
				return w.gateFails()
			})
		}
	}
}

func TestGatePower(t *testing.T) {
	for _, base := range []float64{0.02, 0.1} {
		cell(t, fmt.Sprint("rate=", base), 0.9, 1, func(w *world) bool {
			w.stratum("all", 30, base, 0.1, night{rise: 0.1})
			return w.gateFails()
		})
	}
	// Chance varies most near a rate of a half, so the same rise is harder to see there.
	cell(t, "rate=0.4", 0.8, 1, func(w *world) bool {
		w.stratum("all", 30, 0.4, 0.1, night{rise: 0.1})
		return w.gateFails()
	})
}
