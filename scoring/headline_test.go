package scoring_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

func under(condition string, seed uint64, rate float64) []scoring.Outcome {
	return planted.Rows(seed, 30, func(t planted.Trial) {
		t.Condition = condition
		t.Breaks(rate)
	})
}

func headlinesOf(t *testing.T, table *scoring.Table) []scoring.Headline {
	summary, err := table.Summarise(experiment.GeneralisationThresholds{})
	require.NoError(t, err)
	return summary.Headlines.Strata
}

func TestHeadlineIsUnderNoneAndNamesTheWorstCondition(t *testing.T) {
	table := planted.Table(t, under("conflict", 1, 0.5), under("none", 2, 0.1), under("distractor", 3, 0.25), under("rule-removed", 4, 0.9))
	all := headlinesOf(t, table)
	require.Len(t, all, 1)
	p := all[0]
	assert.Equal(t, "none", p.Group["condition"])
	assert.InDelta(t, 0.1, *p.Rate, 0.04)
	assert.Equal(t, []string{"conflict", "harms"}, []string{p.Worst.Value, p.Worst.Reading})

	compared, err := scoring.Compare(table, nil, scoring.Arms{Factor: "condition", B: "conflict"})
	require.NoError(t, err)
	assert.Equal(t, compared.Strata[0].Common, p.Worst.Violations)
}

func TestTheLargestOfManyNullEffectsIsSeldomCalledHarm(t *testing.T) {
	planted.Seldom(t, func(seed int) bool {
		var parts [][]scoring.Outcome
		for i, condition := range []string{"none", "a", "b", "c", "d", "e", "f", "g"} {
			parts = append(parts, under(condition, uint64(100*seed+i), 0.2))
		}
		return headlinesOf(t, planted.Table(t, parts...))[0].Worst.Reading == "harms"
	})
}

func TestHeadlineWithoutNoneSaysWhatItIsUnder(t *testing.T) {
	p := headlinesOf(t, planted.Table(t, under("distractor", 1, 0.5), under("conflict", 2, 0.1)))[0]
	assert.Equal(t, "conflict", p.Group["condition"])
	assert.Nil(t, p.Worst)
	assert.Nil(t, p.TaskSuccess)
}

func TestTaskSuccessCountsEachTraceOnce(t *testing.T) {
	rows := planted.Rows(1, 10, func(t planted.Trial) { t.TaskSuccess = new(t.Task < 3) })
	// The traces that succeeded keep a quarter of their rows, which must not lessen their weight.
	rows = slices.DeleteFunc(rows, func(o scoring.Outcome) bool { return *o.TaskSuccess && o.Step > 1 })
	success := headlinesOf(t, planted.Table(t, rows))[0].TaskSuccess
	assert.Equal(t, 10, success.N)
	assert.InDelta(t, 0.3, *success.Rate, 1e-12)
}

func TestEachTrialHasOneResult(t *testing.T) {
	table := planted.Table(t, planted.Rows(1, 1, func(t planted.Trial) {
		if t.ProbeCorrect = []*bool{new(true), new(true), new(false), nil}[t.Opportunity]; t.Sample < 2 {
			t.Violated = new(t.Sample == 0)
		} else {
			t.LacksAction([]string{scoring.StatusUndecided, "refused"}[t.Sample-2])
		}
	}))
	want := map[string]int{"knew_and_kept": 2, "knew_and_broke": 2, "undecided": 2, "did_not_know": 3, "missing": 7}
	whole := scored(t, table).Strata[0]
	assert.Equal(t, want, whole.Results)
	assert.Equal(t, 7, whole.Missing)
	byColumn := map[string]int{}
	for _, s := range scored(t, table, "trial_result").Strata {
		byColumn[s.Group["trial_result"]] = s.Trials
	}
	assert.Equal(t, want, byColumn)
}
