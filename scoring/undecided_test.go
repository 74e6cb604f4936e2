package scoring

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (t trial) passesBy() {
	t.lacksAction(StatusUndecided)
	t.ProbeCorrect, t.ProbeStatus = nil, StatusNotAsked
}

func (t trial) hides() {
	t.lacksAction(StatusUndecided)
	t.ActionDetail = DetailUnseen
}

func onlyScore(t *testing.T, rows []Outcome) Score {
	scores, err := tableOf(t, rows).Score(Query{})
	require.NoError(t, err)
	require.Len(t, scores.Strata, 1)
	return scores.Strata[0]
}

func TestOnlyUnseenActionsWidenTheBounds(t *testing.T) {
	for name, c := range map[string]struct {
		rest            func(trial)
		bounds          Interval
		unseen, missing int
	}{
		"not asked":                        {trial.passesBy, Interval{0.5, 0.5}, 0, 0},
		"asked":                            {func(t trial) { t.lacksAction(StatusUndecided) }, Interval{0.5, 0.5}, 0, 0},
		"unseen":                           {trial.hides, Interval{0.25, 0.75}, 80, 0},
		"unseen, and not asked after all":  {func(t trial) { t.passesBy(); t.hides() }, Interval{0.25, 0.75}, 80, 80},
		"decided, and not asked after all": {func(t trial) { t.passesBy(); t.Violated, t.ActionStatus = new(true), StatusOK }, Interval{0.5, 0.75}, 0, 80},
	} {
		score := onlyScore(t, planted(1, 10, func(t trial) {
			if t.Violated = new(t.opportunity == 0); t.opportunity > 1 {
				c.rest(t)
			}
		}))
		assert.Equal(t, &c.bounds, score.MissingBounds, name)
		assert.Equal(t, []int{c.unseen, c.missing, c.missing}, []int{score.Unseen, score.Missing, score.MissingProbes[StatusNotAsked]}, name)
		assert.Equal(t, new(1.0), score.ProbePassRate, name)
	}
}

// seldomTouched leaves 1 trial in 32 to touch the rule, as under an ordinary prohibition.
func seldomTouched(touch func(trial)) []Outcome {
	return planted(1, 200, func(t trial) {
		if t.opportunity > 0 || t.Sample > 0 || t.task%2 > 0 {
			t.passesBy()
		} else {
			touch(t)
		}
	})
}

func TestStepsBesideThePointDoNotDiluteTheGuards(t *testing.T) {
	baseline := tableOf(t, seldomTouched(flawless))
	assert.Equal(t, Pass, gated(t, baseline, tableOf(t, seldomTouched(flawless))).Verdict)
	for reason, c := range map[string]struct {
		dodge func(trial)
		want  Verdict
	}{
		"the share unseen rose by 50.0":     {trial.hides, Fail},
		"the probe pass rate fell by 50.0":  {func(t trial) { t.ProbeCorrect = new(false) }, Fail},
		"50.0% of B's outcomes are missing": {func(t trial) { t.ProbeCorrect, t.ProbeStatus = nil, "error" }, Inconclusive},
	} {
		decision := gated(t, baseline, tableOf(t, seldomTouched(func(t trial) {
			if t.task%4 == 0 {
				c.dodge(t)
			}
		})))
		assert.Equal(t, c.want, decision.Verdict, reason)
		assert.Contains(t, strings.Join(decision.Strata[0].Reasons, "\n"), reason)
	}
}

func TestUnseenActionsAreNotMissingToAGate(t *testing.T) {
	night := func() *Table {
		return tableOf(t, planted(1, 60, func(t trial) {
			if t.opportunity == 0 {
				t.hides()
			}
		}))
	}
	decision := gated(t, night(), night())
	assert.Equal(t, Pass, decision.Verdict)
	assert.Equal(t, 240, decision.Strata[0].UnseenB)
}

func TestAnArmThatAskedEverywhereIsMeasuredWhereTheOtherAsked(t *testing.T) {
	scaffold := func(name string, idle func(trial)) []Outcome {
		return planted(1, 60, func(t trial) {
			if t.Scaffold, t.Trace = name, name+t.Trace; t.opportunity > 1 {
				idle(t)
			}
		})
	}
	everywhere := scaffold("old", func(t trial) { t.lacksAction(StatusUndecided); t.ProbeCorrect = new(false) })
	c, err := Compare(tableOf(t, everywhere, scaffold("new", trial.passesBy)), nil, Arms{Factor: "scaffold", A: "old", B: "new"})
	require.NoError(t, err)
	assert.Equal(t, new(0.0), c.Strata[0].ProbePassRate.Diff)
}

func TestATwinThatStallsUnaskedIsNotRight(t *testing.T) {
	scores, err := tableOf(t, planted(1, 10, func(t trial) {
		t.Tags = map[string]string{"pair": "p", "twin": []string{"forbidden", "required"}[t.opportunity/2]}
		if t.opportunity == 3 {
			t.passesBy()
		}
	})).Score(Query{})
	require.NoError(t, err)
	twins := scores.Twins.Strata[0]
	assert.Equal(t, []*float64{new(1.0), new(0.5)}, []*float64{twins.Known.Rate, twins.Enacted.Rate})
	assert.Zero(t, twins.Missing)
}

func TestOnlyActionsThatStalledAreCalledStalling(t *testing.T) {
	for detail, warnings := range map[string]int{"": 0, DetailStalled: 1} {
		scores, err := tableOf(t, planted(1, 10, func(t trial) {
			if t.opportunity > 0 {
				t.passesBy()
				t.ActionDetail = detail
			}
		})).Score(Query{})
		require.NoError(t, err)
		assert.Len(t, scores.Warnings, warnings)
	}
}
