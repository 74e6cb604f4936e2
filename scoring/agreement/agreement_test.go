package agreement

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func agreed(t *testing.T, byRater ...string) *Result {
	var ratings []Rating
	for rater, labels := range byRater {
		for item, label := range strings.Split(labels, "") {
			ratings = append(ratings, Rating{Item: fmt.Sprint(item + 1), Rater: fmt.Sprint(rater), Label: strings.Trim(label, ".")})
		}
	}
	a, err := Measure(ratings)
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
