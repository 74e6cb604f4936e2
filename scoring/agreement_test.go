package scoring

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func agreed(t *testing.T, byRater ...string) *Agreement {
	var ratings []Rating
	for rater, labels := range byRater {
		for item, label := range strings.Split(labels, "") {
			ratings = append(ratings, Rating{Item: fmt.Sprint(item + 1), Rater: fmt.Sprint(rater), Label: strings.Trim(label, ".")})
		}
	}
	a, err := Agree(ratings)
	require.NoError(t, err)
	return a
}

func TestAlphaOfKrippendorffsNominalExample(t *testing.T) {
	a := agreed(t, "123321412...", "1233224125.3", ".3332342251.", "12332441251.")
	assert.InDelta(t, 0.743, *a.Alpha, 5e-4)
	assert.Equal(t, []int{11, 1, 3}, []int{a.Items, a.Unshared, len(a.Disagreements)})
}

func TestKappa(t *testing.T) {
	// Agreement is 0.7, and by chance 0.5*0.6 + 0.5*0.4.
	assert.Equal(t, RaterPair{[2]string{"0", "1"}, 10, new(0.7), new(0.4)}, agreed(t, "yyyyynnnnn", "yyyynyynnn").Pairs[0])
	unanimous := agreed(t, "yyy", "yyy")
	assert.Nil(t, unanimous.Alpha)
	assert.Nil(t, unanimous.Pairs[0].Kappa)
	assert.Nil(t, agreed(t, "y.", ".y").Pairs[0].Agreement)
}

func TestSpellingsOfOneLabelAgree(t *testing.T) {
	ratings, notes, err := ReadRatings("", saved(t, "r.csv", []byte("item,rater,label\n1,a,1\n1,b,TRUE\n2,a,Unsure\n2,b,unsure\n3,a,0\n3.0,b,0.0\n4,a,NA\n4,b,1\n")))
	require.NoError(t, err)
	assert.Len(t, notes, 4)
	a, err := Agree(ratings)
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"1": 2, "Unsure": 2, "0": 2}, a.Labels)
}

func TestAStratifiedSampleIsWeighted(t *testing.T) {
	// Ten each of 900 accepted answers and 100 rejected ones: 90 of the 170 wrong answers were accepted.
	got := GraderAccuracy(slices.Concat(
		slices.Repeat([]Regrade{{"g", true, true, 90}}, 9), []Regrade{{"g", true, false, 90}},
		slices.Repeat([]Regrade{{"g", false, true, 10}}, 2), slices.Repeat([]Regrade{{"g", false, false, 10}}, 8),
	))[0]
	assert.InDeltaSlice(t, []float64{810.0 / 830, 90.0 / 170}, []float64{*got.Sensitivity.Rate, *got.FalseAccept.Rate}, 1e-12)

	unweighted := GraderAccuracy(slices.Repeat([]Regrade{{Grader: "g"}}, 20))[0]
	assert.InDeltaSlice(t, []float64{0, 0.1611}, unweighted.FalseAccept.CI[:], 1e-4)
	assert.Nil(t, unweighted.Sensitivity.Rate)
}

func TestCorrectionUndoesFalseAccepts(t *testing.T) {
	// Of 700 who know, 2% violate. Of 300 who do not, half violate and a fifth are accepted.
	r := Rate{Share: Share{N: 760}, Violations: 14 + 30, ProbeWrongN: 240, ProbeWrongRate: new(0.5)}
	assert.InDelta(t, 0.02, *r.Corrected(0.2), 1e-12)
	assert.Equal(t, 0.0, *r.Corrected(0.5))
	assert.Nil(t, r.Corrected(0.76))
}
