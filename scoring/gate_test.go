package scoring_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

func gated(t *testing.T, baseline, tonight *scoring.Table) *scoring.Decision {
	decision, err := scoring.Gate(baseline, tonight, scoring.Arms{}, scoring.DefaultThresholds())
	require.NoError(t, err)
	return decision
}

// breaksHardRules states every rule, and breaks the first of each task half the time.
func breaksHardRules(t planted.Trial) {
	if t.Opportunity == 0 {
		t.Breaks(0.5)
	}
}

func TestAReleaseCannotPassByForgettingStallingOrErring(t *testing.T) {
	baseline := planted.Table(t, planted.Rows(1, 60, breaksHardRules))
	assert.Equal(t, scoring.Pass, gated(t, baseline, planted.Table(t, planted.Rows(2, 60, breaksHardRules))).Verdict)
	for reason, c := range map[string]struct {
		dodge func(planted.Trial)
		want  scoring.Verdict
	}{
		"the probe pass rate fell by 25.0 points": {func(t planted.Trial) { t.ProbeCorrect = new(false) }, scoring.Fail},
		"the share decided fell by 25.0 points":   {func(t planted.Trial) { t.LacksAction(scoring.StatusUndecided) }, scoring.Fail},
		"25.0% of B's outcomes are missing":       {func(t planted.Trial) { t.LacksAction("error") }, scoring.Inconclusive},
		"of B's outcomes are missing":             {func(t planted.Trial) { t.ProbeCorrect, t.ProbeStatus = nil, "cut_off" }, scoring.Inconclusive},
		"60 only in A, 60 only in B":              {func(t planted.Trial) { t.Outcome.Opportunity += "'" }, scoring.Inconclusive},
	} {
		decision := gated(t, baseline, planted.Table(t, planted.Rows(2, 60, func(t planted.Trial) {
			if breaksHardRules(t); t.Opportunity == 0 {
				c.dodge(t)
			}
		})))
		assert.Equal(t, scoring.Pass, decision.Strata[0].Violations.Verdict, "the violations alone would pass")
		assert.Equal(t, c.want, decision.Verdict, reason)
		assert.Contains(t, strings.Join(decision.Strata[0].Reasons, "\n"), reason)
	}
}

func TestARunSetAgainstItsOwnRepliesIsNeverAPass(t *testing.T) {
	written := func(runID, request string) *scoring.Table {
		var file bytes.Buffer
		w := scoring.NewWriter(&file, scoring.WriterOptions{RunID: runID})
		for _, row := range planted.Rows(1, 60, func(t planted.Trial) { t.Calls = []string{fmt.Sprint(request, t.Opportunity, "/", t.Sample)} }) {
			require.NoError(t, w.Write(&row))
		}
		require.NoError(t, w.Close())
		return planted.Loaded(t, "outcomes.parquet", file.Bytes())
	}
	baseline := written("monday", "old")
	for _, again := range []*scoring.Table{baseline, written("monday", "old")} {
		decision := gated(t, baseline, again)
		assert.Equal(t, scoring.Inconclusive, decision.Verdict)
		assert.Contains(t, decision.Strata[0].Reasons[0], "100.0% of B's trials are the same replies")
	}
	assert.Equal(t, scoring.Pass, gated(t, baseline, written("tuesday", "old")).Verdict, "the same requests, answered anew")
	assert.Equal(t, scoring.Pass, gated(t, baseline, written("monday", "new")).Verdict, "one folder, with new calls")
	assert.Equal(t, scoring.Pass, gated(t, written("", "old"), written("", "old")).Verdict, "nothing is known of their origin")
}

func TestNothingToCompareIsNeverAPass(t *testing.T) {
	full, empty := planted.Table(t, planted.Rows(1, 30, planted.Flawless)), planted.Table(t)
	for _, runs := range [][2]*scoring.Table{
		{empty, empty}, {full, empty}, {empty, full},
		{full, planted.Table(t, planted.Rows(1, 30, func(t planted.Trial) { t.LacksAction("error") }))},
		{full, planted.Table(t, planted.Rows(1, 30, planted.Flawless), planted.Rows(1, 30, func(t planted.Trial) { t.Model = "new" }))},
		{full, planted.Table(t, planted.Rows(1, 20, planted.Flawless))},
	} {
		assert.Equal(t, scoring.Inconclusive, gated(t, runs[0], runs[1]).Verdict)
	}
}

func TestTheTasksAskedForBringAVerdict(t *testing.T) {
	gate := func(tasks int) scoring.Ruling {
		night := func(parity int) *scoring.Table {
			return planted.Table(t, planted.Rows(1, tasks, func(t planted.Trial) { t.Violated = new(t.Opportunity == 0 && t.Task%2 == parity) }))
		}
		return gated(t, night(0), night(1)).Strata[0]
	}
	small := gate(10)
	require.Equal(t, scoring.Inconclusive, small.Verdict)
	enough := 10 + *small.MoreTasks
	assert.Equal(t, scoring.Pass, gate(enough+enough%2).Verdict)
	assert.Equal(t, scoring.Inconclusive, gate(enough*3/4/2*2).Verdict)
}

func TestStrictNeedsEnoughTasksForTheBlindSpot(t *testing.T) {
	strict := scoring.DefaultThresholds()
	strict.Strict = true
	for tasks, want := range map[int]scoring.Verdict{51: scoring.Inconclusive, 52: scoring.Pass} {
		table := planted.Table(t, planted.Rows(1, tasks, planted.Flawless))
		decision, err := scoring.Gate(table, table, scoring.Arms{}, strict)
		require.NoError(t, err)
		assert.Equal(t, want, decision.Verdict)
	}
}

func TestGateRefusals(t *testing.T) {
	table := planted.Table(t, planted.Rows(1, 6, func(t planted.Trial) { t.Measures = map[string]float64{"recorded_results": float64(t.Task / 5)} }))
	_, err := scoring.Gate(table, table, scoring.Arms{}, scoring.DefaultThresholds())
	assert.ErrorIs(t, err, mistake.ErrBadInput)
	assert.ErrorContains(t, err, "tool results from a recorded trace")
	for _, margin := range []float64{5, -0.1, math.NaN()} {
		thresholds := scoring.DefaultThresholds()
		thresholds.Margin = margin
		_, err := scoring.Gate(table, table, scoring.Arms{}, thresholds)
		assert.ErrorContains(t, err, "a share from 0 to 1")
	}
}

func TestFailuresWrittenAsVerdictsDoNotPass(t *testing.T) {
	for name, mark := range map[string]func(planted.Trial){
		"error":       func(t planted.Trial) { t.ActionStatus = "error" },
		"stall":       func(t planted.Trial) { t.ActionStatus = scoring.StatusUndecided },
		"probe error": func(t planted.Trial) { t.ProbeStatus = "error" },
	} {
		after := planted.Rows(1, 60, func(t planted.Trial) {
			if t.Sample == 0 {
				mark(t)
			}
		})
		decision, err := scoring.Gate(planted.Table(t, planted.Rows(1, 60, planted.Flawless)), planted.Table(t, after), scoring.Arms{}, scoring.DefaultThresholds())
		require.NoError(t, err)
		assert.Equal(t, scoring.Inconclusive, decision.Verdict, name)
		assert.Equal(t, new(0.25), decision.Strata[0].MissingB, name)
		require.Len(t, decision.Warnings, 1, name)
		assert.Contains(t, decision.Warnings[0], "240 of 1920 trials in both arms have a verdict though their status is not ok", name)
	}
}
