//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnInterruptedConvertLeavesTheOldFileAndNoDraft(t *testing.T) {
	folder := t.TempDir()
	out := filepath.Join(folder, "all.jsonl")
	require.NoError(t, os.WriteFile(out, []byte("old"), 0o600))
	cmd := exec.CommandContext(t.Context(), "ruleprobe", "convert", "/dev/stdin", "--out", out)
	_, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	files := func() int {
		entries, _ := os.ReadDir(folder)
		return len(entries)
	}
	require.Eventually(t, func() bool { return files() == 2 }, time.Minute, 10*time.Millisecond, "no draft was begun")
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	assert.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
	assert.Equal(t, 1, files())
	kept, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Equal(t, "old", string(kept))
}
