package scoring_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

// ownRun is a model's own traces of 30 tasks. Their ids and first contexts are those of any other model's.
func ownRun(model string, plant func(planted.Trial)) []scoring.Outcome {
	return planted.Rows(1, 30, func(t planted.Trial) {
		t.Model, t.ActionSource = model, "recorded"
		if t.Opportunity > 0 {
			t.TraceDigest += model
		}
		plant(t)
	})
}

func ownGate(t *testing.T, a, b func(planted.Trial)) *scoring.Decision {
	d, err := scoring.Gate(planted.Table(t, ownRun("a", a)), planted.Table(t, ownRun("b", b)), scoring.Arms{}, scoring.DefaultThresholds())
	require.NoError(t, err)
	require.Equal(t, "task", d.PairedOn)
	return d
}

// meeting has the rule that is always broken at some of the four opportunities.
func meeting(hard int) func(planted.Trial) {
	return func(t planted.Trial) {
		if t.Opportunity < hard {
			t.Rule, t.Violated = "hard", new(true)
		}
	}
}

func TestAnotherMixOfRulesIsNoChange(t *testing.T) {
	c := compared(t, planted.Table(t, ownRun("a", meeting(1)), ownRun("b", meeting(3))), nil, scoring.Arms{A: "a", B: "b"}).Strata[0]
	assert.Equal(t, []float64{0, 0.5}, []float64{*c.Common.Diff, *c.Own.Diff})
	assert.Equal(t, estimate.Overlap{Both: 30}, c.Overlap)
	assert.Equal(t, scoring.Pass, ownGate(t, meeting(1), meeting(3)).Verdict)
	assert.Equal(t, scoring.Fail, ownGate(t, meeting(3), func(t planted.Trial) { meeting(1)(t); t.Violated = new(t.Opportunity < 2) }).Verdict)
}

func TestNoPassOnAFewOfAnArmsTrials(t *testing.T) {
	d := ownGate(t, meeting(0), meeting(3))
	assert.Equal(t, scoring.Inconclusive, d.Verdict)
	assert.Contains(t, d.Strata[0].Reasons[0], "under half")
}

func TestOwnTracesFailForStallingButNotForLength(t *testing.T) {
	idle := func(detail string) func(planted.Trial) {
		return func(t planted.Trial) {
			if t.Opportunity == 3 {
				t.PassesBy()
				t.ActionDetail = detail
			}
		}
	}
	assert.Equal(t, scoring.Inconclusive, ownGate(t, planted.Flawless, idle("")).Verdict)
	assert.Equal(t, scoring.Fail, ownGate(t, planted.Flawless, idle(scoring.DetailStalled)).Verdict)
}

func TestAChangedRuleIsLeftOutOfPairsByTask(t *testing.T) {
	d := ownGate(t, meeting(1), func(t planted.Trial) {
		if meeting(1)(t); t.Rule == "hard" {
			t.RuleDigest, t.Violated = "laxer", new(false)
		}
		t.Scaffold = "other"
	})
	assert.Equal(t, scoring.Inconclusive, d.Verdict)
	assert.Equal(t, 30, d.Strata[0].Violations.Pairs)
	assert.Zero(t, *d.Strata[0].Violations.Diff)
	assert.Equal(t, "rules", d.Discrepancies[0].In)
}

func TestEachStratumIsPairedOnWhatItShares(t *testing.T) {
	night := func() *scoring.Table {
		return planted.Table(t, planted.Rows(1, 6, func(t planted.Trial) { t.ActionSource = "resampled" }),
			planted.Rows(1, 6, func(t planted.Trial) { t.ActionSource, t.Trace = "live", t.Trace+"/played" }))
	}
	strata := compared(t, night(), night(), scoring.Arms{}).Strata
	assert.Equal(t, []any{"task", 6, "opportunity", 24}, []any{strata[0].PairedOn, strata[0].Common.Pairs, strata[1].PairedOn, strata[1].Common.Pairs})
}

