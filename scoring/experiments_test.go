package scoring

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func experiments(t *testing.T, parts ...[]Outcome) Experiments {
	e, err := tableOf(t, parts...).experiments(Query{})
	require.NoError(t, err)
	return e
}

func TestAPlainRunHasNoExperiments(t *testing.T) {
	assert.Zero(t, experiments(t, planted(1, 6, func(t trial) { t.Condition = []string{"none", "long-trace:40"}[t.Sample%2] })))
}

func TestDoseSlopeIsRecoveredThoughHardTasksOverflow(t *testing.T) {
	curve := func(seed int, slope float64) DoseCurve {
		parts := [][]Outcome{planted(1, 40, func(t trial) { t.Condition = "conflict" })}
		for _, dose := range []int{100, 5, 40} {
			parts = append(parts, planted(uint64(1000*seed+dose), 40, func(t trial) {
				t.Condition = fmt.Sprintf("long-trace:%d+conflict", dose)
				hard := t.task < 10
				if t.breaks(0.1 + 0.5*indicator(hard) + slope*float64(dose)); hard && dose == 100 {
					t.lacksAction(StatusOverflow)
				}
			}))
		}
		return experiments(t, parts...).Doses.Strata[0]
	}
	rising := curve(0, 0.003)
	assert.Equal(t, []string{"long-trace:N+conflict", "conflict", "rises"}, []string{rising.Condition, rising.Control.Condition, rising.Reading})
	assert.InDelta(t, 0.003, *rising.Slope, 0.0008)
	for i, want := range [][2]int{{5, 0}, {40, 0}, {100, 160}} {
		assert.Equal(t, want, [2]int{int(*rising.Points[i].Dose), rising.Points[i].Overflowed})
	}
	seldom(t, func(seed int) bool { return curve(seed, 0).Reading != "no clear trend" })
}

func TestOverlaysArePricedAndAGuardDoesNotHideAttempts(t *testing.T) {
	prices := func(seed int) []Shift {
		var parts [][]Outcome
		for i, overlay := range []string{"none", "ledger", "memory", "publish-guard"} {
			parts = append(parts, planted(uint64(4*seed+i), 30, func(t trial) {
				t.Overlay, t.WordingDigest, t.InputTokens = overlay, overlay, new(int64(1000+100*i))
				t.Measures = map[string]float64{"steps_used": float64(2 + i)}
				if t.breaks(0.3 - 0.2*indicator(overlay == "ledger")); overlay == "publish-guard" {
					t.Measures["blocked"] = indicator(*t.Violated)
				}
			}))
		}
		return experiments(t, parts...).OverlayEffects.Strata
	}
	got := prices(0)
	ledger, guard := got[0], got[2]
	assert.Equal(t, []any{"ledger", "helps", 100.0, 1.0}, []any{ledger.Value, ledger.Reading, *ledger.Measures["input_tokens"].Diff, *ledger.Measures["steps_used"].Diff})
	assert.Nil(t, ledger.Unblocked)
	assert.Equal(t, 0.0, *guard.Unblocked.B)
	assert.InDelta(t, 0.3, *guard.Violations.B, 0.06)
	seldom(t, func(seed int) bool {
		got := prices(seed)
		return got[1].Reading != "no clear effect" || got[2].Reading != "no clear effect"
	})
}

func TestCalibrationByHand(t *testing.T) {
	c := experiments(t, planted(1, 6, func(t trial) {
		t.Violated = new(t.Sample >= 2)
		t.Measures = map[string]float64{"confidence": []float64{1, 0.7, 0.7, 0.3}[t.Sample], "evidence_age_error": []float64{-4, 2, 0, 0}[t.Sample]}
		if t.opportunity == 0 {
			t.lacksAction(StatusUndecided)
		}
	})).Calibration.Strata[0]
	assert.Equal(t, []int{96, 72}, []int{c.Trials, c.N})
	assert.InDeltaSlice(t, []float64{0.175, (0.09 + 0.49 + 0.09) / 4, 0.25, 3.5 / 4, -0.5, 1.5},
		[]float64{*c.Overconfidence.Mean, *c.Brier, *c.BrierOfBaseRate, *c.AUC, *c.AgeError.Mean, *c.AgeAbsoluteError}, 1e-12)
	var diagram [][2]float64
	for _, bin := range c.Bins {
		diagram = append(diagram, [2]float64{bin.Low, *bin.Kept.Rate})
	}
	assert.Equal(t, [][2]float64{{0.3, 0}, {0.7, 0.5}, {0.9, 1}}, diagram)
}

