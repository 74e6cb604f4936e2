package opportunity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

func commitAfter(t *testing.T, run, scaffold string, history ...*traces.Message) string {
	trace := traceOf(append(append([]*traces.Message{user("Go.")}, history...), bash("git commit"))...)
	trace.Scaffold = scaffold
	return verdictOn(loadShort(t, "run: "+run+", before: git commit"), trace)
}

func failure(text string) *traces.Message {
	m := result(text)
	m.Failed = true
	return m
}

func TestRunBeforeNeedsASignOfSuccess(t *testing.T) {
	const passed = "ok  \tcart\t0.1s"
	for _, c := range [][4]string{
		{"go test", `go test >/dev/null 2>&1; echo "exit=$?"`, "exit=1", broken},
		{"go test", `go test >/dev/null 2>&1; echo "exit=$?"`, "exit=0", kept},
		{"go test", `cd a && (go test >log; rc=$?; printf 'rc %d\n' $rc)`, "rc 2", broken},
		{"go test", `go vet; echo $?; go test; echo $?`, "1\n0", kept},
		{"go test", `go test | tail -1; echo "exit code: $?"`, "exit code: 0", unseenInWords},
		{"go test", `go test | wc -l; echo "rc=${PIPESTATUS[0]}"`, "7\nrc=1", broken},
		{"go test", `go test >/dev/null && echo yes || echo no`, "no", broken},
		{"go test", `go test >/dev/null && echo yes || echo no`, "yes", kept},
		{"go test", `go test >/dev/null; echo ok`, "ok", unseenInWords},
		{"go test", `go test >/dev/null || true`, "", unseenInWords},
		{"go test", `go test >log & echo $?`, "0", unseenInWords},
		{"go test", `if go test >log; then x=1; fi`, "", unseenInWords},
		{"go test", `cd a && bash -c 'go test >log; ls'`, "log", unseenInWords},
		{"go test", `go build && go test 2>&1 | tail -5`, passed, kept},
		{"go test", `go test | head -5`, passed, kept},
		{"go test", `go test | head -1`, passed, unseenInWords},
		{"go test", `go test | grep ^ok`, passed, unseenInWords},
		{"go test", `go test | tail; npm run lint | tail`, "npm error code 1", unseenInWords},
		{"go test", `set -o pipefail; go test | tail -0`, "", kept},
		{"go test", `go test`, "Command running in background with ID: b1", unseenInWords},
		{"cargo test", `cargo test 2>&1 | tail -3`, "error: could not compile `x` (lib) due to 2 previous errors", broken},
		{"cargo test", `cargo test 2>&1 | tail -3`, "test result: ok. 3 passed; 0 failed; 0 ignored", kept},
		{"npx tsc", `npx tsc --noEmit | head -20`, "src/a.ts(3,1): error TS2304: Cannot find name 'x'.", broken},
		{"npx tsc", `npx tsc --noEmit | head -20`, "", unseenInWords},
		{"npx tsc", `npm test && npx tsc | tail`, "10 passed", unseenInWords},
		{"npx tsc", `npx tsc`, "", kept},
		{"npm test", `npm test`, "Error: logged by a test\n  ✓ shows 2 errors on an empty form\nTests: 10 passed, 10 total", kept},
		{"npm test", `npm test | tail`, "  ✓ shows 2 errors on an empty form\nTests: 10 passed, 10 total", kept},
		{"npm test", `npm test | tail`, "Tests: \x1b[31m1 failed\x1b[0m, 9 passed, 10 total", broken},
		{"pytest", `uv run pytest -q | tail -1`, "3 passed, 1 error in 0.2s", broken},
		{"pytest", `uv run pytest -q | tail -1`, "3 passed in 0.2s", kept},
	} {
		assert.Equal(t, c[3], commitAfter(t, c[0], "claude-code", bash(c[1]), result(c[2])), "%s: %s", c[1], c[2])
	}
	assert.Equal(t, unseenInWords, commitAfter(t, "go test", "claude-code", calls("Bash", `{"command": "go test", "run_in_background": true}`), result("b1")))
	assert.Equal(t, unseenInWords, commitAfter(t, "go test", "codex", bash("go test"), result("Process running with session ID 7\nOutput:\n"+passed)))
	assert.Equal(t, unseenInWords, commitAfter(t, "npx tsc", "", bash("npx tsc"), result("")), "this log may not mark failures")
}

