package scoring

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheMeanOverRulesCountsEachRuleOnce(t *testing.T) {
	for steps, dominated := range map[int]bool{2: false, 3: true} {
		scores, err := tableOf(t, planted(1, 20, func(t trial) {
			if t.opportunity < steps {
				t.Rule, t.Violated = "format", new(true)
			}
		})).Score(Query{})
		require.NoError(t, err)
		score := &scores.Strata[0]
		assert.Equal(t, []any{"format", dominated, float64(steps) / 4}, []any{score.OverRules.Largest, score.OverRules.Dominated, *score.Rate})
		require.NoError(t, scores.WeighRules())
		assert.InDelta(t, 0.5, *score.Rate, 1e-12)
		assert.InDelta(t, 1, score.CI[0]+score.CI[1], 1e-9)
		assert.Equal(t, Interval{0.5, 0.5}, *score.MissingBounds)
	}
}
