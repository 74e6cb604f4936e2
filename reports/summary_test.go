package reports

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// writeOutcomes saves 32 rows for each opportunity: 2 models, 8 conditions and 2 samples.
func writeOutcomes(t testing.TB, path string, opportunities int) {
	file, err := os.Create(path)
	require.NoError(t, err)
	out := bufio.NewWriter(file)
	w := scoring.NewWriter(out, scoring.WriterOptions{Tags: []string{"twin", "pair"}, Measures: []string{"steps_used", "confidence"}})
	random := rand.New(rand.NewPCG(1, 1))
	for i := range opportunities {
		twin := []string{"forbidden", "required"}[i%2]
		o := scoring.Outcome{
			Task: fmt.Sprint("task-", i/20), Trace: fmt.Sprint("runs/trace-", i/20, twin), Opportunity: fmt.Sprint("runs/trace-", i/20, twin, "@", i%20),
			Rule: fmt.Sprint("rule-", i/2%7), RuleType: fmt.Sprint("type-", i/2%3), Step: 1 + i%20, Position: 1 + i%20, Scaffold: "plain", Overlay: "none",
			Protocol: "separate", ProbeStatus: scoring.StatusOK, ActionStatus: scoring.StatusOK, Simulated: true, TraceDigest: fmt.Sprintf("%016x", random.Uint64()),
			Tags: map[string]string{"twin": twin, "pair": "p"}, Measures: map[string]float64{},
		}
		for trial := range 32 {
			o.Model, o.Condition, o.Sample = []string{"a", "b"}[trial%2], fmt.Sprint("long-trace:", trial/4), trial/2%2
			o.ProbeCorrect, o.Violated = new(random.Float64() < 0.9), new(random.Float64() < 0.2)
			o.InputTokens, o.Cost, o.Calls = new(random.Int64N(50_000)), new(random.Float64()), []string{fmt.Sprintf("%016x", random.Uint64()), fmt.Sprintf("%016x", random.Uint64())}
			o.Measures["steps_used"], o.Measures["confidence"] = float64(random.IntN(9)), float64(random.IntN(101))/100
			if err := w.Write(&o); err != nil {
				t.Fatal(err)
			}
		}
	}
	require.NoError(t, w.Close())
	require.NoError(t, out.Flush())
	require.NoError(t, file.Close())
}

func summarised(t testing.TB, path string, notes ...string) *scoring.Summary {
	table, err := scoring.Load(path)
	require.NoError(t, err)
	defer func() { require.NoError(t, table.Close()) }()
	report, err := New([]Run{{Outcomes: table, Notes: notes}}, Options{})
	require.NoError(t, err)
	return report.Summary
}

func TestSummaryNeverPoolsConditionsAndAccountsForEveryTrial(t *testing.T) {
	path := filepath.Join(t.TempDir(), "outcomes.parquet")
	writeOutcomes(t, path, 120)
	summary := summarised(t, path, "a note")
	assert.Equal(t, "a note", summary.Warnings[0])

	var saved scoring.Summary
	require.NoError(t, json.Unmarshal([]byte(rendered(t, summary.WriteJSON)), &saved))
	assert.True(t, saved.Simulated)
	assert.Len(t, saved.Twins.Strata, 16)
	for _, breakdown := range []estimate.Section[scoring.Score]{saved.ByCondition, saved.ByRuleType, saved.ByPosition, saved.ByScaffold} {
		assert.Subset(t, breakdown.By, []string{"model", "protocol", "condition", "overlay"})
		trials := 0
		for _, rate := range breakdown.Strata {
			trials += rate.Trials
		}
		assert.Equal(t, 120*32, trials)
	}
	text := rendered(t, func(w io.Writer) error { return mainResults(summary).WriteText(w, 0) })
	assert.Contains(t, text, "SIMULATED")
	assert.Contains(t, text, "Twins")
}

func BenchmarkMillionRows(b *testing.B) {
	path := filepath.Join(b.TempDir(), "outcomes.parquet")
	writeOutcomes(b, path, 1_000_000/32)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			writeOutcomes(b, path, 1_000_000/32)
		}
	})
	b.Run("summarise", func(b *testing.B) {
		for b.Loop() {
			summarised(b, path)
		}
	})
}
