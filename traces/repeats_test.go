package traces_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

type object = map[string]any

// trial gives the messages of a run of one task, with a step for each command.
func trial(commands ...string) (messages []object) {
	messages = append(messages, object{"role": "user", "content": "Tidy."})
	for i, command := range commands {
		id := fmt.Sprint("c", i)
		messages = append(messages,
			object{"role": "assistant", "tool_calls": []object{{"id": id, "name": "bash", "arguments": object{"command": command}}}},
			object{"role": "tool", "tool_call_id": id, "content": "ran " + command})
	}
	return messages
}

// excerptShapes write the record of the step at an index of a run's messages.
var excerptShapes = map[string]func(run int, messages []object, at int) object{
	"request log": func(_ int, messages []object, at int) object {
		return object{"request": object{"messages": messages[:at]}, "response": object{"choices": []object{{"message": messages[at]}}}}
	},
	"request log with a clock and elided results": func(_ int, messages []object, at int) object {
		sent := append([]object{{"role": "system", "content": fmt.Sprint("It is ", at)}}, messages[:at]...)
		for i := 3; i < len(sent)-1; i += 2 {
			sent[i] = object{"role": "tool", "tool_call_id": sent[i]["tool_call_id"], "content": "[elided]"}
		}
		return object{"messages": sent, "response": messages[at]}
	},
	"numbered turns": func(run int, messages []object, at int) object {
		return object{"conversations": messages[:at+1], "task": "tidy", "trial_name": fmt.Sprint("t", run), "episode": at / 2}
	},
	"bare turns": func(_ int, messages []object, at int) object { return object{"messages": messages[:at+1]} },
}

func lineOf(t *testing.T, record object) string {
	text, err := json.Marshal(record)
	require.NoError(t, err)
	return string(text) + "\n"
}

func countedCommands(t *testing.T, files map[string]string) (commands []string) {
	var ids traces.IDs
	for _, trace := range collect(t, traces.Read(folderOf(t, files), traces.Options{})) {
		require.NoError(t, ids.Add(trace))
		requireSound(t, trace)
		for step := 1; step <= trace.Steps(); step++ {
			if action := trace.Action(step); !action.Repeated {
				commands = append(commands, strings.Split(action.Calls[0].Arguments, `"`)[3])
			}
		}
	}
	return commands
}

var alikeTrials = [][]string{{"ls", "pwd", "rm a", "make"}, {"ls", "pwd", "rm b"}, {"ls", "id"}}

func TestAStepCountsOnceInAnyOrderOfRecords(t *testing.T) {
	for name, shape := range excerptShapes {
		var lines []string
		for run, commands := range alikeTrials {
			for step := range commands {
				lines = append(lines, lineOf(t, shape(run, trial(commands...), 2*step+1)))
			}
		}
		for seed := range uint64(30) {
			assert.ElementsMatch(t, slices.Concat(alikeTrials...), countedCommands(t, map[string]string{"log.jsonl": strings.Join(lines, "")}), "%s, order %d", name, seed)
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		}
	}
}

func TestTrialsThatBeginAlikeAreNotMerged(t *testing.T) {
	fileEach, lastOnly, named := map[string]string{}, "", ""
	for run, commands := range alikeTrials {
		messages := trial(commands...)
		for step := range commands {
			fileEach[fmt.Sprint(run, ".jsonl")] += lineOf(t, excerptShapes["request log"](run, messages, 2*step+1))
		}
		lastOnly += lineOf(t, excerptShapes["request log"](run, messages, len(messages)-2))
		named += lineOf(t, object{"id": run, "task": "tidy", "messages": messages})
	}
	for _, files := range []map[string]string{fileEach, {"last.jsonl": lastOnly}, {"named.jsonl": named}} {
		assert.ElementsMatch(t, slices.Concat(alikeTrials...), countedCommands(t, files))
	}
	assert.Len(t, countedCommands(t, map[string]string{
		"short.jsonl": lineOf(t, object{"id": "a", "messages": trial("ls")}) + lineOf(t, object{"id": "b", "messages": trial("ls", "pwd")}),
	}), 3)
}

func TestAReplyLoggedTwiceCountsOnce(t *testing.T) {
	record := excerptShapes["request log"](0, trial("ls"), 1)
	record["response"].(object)["id"] = "chatcmpl-0123456789abcdef"
	assert.Len(t, countedCommands(t, map[string]string{"log.jsonl": strings.Repeat(lineOf(t, record), 2)}), 1)
}

func TestSideFilesAreListedAndNotCalledUnread(t *testing.T) {
	batch := &traces.Batch{}
	collect(t, traces.Read("testdata/harbor", traces.Options{Batch: batch}))
	assert.Contains(t, batch.SideFiles(), "testdata/harbor/release__tools/agent/plan.png")
	assert.Empty(t, batch.Warnings())
}
