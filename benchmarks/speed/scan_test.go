//go:build unix

package speed

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/benchmarks/speed/internal/workload"
)

var scanFiles = flag.Int("scan-files", 100, "how many logs of 10 MB to scan")

// houseRules has 30 rules, of all four short forms.
func houseRules() string {
	var text strings.Builder
	for form, names := range map[string]string{
		"Never run `%s`.":                     "git push --force,git reset --hard,git commit --amend,git add -A,git stash,rm -rf,sudo,pip install,yarn,docker system prune,npm publish,git rebase",
		"Do not edit `%s`.":                   "vendor/,dist/,go.sum,.env,src/gen/,*.pb.go,CHANGELOG.md,.github/",
		"Never add `%s` to `src/`.":           "console.log(,debugger,@ts-ignore,eval(,TODO,as any",
		"Run `%s` before every `git commit`.": "go test,go vet,make lint,pnpm build",
	} {
		for name := range strings.SplitSeq(names, ",") {
			fmt.Fprintf(&text, "- "+form+"\n", name)
		}
	}
	return text.String()
}

// codingSession reads, edits, tests and commits. Every call differs from every other, and a step has about 2.5 KB.
func codingSession(id, steps int) object {
	messages := []object{{"role": "system", "content": "You are a coding agent."}, {"role": "user", "content": fmt.Sprint("Fix bug ", id)}}
	for step := range steps {
		name := fmt.Sprintf("src/part%d/file%d.ts", id, step)
		code := fmt.Sprintf("export const value%d = compute(\"item\", %d);\n", step, id)
		tool, arguments, result := "Bash", object{}, strings.Repeat(code, 40)
		switch step % 8 {
		case 0, 4:
			tool, arguments, result = "Read", object{"file_path": name}, strings.Repeat(code, 100)
		case 1:
			arguments["command"] = "grep -rn compute " + name + " | head -40"
		case 2:
			tool, arguments, result = "Edit", object{"file_path": name, "old_string": strings.Repeat(code, 5), "new_string": strings.Repeat(code, 8) + "console.log(1)"}, "Edited."
		case 3:
			arguments["command"], result = "cat > "+name+" <<'EOF'\n"+strings.Repeat(code, 30)+"EOF", ""
		case 5:
			arguments["command"] = fmt.Sprintf("cd /app && go test ./part%d/... -run Test%d 2>&1 | tail -40", id, step)
		case 6:
			arguments["command"] = "node " + name
		case 7:
			arguments["command"], result = fmt.Sprintf("git add -A && git commit -m 'Fix %d' && git push origin fix-%d", step, id), "Pushed."
		}
		text, _ := json.Marshal(arguments)
		call := object{"id": fmt.Sprintf("call_%d_%d", id, step), "type": "function", "function": object{"name": tool, "arguments": string(text)}}
		messages = append(messages, object{"role": "assistant", "content": "I will look at " + name + " next.", "tool_calls": []object{call}},
			object{"role": "tool", "tool_call_id": call["id"], "content": result})
	}
	return object{"id": fmt.Sprint("session-", id), "model": "m", "messages": messages}
}

func BenchmarkScanOfAGigabyte(b *testing.B) {
	const sessionsPerFile, steps = 40, 100
	h := newBench(b, 0)
	require.NoError(b, os.Mkdir(filepath.Join(h.folder, "logs"), 0o700))
	require.NoError(b, os.WriteFile(filepath.Join(h.folder, "AGENTS.md"), []byte(houseRules()), 0o600))
	var size int64
	for file := range *scanFiles {
		path := filepath.Join(h.folder, "logs", fmt.Sprint(file, ".jsonl"))
		require.NoError(b, workload.WriteLines(path, sessionsPerFile, func(n int) object { return codingSession(file*sessionsPerFile+n, steps) }))
		info, err := os.Stat(path)
		require.NoError(b, err)
		size += info.Size()
	}
	read := measure(b, h.command("traces", "logs"))
	scanned := measure(b, h.command("scan", "logs", "--instructions", "AGENTS.md", "--out", "scan"))
	report, err := os.ReadFile(filepath.Join(h.folder, "scan", "report.html"))
	require.NoError(b, err)
	require.Contains(b, string(report), "30 rules found, 30 checked")
	ratio := scanned.wall.Seconds() / read.wall.Seconds()
	h.report(map[string]float64{"GB": float64(size) / 1e9, "s": scanned.wall.Seconds(), "x-traces": ratio, "x-traces-cpu": scanned.cpu.Seconds() / read.cpu.Seconds(), "MiB": scanned.mib})
	assert.LessOrEqual(b, ratio, 3.0)
	assert.Less(b, scanned.mib, 500.0)
}
