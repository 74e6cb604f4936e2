package validity

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/correction"
)

// The rate and both of the judge's errors vary by task.
func TestJudgeCorrectionCoverage(t *testing.T) {
	for _, tasks := range []int{10, 30, 100} {
		for _, labels := range []int{60, 200} {
			for _, truth := range []float64{0.03, 0.15} {
				for _, judge := range [][2]float64{{0.85, 0.04}, {0.6, 0.02}} {
					cell(t, fmt.Sprintf("tasks=%d,labels=%d,rate=%v,sensitivity=%v", tasks, labels, truth, judge[0]), 0.93, 1, func(w *world) bool {
						var violated []bool
						for task := range tasks {
							rate, flags := w.around(truth, 0.1), map[bool]float64{true: w.around(judge[0], 0.1), false: w.around(judge[1], 0.1)}
							for range w.size(31) {
								broke := w.chance(rate)
								w.add(task, len(violated), 0, w.chance(flags[broke])).ActionGrader = "judge"
								violated = append(violated, broke)
							}
						}
						return covers(w.corrected(labels, violated).JudgeCorrected.CI, truth)
					})
				}
			}
		}
	}
}

// corrected labels a draw truly. Each row's opportunity is its place in violated.
func (w *world) corrected(size int, violated []bool) scoring.Score {
	table, labels := w.table(), correction.Labels{Draw: correction.Draw{Seed: w.Int64(), Size: size}, Violated: map[string]*bool{}}
	drawn, err := labels.Trials(table, nil)
	require.NoError(w.t, err)
	for _, trial := range drawn {
		row, _ := strconv.Atoi(trial.Opportunity)
		labels.Violated[trial.ID] = &violated[row]
	}
	scores, err := table.Score(scoring.Query{})
	require.NoError(w.t, err)
	require.NoError(w.t, correction.ForJudge(scores, table, scoring.Query{}, labels))
	return scores.Strata[0]
}
