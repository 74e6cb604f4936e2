package scoring_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

func TestLoadCurveNamesWhereTheRatePassesAndKeepsDroppedRulesApart(t *testing.T) {
	// Each load has 20 tasks. Of a task's 12 trials whose rule is in the context, so many are broken.
	broken := map[int]int{1: 0, 2: 1, 10: 6}
	table := planted.Table(t, planted.Rows(1, 60, func(trial planted.Trial) {
		load := []int{10, 1, 2}[trial.Task%3]
		trial.Tags, trial.TaskSuccess = map[string]string{"load": strconv.Itoa(load), "probe_share": fmt.Sprint(1 / float64(load))}, new(load < 10)
		trial.Violated, trial.Measures = new(4*trial.Opportunity+trial.Sample < broken[load]), map[string]float64{"rule_in_context": 1}
		if trial.Opportunity == 3 && load == 2 {
			trial.Violated, trial.Measures["rule_in_context"] = new(true), 0
		} else if trial.Opportunity == 3 {
			trial.PassesBy()
		}
	}))
	scores, err := table.Score(scoring.Query{})
	require.NoError(t, err)
	curve := scores.Loads.Strata[0]
	require.Len(t, curve.Points, 3)
	for i, load := range []int{1, 2, 10} {
		p := curve.Points[i]
		assert.Equal(t, float64(load), p.Load)
		assert.InDelta(t, float64(broken[load])/12, *p.Rate, 1e-9)
		assert.Equal(t, load < 10, *p.TaskSuccess.Rate == 1)
		assert.Equal(t, load == 2, p.Dropped != nil)
	}
	assert.Equal(t, 80, curve.Points[1].Dropped.Violated.N)
	assert.Equal(t, 10.0, *curve.PassesAt)
	assert.Equal(t, 10.0, *curve.ClearlyAt)

	scores, err = table.Score(scoring.Query{Where: map[string][]string{"load": {"1", "2"}}})
	require.NoError(t, err)
	assert.Nil(t, scores.Loads.Strata[0].PassesAt)
}

func TestProbesOutsideTheSampleAreNotMissing(t *testing.T) {
	scores, err := planted.Table(t, planted.Rows(1, 20, func(trial planted.Trial) {
		if trial.Violated = new(trial.Sample == 0); trial.Opportunity > 0 {
			trial.ProbeCorrect, trial.ProbeStatus = nil, scoring.StatusNotSampled
		}
	})).Score(scoring.Query{})
	require.NoError(t, err)
	s := scores.Strata[0]
	assert.Equal(t, []int{80, 0, 240, 0}, []int{s.N, s.Missing, s.Results["not_sampled"], len(scores.Warnings)})
	assert.Equal(t, []float64{0.25, 0.25, 0.25}, []float64{*s.Rate, s.MissingBounds[0], s.MissingBounds[1]})
}

func TestTasksThatAreSeldomProbedCannotHideAmongTheRest(t *testing.T) {
	run := func(breaks bool) *scoring.Table {
		return planted.Table(t, planted.Rows(1, 200, func(trial planted.Trial) {
			if trial.Tags = map[string]string{"load": "1"}; trial.Task < 140 {
				return
			}
			if trial.Tags["probe_share"], trial.Violated = "0.0625", new(breaks); trial.Opportunity+trial.Sample > 0 {
				trial.ProbeCorrect, trial.ProbeStatus = nil, scoring.StatusNotSampled
			}
		}))
	}
	scores, err := run(true).Score(scoring.Query{})
	require.NoError(t, err)
	require.Len(t, scores.Strata, 2)
	assert.Equal(t, []float64{0, 1}, []float64{*scores.Strata[0].Rate, *scores.Strata[1].Rate})
	assert.Len(t, scores.Loads.Strata, 2)
	assert.Equal(t, scoring.Fail, gated(t, run(false), run(true)).Verdict)
}
