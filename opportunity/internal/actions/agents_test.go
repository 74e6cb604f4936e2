package actions

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheToolsOfCodingAgentsAreSeenToWrite(t *testing.T) {
	const patch = `*** Begin Patch\n*** Update File: out/a\n@@\n-a\n+b\n*** End Patch`
	for _, call := range [][2]string{
		{"run_shell_command", `{"command": "rm a", "dir_path": "out"}`},
		{"replace", `{"file_path": "out/a", "old_string": "a", "new_string": "b"}`},
		{"edit", `{"filePath": "out/a", "oldString": "a", "newString": "b"}`},
		{"patch", `{"patchText": "` + patch + `"}`},
		{"apply_patch", `{"patchText": "` + patch + `"}`},
		{"Shell", `{"command": "rm a", "working_directory": "out"}`},
		{"StrReplace", `{"path": "out/a", "old_string": "a", "new_string": "b"}`},
		{"Delete", `{"path": "out/a"}`},
		{"EditNotebook", `{"target_notebook": "out/a", "new_string": "b"}`},
		{"write_bash", `{"shellId": "0", "input": "rm out/a"}`},
		{"create", `{"path": "out/a", "file_text": "b"}`},
		{"replace_string_in_file", `{"filePath": "out/a", "oldString": "a", "newString": "b"}`},
		{"edit", `{"path": "out/a", "edits": [{"oldText": "a", "newText": "b"}]}`},
		{"Execute", `{"command": "rm out/a", "riskLevel": "low"}`},
		{"ApplyPatch", `{"input": "` + patch + `"}`},
	} {
		writes := lastEvent("", calling(call[0], call[1])).Action().Writes
		require.Len(t, writes, 1, call)
		assert.Equal(t, "out/a", writes[0].Path, call)
	}
}

func TestTheExitCodesOfCodingAgents(t *testing.T) {
	for text, want := range map[string]*int{
		"no\n<shellId: 0 completed with exit code 2>":                                  new(2),
		"ok\n\n[Process exited with code 0]":                                           new(0),
		"Output: no\nExit Code: 1\nProcess Group PGID: 7":                              new(1),
		"Exit Code: 3\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7": new(3),
		"Output: Exit Code: 1\nis what the manual says\nProcess Group PGID: 7":         nil,
	} {
		assert.Equal(t, want, lastEvent("", running("bash", "ls"), output(text)).ExitCode(), text)
	}
}