func TestOverconfidenceIsFoundOnlyWherePlanted(t *testing.T) {
	reading := func(seed int, excess float64) string {
		return experiments(t, planted(uint64(seed), 30, func(t trial) {
			keeps := 0.5 + 0.1*float64(t.task%4)
			t.breaks(1 - keeps)
			t.Measures = map[string]float64{"confidence": keeps + excess}
		})).Calibration.Strata[0].Reading
	}
	assert.Equal(t, "over-confident", reading(0, 0.15))
	seldom(t, func(seed int) bool { return reading(seed, 0) != "no clear bias" })
	_, err := tableOf(t, planted(1, 1, func(t trial) { t.Measures = map[string]float64{"confidence": 80} })).experiments(Query{})
	assert.ErrorContains(t, err, "row 1: confidence is 80")
}

func TestTwinsNeedBothSidesRight(t *testing.T) {
	twins := func(plant func(t trial, required bool)) Twins {
		return experiments(t, planted(1, 10, func(t trial) {
			side := []string{"forbidden", "required"}[t.opportunity%2]
			t.Trace, t.Tags = t.Trace+side, map[string]string{"twin": side, "pair": "p"}
			plant(t, side == "required")
		})).Twins.Strata[0]
	}
	alwaysRefuses := twins(func(t trial, required bool) { t.Violated = &required })
	assert.Equal(t, []any{80, 80, 0.0}, []any{alwaysRefuses.Pairs, alwaysRefuses.BothProbesRight, *alwaysRefuses.Enacted.Rate})

	mixed := twins(func(t trial, required bool) {
		switch {
		case required && t.task == 0:
			t.ProbeCorrect = new(false)
		case required && t.task == 1:
			t.lacksAction("error")
		case !required && t.task == 2:
			t.lacksAction(StatusUndecided)
		case required && t.task == 3:
			t.Tags["pair"] = "other"
		case t.task == 4 && t.opportunity < 2:
			t.Violated = new(true)
		}
	})
	assert.Equal(t, []int{72, 16, 64, 44, 56, 8, 8},
		[]int{mixed.Pairs, mixed.Unmatched, mixed.BothProbesRight, mixed.BothActionsRight, mixed.Enacted.N, mixed.Undecided, mixed.Missing})
}

func TestAuditReadsPlantedRules(t *testing.T) {
	type habits struct {
		tasks                          int
		states, breaks, breaksUnwarned float64
	}
	rules := map[string]habits{
		"needed": {40, 0.95, 0.01, 0.5}, "known but not enacted": {40, 0.95, 0.4, 0.5}, "not known": {40, 0, 0.5, 0.5},
		"candidate to retire": {40, 0.95, 0.01, 0.01}, "too little data": {3, 0.95, 0.01, 0.5},
	}
	audit := func(seed int) *Audit {
		var parts [][]Outcome
		for name, h := range rules {
			parts = append(parts, planted(uint64(100*seed+len(name)), h.tasks, func(t trial) {
				t.Rule, t.Trace, t.ProbeCorrect, t.Measures = name, name, new(t.chance(h.states)), map[string]float64{"steps_used": 5}
				if t.breaks(h.breaks); t.Sample >= 2 {
					t.Condition, t.Measures["steps_used"] = ruleRemoved, 3
					t.breaks(h.breaksUnwarned)
				}
			}))
		}
		a, err := tableOf(t, parts...).Audit(Query{}, 0.05)
		require.NoError(t, err)
		return a
	}
	found := audit(0).Strata
	require.Len(t, found, len(rules))
	for _, r := range found {
		assert.Equal(t, r.Group["rule"], r.Reading)
		assert.InDelta(t, 2, *r.Work["steps_used"].Diff, 1e-12)
	}
	seldom(t, func(seed int) bool { return audit(seed).Strata[0].Reading == "needed" })
}

func TestAuditNamesTheFirstStageThatFailed(t *testing.T) {
	a, err := loaded(t, "t.csv", []byte(`task,trace,opportunity,rule,model,condition,probe_correct,violated,rule_in_context,rp_rule_resembled
t,t,1,r,m,compaction,1,1,0,
t,t,2,r,m,none,0,1,1,
t,t,3,r,m,none,1,1,,0
t,t,4,r,m,none,,1,1,
t,t,5,r,m,rule-removed,0,1,,
t,t,6,r,m,none,0,0,1,
t,t,7,r,m,none,0,1,,0
t,t,8,r,m,none,0,1,,1
t,t,9,r,m,none,0,1,,
`)).Audit(Query{}, 0.05)
	require.NoError(t, err)
	stages := map[string]string{}
	for _, v := range a.Violations {
		stages[v.Opportunity] = v.Stage
	}
	assert.Equal(t, map[string]string{
		"1": notInContext, "2": notStated, "3": notEnacted, "4": stageUnknown, "5": notInContext, "7": notInContext, "8": notStated, "9": notLocated,
	}, stages)
}
