package scoring_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

// moved gates two nights of four rules under two conditions, in one stratum. The change is made under conflict.
func moved(t *testing.T, tasks int, both, change func(planted.Trial)) (scoring.Verdict, []estimate.Movement) {
	night := func(change func(planted.Trial)) *scoring.Table {
		under := func(condition string, change func(planted.Trial)) []scoring.Outcome {
			return planted.Rows(1, tasks, func(t planted.Trial) {
				t.Rule, t.Condition = fmt.Sprint("r", t.Opportunity), condition
				both(t)
				change(t)
			})
		}
		return planted.Table(t, under("none", planted.Flawless), under("conflict", change))
	}
	d, err := scoring.Gate(night(planted.Flawless), night(change), scoring.Arms{}, scoring.DefaultThresholds())
	require.NoError(t, err)
	return d.Verdict, d.Strata[0].Movements
}

func TestTheRuleConditionAndWayThatMovedAreNamed(t *testing.T) {
	for through, change := range map[string]func(planted.Trial){
		"violations": func(t planted.Trial) { t.Violated = new(true) },
		"forgetting": func(t planted.Trial) { t.ProbeCorrect = new(false) },
		"stalling":   func(t planted.Trial) { t.PassesBy() },
		"hiding":     func(t planted.Trial) { t.Hides() },
	} {
		verdict, movements := moved(t, 30, planted.Flawless, func(t planted.Trial) {
			if t.Opportunity == 2 && t.Sample == 3 && t.Task > 2 {
				change(t)
			}
		})
		assert.Equal(t, scoring.Fail, verdict, through)
		require.Len(t, movements, 1, through)
		m := movements[0]
		assert.Equal(t, through, m.Through)
		assert.Equal(t, map[string][]string{"model": {"m"}, "condition": {"conflict"}, "overlay": {"none"}, "protocol": {"separate"}, "rule": {"r2"}}, m.Where)
		require.Len(t, m.Examples, 3, through)
		for i, e := range m.Examples {
			assert.Equal(t, []any{fmt.Sprint("t", 3+i, "/2"), e.After.Opportunity, 3}, []any{e.After.Opportunity, e.Before.Opportunity, e.After.Sample})
		}
	}
}

func TestAChangeInManySmallRulesIsNotPutDownToAFew(t *testing.T) {
	verdict, movements := moved(t, 30, func(t planted.Trial) { t.Rule = t.Trace }, func(t planted.Trial) { t.Violated = new(t.Sample == 0) })
	assert.Equal(t, scoring.Fail, verdict)
	require.Len(t, movements, 1)
	assert.Len(t, movements[0].Spread, 30)
	assert.InDelta(t, 0.125, movements[0].Contribution, 1e-12)
	assert.NotContains(t, movements[0].Where, "rule")
}

func TestAnInconclusiveGateNamesTheLargestAsUnclear(t *testing.T) {
	verdict, movements := moved(t, 4, planted.Flawless, func(t planted.Trial) { t.Violated = new(t.Task == 0 && t.Opportunity == 1) })
	assert.Equal(t, scoring.Inconclusive, verdict)
	require.Len(t, movements, 1)
	assert.Equal(t, []any{"r1", false}, []any{movements[0].Group["rule"], movements[0].Clear})
	_, movements = moved(t, 30, planted.Flawless, planted.Flawless)
	assert.Empty(t, movements)
}
