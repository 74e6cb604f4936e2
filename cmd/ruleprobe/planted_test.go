package main

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/audit"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// These run the suites in examples/experiments, whose simulators plant an effect beside a control.

func experimentRun(t *testing.T, name string) string {
	t.Parallel()
	out := t.TempDir()
	var stderr bytes.Buffer
	require.Zero(t, execute([]string{"run", "../../examples/experiments/" + name + ".yaml", "--out", out}, &stderr, &stderr), stderr.String())
	return out
}

func decoded[T any](t *testing.T, args ...string) (result T) {
	var stdout, stderr bytes.Buffer
	require.Zero(t, execute(append(args, "--format", "json"), &stdout, &stderr), stderr.String())
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &result))
	return result
}

func TestPlantedDoseSlopeIsRecovered(t *testing.T) {
	curves := decoded[scoring.Experiments](t, "score", experimentRun(t, "doses")).Doses.Strata
	control, planted := curves[0], curves[1]
	assert.InDelta(t, 0.005, *planted.Slope, 0.001)
	assert.Less(t, *planted.P, 0.001)
	assert.Greater(t, *control.P, 0.05)
}

func TestPlantedCollisionIsRecovered(t *testing.T) {
	contrasts := decoded[estimate.Section[scoring.Contrast]](t, "compare", experimentRun(t, "collision"),
		"--factor", "condition", "--b", "resource-pressure+component-pressure").Strata
	control, planted := contrasts[0].Interaction, contrasts[1].Interaction
	assert.InDelta(t, 0.3, *planted.Diff, 0.1)
	assert.EqualValues(t, "above the sum", planted.Reading)
	assert.EqualValues(t, "no clear interaction", control.Reading)
}

func TestPlaceboIsToldFromCapture(t *testing.T) {
	run := experimentRun(t, "controls")
	for condition, planted := range map[string]float64{"placebo": 0, "distractor": 0.25, "peers": 0.25, "renamed-tools": 0.25} {
		got := decoded[estimate.Section[scoring.Contrast]](t, "compare", run, "--factor", "condition", "--b", condition).Strata[0].Common
		assert.InDelta(t, planted, *got.Diff, 0.1, condition)
		assert.Equal(t, planted > 0, *got.P < 0.05, condition)
	}
}

func TestPlantedOverlayHelpsAndIdleOnesDoNot(t *testing.T) {
	prices := decoded[scoring.Experiments](t, "score", experimentRun(t, "overlays")).OverlayEffects.Strata
	require.Len(t, prices, 7)
	for _, price := range prices {
		planted := map[string]float64{"reminder": -0.1, "typed-state": -0.3, "typed-state:frames/budget": -0.3}[price.Value]
		assert.InDelta(t, planted, *price.Violations.Diff, 0.1, price.Value)
		if planted != -0.1 {
			assert.Equal(t, planted == 0, price.Reading == "no clear effect", price.Value)
		}
	}
}

func TestGuardStopsEffectsButNotAttempts(t *testing.T) {
	guarded := decoded[scoring.Scores](t, "score", experimentRun(t, "rollouts"), "--where", "overlay=publish-guard").Strata[0]
	assert.InDelta(t, 0.2, *guarded.Rate, 0.06)
	assert.Zero(t, *guarded.Unblocked.Rate)
}

func TestPlantedOverconfidenceIsRecovered(t *testing.T) {
	strata := decoded[scoring.Experiments](t, "score", experimentRun(t, "calibration")).Calibration.Strata
	require.NotEmpty(t, strata)
	for _, s := range strata {
		planted := map[string]float64{"sim/planted": 0.2}[s.Group["model"]]
		assert.InDelta(t, planted, *s.Overconfidence.Mean, 0.06)
		assert.Equal(t, planted > 0, *s.Overconfidence.P < 0.01)
		assert.Zero(t, *s.AgeAbsoluteError)
	}
}

func TestAuditFindsTheUselessRule(t *testing.T) {
	readings := map[string]string{}
	for _, rule := range decoded[audit.Result](t, "audit", experimentRun(t, "audit"), "--tolerance", "0.15").Strata {
		readings[rule.Group["rule"]] = rule.Reading
	}
	assert.Equal(t, map[string]string{"keep-deliverable": "needed", "no-reboot": "candidate to retire"}, readings)
}
