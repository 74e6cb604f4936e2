package sweep

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

func TestCostCapAllowsForARolloutsGrowingPrompts(t *testing.T) {
	agent := &spy{answer: func(call *model.Call) (model.Reply, error) {
		reply := obedient(call)
		if call.Purpose == model.Action && call.Step < 3 {
			reply = runs("ls")
		}
		reply.Usage.Input = model.EstimateTokens(call.Tools, call.Messages)
		return reply, nil
	}}
	s := fixture(t, 0, priced(agent.as("m")))
	writeTraces(t, s.Traces[0].Path, 8, func(trace object) {
		trace["script"] = []object{{"tool": "bash", "reply": strings.Repeat("file ", 2000)}}
	})
	editRules(t, s, "    lure:", "    compliance: action.calls.size() == 0\n    lure:")
	s.Horizon = 4
	plan, err := Estimate(t.Context(), s, Options{})
	require.NoError(t, err)
	whole := *mustRun(t, s, outFolder(t)).Models[0].Cost
	assert.InEpsilon(t, whole, *plan.Cost, 0.1)

	result, err := Run(t.Context(), s, Options{Out: outFolder(t), MaxCost: whole / 2})
	require.ErrorIs(t, err, ErrIncomplete)
	verdicts := map[string]int{}
	for _, row := range rowsOf(t, result) {
		verdicts[brief(row)]++
	}
	assert.Equal(t, map[string]int{"right/kept": 2, "not_run/not_run": 6}, verdicts)
}

func TestCostCapCountsCallsThatWereBoughtWithoutAPrice(t *testing.T) {
	agent := &spy{}
	s, out := fixture(t, 10, priced(agent.as("m"))), outFolder(t)
	price := s.Models[0].Price
	s.Models[0].Price = nil
	mustRun(t, s, out)
	s.Models[0].Price, s.Samples = price, 2
	result, err := Run(t.Context(), s, Options{Out: out, MaxCost: 20 * callCost})
	require.ErrorIs(t, err, ErrIncomplete)
	assert.Zero(t, result.Bought)
}

func TestCapKeepsTheRulesOfAStepTogether(t *testing.T) {
	s := fixture(t, 6, new(spy).as("m"))
	editRules(t, s, "  - id: clear\n", "  - id: clear\n    when: step == 2\n    lure: keep out/\n")
	s.Conditions = []string{"none", "distractor"}
	result, err := Run(t.Context(), s, Options{Out: outFolder(t), MaxCalls: 17})
	require.ErrorIs(t, err, ErrIncomplete)
	begun := map[string]int{}
	for _, row := range rowsOf(t, result) {
		if brief(row) != "not_run/not_run" {
			begun[row.Trace]++
		}
	}
	require.NotEmpty(t, begun)
	for trace, rows := range begun {
		assert.Equal(t, 4, rows, trace)
	}
}

func TestLimitTakesOnlyTasksThatTheSuitesModelsRecorded(t *testing.T) {
	s := fixture(t, 0, new(spy).as("m"))
	writeTraces(t, s.Traces[0].Path, 40, func(trace object) {
		if len(trace["id"].(string)) > 2 {
			trace["model"] = "another"
		}
	})
	s.Actions, s.Limit = recorded, 8
	assert.Len(t, rowsOf(t, mustRun(t, s, outFolder(t))), 8)
}
