//go:build linux

package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/benchmarks/speed/internal/workload"
)

//go:embed inspect_task.py
var inspectTask []byte

func inspect(installed string) tool {
	bin := filepath.Join(installed, "inspect", "bin")
	command := []string{
		"eval-set", "inspect_task.py", "--log-dir", "logs", "--model", "openai-api/mock/m", "-M", "strict_tools=false",
		"--adaptive-connections", fmt.Sprint(concurrency), "--retry-on-error=5",
		"--display", "none", "--no-score-display", "--ctl-server=false",
	}
	return tool{
		name: "Inspect AI", program: filepath.Join(bin, "inspect"), env: []string{"PATH=" + bin + ":/usr/bin:/bin"},
		start: command, resume: command, retry: command, finished: []int{0},
		write: writeInspect,
		read: func(r *run) ([]outcome, error) {
			text, err := r.output(nil, filepath.Join(bin, "python"), "inspect_task.py", "logs")
			if err != nil {
				return nil, err
			}
			verdicts, err := decodeLines[verdict](text)
			if err != nil {
				return nil, err
			}
			return pair(r.script, verdicts)
		},
	}
}

func writeInspect(r *run) error {
	var problem error
	err := workload.WriteLines(r.path("calls.jsonl"), len(r.script), func(n int) object {
		messages, err := inspectMessages(r.script[n].messages)
		problem = errors.Join(problem, err)
		return object{"id": n + 1, "input": messages, "target": r.script[n].pattern()}
	})
	return errors.Join(problem, err,
		os.WriteFile(r.path("inspect_task.py"), inspectTask, 0o644),
		os.WriteFile(r.path(".env"), []byte("MOCK_BASE_URL="+r.server.mock.URL+"\n"), 0o644))
}

// inspectMessages turns OpenAI's messages into those of Inspect's datasets.
func inspectMessages(openAI json.RawMessage) ([]object, error) {
	var sent []struct {
		Role, Content string
		CallID        string `json:"tool_call_id"`
		Calls         []struct {
			ID       string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
	err := json.Unmarshal(openAI, &sent)
	var messages []object
	for _, m := range sent {
		message := object{"role": m.Role, "content": m.Content}
		if m.CallID != "" {
			message["tool_call_id"] = m.CallID
		}
		var calls []object
		for _, c := range m.Calls {
			calls = append(calls, object{"id": c.ID, "function": c.Function.Name, "arguments": json.RawMessage(c.Function.Arguments)})
			message["tool_calls"] = calls
		}
		messages = append(messages, message)
	}
	return messages, err
}
