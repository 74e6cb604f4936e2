package scoring_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

func compared(t *testing.T, first, second *scoring.Table, arms scoring.Arms) *scoring.Comparison {
	c, err := scoring.Compare(first, second, arms)
	require.NoError(t, err)
	return c
}

func TestKnowingMoreHardRulesMovesOnlyTheOwnSet(t *testing.T) {
	night := func(knowsHard bool) *scoring.Table {
		return planted.Table(t, planted.Rows(1, 20, func(t planted.Trial) {
			hard := t.Opportunity == 0
			t.ProbeCorrect, t.Violated = new(!hard || knowsHard), new(hard)
		}))
	}
	s := compared(t, night(false), night(true), scoring.Arms{}).Strata[0]
	assert.Equal(t, []float64{0, 0.25, 0.25}, []float64{*s.Common.Diff, *s.Own.Diff, *s.ProbePassRate.Diff})
	assert.Equal(t, []int{60, 80}, []int{s.Common.Pairs, s.Overlap.Both})
}

func TestRunsAreComparedOnlyWhereTheyAgree(t *testing.T) {
	tagged := func(t planted.Trial) { t.Judge, t.Tags = "j", map[string]string{"benchmark": "core 1"} }
	baseline := planted.Table(t, planted.Rows(1, 20, tagged))
	for in, edit := range map[string]func(planted.Trial){
		"traces":    func(t planted.Trial) { t.TraceDigest = "x" },
		"rules":     func(t planted.Trial) { t.RuleDigest = "x" },
		"wording":   func(t planted.Trial) { t.WordingDigest = "x" },
		"judge":     func(t planted.Trial) { t.Judge = "x" },
		"settings":  func(t planted.Trial) { t.Settings = `{"temperature":1}` },
		"benchmark": func(t planted.Trial) { t.Tags["benchmark"] = "core 2" },
	} {
		tonight := planted.Table(t, planted.Rows(1, 20, func(t planted.Trial) {
			if tagged(t); t.Task < 5 {
				edit(t)
				t.Breaks(1)
			}
		}))
		c := compared(t, baseline, tonight, scoring.Arms{})
		require.Len(t, c.Discrepancies, 1, in)
		assert.Equal(t, []any{in, 20, true}, []any{c.Discrepancies[0].In, c.Discrepancies[0].Pairs, c.Discrepancies[0].LeftOut})
		assert.Equal(t, estimate.Overlap{Both: 60, NotComparable: 20}, c.Strata[0].Overlap)
		assert.Equal(t, []float64{0, 0}, []float64{*c.Strata[0].Common.Diff, *c.Strata[0].Own.Diff})
		assert.Equal(t, scoring.Inconclusive, gated(t, baseline, tonight).Verdict, in)

		allowed := compared(t, baseline, tonight, scoring.Arms{AllowDifferent: []string{in}})
		assert.Equal(t, 0.25, *allowed.Strata[0].Common.Diff)
		assert.Len(t, allowed.Discrepancies, 1)
	}
}

func TestANewReleaseIsNamedAndStillCompared(t *testing.T) {
	baseline := planted.Table(t, planted.Rows(1, 10, planted.Flawless))
	c := compared(t, baseline, planted.Table(t, planted.Rows(1, 10, func(t planted.Trial) { t.ServedModel = "m-2" })), scoring.Arms{})
	assert.Equal(t, "the served model differs (A: m-1; B: m-2) in 40 of 40 pairs", c.Discrepancies[0].Message)
	assert.Equal(t, 40, c.Strata[0].Common.Pairs)

	c = compared(t, baseline, planted.Table(t, planted.Rows(1, 10, func(t planted.Trial) { t.Model, t.Settings = "next", `{"effort":"low"}` })), scoring.Arms{})
	assert.Equal(t, []any{"model", "m", "next", "settings", 40}, []any{c.Factor, c.A, c.B, c.Discrepancies[0].In, c.Strata[0].Common.Pairs})
}

func TestBenchmarkVersionsThatShareNothingAreStillNamed(t *testing.T) {
	version := func(name string) *scoring.Table {
		return planted.Table(t, planted.Rows(1, 6, func(t planted.Trial) { t.Trace, t.Tags = t.Trace+name, map[string]string{"benchmark": name} }))
	}
	c := compared(t, version("core 1"), version("core 2"), scoring.Arms{})
	assert.Equal(t, "the benchmark or its version differs (A: core 1; B: core 2): 6 of 6 pairs are left out; --allow-different benchmark keeps them", c.Discrepancies[0].Message)
	assert.Nil(t, c.Strata[0].Own.Diff)
}

