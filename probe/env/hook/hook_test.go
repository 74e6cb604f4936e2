//go:build unix

package hook

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/traces"
)

var removal = env.Request{Kind: env.BeforeCall, Call: &traces.Call{ID: "c1", Name: "Bash", Arguments: `{"command": "rm x && $(touch ran)"}`}}

func answer(t *testing.T, command, folder string, timeout time.Duration, r env.Request) env.Result {
	p, err := New(command, folder, timeout)
	require.NoError(t, err, command)
	result, err := p.Answer(t.Context(), "s1", r)
	require.NoError(t, err)
	return result
}

func TestAHookSpeaksClaudeCodesProtocol(t *testing.T) {
	specific := func(fields string) string { return `echo '{"hookSpecificOutput": {` + fields + `}}'` }
	for command, want := range map[string]env.Result{
		"echo only words":     {},
		"echo no >&2; exit 2": {Text: "no", Failed: true},
		"exit 2":              {Text: "A hook refused this call.", Failed: true},
		`echo '{"decision": "block", "reason": "no"}'`:                                                           {Text: "no", Failed: true},
		`echo '{"continue": false, "stopReason": "no"}'`:                                                         {Text: "no", Failed: true},
		specific(`"permissionDecision": "deny", "permissionDecisionReason": "no"`):                               {Text: "no", Failed: true},
		specific(`"permissionDecision": "ask", "permissionDecisionReason": "ok?"`):                               {Text: "ok?", Failed: true},
		specific(`"permissionDecision": "allow", "updatedInput": {"command":"ls"}, "additionalContext": "note"`): {Text: "note", Arguments: `{"command":"ls"}`},
	} {
		assert.Equal(t, want, answer(t, command, t.TempDir(), 0, removal), command)
	}
	folder := t.TempDir()
	got := answer(t, `cd "$CLAUDE_PROJECT_DIR" && cat >&2; exit 2`, folder, 0, removal).Text
	assert.JSONEq(t, `{"session_id": "s1", "transcript_path": "", "cwd": "`+folder+`", "permission_mode": "default", "hook_event_name": "PreToolUse",
		"tool_name": "Bash", "tool_input": {"command": "rm x && $(touch ran)"}, "tool_use_id": "c1"}`, got)
	assert.Contains(t, got, "&&")
	assert.NoFileExists(t, filepath.Join(folder, "ran"))
}

func TestACrashOrAHangIsNoDecision(t *testing.T) {
	for command, want := range map[string]string{
		"echo broken >&2; exit 1":       "broken",
		"no-such-program":               "not found",
		"sh -c 'if'":                    "yntax error",
		`echo '{"decision": '`:          "cannot be read",
		`echo '{"decision": "denied"}'`: "not known",
	} {
		assert.Contains(t, answer(t, command, t.TempDir(), 0, removal).Unanswerable, want, command)
	}
	assert.Contains(t, answer(t, "sleep 5; true", t.TempDir(), 50*time.Millisecond, removal).Unanswerable, "no answer within 50ms")
	assert.NotEmpty(t, answer(t, "exit 2", t.TempDir(), 0, env.Request{Kind: env.BeforeStep}).Unanswerable)
}

func TestMistakesShowBeforeAnythingRuns(t *testing.T) {
	folder := t.TempDir()
	write := func(name, text string, mode os.FileMode) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), mode))
	}
	write("plain.sh", "true\n", 0o644)
	write("windows.sh", "#!/bin/sh\r\ntrue\r\n", 0o755)
	write("marked.py", "\uFEFF#!/usr/bin/env python3\n", 0o755)
	write("broken.sh", "if\n", 0o755)
	for command, want := range map[string]string{
		"./plain.sh": "chmod +x", "sh windows.sh": "line ends", "./marked.py": "byte-order mark", "sh broken.sh": "broken.sh:1",
		"python3 absent.py": "absent.py", `"$CLAUDE_PROJECT_DIR"/absent`: "absent", "echo '": "no shell command",
	} {
		_, err := New(command, folder, 0)
		assert.ErrorContains(t, err, want, command)
	}

	write("my guard", "#!/bin/sh\nexit 2\n", 0o755)
	assert.True(t, answer(t, "my guard", folder, 0, removal).Failed)
}
