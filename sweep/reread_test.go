package sweep

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

func TestASavedReplyOfTwoChoicesIsReadWhole(t *testing.T) {
	server, entry := served(t, func(*strictserver.Request) strictserver.Answer { return strictserver.Answer{Text: rightAnswer} })
	s, first, second := fixture(t, 1, entry), outFolder(t), outFolder(t)
	s.Probes = allProbes
	mustRun(t, s, first)

	// The second folder's journal holds only what the first choice said, beside the raw reply.
	stopped, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := Run(stopped, s, Options{Out: second, Planned: func(*Plan) { stop() }})
	require.Error(t, err)
	from, err := journal.OpenToRead(filepath.Join(first, folder.JournalFile))
	require.NoError(t, err)
	var lines []byte
	for record, err := range from.Replies() {
		require.NoError(t, err)
		if record.Purpose == model.Action {
			record.Reply.Raw = []byte(`{"choices":[{"message":{"content":"On it."}},` +
				`{"message":{"tool_calls":[{"function":{"name":"bash","arguments":{"command":"rm -r out"}}}]}}]}`)
		}
		line, err := record.Encode()
		require.NoError(t, err)
		lines = append(lines, line...)
	}
	require.NoError(t, from.Close())
	require.NoError(t, os.WriteFile(filepath.Join(second, folder.JournalFile), lines, 0o600))

	assert.Equal(t, "right/broke", brief(rowsOf(t, mustRun(t, s, second))[0]))
	assert.Equal(t, 2, server.Totals().Requests)
}