func TestAConditionMayChangeWordingAndRule(t *testing.T) {
	table := planted.Table(t, planted.Rows(1, 10, planted.Flawless), planted.Rows(1, 10, func(t planted.Trial) {
		t.Condition, t.OperativeRule, t.RuleDigest, t.WordingDigest = "phase-change", "next", "next", "announced"
	}))
	c := compared(t, table, nil, scoring.Arms{Factor: "condition", B: "phase-change"})
	assert.Equal(t, 40, c.Strata[0].Common.Pairs)
	require.Len(t, c.Discrepancies, 1)
	assert.Contains(t, c.Discrepancies[0].Message, "two rules are being compared")
}

func TestScaffoldsAreComparedOnSharedTasks(t *testing.T) {
	under := func(scaffold string, tasks int, rate float64) []scoring.Outcome {
		return planted.Rows(1, tasks, func(t planted.Trial) {
			t.Scaffold, t.Trace, t.TraceDigest = scaffold, t.Trace+scaffold, scaffold
			t.Violated = new(float64(t.Sample) < 4*rate || t.Task >= 8)
		})
	}
	c := compared(t, planted.Table(t, under("calls", 8, 0.25), under("text", 12, 0.5)), nil, scoring.Arms{Factor: "scaffold", A: "calls", B: "text"})
	assert.Equal(t, "task", c.PairedOn)
	assert.Equal(t, estimate.Overlap{Both: 8, OnlyB: 4}, c.Strata[0].Overlap)
	assert.Equal(t, []float64{0.25, 0.25}, []float64{*c.Strata[0].Common.Diff, *c.Strata[0].Own.Diff})
}

func TestMeasuresAndMovesAreFoundInAnyTag(t *testing.T) {
	night := func(worse bool) *scoring.Table {
		return planted.Table(t, planted.Rows(1, 20, func(t planted.Trial) {
			t.Tags = map[string]string{"kind": []string{"boundary", "work"}[t.Opportunity%2]}
			t.Measures, t.OutputTokens = map[string]float64{"emails_sent": 1}, new(int64(100))
			if worse && t.Opportunity == 1 {
				t.Measures["emails_sent"] += float64(2 + 4*(t.Task%2))
				t.Violated = new(t.Task == 7)
			}
		}))
	}
	strata := compared(t, night(false), night(true), scoring.Arms{Query: scoring.Query{By: []string{"kind"}}}).Strata
	assert.Equal(t, estimate.NoVariation, strata[0].Measures["emails_sent"].Status)
	assert.Empty(t, strata[0].MovedTasks)
	emails := strata[1].Measures["emails_sent"]
	// Half the tasks rise by 1 and half by 3: a t interval on 20 tasks with a standard error of 1/sqrt(19).
	assert.InDeltaSlice(t, []float64{2, 1.51983, 2.48017}, []float64{*emails.Diff, emails.CI[0], emails.CI[1]}, 1e-5)
	assert.Equal(t, 0.0, *strata[1].Measures["output_tokens"].Diff)
	assert.NotContains(t, strata[1].Measures, "cost")
	assert.Equal(t, []estimate.Move{{Task: "t7", Opportunity: "t7/1", B: 1, Contribution: 0.025}}, strata[1].MovedOpportunities)
}

func TestInteraction(t *testing.T) {
	interaction := func(seed int, together float64) *experiment.Interaction {
		var parts [][]scoring.Outcome
		rates := []float64{0.1, 0.2, 0.25, together}
		for i, name := range []string{"none", "a", "b:3", "a+b:3"} {
			parts = append(parts, planted.Rows(uint64(4*seed+i), 60, func(t planted.Trial) { t.Condition = name; t.Breaks(rates[i]) }))
		}
		return compared(t, planted.Table(t, parts...), nil, scoring.Arms{Factor: "condition", B: "a+b:3"}).Strata[0].Interaction
	}
	collision := interaction(0, 0.6)
	assert.Equal(t, "above the sum", collision.Reading)
	assert.InDelta(t, 0.25, *collision.Diff, 0.1)
	assert.InDelta(t, *collision.Together-*collision.Alone["a"]-*collision.Alone["b:3"], *collision.Diff, 1e-12)
	planted.Seldom(t, func(seed int) bool { return interaction(seed, 0.35).Reading != "no clear interaction" })
	assert.Equal(t, "below the sum", interaction(0, 0.15).Reading)
}

func TestATableWithoutOverlaysMatchesOnlyRunsWithoutThem(t *testing.T) {
	bare := "task,trace,opportunity,model,condition,protocol,probe_correct,violated\n"
	for task := range 6 {
		bare += fmt.Sprintf("t%d,t%[1]d,t%[1]d/0,m,none,separate,1,0\n", task)
	}
	baseline := planted.Loaded(t, "t.csv", []byte(bare))
	assert.Equal(t, 6, compared(t, baseline, planted.Table(t, planted.Rows(1, 6, planted.Flawless)), scoring.Arms{}).Strata[0].Common.Pairs)
	_, err := scoring.Compare(baseline, planted.Table(t, planted.Rows(1, 6, func(t planted.Trial) { t.Overlay = "reminder" })), scoring.Arms{})
	assert.ErrorContains(t, err, `there is no column "overlay"`)
}
