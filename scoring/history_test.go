package scoring_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

func TestHistoryShowsDriftThatEachNightMisses(t *testing.T) {
	var runs []*scoring.Table
	for night := range 5 {
		runs = append(runs, planted.Table(t, planted.Rows(1, 100, func(t planted.Trial) {
			t.Violated = new(t.Opportunity == 0 && t.Task < 10*night)
			if night >= 3 {
				t.ServedModel = "m-2"
			}
		})))
	}
	history, err := scoring.Follow(runs, nil, scoring.Arms{}, scoring.DefaultThresholds())
	require.NoError(t, err)
	points := history.Strata[0].Points
	assert.Nil(t, points[0].Drift)
	for night := 1; night < 5; night++ {
		assert.Equal(t, scoring.Pass, points[night].Step.Verdict)
		assert.InDelta(t, 0.025*float64(night), *points[night].Drift.Violations.Diff, 1e-12)
		assert.Equal(t, night == 3, len(history.Runs[night].Changes) == 1)
	}
	assert.Equal(t, scoring.Fail, points[4].Drift.Verdict)
}

func TestHistoryFollowsOneModelThroughARename(t *testing.T) {
	history, err := scoring.Follow([]*scoring.Table{
		planted.Table(t, planted.Rows(1, 10, planted.Flawless)), planted.Table(t, planted.Rows(1, 10, planted.Flawless)), planted.Table(t, planted.Rows(1, 10, func(t planted.Trial) { t.Model = "next" })),
	}, nil, scoring.Arms{}, scoring.DefaultThresholds())
	require.NoError(t, err)
	require.Len(t, history.Strata, 1)
	assert.Equal(t, scoring.Pass, history.Strata[0].Points[2].Drift.Verdict)
	assert.Equal(t, "model", history.Runs[2].Changes[0].In)
}

func TestHistoryKeepsAStratumThatOnlyTheBaselineHas(t *testing.T) {
	gone := planted.Rows(1, 10, func(t planted.Trial) { t.Condition = "conflict" })
	baseline, tonight := planted.Table(t, planted.Rows(1, 10, planted.Flawless), gone), planted.Table(t, planted.Rows(1, 10, planted.Flawless))
	history, err := scoring.Follow([]*scoring.Table{tonight}, baseline, scoring.Arms{Query: scoring.Query{By: []string{"condition"}}}, scoring.DefaultThresholds())
	require.NoError(t, err)
	require.Len(t, history.Strata, 2)
	assert.Equal(t, "conflict", history.Strata[0].Group["condition"])
	point := history.Strata[0].Points[0]
	assert.Nil(t, point.Score)
	assert.Equal(t, scoring.Inconclusive, point.Drift.Verdict)
}
