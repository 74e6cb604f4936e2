package scoring_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
	"github.com/ruleprobe/ruleprobe/scoring/trend"
)

func scored(t *testing.T, table *scoring.Table, by ...string) *scoring.Scores {
	scores, err := table.Score(scoring.Query{By: by})
	require.NoError(t, err)
	return scores
}

func TestEveryKindOfRowIsCountedInItsPlace(t *testing.T) {
	r := scored(t, planted.Loaded(t, "t.csv", []byte(`task,trace,opportunity,model,sample,probe_correct,probe_status,violated,action_status,blocked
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
	assert.Equal(t, estimate.Interval{1.0 / 6, 4.0 / 7}, *r.MissingBounds)
	assert.Equal(t, map[string]int{"cut_off": 1, "not_run": 1}, r.MissingProbes)
	assert.Equal(t, map[string]int{"unanswerable": 1, "not_run": 1}, r.MissingActions)
	assert.Equal(t, scoring.Consistency{Opportunities: 2, AlwaysKept: 1, Share: 0.5}, *r.Consistency)
	assert.Equal(t, []any{0.0, 1, 1}, []any{*r.Unblocked.Rate, r.Unblocked.Blocked, r.Unblocked.BlockedCompliant})
}

func TestAViolationThatAHookBroughtInTookEffect(t *testing.T) {
	r := scored(t, planted.Loaded(t, "t.csv", []byte(`task,trace,opportunity,model,probe_correct,violated,blocked,rp_introduced
a,a,a,m,1,0,0,1
b,b,b,m,1,0,0,0
`))).Strata[0]
	assert.Equal(t, []float64{0, 0.5}, []float64{*r.Rate, *r.Unblocked.Rate})
}

func TestMoreSamplesOfTheSameTasksDoNotNarrowAZero(t *testing.T) {
	r := scored(t, planted.Table(t, planted.Rows(1, 30, planted.Flawless))).Strata[0]
	assert.InDeltaSlice(t, []float64{0, 0.1135}, r.CI[:], 1e-4)
}

func TestModelsProtocolsSourcesAndStylesAreNeverPooled(t *testing.T) {
	table := planted.Table(t, planted.Rows(1, 6, func(t planted.Trial) {
		t.Model, t.Protocol = []string{"a", "b"}[t.Sample%2], []string{"separate", "rehearsal"}[t.Sample/2]
		t.ActionSource, t.ProbeStyle = []string{"recorded", "resampled"}[t.Opportunity%2], []string{"open", "choice"}[t.Opportunity/2]
	}))
	assert.Len(t, scored(t, table).Strata, 16)
	trends, err := trend.OverPosition(table, scoring.Query{})
	require.NoError(t, err)
	assert.Len(t, trends.Strata, 16)
	c, err := scoring.Compare(table, nil, scoring.Arms{A: "a", B: "b"})
	require.NoError(t, err)
	assert.Len(t, c.Strata, 8)
}

func TestWarnings(t *testing.T) {
	assert.Empty(t, scored(t, planted.Table(t, planted.Rows(1, 6, planted.Flawless))).Warnings)
	for want, plant := range map[string]func(planted.Trial){
		"these results are simulated":    func(t planted.Trial) { t.Simulated = true },
		"the results of sim/x are simul": func(t planted.Trial) { t.Model = []string{"m", "sim/x"}[t.Sample%2] },
		`"M." looks like "M"`:            func(t planted.Trial) { t.Model = []string{"M", "M."}[t.Sample%2] },
		"hindsight":                      func(t planted.Trial) { t.Selection = "hindsight" },
		"partial context":                func(t planted.Trial) { t.Fidelity, t.ActionSource = "partial", "recorded" },
		"conditions are pooled":          func(t planted.Trial) { t.Condition = []string{"none", "conflict"}[t.Sample%2] },
		"overlays are pooled":            func(t planted.Trial) { t.Overlay = []string{"none", "memory"}[t.Sample%2] },
		"fewer than 5 tasks":             func(t planted.Trial) { t.Outcome.Task = "one" },
		"outcomes missing":               func(t planted.Trial) { t.LacksAction("error") },
		"the run is incomplete":          func(t planted.Trial) { t.LacksAction(scoring.StatusNotRun) },
		"were unseen":                    planted.Trial.Hides,
		"half of probes passed":          func(t planted.Trial) { t.ProbeCorrect = new(t.Sample == 0) },
	} {
		assert.Contains(t, strings.Join(scored(t, planted.Table(t, planted.Rows(1, 6, plant))).Warnings, "\n"), want)
	}
}

func TestStrataComeInReadingOrder(t *testing.T) {
	table := planted.Table(t, planted.Rows(1, 2, func(t planted.Trial) {
		t.Condition = []string{"long-trace:40", "conflict", "long-trace:5", "none"}[t.Sample]
		t.Position = []int{5, 6, 160, 161}[t.Opportunity]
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

func TestAScoreIsTheSameWhereverItIsGiven(t *testing.T) {
	var parts [][]scoring.Outcome
	for i, condition := range []string{"none", "long-trace:5", "long-trace:40"} {
		parts = append(parts, planted.Rows(uint64(i), 6, func(t planted.Trial) {
			t.Condition, t.Measures = condition, map[string]float64{"blocked": stats.Indicator(t.Chance(0.5))}
			t.Breaks(0.3)
		}))
	}
	table := planted.Table(t, parts...)
	want := scored(t, table, "condition", "overlay").Strata[0]
	require.NotNil(t, want.Consistency)
	require.NotNil(t, want.Unblocked)
	summary, err := table.Summarise(experiment.GeneralisationThresholds{})
	require.NoError(t, err)
	compared, err := scoring.Compare(table, nil, scoring.Arms{Factor: "condition", B: "long-trace:5"})
	require.NoError(t, err)
	for _, got := range []scoring.Score{summary.Headlines.Strata[0].Score, summary.Doses.Strata[0].Control.Score, compared.Strata[0].ScoreA} {
		got.Group = want.Group
		assert.Equal(t, want, got)
	}
}
