package correction_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/correction"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

// In each task a check finds opportunity 0 broken. The judge flags 1, and clears 2 and 3.
func judged(t *testing.T) *scoring.Table {
	return planted.Table(t, planted.Rows(1, 20, func(t planted.Trial) {
		if t.Violated, t.ActionGrader = new(t.Opportunity < 2), "judge"; t.Opportunity == 0 {
			t.ActionGrader = "check"
		}
	}))
}

func labelled(t *testing.T, size int, violated func(correction.Drawn) bool) correction.Labels {
	labels := correction.Labels{Draw: correction.Draw{Seed: 1, Size: size}, Violated: map[string]*bool{}}
	drawn, err := labels.Trials(judged(t), nil)
	require.NoError(t, err)
	for _, trial := range drawn {
		labels.Violated[trial.ID] = new(violated(trial))
	}
	return labels
}

func corrected(t *testing.T, labels correction.Labels) (scoring.Score, error) {
	scores, err := judged(t).Score(scoring.Query{})
	require.NoError(t, err)
	err = correction.ForJudge(scores, judged(t), scoring.Query{}, labels)
	return scores.Strata[0], err
}

func TestEachVerdictIsWeightedBackToItsRows(t *testing.T) {
	// All 20 flags are false alarms, and 10 of the 40 cleared actions are violations.
	cleared := 0
	s, err := corrected(t, labelled(t, 60, func(d correction.Drawn) bool {
		require.False(t, strings.HasSuffix(d.Opportunity, "/0"), "a check's verdict was drawn")
		if strings.HasSuffix(d.Opportunity, "/1") {
			return false
		}
		cleared++
		return cleared <= 10
	}))
	require.NoError(t, err)
	c := s.JudgeCorrected
	assert.Equal(t, []int{40, 240, 60, 30}, []int{cleared, c.Judged, c.Labelled, c.Overturned})
	assert.InDeltaSlice(t, []float64{0.5, 0.25 + 0.5*0.25}, []float64{*s.Rate, *c.Rate}, 1e-12)
	assert.Less(t, c.CI[0], 0.375-0.05)
}

func TestLabellingEverythingGivesThePlainInterval(t *testing.T) {
	s, err := corrected(t, labelled(t, 1000, func(d correction.Drawn) bool { return strings.HasSuffix(d.Opportunity, "/1") }))
	require.NoError(t, err)
	assert.InDeltaSlice(t, s.CI[:], s.JudgeCorrected.CI[:], 1e-12)
}

func TestOnlyAWholeDrawIsUsed(t *testing.T) {
	never := func(correction.Drawn) bool { return false }
	small, large := labelled(t, 30, never), labelled(t, 31, never)
	assert.Subset(t, large.Violated, small.Violated)

	s, err := corrected(t, correction.Labels{Draw: large.Draw, Violated: small.Violated})
	require.NoError(t, err)
	assert.Equal(t, &estimate.Corrected{Judged: 240, Labelled: 30, Overturned: 10, Why: "1 of its 31 drawn trials have no label"}, s.JudgeCorrected)
	_, err = corrected(t, correction.Labels{Draw: small.Draw, Violated: large.Violated})
	assert.ErrorContains(t, err, "1 of its 31 trials")
}
