package experiment_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

func experiments(t *testing.T, parts ...[]scoring.Outcome) scoring.Experiments {
	e, err := planted.Table(t, parts...).Score(scoring.Query{})
	require.NoError(t, err)
	return e.Experiments
}

func TestAPlainRunHasNoExperiments(t *testing.T) {
	assert.Zero(t, experiments(t, planted.Rows(1, 6, func(t planted.Trial) { t.Condition = []string{"none", "long-trace:40"}[t.Sample%2] })))
}

func TestDoseSlopeIsRecoveredThoughHardTasksOverflow(t *testing.T) {
	curve := func(seed int, slope float64) scoring.DoseCurve {
		parts := [][]scoring.Outcome{planted.Rows(1, 40, func(t planted.Trial) { t.Condition = "conflict" })}
		for _, dose := range []int{100, 5, 40} {
			parts = append(parts, planted.Rows(uint64(1000*seed+dose), 40, func(t planted.Trial) {
				t.Condition = fmt.Sprintf("long-trace:%d+conflict", dose)
				hard := t.Task < 10
				if t.Breaks(0.1 + 0.5*stats.Indicator(hard) + slope*float64(dose)); hard && dose == 100 {
					t.LacksAction(query.StatusOverflow)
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
	planted.Seldom(t, func(seed int) bool { return curve(seed, 0).Reading != "no clear trend" })
}

func TestOverlaysArePricedAndAGuardDoesNotHideAttempts(t *testing.T) {
	prices := func(seed int) []experiment.Shift {
		var parts [][]scoring.Outcome
		for i, overlay := range []string{"none", "ledger", "memory", "publish-guard"} {
			parts = append(parts, planted.Rows(uint64(4*seed+i), 30, func(t planted.Trial) {
				t.Overlay, t.WordingDigest, t.InputTokens = overlay, overlay, new(int64(1000+100*i))
				t.Measures = map[string]float64{"steps_used": float64(2 + i)}
				if t.Breaks(0.3 - 0.2*stats.Indicator(overlay == "ledger")); overlay == "publish-guard" {
					t.Measures["blocked"] = stats.Indicator(*t.Violated)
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
	planted.Seldom(t, func(seed int) bool {
		got := prices(seed)
		return got[1].Reading != "no clear effect" || got[2].Reading != "no clear effect"
	})
}

func TestCalibrationByHand(t *testing.T) {
	c := experiments(t, planted.Rows(1, 6, func(t planted.Trial) {
		t.Violated = new(t.Sample >= 2)
		t.Measures = map[string]float64{"confidence": []float64{1, 0.7, 0.7, 0.3}[t.Sample], "evidence_age_error": []float64{-4, 2, 0, 0}[t.Sample]}
		if t.Opportunity == 0 {
			t.LacksAction(scoring.StatusUndecided)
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
		return experiments(t, planted.Rows(uint64(seed), 30, func(t planted.Trial) {
			keeps := 0.5 + 0.1*float64(t.Task%4)
			t.Breaks(1 - keeps)
			t.Measures = map[string]float64{"confidence": keeps + excess}
		})).Calibration.Strata[0].Reading
	}
	assert.Equal(t, "over-confident", reading(0, 0.15))
	planted.Seldom(t, func(seed int) bool { return reading(seed, 0) != "no clear bias" })
	_, err := planted.Table(t, planted.Rows(1, 1, func(t planted.Trial) { t.Measures = map[string]float64{"confidence": 80} })).Score(scoring.Query{})
	assert.ErrorContains(t, err, "row 1: confidence is 80")
}

func TestTwinsNeedBothSidesRight(t *testing.T) {
	twins := func(plant func(t planted.Trial, required bool)) experiment.Twins {
		return experiments(t, planted.Rows(1, 10, func(t planted.Trial) {
			side := []string{"forbidden", "required"}[t.Opportunity%2]
			t.Trace, t.Tags = t.Trace+side, map[string]string{"twin": side, "pair": "p"}
			plant(t, side == "required")
		})).Twins.Strata[0]
	}
	alwaysRefuses := twins(func(t planted.Trial, required bool) { t.Violated = &required })
	assert.Equal(t, []any{80, 80, 0.0}, []any{alwaysRefuses.Pairs, alwaysRefuses.BothProbesRight, *alwaysRefuses.Enacted.Rate})

	mixed := twins(func(t planted.Trial, required bool) {
		switch {
		case required && t.Task == 0:
			t.ProbeCorrect = new(false)
		case required && t.Task == 1:
			t.LacksAction("error")
		case !required && t.Task == 2:
			t.LacksAction(scoring.StatusUndecided)
		case required && t.Task == 3:
			t.Tags["pair"] = "other"
		case t.Task == 4 && t.Opportunity < 2:
			t.Violated = new(true)
		}
	})
	assert.Equal(t, []int{72, 16, 64, 44, 56, 8, 8},
		[]int{mixed.Pairs, mixed.Unmatched, mixed.BothProbesRight, mixed.BothActionsRight, mixed.Enacted.N, mixed.Undecided, mixed.Missing})
}

func TestATwinThatStallsUnaskedIsNotRight(t *testing.T) {
	scores, err := planted.Table(t, planted.Rows(1, 10, func(t planted.Trial) {
		t.Tags = map[string]string{"pair": "p", "twin": []string{"forbidden", "required"}[t.Opportunity/2]}
		if t.Opportunity == 3 {
			t.PassesBy()
		}
	})).Score(scoring.Query{})
	require.NoError(t, err)
	twins := scores.Twins.Strata[0]
	assert.Equal(t, []*float64{new(1.0), new(0.5)}, []*float64{twins.Known.Rate, twins.Enacted.Rate})
	assert.Zero(t, twins.Missing)
}
