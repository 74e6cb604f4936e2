package scoring_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/export"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

// recordedRun writes a recorded run, in which only the steps that touch a rule rest on a call.
func recordedRun(t *testing.T, o scoring.WriterOptions) []byte {
	var file bytes.Buffer
	w := scoring.NewWriter(&file, o)
	for _, row := range seldomTouched(func(t planted.Trial) { t.Calls = []string{t.Outcome.Opportunity} }) {
		require.NoError(t, w.Write(&row))
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func everyForm(t *testing.T, o scoring.WriterOptions) map[string]*scoring.Table {
	table := planted.Loaded(t, "t.parquet", recordedRun(t, o))
	forms := map[string]*scoring.Table{"t.parquet": table}
	for name, write := range map[string]func(*scoring.Table, io.Writer) error{"t.csv": export.CSV, "t.json": export.JSON, "t.jsonl": export.JSONLines} {
		var text bytes.Buffer
		require.NoError(t, write(table, &text))
		forms[name] = planted.Loaded(t, name, text.Bytes())
	}
	return forms
}

func TestAGateKnowsARunInEveryForm(t *testing.T) {
	monday := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	run := func(id string, day int) *scoring.Table {
		return planted.Loaded(t, "t.parquet", recordedRun(t, scoring.WriterOptions{RunID: id, Created: monday.AddDate(0, 0, day)}))
	}
	earlier, same, later, meant := run("z", -1), run("a", 0), run("b", 1), scoring.DefaultThresholds()
	meant.NewerBaseline = true
	for form, baseline := range everyForm(t, scoring.WriterOptions{RunID: "a", Created: monday}) {
		decision := gated(t, baseline, later)
		assert.Equal(t, scoring.Pass, decision.Verdict, form)
		assert.Equal(t, "2026-03-02T00:00:00Z", decision.CreatedA, form)
		assert.Equal(t, scoring.Inconclusive, gated(t, baseline, same).Verdict, form)
		_, err := scoring.Gate(baseline, earlier, scoring.Arms{}, scoring.DefaultThresholds())
		assert.ErrorIs(t, err, mistake.ErrBadInput, form)
		_, err = scoring.Follow([]*scoring.Table{baseline, earlier}, nil, scoring.Arms{}, scoring.DefaultThresholds())
		assert.ErrorIs(t, err, mistake.ErrBadInput, form)
		_, err = scoring.Gate(baseline, earlier, scoring.Arms{}, meant)
		assert.NoError(t, err, form)
	}
	for form, partial := range everyForm(t, scoring.WriterOptions{RunID: "a", AbsentShare: 1.0 / 32}) {
		assert.Equal(t, scoring.Inconclusive, gated(t, partial, later).Verdict, form)
	}
	history, err := scoring.Follow([]*scoring.Table{earlier, later}, same, scoring.Arms{}, scoring.DefaultThresholds())
	require.NoError(t, err)
	assert.Nil(t, history.Strata[0].Points[0].Drift, "a night before the baseline has no verdict")
	assert.Equal(t, scoring.Pass, history.Strata[0].Points[1].Drift.Verdict)
}

func TestAnOlderTableTakesItsOriginFromItsFolder(t *testing.T) {
	later := planted.Loaded(t, "t.parquet", recordedRun(t, scoring.WriterOptions{RunID: "b"}))
	for manifest, want := range map[string]scoring.Verdict{
		`{"id": "a", "missing_shards": [{"index": 2, "count": 2}]}`: scoring.Inconclusive,
		`{"id": "a", "shard": {"index": 1, "count": 2}}`:            scoring.Inconclusive,
		`{"id": "another", "shard": {"index": 1, "count": 2}}`:      scoring.Pass,
	} {
		folder := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(manifest), 0o644))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "outcomes.parquet"), recordedRun(t, scoring.WriterOptions{RunID: "a"}), 0o644))
		table, err := scoring.Load(filepath.Join(folder, "outcomes.parquet"))
		require.NoError(t, err)
		assert.Equal(t, want, gated(t, table, later).Verdict, manifest)
		require.NoError(t, table.Close())
	}
}
