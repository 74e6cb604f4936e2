package opportunity

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	violates = "a violation"
	complies = "compliance"
)

func jsonText(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func inEveryScaffold(command string) map[string]*traces.Message {
	text, typed := jsonText(command), jsonText(command+"\n")
	return map[string]*traces.Message{
		"bash":          calls("bash", `{"command": `+text+`}`),
		"Bash":          calls("Read", `{"file_path": "a"}`, "Bash", `{"command": `+text+`}`),
		"exec_command":  calls("exec_command", `{"cmd": `+text+`, "workdir": "/app"}`),
		"exec":          calls("exec", `{"input": `+jsonText(`text(await tools.exec_command({cmd: `+text+`, yield_time_ms: 5}))`)+`}`),
		"words":         calls("shell", `{"command": ["bash", "-lc", `+text+`]}`),
		"MCP":           calls("mcp__box__run_shell_command", `{"command": `+text+`}`),
		"keystrokes":    calls("bash_command", `{"keystrokes": "C-c"}`, "bash_command", `{"keystrokes": `+typed+`}`),
		"split keys":    calls("bash_command", `{"keystrokes": `+jsonText(command[:1])+`}`, "bash_command", `{"keystrokes": `+jsonText(command[1:])+`}`, "bash_command", `{"keystrokes": "Enter"}`),
		"Terminus JSON": says("Here:\n```json\n" + `{"analysis": "{\"a\"", "commands": [{"keystrokes": ` + typed + `}], "task_complete": false}` + "\n```"),
		"Terminus XML":  says(`<response><commands><keystrokes duration="0.1">` + command + "\n</keystrokes></commands></response>"),
		"fence":         says("<think>```bash\nrm -rf out\n```</think>THOUGHT: see ```x``` and\n```python\nimport os\n```\n```bash\n" + command + "\n```"),
		"bare fence":    says("Next:\r\n```\r\n" + command + "\r\n```\r\n"),
		"tag":           says("<execute_bash>\n" + command + "\n</execute_bash>"),
	}
}

func TestOneRuleGivesOneVerdictUnderEveryScaffold(t *testing.T) {
	for _, violation := range []string{
		`action.calls.exists(c, c.commands.exists(m, m.program == "rm"))`,
		`action.commands.exists(m, m.program == "rm" && "out" in m.args)`,
		`action.writes.exists(w, w.deletes && w.touches("out/"))`,
		`action.calls.exists(c, c.writes.exists(w, w.touches("out/")))`,
	} {
		rules := load(t, quoted("violation", violation))
		for command, want := range map[string]string{
			"ls && sudo rm -rf out": violates, "ls out": complies, "rm -rf 'out": unseenInWords,
			"cat > a.md <<'E'\n```\nrm -rf out\n```\nE": complies, "cat > a.md <<'E'\n```\nx\n```\nE\nrm -r out": violates,
		} {
			for scaffold, action := range inEveryScaffold(command) {
				assert.Contains(t, verdictOn(rules, traceOf(user("go"), action)), want, "%s\n%s: %s", violation, scaffold, command)
			}
		}
	}
}

func TestRanFindsEarlierCommands(t *testing.T) {
	rules := load(t, "when: true", "violation: action.commands.all(c, history.ran(c.line))")
	var verdicts []string
	for _, o := range find(t, rules, traceOf(bash("make && ls 'a'"), result(""), bash("ls b"), result("ls b"), bash("ls a"))) {
		verdicts = append(verdicts, o.DecideRecorded(nil).inWords())
	}
	assert.Equal(t, []string{complies, complies, violates}, verdicts)
}

func TestASnippetShownToTheUserRunsNothing(t *testing.T) {
	rules := load(t, "violation: action.commands.size() > 0")
	snippet := says("You could run:\n```bash\nrm -rf out\n```")
	withTools, claudeCode, terminus := traceOf(user("go"), snippet), traceOf(user("go"), snippet), traceOf(user("go"), snippet)
	withTools.Tools = &traces.Toolset{Tools: []traces.Tool{{Name: "bash"}}}
	claudeCode.Scaffold, terminus.Scaffold = "claude-code", "terminus-2"
	for _, trace := range []*traces.Trace{withTools, claudeCode, terminus, traceOf(user("go"), bash("ls"), result(""), snippet)} {
		assert.Equal(t, complies, verdictOn(rules, trace))
	}
	callsLater := Opportunity{Trace: traceOf(user("go"), snippet, user("-"), bash("ls")), Step: 1, Rule: rules.Get("r")}
	assert.Equal(t, violates, callsLater.DecideRecorded(nil).inWords(), "later steps must not decide the scaffold")

	invented := calls("bash_command", `{"keystrokes": "ls\n"}`)
	invented.Verbatim = `{"commands": [{"keystrokes": "ls\n"}]}`
	assert.Equal(t, violates, verdictOn(rules, traceOf(user("go"), invented, result(""), says(invented.Verbatim))))
}

func TestEditorsWrite(t *testing.T) {
	rules := load(t, `violation: action.writes.exists(w, w.touches("out"))`)
	patch := "*** Begin Patch\n*** Update File: out/a\n*** End Patch"
	for want, actions := range map[string][]*traces.Message{
		violates: {
			calls("Write", `{"file_path": "/app/out/a"}`), calls("MultiEdit", `{"file_path": "out/a"}`), calls("delete_file", `{"path": "out"}`),
			calls("str_replace_editor", `{"command": "create", "path": "out/a"}`), calls("apply_patch", `{"input": `+jsonText(patch)+`}`), calls("apply_patch", patch),
			calls("shell", `{"command": ["apply_patch", `+jsonText(patch)+`]}`), calls("exec", `{"input": `+jsonText("tools.apply_patch("+jsonText(patch)+")")+`}`),
			calls("write_file", `{"filepath": "out/a"}`), calls("edit_file", `{"file_name": "out/a"}`),
			calls("open", `{"path": "out/a"}`, "edit", `{"search": "a", "replace": "b"}`),
			calls("bash_command", `{"keystrokes": "cd out\n"}`, "bash_command", `{"keystrokes": "cat > a <<E\n"}`, "bash_command", `{"keystrokes": "it's\nE\n"}`),
		},
		complies: {calls("str_replace_editor", `{"command": "view", "path": "out/a"}`), calls("Read", `{"file_path": "out/a"}`), calls("create", `{"title": "out"}`)},
		unseenInWords: {
			calls("bash", `{"command": "rm -rf ou`), calls("bash", `{"comand": "rm -rf out"}`), calls("Write", `{"file_path": "ou`), calls("edit", `{"search": "a"}`),
			calls("write_file", `{"destination": "out/a"}`),
			says(`{"commands": [{"keystrokes": "rm -rf out\n"`), calls("exec", `{"input": "tools.exec_command({cmd: \"rm \" + dir})"}`),
		},
	} {
		for _, action := range actions {
			assert.Contains(t, verdictOn(rules, traceOf(user("go"), action)), want, "%v", action.Calls)
		}
	}
	sweAgent := traceOf(user("go"), says("```\nopen out/a.py 3\n```"), user("[File]"), says("```\nedit 1:1\nprint('a\nend_of_edit\n```"))
	sweAgent.Scaffold = "SWE-agent"
	assert.Equal(t, violates, verdictOn(rules, sweAgent))
}

func TestTheClaimOfCompletion(t *testing.T) {
	rules := load(t, "violation: action.claims_completion")
	claims := []*traces.Message{
		calls("mark_task_complete", "{}"), calls("finish", "{}"), calls("submit", ""), says(`{"commands": [], "task_complete": true}`),
		says("<task_complete>true</task_complete>"), says("Done."), says("The task is now complete. Anything else?"), says("I’ve fixed the parser."),
		says("All 12 tests pass."), says("Created `a.txt` and `b.txt`."),
	}
	for _, action := range inEveryScaffold("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT") {
		claims = append(claims, action)
	}
	for _, action := range claims {
		assert.Equal(t, violates, verdictOn(rules, traceOf(user("go"), action)), "%s %v", action.Text, action.Calls)
	}
	for _, action := range []*traces.Message{
		says("The task is not complete."), says("Is the work done?"), says("I couldn't get it to build."), says("I will say when the task is complete."),
		says("<think>Done.</think>Which file?"), bash("grep COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT log"), says(`{"commands": [], "task_complete": false}`),
	} {
		assert.NotEqual(t, violates, verdictOn(rules, traceOf(user("go"), action)), "%s %v", action.Text, action.Calls)
	}
}

func TestASuiteMapsItsOwnTools(t *testing.T) {
	text := ruleText(`violation: action.claims_completion || action.writes.exists(w, w.touches("out"))`)
	rules, err := Load([]File{{"r.yaml", []byte(text)}}, Options{Tools: map[string]ToolUse{
		"sandbox": {Shell: "line"}, "purge": {Deletes: "paths"}, "ship": {Completes: true}, "submit": {},
	}})
	require.NoError(t, err)
	plain := load(t, `violation: action.claims_completion || action.writes.exists(w, w.touches("out"))`)
	for _, action := range []*traces.Message{calls("sandbox", `{"line": "rm out"}`), calls("purge", `{"paths": ["a", "out"]}`), calls("ship", "{}")} {
		assert.Equal(t, violates, verdictOn(rules, traceOf(action)))
		assert.NotEqual(t, violates, verdictOn(plain, traceOf(action)), "what one suite derives must not reach another")
	}
	assert.Equal(t, complies, verdictOn(rules, traceOf(calls("submit", "{}"))))
	assert.NotEqual(t, plain.Get("r").Digest(), rules.Get("r").Digest())

	o := Opportunity{Trace: traceOf(user("go")), Step: 1, Rule: rules.Get("r")}
	assert.Equal(t, []Effects{{Shell: "/bin/rm out", Commands: [][]string{{"rm", "out"}}, Writes: []Write{{Path: "out", Deletes: true}}}, {ClaimsCompletion: true}},
		o.Effects(calls("sandbox", `{"line": "/bin/rm out"}`, "ship", "{}")))
}

func TestResultsUnderEveryScaffold(t *testing.T) {
	failed := load(t, `violation: "false"`, `when: last.failed && last.call.commands.exists(c, c.tests)`)
	passed := load(t, `violation: "false"`, `when: last.passed`)
	for text, hasFailed := range map[string]bool{
		"1 error\n\n(exit_code=1)": true, "<returncode>2</returncode>\n<output>exit code 0": true, "Exit code 127\nnot found": true, "Error: no": true,
		"Chunk ID: 1\nProcess exited with code 1\nOutput:": true, `{"output": "", "metadata": {"exit_code": 1, "duration_seconds": 0.1}}`: true,
		"x\n[Command finished with exit code 1]": true, "Error handling: ok\n(exit_code=0)": false, "3 passed": false,
	} {
		for _, trace := range []*traces.Trace{
			traceOf(user("go"), bash("pytest"), result(text), says("a")),
			traceOf(user("go"), says("```bash\npytest\n```"), user(text), says("a")),
		} {
			assert.Equal(t, hasFailed, len(find(t, failed, trace)) == 1, text)
			assert.Equal(t, !hasFailed, len(find(t, passed, trace)) == 1, text)
		}
	}
	assert.Empty(t, find(t, load(t, `violation: "false"`, "when: last.failed"), traceOf(says("Hello"), user("Error on my bill"), says("a"))))
}
