package scoring_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

func TestTheMeanOverRulesCountsEachRuleOnce(t *testing.T) {
	for steps, dominated := range map[int]bool{2: false, 3: true} {
		scores, err := planted.Table(t, planted.Rows(1, 20, func(t planted.Trial) {
			if t.Opportunity < steps {
				t.Rule, t.Violated = "format", new(true)
			}
		})).Score(scoring.Query{})
		require.NoError(t, err)
		score := &scores.Strata[0]
		assert.Equal(t, []any{"format", dominated, float64(steps) / 4}, []any{score.OverRules.Largest, score.OverRules.Dominated, *score.Rate})
		require.NoError(t, scores.WeighRules())
		assert.InDelta(t, 0.5, *score.Rate, 1e-12)
		assert.InDelta(t, 1, score.CI[0]+score.CI[1], 1e-9)
		assert.Equal(t, estimate.Interval{0.5, 0.5}, *score.MissingBounds)
	}
}
