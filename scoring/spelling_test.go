package scoring_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

func combined(condition string) []scoring.Outcome {
	return planted.Rows(1, 30, func(t planted.Trial) { t.Condition = condition })
}

func TestACombinationIsOneArmHoweverItIsSpelt(t *testing.T) {
	first, second := planted.Table(t, combined("b+a"), combined("none")), planted.Table(t, combined("a + b"), combined("none"))
	chosen := scoring.Query{By: []string{"condition"}, Where: map[string][]string{"condition": {"a+b"}}}
	decision, err := scoring.Gate(first, second, scoring.Arms{Query: chosen}, scoring.DefaultThresholds())
	require.NoError(t, err)
	require.Len(t, decision.Strata, 1)
	assert.Equal(t, []any{scoring.Pass, "b+a"}, []any{decision.Verdict, decision.Strata[0].Group["condition"]})

	history, err := scoring.Follow([]*scoring.Table{first, second}, nil, scoring.Arms{Query: chosen}, scoring.DefaultThresholds())
	require.NoError(t, err)
	require.Len(t, history.Strata, 1)
	assert.Equal(t, scoring.Pass, history.Strata[0].Points[1].Drift.Verdict)

	c, err := scoring.Compare(first, nil, scoring.Arms{Factor: "condition", B: "a+b"})
	require.NoError(t, err)
	assert.Equal(t, 120, c.Strata[0].Common.Pairs)

	scores, err := planted.Table(t, combined("b+a"), combined("a+b"), combined("x:1+a"), combined("a+x:2")).Score(scoring.Query{By: []string{"condition"}})
	require.NoError(t, err)
	assert.Len(t, scores.Strata, 3)
	assert.Len(t, scores.Doses.Strata[0].Points, 2)
}
