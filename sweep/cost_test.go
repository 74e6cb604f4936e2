package sweep

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

func priced(e ModelEntry) ModelEntry {
	e.Price, e.Params = &Price{Input: new(1000.0), Output: new(2000.0)}, object{"max_tokens": 50}
	return e
}

// callCost is the price of a spy's 100 tokens in and 10 out.
const callCost = 0.12

func TestPlanCountsWhatTheRunBuys(t *testing.T) {
	agent := &spy{}
	judge := &spy{answer: func(*model.Call) (model.Reply, error) { return says("VERDICT: CORRECT"), nil }}
	s := fixture(t, 3, priced(agent.as("priced")), agent.as("unpriced"))
	s.Judge, s.Conditions, s.Protocols = new(judge.as("judge")), []string{"none", "conflict", "stale-memory"}, []string{"separate", "rehearsal"}
	editRules(t, s, ", accept: [must stay]", "")
	plan, err := Estimate(t.Context(), s, Options{})
	require.NoError(t, err)
	assert.Empty(t, agent.calls)
	assert.Equal(t, []int{24, 18, 18, 12}, []int{plan.Trials, plan.Models[0].Calls, plan.Models[1].Calls, plan.Models[2].Calls})
	assert.Equal(t, map[string]int{"condition stale-memory": 3}, plan.NotApplicable)
	assert.Positive(t, *plan.Models[0].Cost)
	assert.Nil(t, plan.Models[1].Cost)
	assert.Nil(t, plan.Cost, "a missing price is unknown, not free")

	result := mustRun(t, s, outFolder(t))
	assert.Equal(t, []int{36, 1}, []int{len(agent.calls), len(judge.calls)}, "equal answers are graded once")
	assert.InDelta(t, 18*callCost, *result.Models[0].Cost, 1e-9)
	rows := rowsOf(t, result)
	assert.InDelta(t, 2*callCost, *rows[0].Cost, 1e-9)
	assert.Nil(t, rows[2].Cost)
}

func TestACapLeavesWholeTasksInSeededOrder(t *testing.T) {
	for name, capped := range map[string]Options{"calls": {MaxCalls: 190}, "cost": {MaxCost: 200 * callCost}} {
		a, b := &spy{}, &spy{}
		s := fixture(t, 20, priced(a.as("a")), priced(b.as("b")))
		n := 0
		writeTraces(t, s.Traces[0].Path, 20, func(trace object) { trace["task"], n = fmt.Sprint(n/2), n+1 })
		s.Conditions, s.Protocols, capped.Out = []string{"none", "conflict"}, []string{"separate", "rehearsal"}, outFolder(t)
		bought := map[string]bool{}
		for range 2 {
			result, err := Run(t.Context(), s, capped)
			require.ErrorIs(t, err, ErrIncomplete, name)
			assert.ErrorContains(t, err, "the cap was reached")
			for _, row := range rowsOf(t, result) {
				if brief(row) == "right/kept" {
					bought[row.Task] = true
				} else {
					require.Equal(t, "not_run/not_run capped", brief(row)+" "+row.ActionDetail)
				}
			}
			assert.Equal(t, 24*len(bought), len(a.calls)+len(b.calls), "%s: every task is whole or untouched", name)
			assert.Len(t, bought, 7, name)
			assert.Zero(t, result.Summary.ByCondition.Strata[0].Missing)
		}
		stopped, err := scoring.Load(capped.Out)
		require.NoError(t, err)
		whole, err := scoring.Load(mustRun(t, s, outFolder(t)).Outcomes)
		require.NoError(t, err)
		thresholds := scoring.DefaultThresholds()
		thresholds.Margin = 0.2
		decision, err := scoring.Gate(stopped, whole, scoring.Arms{}, thresholds)
		require.NoError(t, errors.Join(err, stopped.Close(), whole.Close()))
		assert.Equal(t, scoring.Pass, decision.Verdict)
		assert.Equal(t, &estimate.Coverage{Tasks: 7, Of: 10}, decision.Covers)

		s.Limit = 7
		limited, err := Run(t.Context(), s, capped)
		require.NoError(t, err, "they are the tasks that a limit keeps")
		assert.Zero(t, limited.Bought)
	}
}

func TestCostCapNeedsPrices(t *testing.T) {
	_, err := Run(t.Context(), fixture(t, 1, (&spy{}).as("a")), Options{Out: outFolder(t), MaxCost: 1})
	assert.ErrorIs(t, err, ErrBadInput)
	assert.ErrorContains(t, err, "no `price`")
}

func TestLimitSamplesTasksBySeed(t *testing.T) {
	s := fixture(t, 30)
	sample := func(limit int, seed int64) (tasks []string) {
		s.Limit, s.Seed = limit, seed
		found, _, err := Find(t.Context(), s)
		require.NoError(t, err)
		for _, f := range found {
			tasks = append(tasks, f.Task)
		}
		return tasks
	}
	assert.Len(t, sample(5, 1), 5)
	assert.Subset(t, sample(9, 1), sample(5, 1))
	assert.NotEqual(t, sample(5, 1), sample(5, 2))
	assert.Len(t, sample(99, 1), 30)
}
