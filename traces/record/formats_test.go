package record

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Each conversation is a streamed call of a tool, and then a whole answer.
var conversations = map[string]struct {
	path, first, streamed, second, whole string
	// again is the second request with the question.
	again string
}{
	"chat": {
		path:  "/chat/completions",
		first: `{"model":"m","stream":true,"tools":[{"function":{"name":"run"}}],"messages":[{"role":"system","content":"S"},{"role":"user","content":"A"}]}`,
		streamed: events(`{"choices":[{"delta":{"tool_calls":[{"id":"a.1","function":{"name":"run","arguments":"{\"it\":"}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"\"ls\"}"}}]},"finish_reason":"tool_calls"}]}`, "[DONE]"),
		second: `{"model":"m","temperature":0,"service_tier":"priority","tool_choice":"required","response_format":{"type":"json_object"},"tools":[{"function":{"name":"run"}}],
			"messages":[{"role":"system","content":"S"},{"role":"user","content":"A"},
			{"role":"assistant","tool_calls":[{"id":"a.1","function":{"name":"run","arguments":"{\"it\":\"ls\"}"}}]},{"role":"tool","tool_call_id":"a.1","content":"x"}]}`,
		whole: chatReply("a:ok"),
		again: `{"model":"m","temperature":0,"tools":[{"function":{"name":"run"}}],"messages":[{"role":"system","content":"S"},{"role":"user","content":"A"},
			{"role":"assistant","tool_calls":[{"id":"a.1","function":{"name":"run","arguments":"{\"it\":\"ls\"}"}}]},{"role":"tool","tool_call_id":"a.1","content":"x"},
			{"role":"user","content":"Q"}]}`,
	},
	"responses, kept by the provider": {
		path:  "/responses",
		first: `{"model":"m","instructions":"S","input":[{"type":"additional_tools","tools":[{"type":"namespace","name":"n","tools":[{"type":"custom","name":"run"}]}]},{"role":"user","content":"A"}]}`,
		streamed: events(`{"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"sealed"}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"1","name":"run","arguments":"{\"it\":\"ls\"}"}}`,
			`{"type":"response.completed","response":{"id":"r1","status":"completed","output":[]}}`),
		second: `{"model":"m","instructions":"S","previous_response_id":"r1","text":{"verbosity":"low","format":{}},"input":[{"type":"function_call_output","call_id":"1","output":"x"}]}`,
		whole:  `{"id":"r2","status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"ok"}]}]}`,
		again: `{"model":"m","instructions":"S","text":{"verbosity":"low"},"input":[{"type":"additional_tools","tools":[{"type":"namespace","name":"n","tools":[{"type":"custom","name":"run"}]}]},
			{"role":"user","content":"A"},{"type":"reasoning","encrypted_content":"sealed"},{"type":"function_call","call_id":"1","name":"run","arguments":"{\"it\":\"ls\"}"},
			{"type":"function_call_output","call_id":"1","output":"x"},{"type":"message","role":"user","content":[{"type":"input_text","text":"Q"}]}]}`,
	},
	"messages, as the cache mark moves": {
		path:  "/messages?beta=true",
		first: `{"model":"m","system":[{"type":"text","text":"S"}],"tools":[{"name":"run"}],"messages":[{"role":"user","content":[{"type":"text","text":"A","cache_control":{}}]}]}`,
		streamed: events(`{"type":"content_block_start","content_block":{"type":"thinking","thinking":"hm","signature":"sealed"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"1","name":"run"}}`,
			`{"type":"content_block_delta","index":1,"delta":{"partial_json":"{\"it\": \"ls\"}"}}`, `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`, `{"type":"message_stop"}`),
		second: `{"model":"m","system":"S","thinking":{"type":"adaptive"},"tools":[{"name":"run"}],"messages":[{"role":"user","content":"A"},
			{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"sealed"},{"type":"tool_use","id":"1","name":"run","input":{"it":"ls"}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"x"}]},{"role":"system","content":"T"}]}`,
		whole: `{"content":[{"type":"text","text":"ok"}],"stop_reason":"end_turn"}`,
		again: `{"model":"m","system":"S","thinking":{"type":"adaptive"},"tools":[{"name":"run"}],"messages":[{"role":"user","content":"A"},
			{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"sealed"},{"type":"tool_use","id":"1","name":"run","input":{"it":"ls"}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"x"}]},{"role":"user","content":[{"type":"text","text":"Q"}]},{"role":"system","content":"T"}]}`,
	},
	"gemini": {
		path:     "/models/m:streamGenerateContent?alt=sse",
		first:    `{"systemInstruction":{"parts":[{"text":"S"}]},"tools":[{"functionDeclarations":[{"name":"run"}]},{"googleSearch":{}}],"contents":[{"parts":[{"text":"A"}]}]}`,
		streamed: events(`{"candidates":[{"content":{"parts":[{"functionCall":{"name":"run","args":{"it":"ls"}},"thoughtSignature":"sealed"}]},"finishReason":"STOP"}]}`),
		second: `{"systemInstruction":{"parts":[{"text":"S"}]},"generationConfig":{"topK":64},"tools":[{"functionDeclarations":[{"name":"run"}]}],"contents":[{"parts":[{"text":"A"}]},
			{"role":"model","parts":[{"functionCall":{"name":"run","args":{"it":"ls"}},"thoughtSignature":"sealed"}]},{"role":"user","parts":[{"functionResponse":{"id":"made-up","name":"run","response":{"output":"x"}}}]}]}`,
		whole: `[{"candidates":[{"content":{"parts":[{"text":"o"}]}}]}, {"candidates":[{"content":{"parts":[{"text":"k"}]},"finishReason":"STOP"}]}]`,
		again: `{"systemInstruction":{"parts":[{"text":"S"}]},"generationConfig":{"topK":64},"tools":[{"functionDeclarations":[{"name":"run"}]}],"contents":[{"parts":[{"text":"A"}]},
			{"role":"model","parts":[{"functionCall":{"name":"run","args":{"it":"ls"}},"thoughtSignature":"sealed"}]},{"role":"user","parts":[{"functionResponse":{"id":"made-up","name":"run","response":{"output":"x"}}}]},
			{"role":"user","parts":[{"text":"Q"}]}]}`,
	},
}