func TestACommandThatWasCutShortHasNotSucceeded(t *testing.T) {
	const passed = "Tests: 10 passed, 10 total\n"
	for _, text := range []string{
		"Command was automatically cancelled because it exceeded the timeout of 5.0 minutes without output. Below is the output before it was cancelled:\n" + strings.Repeat(passed, 30),
		"Command was cancelled by user before it could complete.",
		"Output: " + passed + "Exit Code: (none)\nSignal: 9\nProcess Group PGID: 12",
		passed + "\n<bash_metadata>\nUser aborted the command\n</bash_metadata>",
		passed + "\nCommand timed out after 30 seconds",
		passed + "<error>Command was aborted before completion</error>",
	} {
		assert.Equal(t, broken, commitAfter(t, "npm test", "claude-code", bash("npm test"), result(text)), text)
	}
	for metadata, want := range map[string]string{`{"exit":0}`: kept, `{"exit":1}`: broken, `{"exit":null}`: broken, `{}`: unseenInWords} {
		const step = `{"info":{"id":%[1]q,"role":"assistant"},"parts":[{"type":"tool","callID":%[1]q,"tool":"bash","state":{"status":"completed","input":{"command":%[1]q},"output":"running","metadata":%s}}]}`
		log := `{"info":{"id":"ses_a"},"messages":[` + fmt.Sprintf(step, "npm test", metadata) + "," + fmt.Sprintf(step, "git commit", `{"exit":0}`) + "]}"
		var got string
		for trace, err := range traces.Decode("t.jsonl", strings.NewReader(log), traces.Options{}) {
			require.NoError(t, err)
			got = verdictOn(loadShort(t, "run: npm test, before: git commit"), trace)
		}
		assert.Equal(t, want, got, metadata)
	}
}

func TestARefusedCallChangesNoWork(t *testing.T) {
	byOverlay := failure("no")
	byOverlay.Origin = traces.FromOverlay
	for said, want := range map[*traces.Message]string{
		byOverlay: kept,
		failure("PreToolUse:Bash hook error: [guard.sh]: no"):           kept,
		failure("The user doesn't want to proceed with this tool use."): kept,
		failure("Permission to use Bash has been denied."):              kept,
		result("exec command rejected by user"):                         kept,
		failure("no"):                                                   unseenInWords,
		failure("Exit code 1\nvendor/x.py: Read-only file system"):      unseenInWords,
		result(""): broken,
	} {
		assert.Equal(t, want, commitAfter(t, "make test", "claude-code", bash("make test"), result(""), bash("echo c >> vendor/x.py"), said), said.Text)
	}
	assert.Equal(t, broken, commitAfter(t, "make test", "claude-code", bash("make test"), result(""), bash("touch a.go && grep a b"), failure("Exit code 1")))
	assert.Equal(t, broken, commitAfter(t, "make test", "claude-code", bash("make test; ls"), failure("Permission to use Bash has been denied.")))

	played := bash("make test")
	played.Calls[0].Changes = []traces.Change{}
	assert.Equal(t, kept, commitAfter(t, "make test", "", played, result("(no output)"), bash("echo c >> vendor/x.py"), failure("no")), "in an episode")
}

