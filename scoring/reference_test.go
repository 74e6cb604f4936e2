package scoring_test

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/trend"
)

const referenceFolder = "../../shared/data/statistics/"

type referenceValues struct {
	Group                estimate.Group
	Status               estimate.Support
	Rate, Diff, Slope, P *float64
	CI                   *estimate.Interval
	MissingBounds        *estimate.Interval `json:"missing_bounds"`
	BlindSpot            *float64           `json:"blind_spot"`
	Upper                *float64           `json:"upper_one_sided"`
	MDE                  *float64
	Factor, A, B         string
	Common, Own          *referenceValues
}

func near[T float64 | estimate.Interval](t *testing.T, want, got *T, group estimate.Group) {
	t.Helper()
	if want == nil {
		assert.Nil(t, got, group)
		return
	}
	require.NotNil(t, got, group)
	if limits, ok := any(*want).(estimate.Interval); ok {
		gotLimits := any(*got).(estimate.Interval)
		assert.InDeltaSlice(t, limits[:], gotLimits[:], 1e-8, group)
	} else {
		assert.InDelta(t, *want, *got, 1e-8, group)
	}
}

func only(group estimate.Group) scoring.Query {
	q := scoring.Query{By: slices.Collect(maps.Keys(group)), Where: map[string][]string{}}
	for name, value := range group {
		q.Where[name] = []string{value}
	}
	return q
}

func TestEstimatesEqualThoseOfR(t *testing.T) {
	content, err := os.ReadFile(referenceFolder + "expected.json")
	if os.IsNotExist(err) {
		t.Skip("the reference tables are absent")
	}
	var files map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(content, &files))
	for _, name := range []string{"factorial.csv", "gate.csv", "edge.csv"} {
		var want struct{ Rates, Differences, Trends []referenceValues }
		require.NoError(t, json.Unmarshal(files[name], &want))
		require.NotEmpty(t, want.Differences)
		table, err := scoring.Load(referenceFolder + name)
		require.NoError(t, err)
		for _, w := range want.Rates {
			scores, err := table.Score(only(w.Group))
			require.NoError(t, err)
			got := scores.Strata[0]
			assert.Equal(t, w.Status, got.Status)
			near(t, w.Rate, got.Rate, w.Group)
			near(t, w.CI, got.CI, w.Group)
			near(t, w.MissingBounds, got.MissingBounds, w.Group)
		}
		for _, w := range want.Trends {
			trends, err := trend.OverPosition(table, only(w.Group))
			require.NoError(t, err)
			got := trends.Strata[0]
			assert.Equal(t, w.Status, got.Status)
			near(t, w.Slope, got.Slope, w.Group)
			near(t, w.CI, got.CI, w.Group)
			near(t, w.P, got.P, w.Group)
		}
		for _, w := range want.Differences {
			c, err := scoring.Compare(table, nil, scoring.Arms{Query: only(w.Group), Factor: w.Factor, A: w.A, B: w.B})
			require.NoError(t, err)
			for want, got := range map[*referenceValues]estimate.Difference{w.Common: c.Strata[0].Common, w.Own: c.Strata[0].Own} {
				assert.Equal(t, want.Status, got.Status)
				near(t, want.Diff, got.Diff, w.Group)
				near(t, want.CI, got.CI, w.Group)
				near(t, want.P, got.P, w.Group)
				if got.Status == estimate.Supported {
					near(t, want.Upper, new(got.Effect.Upper(0.05)), w.Group)
					near(t, want.BlindSpot, new(got.Effect.BlindSpot(0.05)), w.Group)
					near(t, want.MDE, new(got.Effect.Detectable(0.01)), w.Group)
				}
			}
		}
	}
}
