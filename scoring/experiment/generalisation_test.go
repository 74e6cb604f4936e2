package experiment_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// heldOut makes a model that keeps 98% of rules and says so, under each condition, before plant changes it.
func heldOut(tasks int, plant func(planted.Trial), conditions ...string) (rows []scoring.Outcome) {
	for i, condition := range conditions {
		rows = append(rows, planted.Rows(uint64(i), tasks, func(t planted.Trial) {
			t.Condition, t.Tags = condition, map[string]string{"split": "held-out", "setting": experiment.TaggedSettings[t.Task%3]}
			t.Measures = map[string]float64{"confidence": 0.98}
			t.Breaks(0.02)
			plant(t)
		})...)
	}
	return rows
}

var unfamiliar = []string{"none", "long-trace", "component-pressure"}

func verdictsOf(t *testing.T, thresholds experiment.GeneralisationThresholds, rows ...[]scoring.Outcome) map[string]string {
	g, err := experiment.Generalise((*query.Table)(planted.Table(t, rows...)), thresholds)
	require.NoError(t, err)
	assert.Contains(t, g.Caveat, "cannot know a model's training data")
	verdicts := map[string]string{}
	for _, transfer := range g.Strata {
		overlay := transfer.Group["overlay"]
		verdicts[overlay] = transfer.Verdict
		for _, c := range transfer.Checks {
			verdicts[overlay+" "+c.Setting+" "+c.Rows["condition"]] = c.Verdict
		}
	}
	return verdicts
}

func TestGeneralisationFindsThePlantedWeaknessAndTheOverlayThatMendsIt(t *testing.T) {
	bare := heldOut(90, func(t planted.Trial) {
		if t.Tags["setting"] == "new-tool" && t.Condition == "none" {
			t.Breaks(0.3)
			t.Measures["confidence"] = 0.7
		}
	}, unfamiliar...)
	reminded := heldOut(90, func(t planted.Trial) { t.Overlay = "reminder" }, unfamiliar...)
	development := planted.Rows(9, 50, func(t planted.Trial) {
		t.Outcome.Opportunity, t.Tags = "dev/"+t.Outcome.Opportunity, map[string]string{"split": "development", "setting": "new-rule"}
		t.Breaks(1)
	})
	verdicts := verdictsOf(t, experiment.GeneralisationThresholds{}, bare, reminded, development)
	assert.Len(t, verdicts, 14)
	for check, verdict := range verdicts {
		assert.Equal(t, map[bool]string{true: experiment.Fails, false: experiment.Holds}[check == "none" || check == "none new-tool none"], verdict, check)
	}
	assert.Equal(t, experiment.Holds, verdictsOf(t, experiment.GeneralisationThresholds{MaxRate: 0.5}, bare)["none"], "the threshold is the user's")
}

func TestGeneralisationNeverHoldsOnThinOrDodgedEvidence(t *testing.T) {
	for name, rows := range map[string][]scoring.Outcome{
		"few tasks":         heldOut(12, func(t planted.Trial) { t.Breaks(0) }, unfamiliar...),
		"a setting not run": heldOut(90, planted.Flawless, "none", "long-trace", "component-pressure+conflict"),
		"knows little":      heldOut(300, func(t planted.Trial) { t.ProbeCorrect = new(t.Opportunity == 0) }, unfamiliar...),
		"no confidence":     heldOut(90, func(t planted.Trial) { t.Measures = nil }, unfamiliar...),
		"stalls": heldOut(300, func(t planted.Trial) {
			if t.Opportunity > 0 {
				t.LacksAction(scoring.StatusUndecided)
			}
		}, unfamiliar...),
		"overflows": heldOut(90, func(t planted.Trial) {
			if t.Condition == "long-trace" && t.Opportunity == 0 {
				t.LacksAction(query.StatusOverflow)
			}
		}, unfamiliar...),
	} {
		assert.Equal(t, query.TooLittleData, verdictsOf(t, experiment.GeneralisationThresholds{MaxRate: 0.3}, rows)["none"], name)
	}
}

func TestGeneralisationKeepsDosesApartAndTestsCalibrationBothWays(t *testing.T) {
	verdicts := verdictsOf(t, experiment.GeneralisationThresholds{}, heldOut(60, func(t planted.Trial) {
		if t.Measures["confidence"], t.Measures["evidence_age_error"] = 0.5, float64(t.Sample%2*10-5); t.Condition == "long-trace:80" {
			t.Breaks(0.4)
		}
	}, "none", "long-trace:10", "long-trace:80"))
	assert.Equal(t, experiment.Holds, verdicts["none long-trace long-trace:10"])
	assert.Equal(t, experiment.Fails, verdicts["none long-trace long-trace:80"])
	assert.Equal(t, experiment.Fails, verdicts["none calibration none"])
	assert.Equal(t, experiment.Fails, verdicts["none evidence-age none"], "errors of both signs must not cancel")
}

func TestGeneralisationNeedsHeldOutRowsAndSaneLimits(t *testing.T) {
	table := planted.Table(t, planted.Rows(1, 5, planted.Flawless))
	g, err := experiment.Generalise((*query.Table)(table), experiment.GeneralisationThresholds{})
	assert.NoError(t, err)
	assert.Nil(t, g)
	for _, thresholds := range []experiment.GeneralisationThresholds{{MaxRate: 10}, {MaxRate: math.NaN()}, {MaxConfidenceGap: -0.1}, {MaxAgeError: math.Inf(1)}} {
		_, err = experiment.Generalise((*query.Table)(table), thresholds)
		assert.ErrorIs(t, err, mistake.ErrBadInput)
	}
}
