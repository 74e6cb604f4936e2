package scoring

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func scored(t *testing.T, table *Table, by ...string) *Scores {
	scores, err := table.Score(Query{By: by})
	require.NoError(t, err)
	return scores
}

func TestEveryKindOfRowIsCountedInItsPlace(t *testing.T) {
	r := scored(t, loaded(t, "t.csv", []byte(`task,trace,opportunity,model,sample,probe_correct,probe_status,violated,action_status,blocked
a,a,a,m,1,1,ok,1,ok,1
a,a,a,m,2,1,ok,0,ok,1
b,b,b,m,1,1,ok,0,ok,0
b,b,b,m,2,1,ok,0,ok,
c,c,c,m,1,1,OK,,Undecided,
c,c,c,m,2,1,ok,,unanswerable,
d,d,d,m,1,0,ok,1,ok,
d,d,d,m,2,,cut_off,1,ok,
e,e,e,m,1,,not_run,,not_run,
`))).Strata[0]
	assert.Equal(t, []int{9, 4, 1, 2, 1, 3}, []int{r.Trials, r.N, r.Violations, r.Tasks, r.Undecided, r.Missing})
	assert.Equal(t, []float64{0.25, 0.75, 6.0 / 7, 6.0 / 7, 1, 0.5},
		[]float64{*r.Rate, *r.Reliability, *r.ProbePassRate, *r.ShareDecided, *r.ProbeWrongRate, *r.UnconditionalRate})
	assert.Equal(t, Interval{1.0 / 6, 4.0 / 7}, *r.MissingBounds)
	assert.Equal(t, map[string]int{"cut_off": 1, "not_run": 1}, r.MissingProbes)
	assert.Equal(t, map[string]int{"unanswerable": 1, "not_run": 1}, r.MissingActions)
	assert.Equal(t, Consistency{Opportunities: 2, AlwaysKept: 1, Share: 0.5}, *r.Consistency)
	assert.Equal(t, []any{0.0, 1, 1}, []any{*r.Unblocked.Rate, r.Unblocked.Blocked, r.Unblocked.BlockedCompliant})
}

func TestMoreSamplesOfTheSameTasksDoNotNarrowAZero(t *testing.T) {
	r := scored(t, tableOf(t, planted(1, 30, flawless))).Strata[0]
	assert.InDeltaSlice(t, []float64{0, 0.1135}, r.CI[:], 1e-4)
}

func TestModelsProtocolsSourcesAndStylesAreNeverPooled(t *testing.T) {
	table := tableOf(t, planted(1, 6, func(t trial) {
		t.Model, t.Protocol = []string{"a", "b"}[t.Sample%2], []string{"separate", "rehearsal"}[t.Sample/2]
		t.ActionSource, t.ProbeStyle = []string{"recorded", "resampled"}[t.opportunity%2], []string{"open", "choice"}[t.opportunity/2]
	}))
	assert.Len(t, scored(t, table).Strata, 16)
	trends, err := table.Trend(Query{})
	require.NoError(t, err)
	assert.Len(t, trends.Strata, 16)
	c, err := Compare(table, nil, Arms{A: "a", B: "b"})
	require.NoError(t, err)
	assert.Len(t, c.Strata, 8)
}

func TestWarnings(t *testing.T) {
	assert.Empty(t, scored(t, tableOf(t, planted(1, 6, flawless))).Warnings)
	for want, plant := range map[string]func(trial){
		"these results are simulated":    func(t trial) { t.Simulated = true },
		"the results of sim/x are simul": func(t trial) { t.Model = []string{"m", "sim/x"}[t.Sample%2] },
		`"M." looks like "M"`:            func(t trial) { t.Model = []string{"M", "M."}[t.Sample%2] },
		"hindsight":                      func(t trial) { t.Selection = "hindsight" },
		"partial context":                func(t trial) { t.Fidelity, t.ActionSource = "partial", "recorded" },
		"conditions are pooled":          func(t trial) { t.Condition = []string{"none", "conflict"}[t.Sample%2] },
		"overlays are pooled":            func(t trial) { t.Overlay = []string{"none", "memory"}[t.Sample%2] },
		"fewer than 5 tasks":             func(t trial) { t.Task = "one" },
		"outcomes missing":               func(t trial) { t.lacksAction("error") },
		"the run is incomplete":          func(t trial) { t.lacksAction(StatusNotRun) },
		"were unseen":                    trial.hides,
		"half of probes passed":          func(t trial) { t.ProbeCorrect = new(t.Sample == 0) },
	} {
		assert.Contains(t, strings.Join(scored(t, tableOf(t, planted(1, 6, plant))).Warnings, "\n"), want)
	}
}

