package column

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func built(values []string) *Text {
	var b Builder
	for i, value := range values {
		if i%2 == 0 {
			b.Add(value)
		} else {
			b.AddBytes([]byte(value))
		}
	}
	return b.Finish()
}

func TestValuesSurviveEveryWidening(t *testing.T) {
	for _, distinct := range []int{0, 1, 255, 256, 257, 65_535, 65_536} {
		values := []string{"0", "0", "0"}
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(distinct) {
			values = append(values, strconv.Itoa(i))
		}
		text, got := built(values), make([]string, len(values))
		for row := range got {
			got[row] = text.At(int32(row))
		}
		require.True(t, slices.Equal(values, got), distinct)
	}
}

func TestSortAgreesWithAStableComparisonSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`(none|[a:01-9]{0,3})`)
		first := rapid.SliceOfN(value, 0, 40).Draw(t, "first")
		second := rapid.SliceOfN(value, len(first), len(first)).Draw(t, "second")
		rows := make([]int32, len(first))
		for i := range rows {
			rows[i] = int32(i)
		}
		want := slices.Clone(rows)
		slices.SortStableFunc(want, func(a, b int32) int { return cmp.Or(Compare(first[a], first[b]), Compare(second[a], second[b])) })
		Sort(rows, built(first), nil, built(second))
		require.Equal(t, want, rows)
	})
}