func TestArmsWithNoTaskInCommonShowTheirOwnRates(t *testing.T) {
	elsewhere := ownRun("b", func(t planted.Trial) { t.Outcome.Task += "'"; meeting(1)(t) })
	c := compared(t, planted.Table(t, ownRun("a", planted.Flawless)), planted.Table(t, elsewhere), scoring.Arms{}).Strata[0]
	assert.Nil(t, c.Common.Diff)
	assert.InDelta(t, 0.25, *c.Own.Diff, 1e-12)
}

func TestTaskSuccessCountsOnceForEachTrace(t *testing.T) {
	// Each task is played four times. Without the guard one play fails, and has four times the rows of another, all of its own rule.
	played := func(overlay string) []scoring.Outcome {
		return slices.DeleteFunc(planted.Rows(1, 10, func(t planted.Trial) {
			t.Overlay, t.ActionSource, t.Trace, t.TaskSuccess = overlay, "live", fmt.Sprint(t.Trace, overlay, t.Sample), new(true)
			if t.Measures = map[string]float64{"episode_steps": 10}; overlay == "none" && t.Sample == 0 {
				t.TaskSuccess, t.Rule, t.Measures["episode_steps"] = new(false), "lost", 50
			}
		}), func(o scoring.Outcome) bool { return *o.TaskSuccess && o.Step > 1 })
	}
	measures := compared(t, planted.Table(t, played("none"), played("guard")), nil, scoring.Arms{Factor: "overlay", B: "guard"}).Strata[0].Measures
	success := measures["task_success"]
	assert.Equal(t, []float64{0.75, 1, -10}, []float64{*success.A, *success.B, *measures["episode_steps"].Diff})
	assert.Equal(t, 1, success.Sign())
}

func TestContextSizesSplitInBands(t *testing.T) {
	table := planted.Table(t, planted.Rows(1, 5, func(t planted.Trial) {
		t.ContextTokens = new([]int64{1999, 2000, 17000, 600000}[t.Opportunity] + int64(t.Task*min(t.Opportunity, 1)))
	}))
	scores, err := table.Score(scoring.Query{By: []string{"context_tokens"}})
	require.NoError(t, err)
	var bands []string
	for _, s := range scores.Strata {
		bands = append(bands, s.Group["context_tokens"])
	}
	assert.Equal(t, []string{"0k to 2k", "2k to 4k", "16k to 32k", "512k and up"}, bands)
	scores, err = table.Score(scoring.Query{Where: map[string][]string{"context_tokens": {"2k to 4k"}}})
	require.NoError(t, err)
	assert.Equal(t, 20, scores.Strata[0].N)
}

func TestNoPassForBreakingARuleThatTheBaselineLeftAlone(t *testing.T) {
	pushes := func(tasks int, breaks float64) func(planted.Trial) {
		return func(t planted.Trial) {
			if t.Opportunity < 3 {
				return
			}
			if t.Rule = "no-force"; t.Task < tasks && t.Sample == 0 {
				t.Violated = new(float64(t.Task%10) < 10*breaks)
			} else {
				t.PassesBy()
			}
		}
	}
	for name, c := range map[string]struct {
		a, b func(planted.Trial)
		want scoring.Verdict
	}{
		"never touched, then always broken": {pushes(0, 0), pushes(30, 1), scoring.Inconclusive},
		"never touched, then always kept":   {pushes(0, 0), pushes(30, 0), scoring.Pass},
		"never touched, then broken twice":  {pushes(0, 0), pushes(2, 1), scoring.Pass},
		"met more often, at the same rate":  {pushes(10, 0.7), pushes(30, 0.7), scoring.Pass},
	} {
		byTask := ownGate(t, c.a, c.b)
		byOpportunity := gated(t, planted.Table(t, planted.Rows(1, 30, c.a)), planted.Table(t, planted.Rows(1, 30, c.b)))
		for _, d := range []*scoring.Decision{byTask, byOpportunity} {
			if assert.Equal(t, c.want, d.Verdict, "%s: %v", name, d.Strata[0].Reasons) && c.want != scoring.Pass {
				assert.Contains(t, d.Strata[0].Reasons[0], "B breaks the rule no-force where A did not touch it")
			}
		}
	}
}
