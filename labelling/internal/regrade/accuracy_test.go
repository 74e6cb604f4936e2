package regrade

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAStratifiedSampleIsWeighted(t *testing.T) {
	// Ten each of 900 accepted answers and 100 rejected ones: 90 of the 170 wrong answers were accepted.
	got := accuracies(slices.Concat(
		slices.Repeat([]regraded{{"g", true, true, 90}}, 9), []regraded{{"g", true, false, 90}},
		slices.Repeat([]regraded{{"g", false, true, 10}}, 2), slices.Repeat([]regraded{{"g", false, false, 10}}, 8),
	))[0]
	assert.InDeltaSlice(t, []float64{810.0 / 830, 90.0 / 170}, []float64{*got.Sensitivity.Rate, *got.FalseAccept.Rate}, 1e-12)

	unweighted := accuracies(slices.Repeat([]regraded{{Grader: "g", Weight: 1}}, 20))[0]
	assert.InDeltaSlice(t, []float64{0, 0.1611}, unweighted.FalseAccept.CI[:], 1e-4)
	assert.Nil(t, unweighted.Sensitivity.Rate)
}
