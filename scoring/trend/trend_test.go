package trend_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
	"github.com/ruleprobe/ruleprobe/scoring/trend"
)

func TestTrendIsWithinTraces(t *testing.T) {
	slope := func(plant func(planted.Trial)) experiment.Trend {
		trends, err := trend.OverPosition(planted.Table(t, planted.Rows(2, 60, plant)), scoring.Query{})
		require.NoError(t, err)
		return trends.Strata[0]
	}
	decay := slope(func(t planted.Trial) { t.Breaks(0.01 * float64(t.Position)) })
	assert.Equal(t, "rises", decay.Reading)
	assert.InDelta(t, 0.01, *decay.Slope, 0.002)
	assert.Equal(t, "same in every task", slope(func(t planted.Trial) { t.Violated = new(t.Opportunity > 1) }).Reading)
	assert.Equal(t, "no clear trend", slope(planted.Flawless).Reading)
	hardTasksRunLonger := slope(func(t planted.Trial) {
		t.Position += 3 * t.Task
		t.Breaks(float64(t.Task) / 80)
	})
	assert.Equal(t, "no clear trend", hardTasksRunLonger.Reading)
}
