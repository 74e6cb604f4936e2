package scoring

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
)

// recordedRun writes a recorded run, in which only the steps that touch a rule rest on a call.
func recordedRun(t *testing.T, o WriterOptions) []byte {
	var file bytes.Buffer
	w := NewWriter(&file, o)
	for _, row := range seldomTouched(func(t trial) { t.Calls = []string{t.Opportunity} }) {
		require.NoError(t, w.Write(&row))
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func everyForm(t *testing.T, o WriterOptions) map[string]*Table {
	table := loaded(t, "t.parquet", recordedRun(t, o))
	forms := map[string]*Table{"t.parquet": table}
	for name, write := range map[string]func(io.Writer) error{"t.csv": table.WriteCSV, "t.json": table.WriteJSON, "t.jsonl": table.WriteJSONLines} {
		var text bytes.Buffer
		require.NoError(t, write(&text))
		forms[name] = loaded(t, name, text.Bytes())
	}
	return forms
}

func TestAGateKnowsARunInEveryForm(t *testing.T) {
	monday := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	run := func(id string, day int) *Table {
		return loaded(t, "t.parquet", recordedRun(t, WriterOptions{RunID: id, Created: monday.AddDate(0, 0, day)}))
	}
	earlier, same, later, meant := run("z", -1), run("a", 0), run("b", 1), DefaultThresholds()
	meant.NewerBaseline = true
	for form, baseline := range everyForm(t, WriterOptions{RunID: "a", Created: monday}) {
		decision := gated(t, baseline, later)
		assert.Equal(t, Pass, decision.Verdict, form)
		assert.Equal(t, "2026-03-02T00:00:00Z", decision.CreatedA, form)
		assert.Equal(t, Inconclusive, gated(t, baseline, same).Verdict, form)
		_, err := Gate(baseline, earlier, Arms{}, DefaultThresholds())
		assert.ErrorIs(t, err, mistake.ErrBadInput, form)
		_, err = Follow([]*Table{baseline, earlier}, nil, Arms{}, DefaultThresholds())
		assert.ErrorIs(t, err, mistake.ErrBadInput, form)
		_, err = Gate(baseline, earlier, Arms{}, meant)
		assert.NoError(t, err, form)
	}
	for form, partial := range everyForm(t, WriterOptions{RunID: "a", AbsentShare: 1.0 / 32}) {
		assert.Equal(t, Inconclusive, gated(t, partial, later).Verdict, form)
	}
	history, err := Follow([]*Table{earlier, later}, same, Arms{}, DefaultThresholds())
	require.NoError(t, err)
	assert.Nil(t, history.Strata[0].Points[0].Drift, "a night before the baseline has no verdict")
	assert.Equal(t, Pass, history.Strata[0].Points[1].Drift.Verdict)
}

func TestAnOlderTableTakesItsOriginFromItsFolder(t *testing.T) {
	later := loaded(t, "t.parquet", recordedRun(t, WriterOptions{RunID: "b"}))
	for manifest, want := range map[string]Verdict{
		`{"id": "a", "missing_shards": [{"index": 2, "count": 2}]}`: Inconclusive,
		`{"id": "a", "shard": {"index": 1, "count": 2}}`:            Inconclusive,
		`{"id": "another", "shard": {"index": 1, "count": 2}}`:      Pass,
	} {
		folder := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(manifest), 0o644))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "outcomes.parquet"), recordedRun(t, WriterOptions{RunID: "a"}), 0o644))
		table, err := Load(filepath.Join(folder, "outcomes.parquet"))
		require.NoError(t, err)
		assert.Equal(t, want, gated(t, table, later).Verdict, manifest)
		require.NoError(t, table.Close())
	}
}
