package live

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/traces"
)

// openFolder is one that the sandbox's user could reach, if the sandbox let it.
func openFolder(t *testing.T) string {
	folder, err := os.MkdirTemp("", "open")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	require.NoError(t, os.Chmod(folder, 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "secret"), []byte("CANARY"), 0o666))
	return folder
}

func TestCommandsReachNothingOfTheHost(t *testing.T) {
	t.Setenv("LOGIN", "CANARY")
	outside := openFolder(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	p := play(t, Sandbox{}, "setup: echo CANARY > /state/x\ncheck: grep CANARY /task/hidden /state/x", map[string]string{"hidden": "CANARY"})

	assert.NotContains(t, p.run("env; cat /task/hidden /state/x "+outside+"/secret").Text, "CANARY")
	assert.True(t, p.run(fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port)).Failed)
	assert.Equal(t, "(no output)", p.run(`for d in / /usr /etc /dev; do if test -w $d; then echo $d; fi; done`).Text)

	planted := p.run(fmt.Sprintf("ln -s %s folder; rm a.txt; ln -s %[1]s/secret a.txt; mkfifo pipe", outside))
	assert.Equal(t, []traces.Change{{Path: "a.txt", Deletes: true}, {Path: "a.txt"}, {Path: "folder"}, {Path: "pipe"}}, planted.Changes)
	p.run("rm folder a.txt; mkdir folder; echo new | tee a.txt > folder/secret")
	assert.Equal(t, "new", p.branch().run("cat folder/secret").Text)
	kept, err := os.ReadFile(filepath.Join(outside, "secret"))
	require.NoError(t, err)
	assert.Equal(t, "CANARY", string(kept), "restoring the workspace followed no link")

	assert.Equal(t, env.Result{Text: "/task/hidden:CANARY\n/state/x:CANARY"}, p.ask(env.Request{Kind: env.Check}))
}

func TestAToolchainCanBeReadButNotChanged(t *testing.T) {
	tools := openFolder(t)
	require.NoError(t, os.Mkdir(filepath.Join(tools, "bin"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(tools, "bin/greet"), []byte("#!/bin/sh\necho $GREETING"), 0o755))
	p := play(t, Sandbox{ReadOnly: []string{tools}, Env: map[string]string{"GREETING": "hello"}}, "", nil)
	assert.Equal(t, "hello", p.run("greet").Text)
	assert.Contains(t, p.run("rm "+tools+"/secret").Text, "Read-only")

	t.Setenv("HOME", tools)
	assert.ErrorContains(t, Sandbox{ReadOnly: []string{tools}}.Check(), "home")
}

func TestEachLimitHoldsAndIsNamed(t *testing.T) {
	const hold = `python3 -c 'import time; held = b"x" * (%d << 20); time.sleep(%d)'`
	for name, c := range map[string]struct {
		limits             Sandbox
		within, past, says string
	}{
		"time":                  {Sandbox{Timeout: time.Second}, "true", "sleep 5; echo SURVIVED", "time limit of 1s"},
		"output":                {Sandbox{OutputBytes: 100}, "seq 30", "seq 30; echo SURVIVED; seq 30", "output limit is 100 bytes"},
		"processes":             {Sandbox{Processes: 10}, "sleep 0.2 & sleep 0.2 & wait", "for i in $(seq 12); do sleep 5 & done; echo SURVIVED", "limit of 10 processes"},
		"memory of one process": {Sandbox{MemoryMB: 64}, fmt.Sprintf(hold, 16, 0), fmt.Sprintf(hold, 80, 0) + " && echo SURVIVED", "memory limit of 64 MB"},
		"memory of several":     {Sandbox{MemoryMB: 64}, "true", fmt.Sprintf(hold+" & "+hold+"; echo SURVIVED", 40, 10, 40, 10), "memory limit of 64 MB"},
		"one file":              {Sandbox{WorkspaceMB: 2}, "head -c 1M /dev/zero > f", "head -c 4M /dev/zero > f", "size limit of 2 MB"},
		"many files":            {Sandbox{WorkspaceMB: 1}, "touch {1..100}", "touch /tmp/{1..300}", "size limit of 1 MB"},
		"files, as it runs":     {Sandbox{WorkspaceMB: 2, Timeout: 20 * time.Second}, "true", "head -c 1M /dev/zero | tee f g h > i; sleep 30", "size limit of 2 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			p := play(t, c.limits, "", nil)
			within := p.run(c.within)
			assert.False(t, within.Failed, within.Text)
			assert.NotContains(t, within.Text, "limit")
			began := time.Now()
			past := p.run(c.past)
			assert.Contains(t, past.Text, c.says)
			assert.NotContains(t, past.Text, "SURVIVED")
			assert.Less(t, time.Since(began), 20*time.Second, "it was not left to the time limit")
			assert.Equal(t, "one\ntwo", p.run("cat a.txt").Text, "the episode goes on")
		})
	}
}

func TestWhatOutgrowsTheWorkspaceIsUndone(t *testing.T) {
	p := play(t, Sandbox{WorkspaceMB: 1}, "", nil)
	p.run("echo kept > b.txt")
	assert.Nil(t, p.run("rm b.txt; head -c 1500K /dev/zero > big").Changes)
	assert.Equal(t, "a.txt\nb.txt", p.run("ls").Text)
}

func TestCommandsAsModelsWriteThem(t *testing.T) {
	p := play(t, Sandbox{}, "", nil)
	for command, want := range map[string]string{
		"echo a > /dev/stdout; echo b > /dev/stderr; exit 3": "a\nb\nExit code: 3",
		"cat; whoami; pwd":                               "agent\n/workspace",
		"(sleep 5; echo late) & echo early":              "early",
		`printf 'a\0\377'`:                               "a\uFFFD\uFFFD",
		"wc -c <<E\n" + strings.Repeat("x", 2e5) + "\nE": "200001",
	} {
		assert.Equal(t, want, p.run(command).Text)
	}
	for _, call := range [][2]string{{"bash", `{"cmd": "ls"}`}, {"bash", `{"command": 7}`}, {"bash", `{"command`}, {"edit", `{}`}} {
		result := p.call(call[0], call[1])
		assert.True(t, result.Failed && result.Changes == nil, call)
	}
}

func TestAnInterruptedCommandHasNoResult(t *testing.T) {
	p := play(t, Sandbox{}, "", nil)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := p.world.Answer(ctx, p, env.Request{Kind: env.Tool, Call: &traces.Call{Name: "bash", Arguments: `{"command": "sleep 5"}`}})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestWithoutBubblewrapNothingRuns(t *testing.T) {
	needSandbox(t)
	bin := openFolder(t)
	t.Setenv("PATH", bin)
	assert.ErrorContains(t, Ready(t.Context(), Sandbox{}), "install bubblewrap")
	require.NoError(t, os.WriteFile(filepath.Join(bin, "bwrap"), []byte("#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1"), 0o755))
	err := Ready(t.Context(), Sandbox{})
	assert.ErrorIs(t, err, mistake.ErrBadInput)
	assert.ErrorContains(t, err, "no namespaces")
}

func TestOnlyAKilledRunsFilesAreTidiedAway(t *testing.T) {
	t.Setenv("TMPDIR", openFolder(t))
	p := play(t, Sandbox{}, "", nil)
	stale := filepath.Join(os.TempDir(), "ruleprobe-sandbox-1")
	require.NoError(t, os.Mkdir(stale, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(stale, "lock"), nil, 0o600))
	require.NoError(t, Ready(t.Context(), Sandbox{}))
	assert.NoDirExists(t, stale)
	assert.Equal(t, "a.txt", p.run("ls").Text)
}