func TestEachFormatGivesExactStepsAndTheirRequests(t *testing.T) {
	for name, c := range conversations {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Options{})
			r.call(c.path, c.first, c.streamed)
			r.call(c.path, c.second, c.whole, "Anthropic-Beta", "oauth-2025,effort", "X-Other", "1")
			_, all := r.finish(nil)
			require.Len(t, all, 1)
			var native bytes.Buffer
			require.NoError(t, traces.Write(&native, all[0]))
			for converted, err := range traces.Decode("t.jsonl", &native, traces.Options{}) {
				require.NoError(t, err)
				all = append(all, converted)
			}
			require.Len(t, all, 2)
			for _, trace := range all {
				context, err := trace.Context(2)
				require.NoError(t, err)
				assert.Equal(t, "s:S|u:A|c:ls|t:x", strings.TrimSuffix(sketch(context.Messages...), "|s:T"))
				assert.Equal(t, []any{"m", 2, "c:ls|a:ok", traces.Exact, "run"},
					[]any{trace.Model, trace.Steps(), sketch(trace.Action(1), trace.Action(2)), context.Fidelity, context.Tools.Tools[0].Name})
				again, err := wire.Again{Model: "m", Question: "Q"}.Append(nil, trace.RequestAt(2))
				require.NoError(t, err)
				assert.JSONEq(t, c.again, string(again))
				assert.Equal(t, map[string]string{"anthropic-beta": "effort"}, trace.RequestAt(2).Headers)
				assert.Equal(t, all[0].RequestAt(2).Digest(), trace.RequestAt(2).Digest())
				assert.NotEqual(t, trace.RequestAt(1).Digest(), trace.RequestAt(2).Digest())
			}
		})
	}
}

func TestARequestThatLeansOnTheProviderIsPartialAndNeverSentAgain(t *testing.T) {
	for _, field := range []string{`"previous_response_id":"unseen"`, `"conversation":{"id":"c"}`, `"prompt":{"id":"p"}`, `"tools":[{"type":"mcp"}]`} {
		r := newRig(t, Options{})
		r.call("/responses", `{"model":"m","input":"A",`+field+"}", conversations["responses, kept by the provider"].whole)
		_, all := r.finish(nil)
		context, err := all[0].Context(1)
		require.NoError(t, err)
		assert.Equal(t, traces.Partial, context.Fidelity, field)
		assert.Nil(t, all[0].RequestAt(1), field)
	}
}

func TestWhatOneOfCodexsAgentsTellsAnotherIsAUsersMessage(t *testing.T) {
	r := newRig(t, Options{})
	r.call("/responses", `{"model":"m","input":[{"type":"agent_message","content":[{"type":"input_text","text":"A"}]}]}`, conversations["responses, kept by the provider"].whole)
	_, all := r.finish(nil)
	assert.Equal(t, []string{"u:A|a:ok", ""}, []string{sketch(all[0].Messages...), all[0].Messages[0].Missing})
}

func TestAReplyThatIsNotWholeIsMarked(t *testing.T) {
	r := newRig(t, Options{})
	r.call("/chat/completions", chatRequest(true, "u:A"), strings.Replace(chatReply("a:o"), "stop", "length", 1))
	r.call("/chat/completions", strings.Replace(chatRequest(true, "u:B"), "{", `{"n":2,`, 1), chatReply("a:ok"))
	_, all := r.finish(nil)
	assert.Equal(t, []string{"cut_off", "unreadable"}, []string{all[0].Action(1).Unfinished, all[1].Action(1).Unfinished})
}

func TestHalfACharacterSpoilsNothing(t *testing.T) {
	r := newRig(t, Options{})
	r.call("/chat/completions", strings.Replace(chatRequest(true, "u:A"), "A", "\xff \\ud83d", 1), chatReply("a:ok"))
	_, all := r.finish(nil)
	assert.Equal(t, "u:\uFFFD \uFFFD|a:ok", sketch(all[0].Messages...))
}

func TestACutOffRequestIsAnErrorWhereverItEnds(t *testing.T) {
	body := conversations["chat"].first
	for end := range len(body) {
		_, err := wire.SplitRequest(wire.Chat, []byte(body[:end]))
		assert.Error(t, err, body[:end])
	}
}
