package site

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		"rows":        {budget{250, plenty, plenty}, "lists 250 of the 1,000 trials and holds the transcripts of 250 ", 25},
		"text":        {budget{1000, 12 * size, plenty}, "holds the transcripts of 120 of the 1,000 trials, from a random sample", 20},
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

func TestOneHugeTraceDoesNotCrowdOutTheRest(t *testing.T) {
	s := siteOf(t, func(trace string) int { return map[bool]int{true: 2 << 20, false: 100}[trace == "t7"] }, new(int))
	for _, b := range []budget{{1000, 1 << 20, 1 << 30}, {1000, 1 << 30, 1 << 20}} {
		_, notice, err := s.pack(b)
		require.NoError(t, err)
		assert.Contains(t, notice, "transcripts of 990 of")
	}
}
