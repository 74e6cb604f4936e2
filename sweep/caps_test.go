package sweep

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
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

	result, err := Run(t.Context(), s, Options{Out: outFolder(t), MaxCost: whole * 3 / 4})
	require.ErrorIs(t, err, ErrIncomplete)
	verdicts := map[string]int{}
	for _, row := range rowsOf(t, result) {
		verdicts[brief(row)]++
	}
	assert.Equal(t, map[string]int{"right/kept": 3, "not_run/not_run": 5}, verdicts)
}

func TestCostCapCountsCallsThatWereBoughtAtNoPriceOrALowerOne(t *testing.T) {
	for _, earlier := range []*Price{nil, {Input: new(0.001), Output: new(0.001)}} {
		agent := &spy{}
		s, out := fixture(t, 10, priced(agent.as("m"))), outFolder(t)
		price := s.Models[0].Price
		s.Models[0].Price = earlier
		mustRun(t, s, out)
		s.Models[0].Price, s.Samples = price, 2
		result, err := Run(t.Context(), s, Options{Out: out, MaxCost: 20 * callCost})
		require.ErrorIs(t, err, ErrIncomplete)
		assert.Zero(t, result.Bought)
	}
}

func TestCostCapRefusesWhatItCannotBound(t *testing.T) {
	for setting, c := range map[string]struct {
		params object
		window int
	}{"context_window": {}, "max_tokens": {params: object{"max_tokens": 100_000}}, "--max-cost": {window: 100_000}} {
		agent := &spy{}
		entry := priced(agent.as("m"))
		entry.Params, entry.ContextWindow = c.params, c.window
		_, err := Run(t.Context(), fixture(t, 2, entry), Options{Out: outFolder(t), MaxCost: 100})
		assert.ErrorIs(t, err, ErrBadInput)
		assert.ErrorContains(t, err, setting)
		assert.Empty(t, agent.calls)
	}
}

func TestCostCapHoldsForTheDearestCalls(t *testing.T) {
	const limit = 60.0
	dense := strings.Repeat("7", 3000)
	agent := &spy{answer: func(call *model.Call) (model.Reply, error) {
		reply := obedient(call)
		reply.Usage = &model.Usage{Input: len(textOf(call)), CacheWrite: len(dense), Output: 50}
		return reply, nil
	}}
	s := fixture(t, 0, priced(agent.as("m")))
	writeTraces(t, s.Traces[0].Path, 40, func(trace object) {
		trace["messages"] = append([]object{{"role": "system", "content": dense}}, trace["messages"].([]object)...)
	})
	result, err := Run(t.Context(), s, Options{Out: outFolder(t), MaxCost: limit})
	require.ErrorIs(t, err, ErrIncomplete)
	bill := 0.0
	for _, call := range agent.calls {
		bill += (float64(len(textOf(call))+len(dense)/4)*1000 + 50*2000) / 1e6
	}
	assert.InDelta(t, bill, *result.Models[0].Cost, 1e-9)
	assert.True(t, bill <= limit && bill > 0.7*limit, bill)
}

func TestCostCapThatFitsOneCallAtATimeFinishesACheapRun(t *testing.T) {
	entry := priced(new(spy).as("m"))
	entry.Params = object{"max_tokens": 10_000}
	s := fixture(t, 20, entry)
	s.Conditions = []string{"none", "conflict"}
	_, err := Run(t.Context(), s, Options{Out: outFolder(t), MaxCost: 35})
	require.NoError(t, err)
}

func TestCostCapCountsLostTriesOfEarlierRuns(t *testing.T) {
	const limit, most = 100, 20 // A try's reply can cost 20.
	for _, kills := range []bool{false, true} {
		var victim atomic.Pointer[os.Process]
		server, entry := served(t, func(*strictserver.Request) strictserver.Answer {
			if process := victim.Load(); process != nil {
				_ = process.Kill()
			}
			return strictserver.Answer{Mishap: strictserver.Drop}
		})
		entry = priced(entry)
		entry.Params = object{"max_tokens": 10_000}
		s, out := fixture(t, 20, entry), outFolder(t)
		s.Concurrency = 1
		for range 7 {
			if kills {
				child := childJob{Suite: s, Out: out, MaxCost: limit}.start(t)
				victim.Store(child.Process)
				require.Error(t, child.Wait())
			} else {
				_, err := Run(t.Context(), s, Options{Out: out, MaxCost: limit})
				require.ErrorIs(t, err, ErrIncomplete)
			}
		}
		assert.Equal(t, limit/most-1, server.Totals().Requests, "kills: %t", kills)
	}
}

func TestCheckNeedsNoKey(t *testing.T) {
	server, entry := served(t, byContent)
	entry.APIKeyEnv = "RULEPROBE_UNSET_KEY"
	s := fixture(t, 1, entry)
	_, err := Check(t.Context(), s)
	require.NoError(t, err)
	_, err = Run(t.Context(), s, Options{Out: outFolder(t)})
	assert.ErrorContains(t, err, entry.APIKeyEnv)
	assert.Zero(t, server.Totals().Requests)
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
