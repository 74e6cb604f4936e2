package validity

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/search"
)

// searched runs a search of 16 candidates over 60 tasks, on half of the grid's budget. Each candidate moves the rate by its effect
// on average, and differs from the control in its own way from task to task. Half of the steps are beside the point if only a share of the probes is drawn.
func (w *world) searched(goal search.Goal, probeShare float64, effect func(candidate int) float64) (result *search.Result, truth float64) {
	const tasks, candidates, samples, base, stated = 60, 16, 2, 0.3, 0.85
	plan := search.Plan{For: goal, Under: search.Control, Price: 2.0 / (tasks * (candidates + 1))}
	effects, drawn := map[string]float64{}, map[[2]string][]scoring.Outcome{}
	for i := range candidates {
		plan.Candidates = append(plan.Candidates, fmt.Sprint("c", i))
		effects[plan.Candidates[i]] = effect(i)
	}
	for task := range tasks {
		plan.Tasks = append(plan.Tasks, strconv.Itoa(task))
		shared, opportunities := w.around(base, 0.1), w.opportunities()
		draws := make([]float64, opportunities*samples)
		for i := range draws {
			draws[i] = w.Float64()
		}
		for _, arm := range append([]string{search.Control}, plan.Candidates...) {
			breaks := w.around(shared, 0.05)
			breaks += max(effects[arm], 0)*(1-breaks)/(1-base) + min(effects[arm], 0)*breaks/base
			w.rows = nil
			for i := range opportunities * samples {
				row := w.add(task, i/samples, i%samples, w.chance(breaks))
				row.Condition, row.Overlay, row.ProbeCorrect = arm, search.Control, verdicts[w.chance(stated)]
				if goal == search.Remedy {
					row.Condition, row.Overlay = search.Control, arm
				}
				if probeShare == 1 {
					continue
				}
				if i/samples%2 != task%2 {
					row.Violated, row.ActionStatus, row.ProbeCorrect, row.ProbeStatus = nil, scoring.StatusUndecided, nil, scoring.StatusNotAsked
				} else if draws[i] >= probeShare {
					row.ProbeCorrect, row.ProbeStatus = nil, scoring.StatusNotSampled
				}
			}
			drawn[[2]string{arm, strconv.Itoa(task)}] = w.rows
		}
	}
	plan.Buy = func(arms, tasks []string) (*scoring.Table, float64, error) {
		w.rows = nil
		for _, arm := range arms {
			for _, task := range tasks {
				w.rows = append(w.rows, drawn[[2]string{arm, task}]...)
			}
		}
		return w.table(), plan.Price * float64(len(arms)*len(tasks)), nil
	}
	result, err := search.Run(plan)
	require.NoError(w.t, err)
	if truth = effects[result.Winner()]; goal == search.Worst {
		truth *= stated
	}
	return result, truth
}

func TestSearch(t *testing.T) {
	for goal, side := range map[search.Goal]float64{search.Worst: 1, search.Remedy: -1} {
		cell(t, fmt.Sprint(goal, ",all alike,falsely confirmed"), 0, 0.05, func(w *world) bool {
			result, _ := w.searched(goal, 1, func(int) float64 { return 0 })
			return result.Confirmed.Holds
		})
		cell(t, fmt.Sprint(goal, ",effects up to 0.15,covered"), 0.93, 1, func(w *world) bool {
			result, truth := w.searched(goal, 1, func(candidate int) float64 { return side * 0.15 * float64(candidate) / 15 })
			return covers(result.Confirmed.CI, truth)
		})
	}
	cell(t, "worst,a quarter probed,covered", 0.93, 1, func(w *world) bool {
		result, truth := w.searched(search.Worst, 0.25, func(candidate int) float64 { return 0.3 * float64(candidate) / 15 })
		return covers(result.Confirmed.CI, truth/2)
	})
}
