//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/benchmarks/speed/internal/workload"
)

func promptfoo(installed string) tool {
	const someTestFailed = 100
	command := []string{"eval", "--max-concurrency", fmt.Sprint(concurrency), "--no-table", "--no-progress-bar", "--no-share"}
	return tool{
		name: "promptfoo", program: filepath.Join(installed, "promptfoo", "node_modules", ".bin", "promptfoo"),
		env: []string{
			"PATH=" + filepath.Join(installed, "node", "bin") + ":/usr/bin:/bin", "PROMPTFOO_RETRY_5XX=true",
			"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1",
			"PROMPTFOO_DISABLE_REMOTE_GENERATION=true", "PROMPTFOO_SELF_HOSTED=1",
		},
		start: command, resume: slices.Concat(command, []string{"--resume"}), retry: slices.Concat(command, []string{"--retry-errors"}),
		finished: []int{0, someTestFailed},
		write:    writePromptfoo,
		read: func(r *run) ([]outcome, error) {
			brief := []string{"PROMPTFOO_STRIP_PROMPT_TEXT=true", "PROMPTFOO_STRIP_TEST_VARS=true"}
			if _, err := r.output(brief, r.program, "export", "eval", "latest", "--output", "export.json"); err != nil {
				return nil, err
			}
			text, err := os.ReadFile(r.path("export.json"))
			if err != nil {
				return nil, err
			}
			verdicts, err := promptfooVerdicts(text)
			if err != nil {
				return nil, err
			}
			return pair(r.script, verdicts)
		},
	}
}

// writePromptfoo gives the messages as JSON text, which costs promptfoo less than a list that it must dump.
func writePromptfoo(r *run) error {
	return errors.Join(
		workload.WriteLines(r.path("calls.jsonl"), len(r.script), func(n int) object {
			return object{"vars": object{"messages": string(r.script[n].messages)}, "assert": []object{{"type": "regex", "value": r.script[n].pattern()}}}
		}),
		workload.WriteJSON(r.path("promptfooconfig.yaml"), object{
			"prompts": []string{"{{ messages }}"}, "tests": "file://calls.jsonl",
			"providers": []object{{"id": "openai:chat:m", "config": object{
				"apiBaseUrl": r.server.mock.URL, "apiKeyEnvar": workload.KeyVariable, "tools": workload.Tools, "omitDefaults": true,
			}}},
		}))
}

// promptfooVerdicts takes an error, or a reply that was cut off, as no verdict.
func promptfooVerdicts(export []byte) ([]verdict, error) {
	const failedByError = 2
	var file struct {
		Results struct {
			Results []struct {
				TestIdx, FailureReason int
				Success                bool
				Response               struct{ FinishReason string }
			}
		}
	}
	err := json.Unmarshal(export, &file)
	var verdicts []verdict
	for _, result := range file.Results.Results {
		v := verdict{ID: result.TestIdx}
		if result.FailureReason != failedByError && result.Response.FinishReason != "length" {
			v.Matched = &result.Success
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, err
}
