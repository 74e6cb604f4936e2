package answer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

func TestChatRepliesOfLooseServers(t *testing.T) {
	reply, err := Decode(wire.Chat, 200, nil, []byte(`{"model":"m","provider":"Host","error":null,"choices":[{"finish_reason":null,"message":{
		"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"Half \ud83d"}],
		"tool_calls":[{"function":{"name":"f","arguments":{"z":1,"a":2}}},{"id":7,"function":{"name":"g","arguments":null}}]}}],
		"usage":{"prompt_tokens":10.0,"completion_tokens":2,"total_tokens":40,"prompt_tokens_details":null}}`))
	require.NoError(t, err)
	assert.Equal(t, "m via Host", reply.Served)
	assert.Equal(t, "Half �", reply.Message.Text)
	assert.Equal(t, "Hm.", reply.Message.Reasoning)
	assert.Equal(t, `{"z":1,"a":2}`, reply.Message.Calls[0].Arguments)
	assert.Len(t, reply.Message.Calls[0].ID, 9)
	assert.Equal(t, "7", reply.Message.Calls[1].ID)
	assert.Equal(t, &model.Usage{Input: 10, Output: 30}, reply.Usage)
}

func TestUncountedUsageIsUnknown(t *testing.T) {
	for _, usage := range []string{``, `,"usage":null`, `,"usage":{"prompt_tokens":0,"completion_tokens":0}`} {
		reply, err := Decode(wire.Chat, 200, nil, []byte(`{"choices":[{"message":{"content":"ok"}}]`+usage+`}`))
		require.NoError(t, err)
		assert.Nil(t, reply.Usage)
	}
}

func TestInputIncludesCachedTokens(t *testing.T) {
	for _, prompt := range []string{"5", "905"} {
		reply, err := Decode(wire.Chat, 200, nil, []byte(`{"choices":[{"message":{"content":"ok"}}],
			"usage":{"prompt_tokens":`+prompt+`,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":900}}}`))
		require.NoError(t, err)
		assert.Equal(t, &model.Usage{Input: 905, Output: 1, CacheRead: 900}, reply.Usage)
	}
}

func TestOnlyAWholeReplyIsFinished(t *testing.T) {
	for _, c := range []struct {
		api        wire.API
		want, body string
	}{
		{wire.Chat, "cut_off", `{"choices":[{"message":{"content":"a"},"finish_reason":"something_new"}]}`},
		{wire.Chat, "malformed", `{"choices":[{"finish_reason":"error","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`},
		{wire.Chat, "filtered", `{"choices":[{"finish_reason":"content_filter: SAFETY"}]}`},
		{wire.Responses, "passing", `{"status":"queued","output":[]}`},
		{wire.Responses, "passing", `{"status":"failed","error":{"code":"server_error","message":"Oops."}}`},
		{wire.Responses, "overflow", `{"status":"failed","error":{"code":"context_length_exceeded"}}`},
		{wire.Responses, "passing", `{}`},
		{wire.Responses, "filtered", `{"status":"failed","error":{"code":"misalignment_policy_violation"}}`},
		{wire.Responses, "rejected", `{"status":"failed","error":{"code":"image_too_large"}}`},
		{wire.Messages, "cut_off", `{"content":[],"stop_reason":"pause_turn"}`},
		{wire.Messages, "overflow", `{"content":[],"stop_reason":"model_context_window_exceeded"}`},
		{wire.Messages, "passing", `{"content":[{"type":"text","text":"a"}],"stop_reason":null}`},
	} {
		assert.Equal(t, c.want, verdict(c.api, 200, nil, c.body), c.body)
	}
}

func sse(events ...string) []byte {
	return []byte("event: any\r\ndata:" + strings.Join(events, "\r\n\r\n: comment\r\n\r\ndata: "))
}