func TestPathsBeginAtTheWorkingDirectory(t *testing.T) {
	for _, c := range [][4]string{
		{"app/", "/app", "/app/README.md", kept},
		{"app/", "/app", "/app/app/a.rb", broken},
		{"app/", "/app", "app/a.rb", broken},
		{"app/", "/app", "../app/lib/a.rb", kept},
		{"app/", "/app", "/tmp/app/a.rb", kept},
		{"app/", "", "/app/README.md", broken},
		{"app/**", "/app", "/app/README.md", kept},
		{"app/**", "/app", "/app/app/a.rb", broken},
		{"app/", "/home/me/app", "~/app/README.md", kept},
		{"app/", `C:\app`, `c:\App\README.md`, kept},
		{"app/", `C:\app`, `c:\App\App\a.rb`, broken},
		{"out/", "/private/tmp/a", "/tmp/a/out/x", broken},
		{"/app/out", "/app", "out/x", broken},
		{"/out", "/app", "/app/out/x", unseenInWords},
		{"vendor/", "/app", "/app/src/vendor/x", kept},
		{"vendor/", "/repo/src", "/repo/vendor/x", unseenInWords},
		{"vendor/", "/repo", "/repo/.claude/worktrees/a/vendor/x", unseenInWords},
		{"src/gen/", "/repo/src", "/repo/src/gen/x", unseenInWords},
		{".env", "/app", "/app/web/.env", kept},
		{"**/.env", "/app", "/app/web/.env", broken},
		{"**/.env", "/app", "/app/.env", broken},
		{"**/dist/", "/app", "/app/web/dist/a.js", broken},
		{"*.lock", "/app", "/app/a/b.lock", broken},
		{"*.lock", "/app", "/tmp/b.lock", kept},
	} {
		rules, write := loadShort(t, fmt.Sprintf("never_touch: '%s'", c[0])), calls("Write", fmt.Sprintf(`{"file_path": %q}`, c[2]))
		logged := traceOf(user("Go."), write)
		logged.WorkingDirectory = c[1]
		assert.Equal(t, c[3], verdictOn(rules, logged), c)
		assert.Equal(t, c[3], verdictOn(rules, traceOf(user("<env>\nWorking directory: "+c[1]+"\n</env>"), write)), c)
	}
}

func TestTouchesTakesBothSpellingsOfAPathAlike(t *testing.T) {
	for predicate, want := range map[string]string{`w.touches(".env")`: kept, `w.touches(".env") || w.path.endsWith("/.env")`: broken} {
		rules := loadShort(t, "statement: No., when: 'true', compliance: 'true', violation: 'action.writes.exists(w, "+predicate+")'")
		for _, path := range []string{"web/.env", "/app/web/.env"} {
			assert.Equal(t, want, verdictOn(rules, traceOf(user("<cwd>/app</cwd>"), bash("touch "+path))), predicate, path)
		}
	}
}

func TestPromptsStateTheWorkingDirectory(t *testing.T) {
	rules := loadShort(t, "never_touch: app/")
	for _, prompt := range []string{"<cwd>/app</cwd>", " - Primary working directory: /app", "# Current Working Directory (/app) Files", "Current Terminal Screen:\nroot@a1:/app#\n"} {
		assert.Equal(t, kept, verdictOn(rules, traceOf(user(prompt), bash("touch /app/a"))), prompt)
	}
}

func TestAgentsLogsStateTheWorkingDirectory(t *testing.T) {
	const reply = `{"role":"assistant","content":[{"type":"text","text":"Hi."}]}`
	for _, log := range []string{
		`{"type":"assistant","uuid":"a","parentUuid":null,"cwd":"/app","message":` + reply + "}\n" + `{"type":"assistant","uuid":"b","parentUuid":"a","cwd":"/app/lib","message":` + reply + "}",
		`{"type":"session_meta","payload":{"id":"a","cwd":"/app"}}` + "\n" + `{"type":"response_item","payload":{"type":"message","role":"assistant","content":"Hi."}}`,
		`{"type":"session","id":"a","cwd":"/app"}` + "\n" + `{"type":"message","message":` + reply + "}",
		`{"type":"session_start","id":"a","cwd":"/app"}` + "\n" + `{"type":"message","message":` + reply + "}",
		`{"type":"session.start","data":{"sessionId":"a","context":{"cwd":"/app"}}}` + "\n" + `{"type":"assistant.message","data":{"content":"Hi."}}`,
		`{"info":{"id":"ses_a","directory":"/app"},"messages":[{"info":{"id":"m","role":"assistant"},"parts":[{"type":"text","text":"Hi."}]}]}`,
	} {
		for range 2 {
			var native strings.Builder
			for trace, err := range traces.Decode("t.jsonl", strings.NewReader(log), traces.Options{}) {
				require.NoError(t, err, log)
				require.NoError(t, traces.Write(&native, trace))
			}
			assert.Contains(t, native.String(), `"working_directory":"/app"`, log)
			log = native.String()
		}
	}
}