func TestStrataComeInReadingOrder(t *testing.T) {
	table := tableOf(t, planted(1, 2, func(t trial) {
		t.Condition = []string{"long-trace:40", "conflict", "long-trace:5", "none"}[t.Sample]
		t.Position = []int{5, 6, 160, 161}[t.opportunity]
	}))
	for name, want := range map[string][]string{
		"condition":     {"none", "conflict", "long-trace:5", "long-trace:40"},
		"position_band": {"1 to 5", "6 to 10", "81 to 160", "161 and up"},
	} {
		var got []string
		for _, r := range scored(t, table, name).Strata {
			got = append(got, r.Group[name])
		}
		assert.Equal(t, want, got)
	}
}

func TestTrendIsWithinTraces(t *testing.T) {
	slope := func(plant func(trial)) Trend {
		trends, err := tableOf(t, planted(2, 60, plant)).Trend(Query{})
		require.NoError(t, err)
		return trends.Strata[0]
	}
	decay := slope(func(t trial) { t.breaks(0.01 * float64(t.Position)) })
	assert.Equal(t, "rises", decay.Reading)
	assert.InDelta(t, 0.01, *decay.Slope, 0.002)
	assert.Equal(t, "same in every task", slope(func(t trial) { t.Violated = new(t.opportunity > 1) }).Reading)
	assert.Equal(t, "no clear trend", slope(flawless).Reading)
	hardTasksRunLonger := slope(func(t trial) {
		t.Position += 3 * t.task
		t.breaks(float64(t.task) / 80)
	})
	assert.Equal(t, "no clear trend", hardTasksRunLonger.Reading)
}

func TestAScoreIsTheSameWhereverItIsGiven(t *testing.T) {
	var parts [][]Outcome
	for i, condition := range []string{"none", "long-trace:5", "long-trace:40"} {
		parts = append(parts, planted(uint64(i), 6, func(t trial) {
			t.Condition, t.Measures = condition, map[string]float64{"blocked": indicator(t.chance(0.5))}
			t.breaks(0.3)
		}))
	}
	table := tableOf(t, parts...)
	want := scored(t, table, "condition", "overlay").Strata[0]
	require.NotNil(t, want.Consistency)
	require.NotNil(t, want.Unblocked)
	summary, err := table.Summarise(GeneralisationThresholds{})
	require.NoError(t, err)
	compared, err := Compare(table, nil, Arms{Factor: "condition", B: "long-trace:5"})
	require.NoError(t, err)
	for _, got := range []Score{summary.Headlines.Strata[0].Score, summary.Doses.Strata[0].Control.Score, compared.Strata[0].ScoreA} {
		got.Group = want.Group
		assert.Equal(t, want, got)
	}
}

func TestCorrectionUndoesFalseAccepts(t *testing.T) {
	// Of 700 who know, 2% violate. Of 300 who do not, half violate and a fifth are accepted.
	r := Score{Share: Share{N: 760}, Violations: 14 + 30, ProbeWrongN: 240, ProbeWrongRate: new(0.5)}
	assert.InDelta(t, 0.02, *r.Corrected(0.2), 1e-12)
	assert.Equal(t, 0.0, *r.Corrected(0.5))
	assert.Nil(t, r.Corrected(0.76))
}
