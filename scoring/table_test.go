package scoring_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/export"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

func parquetOf(t testing.TB, outcomes []scoring.Outcome, tags, measures []string) []byte {
	var file bytes.Buffer
	w := scoring.NewWriter(&file, scoring.WriterOptions{Tags: tags, Measures: measures})
	for i := range outcomes {
		require.NoError(t, w.Write(&outcomes[i]))
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func collected(t *testing.T, table *scoring.Table) (outcomes []scoring.Outcome) {
	for o, err := range table.Outcomes() {
		require.NoError(t, err)
		outcomes = append(outcomes, *o)
	}
	return outcomes
}

func TestEveryFormatKeepsNullsApartFromZeros(t *testing.T) {
	want := []scoring.Outcome{{
		Task: "=1+1", Trace: "-x", TraceModel: "m", Opportunity: "a,\"b\"\nc", Selection: "rule", Rule: "r", RuleType: "k", OperativeRule: "q",
		Step: 3, Position: 43, Condition: "long-trace:40", Overlay: "none", Scaffold: "s", Protocol: "separate", Model: "模型", Sample: 2,
		ActionSource: "resampled", ProbeStyle: "cued", Fidelity: "exact", ProbeCorrect: new(true), ProbeStatus: "ok", Violated: new(false),
		ActionStatus: "ok", ProbeGrader: "patterns", ActionGrader: "check", ProbeDetail: "p", ActionDetail: "a", TaskSuccess: new(false),
		Simulated: true, ServedModel: "m-1", Judge: "j", Settings: `{"temperature":0}`, TraceDigest: "00", RuleDigest: "1e5", WordingDigest: "w",
		Tags: map[string]string{"kind": "boundary", "version": "007"}, Measures: map[string]float64{"blocked": 0, "own": -0.125},
		InputTokens: new(int64(0)), OutputTokens: new(int64(7)), CachedTokens: new(int64(0)), Cost: new(1e-7), Calls: []string{"c1", "c2"},
	}, {Task: "t", Trace: "t", Opportunity: "o", Model: "m"}}
	table := planted.Loaded(t, "t.parquet", parquetOf(t, want, []string{"version", "kind"}, []string{"blocked", "own"}))
	assert.Equal(t, want, collected(t, table))
	for name, write := range map[string]func(*scoring.Table, io.Writer) error{"t.csv": export.CSV, "t.json": export.JSON, "t.jsonl": export.JSONLines} {
		var text bytes.Buffer
		require.NoError(t, write(table, &text))
		assert.Equal(t, want, collected(t, planted.Loaded(t, name, text.Bytes())), name)
		switch name {
		case "t.csv":
			assert.Contains(t, text.String(), "\n'=1+1,")
		case "t.json":
			assert.True(t, json.Valid(text.Bytes()))
		}
	}
}

func TestRowGroupsAreBoundedAndVersioned(t *testing.T) {
	outcomes := make([]scoring.Outcome, 70_000)
	for i := range outcomes {
		outcomes[i] = scoring.Outcome{Task: fmt.Sprint(i % 300), Opportunity: fmt.Sprint(i), Model: "m", ProbeCorrect: new(true), Violated: new(i%4 == 0)}
	}
	content := parquetOf(t, outcomes, nil, nil)
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	assert.Len(t, file.RowGroups(), 3)
	version, _ := file.Lookup("ruleprobe.format_version")
	assert.Equal(t, "1", version)

	scores, err := planted.Loaded(t, "t.parquet", content).Score(scoring.Query{})
	require.NoError(t, err)
	assert.Equal(t, []int{70_000, 17_500, 300}, []int{scores.Strata[0].N, scores.Strata[0].Violations, scores.Strata[0].Tasks})
}

func TestWriterRefusesWhatItWouldLose(t *testing.T) {
	assert.ErrorContains(t, scoring.NewWriter(io.Discard, scoring.WriterOptions{}).Write(&scoring.Outcome{Tags: map[string]string{"kind": "x"}}), `no column for the tag "kind"`)
	assert.ErrorContains(t, scoring.NewWriter(io.Discard, scoring.WriterOptions{Tags: []string{"Model"}}).Close(), "built-in column")
	assert.ErrorContains(t, scoring.NewWriter(io.Discard, scoring.WriterOptions{Tags: []string{"rp_later"}}).Close(), "built-in column")
	assert.ErrorContains(t, scoring.NewWriter(io.Discard, scoring.WriterOptions{Tags: []string{"x"}, Measures: []string{"x"}}).Close(), "both a tag and a measure")
}

func TestBadTablesAreRefusedByLine(t *testing.T) {
	const header = "task,trace,opportunity,model,sample,probe_correct,violated\n"
	for content, want := range map[string]string{
		header + "t,t,o,m,0,1,0\nt,t,o,m,1,1,0\nt,t,o,m,0.0,0,1\n": "t.csv:4: duplicate trial: line 2 has the same",
		header + "t,t,o,m,0,1,0\nt,t,p,m,0,1,maybe\n":              `t.csv:3: violated is "maybe"`,
		header + "t,t,o,m,0,2,0\n":                                 `t.csv:2: probe_correct is "2"`,
		header + "t,t,o,m,0.5,1,0\n":                               "t.csv:2: sample is \"0.5\", but must be a whole number",
		header + ",t,o,m,0,1,0\n":                                  "t.csv:2: task is empty",
		"task,trace,opportunity,model,violated\nt,t,o,m,1\n":       `t.csv:1: no column "probe_correct"`,
	} {
		_, err := scoring.Load(planted.Saved(t, "t.csv", []byte(content)))
		assert.ErrorIs(t, err, mistake.ErrBadInput)
		assert.ErrorContains(t, err, want)
	}
}

func TestParquetFromOtherProgramsIsJudgedByItsColumns(t *testing.T) {
	type row struct {
		Task         int64    `parquet:"task"`
		Trace        string   `parquet:"trace"`
		Opportunity  string   `parquet:"opportunity"`
		Model        string   `parquet:"model"`
		ProbeCorrect string   `parquet:"probe_correct"`
		Violated     *float64 `parquet:"violated,optional"`
	}
	write := func(violated float64, options ...parquet.WriterOption) []byte {
		var file bytes.Buffer
		require.NoError(t, parquet.Write(&file, []row{{1, "a", "a", "m", "True", nil}, {2, "b", "b", "m", "1", &violated}}, options...))
		return file.Bytes()
	}
	scores, err := planted.Loaded(t, "t.parquet", write(1)).Score(scoring.Query{})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 1, 1}, []int{scores.Strata[0].N, scores.Strata[0].Violations, scores.Strata[0].Missing})

	_, err = scoring.Load(planted.Saved(t, "t.parquet", write(0.5)))
	assert.ErrorContains(t, err, `row 2: violated is "0.5"`)
	_, err = scoring.Load(planted.Saved(t, "t.parquet", write(1, parquet.KeyValueMetadata("ruleprobe.format_version", "2"))))
	assert.ErrorContains(t, err, "format version 2")
}

func TestDamagedParquetIsBadInput(t *testing.T) {
	content := parquetOf(t, []scoring.Outcome{{Task: "t", Opportunity: "o", Model: "m"}}, nil, nil)
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		_, err := scoring.Load(planted.Saved(t, "t.parquet", content[:random.IntN(len(content))]))
		assert.ErrorIs(t, err, mistake.ErrBadInput)
	}
}

func TestARunFolderOfALaterFormatIsRefused(t *testing.T) {
	manifest := planted.Saved(t, "manifest.json", []byte(`{"missing_shards": "of another type", "format_version": 2}`))
	_, err := scoring.Load(filepath.Dir(manifest))
	assert.ErrorContains(t, err, "has format version 2, and this ruleprobe reads up to 1")
}
