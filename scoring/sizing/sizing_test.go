package sizing

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
)

// pilotOf has two opportunities of one rule in each of 20 tasks, and one of a rare rule in the first.
func pilotOf(t *testing.T, source string, violated func(model, task, sample int) bool, models int) []*scoring.Table {
	var rows []scoring.Outcome
	for m := range models {
		for task := range 20 {
			for at, rule := range []string{"common", "common", "rare"}[:2+max(0, 1-task)] {
				for sample := range 4 {
					rows = append(rows, scoring.Outcome{
						Model: fmt.Sprint("m", m), Task: fmt.Sprint(task), Opportunity: fmt.Sprint(task, at), Rule: rule, Sample: sample, ActionSource: source,
						ProbeCorrect: new(true), ProbeStatus: scoring.StatusOK, Violated: new(violated(m, task, sample)), ActionStatus: scoring.StatusOK,
					})
				}
			}
		}
	}
	table, err := scoring.NewTable(rows)
	require.NoError(t, err)
	return []*scoring.Table{table}
}

func TestSamplesMakeUpForChanceButNotForTasksThatDiffer(t *testing.T) {
	request := Request{Margin: 0.05, Tasks: 40, Samples: 1, Calls: 4, Cost: new(0.01)}
	byChance, err := Size(pilotOf(t, "resampled", func(_, task, sample int) bool { return sample == task%4 }, 2), request)
	require.NoError(t, err)
	assert.Equal(t, TwoArms, byChance.Basis)
	assert.False(t, byChance.Overall.TooFewTasks)
	d := byChance.Overall.Design
	assert.True(t, d.Tasks <= 40 && d.Samples > 1 && d.Power >= Wanted, d)
	assert.InDelta(t, 0.01*float64(d.Tasks*d.Samples), *d.Cost, 1e-9)
	assert.Equal(t, []string{"rare"}, byChance.RareRules)
	assert.Equal(t, "common", byChance.Rules[0].Rule)

	byTask, err := Size(pilotOf(t, "resampled", func(m, task, _ int) bool { return task%4 == m }, 2), request)
	require.NoError(t, err)
	assert.True(t, byTask.Overall.TooFewTasks)
	assert.Less(t, byTask.Overall.MostPower, 0.2)
	assert.Greater(t, byTask.Overall.Design.Tasks, 1000)
}

func TestABudgetIsNeverPassed(t *testing.T) {
	pilot := pilotOf(t, "resampled", func(_, task, sample int) bool { return sample == task%4 }, 1)
	power := 0.0
	for _, budget := range []float64{0.1, 0.5, 2, 8} {
		sized, err := Size(pilot, Request{Margin: 0.05, Tasks: 40, Samples: 1, Cost: new(0.01), Budget: budget})
		require.NoError(t, err)
		assert.LessOrEqual(t, *sized.Affordable.Cost, budget+1e-9)
		assert.Greater(t, sized.Affordable.Power, power)
		power = sized.Affordable.Power
	}
	_, err := Size(pilot, Request{Margin: 0.05, Tasks: 40, Samples: 1, Budget: 1})
	assert.ErrorContains(t, err, "needs a `price`")
}

func TestRecordedActionsGainNothingFromSamples(t *testing.T) {
	sized, err := Size(pilotOf(t, "recorded", func(_, task, _ int) bool { return task%4 == 0 }, 1), Request{Margin: 0.1, Tasks: 40, Samples: 1})
	require.NoError(t, err)
	require.Len(t, sized.Choices, 1)
	assert.True(t, sized.Overall.TooFewTasks)
}
