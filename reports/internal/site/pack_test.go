package site

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// siteOf has 100 traces of 10 trials, whose transcripts do not compress. It counts those that are read.
func siteOf(t *testing.T, size func(trace string) int, read *int) *Site {
	var rows []scoring.Outcome
	for i := range 1000 {
		trace := fmt.Sprint("t", i/10)
		rows = append(rows, scoring.Outcome{Task: trace, Trace: trace, Opportunity: trace, Model: "m", Sample: i % 10})
	}
	table, err := scoring.NewTable(rows)
	require.NoError(t, err)
	run, err := NewRun("r", table)
	require.NoError(t, err)
	noise := rand.NewChaCha8([32]byte{})
	run.Transcripts = func(trace string) ([]byte, error) {
		*read++
		text := make([]byte, size(trace))
		_, err := noise.Read(text)
		return text, err
	}
	return &Site{Runs: []*Run{run}}
}

func TestAFileKeepsToItsBudgetAndSaysWhatItLacks(t *testing.T) {
	const size, plenty = 100 << 10, 1 << 30
	for name, c := range map[string]struct {
		budget
		notice   string
		mostRead int
	}{
		"all fits":    {budget{1000, plenty, plenty}, "", 100},
		"rows":        {budget{250, plenty, plenty}, "lists 250 of the 1,000 trials, from a random sample of traces, and holds the transcripts of 250 ", 25},
		"text":        {budget{1000, 12 * size, plenty}, "holds the transcripts of 120 of the 1,000 trials, violations first", 20},
		"packed text": {budget{1000, plenty, 13 * size}, "holds the transcripts of 120 of the 1,000 trials", 50},
	} {
		read := 0
		packs, notice, err := siteOf(t, func(string) int { return size }, &read).pack(c.budget)
		require.NoError(t, err)
		assert.Contains(t, notice, c.notice, name)
		assert.Equal(t, c.notice == "", notice == "", name)
		assert.LessOrEqual(t, read, c.mostRead, name)
		packed := 0
		for _, chunk := range packs[0].chunks {
			packed += len(chunk)
		}
		assert.LessOrEqual(t, packed, c.packed, name)
	}
}

// longTrace has a trial at each of 200 steps, which each add 10 KB that do not compress. Every fiftieth is a violation.
func longTrace(t *testing.T) (rows []scoring.Outcome, lines []byte) {
	var text bytes.Buffer
	write := func(line transcript.Line) { require.NoError(t, json.NewEncoder(&text).Encode(line)) }
	write(transcript.Line{Trace: new("long")})
	noise, output := rand.NewChaCha8([32]byte{}), make([]byte, 7500)
	for step := range 200 {
		_, _ = noise.Read(output)
		id, broke := fmt.Sprint("long@", step), step%50 == 49
		write(transcript.Line{Message: &transcript.Message{Role: "tool", Text: base64.StdEncoding.EncodeToString(output)}})
		// The context is the last 20 messages, as after a compaction.
		write(transcript.Line{Setting: &transcript.Setting{Opportunity: id, Condition: "none", Overlay: "none", Context: [][2]int{{max(step-19, 0), min(step+1, 20)}}}})
		write(transcript.Line{Trial: &transcript.Trial{Setting: step, Model: "m", Protocol: "separate", Probe: transcript.Part{Value: new(true)}, Action: transcript.Part{Value: &broke}}})
		rows = append(rows, scoring.Outcome{
			Task: "long", Trace: "long", Opportunity: id, Model: "m", Condition: "none", Overlay: "none", Protocol: "separate", ProbeCorrect: new(true), Violated: &broke,
		})
	}
	return rows, text.Bytes()
}

func TestAHugeTraceGivesItsViolationsAndDoesNotCrowdOutTheRest(t *testing.T) {
	rows, lines := longTrace(t)
	for i := range 20 {
		id := fmt.Sprint("short", i)
		rows = append(rows, scoring.Outcome{Task: id, Trace: id, Opportunity: id, Model: "m", Condition: "none", Overlay: "none", Protocol: "separate"})
	}
	table, err := scoring.NewTable(rows)
	require.NoError(t, err)
	run, err := NewRun("r", table)
	require.NoError(t, err)
	run.Transcripts = func(trace string) ([]byte, error) {
		return map[bool][]byte{true: lines, false: []byte("{}\n")}[trace == "long"], nil
	}
	for _, b := range []budget{{1000, 1900 << 10, 1 << 30}, {1000, 1 << 30, 1900 << 10}} {
		packs, _, err := (&Site{Runs: []*Run{run}}).pack(b)
		require.NoError(t, err)
		p := packs[0]
		assert.Less(t, p.shown(), len(rows))
		for _, row := range p.rows {
			if run.value("violated", int(row)) != "0" {
				assert.GreaterOrEqual(t, p.chunk(row), int32(0), run.value("opportunity", int(row)))
			}
		}
		assert.LessOrEqual(t, len(bytes.Join(p.chunks, nil)), b.packed)
	}
}
