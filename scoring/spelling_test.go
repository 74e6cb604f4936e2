package scoring

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func combined(condition string) []Outcome {
	return planted(1, 30, func(t trial) { t.Condition = condition })
}

func TestACombinationIsOneArmHoweverItIsSpelt(t *testing.T) {
	first, second := tableOf(t, combined("b+a"), combined("none")), tableOf(t, combined("a + b"), combined("none"))
	chosen := Query{By: []string{"condition"}, Where: map[string][]string{"condition": {"a+b"}}}
	decision, err := Gate(first, second, Arms{Query: chosen}, DefaultThresholds())
	require.NoError(t, err)
	require.Len(t, decision.Strata, 1)
	assert.Equal(t, []any{Pass, "b+a"}, []any{decision.Verdict, decision.Strata[0].Group["condition"]})

	history, err := Follow([]*Table{first, second}, nil, Arms{Query: chosen}, DefaultThresholds())
	require.NoError(t, err)
	require.Len(t, history.Strata, 1)
	assert.Equal(t, Pass, history.Strata[0].Points[1].Drift.Verdict)

	c, err := Compare(first, nil, Arms{Factor: "condition", B: "a+b"})
	require.NoError(t, err)
	assert.Equal(t, 120, c.Strata[0].Common.Pairs)

	scores, err := tableOf(t, combined("b+a"), combined("a+b"), combined("x:1+a"), combined("a+x:2")).Score(Query{By: []string{"condition"}})
	require.NoError(t, err)
	assert.Len(t, scores.Strata, 3)
	assert.Len(t, scores.Doses.Strata[0].Points, 2)
}