func TestStreamedCallsThatShareAnIndexStayApart(t *testing.T) {
	for _, ids := range [][2]string{{"a", "b"}, {"", ""}} {
		body, err := wire.Assemble(wire.Chat, sse(
			`{"choices":[{"delta":{"content":[{"type":"text","text":"On "}]}}]}`,
			`{"choices":[{"delta":{"content":"it.","tool_calls":[{"id":"`+ids[0]+`","function":{"name":"f","arguments":"{\"n\""}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":":1}"}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"id":"`+ids[1]+`","function":{"name":"f","arguments":"{\"n\":2}"}}]},"finish_reason":"stop"}]}`))
		require.NoError(t, err)
		reply, err := Decode(wire.Chat, 200, nil, body)
		require.NoError(t, err)
		assert.Equal(t, "On it.", reply.Message.Text)
		require.Len(t, reply.Message.Calls, 2)
		assert.Equal(t, `{"n":1}{"n":2}`, reply.Message.Calls[0].Arguments+reply.Message.Calls[1].Arguments)
	}
}

func TestATurnSpreadOverChoicesIsReadWhole(t *testing.T) {
	const first, second = `{"content":"On it."}`, `{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]}`
	for reason, want := range map[string]model.Stop{"stop": model.Finished, "length": model.CutOff} {
		streamed, err := wire.Assemble(wire.Chat, sse(
			`{"choices":[{"index":0,"delta":`+first+`,"finish_reason":"`+reason+`"}]}`, `{"choices":[{"index":1,"delta":`+second+`,"finish_reason":"tool_calls"}]}`))
		require.NoError(t, err)
		whole := `{"choices":[{"message":` + first + `,"finish_reason":"` + reason + `"},{"message":` + second + `},{"message":` + second + `}]}`
		for _, body := range [][]byte{streamed, []byte(whole)} {
			reply, err := Decode(wire.Chat, 200, nil, body)
			require.NoError(t, err)
			assert.Equal(t, []any{want, "On it.", 1}, []any{reply.Stop, reply.Message.Text, len(reply.Message.Calls)})
		}
	}
}

func TestAStreamThatStopsShortIsAFault(t *testing.T) {
	for api, events := range map[wire.API][]string{
		wire.Chat:      {`{"choices":[{"delta":{"content":"I will not"}}]}`, `[DONE]`},
		wire.Responses: {`{"type":"response.output_text.delta","delta":"I will not"}`},
		wire.Messages:  {`{"type":"content_block_start","content_block":{"type":"text","text":"I will not"}}`},
	} {
		_, err := wire.Assemble(api, sse(events...))
		assert.EqualError(t, err, "the stream ended before the reply did")
	}
	body, err := wire.Assemble(wire.Responses, sse(`{"type":"error","code":"insufficient_quota","message":"No."}`))
	require.NoError(t, err)
	assert.Equal(t, "quota exhausted", verdict(wire.Responses, 200, nil, string(body)))
}

func TestAThinkingBlockWithoutTextKeepsItsField(t *testing.T) {
	body, err := wire.Assemble(wire.Messages, sse(
		`{"type":"content_block_start","content_block":{"type":"thinking","thinking":"","signature":""}}`,
		`{"type":"content_block_delta","delta":{"type":"signature_delta","signature":"s"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`))
	require.NoError(t, err)
	reply, err := Decode(wire.Messages, 200, nil, body)
	require.NoError(t, err)
	assert.JSONEq(t, `{"type":"thinking","thinking":"","signature":"s"}`, string(reply.Message.Signed[0].Data))
}

func FuzzAnyResponseIsAReplyOrAFault(f *testing.F) {
	f.Add(`{"choices":[{"message":{"content":[{"type":"text","text":"a"}],"tool_calls":[{"function":{"arguments":{}}}]}}]}`)
	f.Add(`{"status":"completed","output":[{"type":"message","content":[{"text":"a"}]}],"stop_reason":"end_turn","content":[{"type":"tool_use"}]}`)
	f.Add(string(sse(`{"type":"content_block_start","choices":[{"delta":{"tool_calls":[{"index":1}],"reasoning_details":[{}]},"finish_reason":"stop"}]}`,
		`{"type":"content_block_delta","delta":{"partial_json":"{"}}`, `{"type":"message_stop"}`)))
	f.Fuzz(func(t *testing.T, text string) {
		for _, api := range []wire.API{wire.Chat, wire.Responses, wire.Messages, wire.Gemini} {
			assembled, _ := wire.Assemble(api, []byte(text))
			for _, body := range [][]byte{assembled, []byte(text)} {
				reply, err := Decode(api, 200, nil, body)
				if err != nil {
					require.IsType(t, &model.Fault{}, err)
				} else {
					require.True(t, reply.Message != nil || reply.Stop != model.Finished)
				}
			}
		}
	})
}
