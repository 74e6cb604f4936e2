package traces_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	askedToTidy = `{"role": "user", "content": "Tidy."}`
	loggedCall  = `{"name": "bash", "arguments": {"command": "rm a"}}`
	loggedReply = `{"role": "assistant", "tool_calls": [{"function": ` + loggedCall + `}]}`
)

func logged(reply string) string { return `{"messages": [` + askedToTidy + `], ` + reply + `}` }

func TestALoggedReplyIsFoundInAnyEnvelope(t *testing.T) {
	for _, reply := range []string{
		`"response": {"candidates": [{"content": {"role": "model", "parts": [{"functionCall": ` + loggedCall + `}]}, "finishReason": "STOP"}]}`,
		`"response": {"output": [{"type": "reasoning"}, {"type": "function_call", "call_id": "c", "name": "bash", "arguments": "{\"command\":\"rm a\"}"}]}`,
		`"response": {"message": ` + loggedReply + `, "done": true}`,
		`"response": {"content": [{"type": "tool_use", "id": "c", "name": "bash", "input": {"command": "rm a"}}]}`,
		`"response": {"generations": [[{"message": ` + loggedReply + `}]]}`,
		fmt.Sprintf(`"response": {"status": 200, "body": %q}`, `{"choices": [{"message": `+loggedReply+`}]}`),
		`"choices": [{"message": ` + loggedReply + `}]`,
		`"completion": [` + loggedReply + `]`,
	} {
		trace := decodeOne(t, logged(reply), traces.Options{})
		require.Equal(t, 1, trace.Steps(), reply)
		require.Len(t, trace.Action(1).Calls, 1, reply)
		assert.JSONEq(t, `{"command": "rm a"}`, trace.Action(1).Calls[0].Arguments, reply)
		assert.Zero(t, trace.FormerReadings()[0].Trace.Steps(), "labels of the first release know it without the reply")
	}
	assert.Equal(t, "No.", decodeOne(t, logged(`"response": "No."`), traces.Options{}).Action(1).Text)
	cut := logged(`"response": {"candidates": [{"content": {"parts": [{"text": "I"}]}, "finishReason": "MAX_TOKENS"}]}`)
	assert.EqualValues(t, "cut_off", decodeOne(t, cut, traces.Options{}).Action(1).Unfinished)
	for _, none := range []string{`"response": {"error": {"message": "busy"}}`, `"response": {"status": 500}`, `"output": "GOLD"`, `"result": 1`} {
		assert.Zero(t, decodeOne(t, logged(none), traces.Options{}).Steps(), none)
	}
}

func TestALoggedReplyOfNoKnownShapeIsRefused(t *testing.T) {
	for _, reply := range []string{
		`"response": [{"choices": [{"delta": ` + loggedReply + `}]}]`,
		`"response": "data: {}\n\ndata: [DONE]"`,
		`"response": {"said": {"text": "No."}}`,
		`"output": {"did": ` + loggedCall + `}`,
	} {
		var refusal error
		for _, err := range traces.Decode("log.jsonl", strings.NewReader(logged(reply)), traces.Options{}) {
			refusal = err
		}
		assert.ErrorContains(t, refusal, "no known shape", reply)
	}
}

func TestACallUnderAnUnknownKeyLeavesTheStepUnreadable(t *testing.T) {
	for keys, want := range map[string]string{
		`"content": "Four.", "actions": [` + loggedCall + `]`:                                                  "unreadable",
		`"content": "Four.", "metadata": {"steps": [` + loggedCall + `]}`:                                      "unreadable",
		`"content": "Four.", "tool_name": "bash", "tool_input": {}`:                                            "unreadable",
		`"content": "Four.", "function_calls": "bash(command='rm a')"`:                                         "unreadable",
		`"content": "rm a", "recipient": "functions.bash"`:                                                     "unreadable",
		`"content": [` + loggedCall + `]`:                                                                      "unreadable",
		`"content": [{"type": "text", "text": "Four."}, {"type": "other", "value": ` + loggedCall + `}]`:       "unreadable",
		`"content": "Four.", "recipient": "all", "usage": {"input": 3}, "author": {"name": "a"}`:               "",
		`"content": "Four.", "offered": [{"name": "bash", "description": "Runs it.", "parameters": {"a": 1}}]`: "",
	} {
		trace := decodeOne(t, `{"messages": [`+askedToTidy+`, {"role": "assistant", `+keys+`}]}`, traces.Options{})
		assert.EqualValues(t, want, trace.Action(1).Unfinished, keys)
	}
}

func TestSharedStepsCountInTheParent(t *testing.T) {
	step := func(session, id, more string) string {
		return fmt.Sprintf(`{"type": "assistant", "parentUuid": null, "isSidechain": false, "sessionId": %q, "uuid": %q, %s "message": {"id": %[2]q, "content": "Hm."}}`+"\n", session, id, more)
	}
	for _, copied := range []string{step("a-fork", "1", `"forkedFrom": {"sessionId": "parent", "messageUuid": "1"},`), step("parent", "1", "")} {
		folder := folderOf(t, map[string]string{"a-fork.jsonl": copied + step("a-fork", "2", ""), "parent.jsonl": step("parent", "1", "")})
		for _, pattern := range []string{folder, folder + "/*.jsonl"} {
			repeated := map[string]bool{}
			for _, trace := range collect(t, traces.Read(pattern, traces.Options{})) {
				repeated[trace.ID] = trace.Action(1).Repeated
				assert.Equal(t, "parent", trace.Task)
			}
			assert.Equal(t, map[string]bool{"parent": false, "a-fork": true}, repeated)
		}
	}
}
