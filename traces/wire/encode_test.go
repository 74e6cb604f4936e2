package wire

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

func encodedAs(t *testing.T, d Dialect, tools *trace.Toolset, messages ...*trace.Message) string {
	t.Helper()
	encoder, err := NewEncoder(d, map[string]any{"seed": 1})
	require.NoError(t, err)
	body, err := encoder.Append(nil, Request{Tools: tools, Messages: messages})
	require.NoError(t, err)
	return string(body)
}

func saying(role trace.Role, text string) *trace.Message {
	return &trace.Message{Role: role, Text: text}
}

func TestEveryInstructionReachesAnEndpointThatTakesOne(t *testing.T) {
	assert.JSONEq(t, `{"seed":1,"messages":[{"role":"system","content":"A\n\nB\n\nC"},{"role":"user","content":"Go."},
		{"role":"user","content":"<system>\nD\n</system>"}]}`, encodedAs(t, Dialect{API: Chat, OneInstruction: true}, nil,
		saying(trace.System, "A"), saying(trace.Developer, "B"), saying(trace.System, "C"), saying(trace.User, "Go."), saying(trace.Developer, "D")))
}

func TestPhasesGoBackAsTheyCame(t *testing.T) {
	reply, err := DecodeReply(Responses, []byte(`{"status":"completed","output":[
		{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]},
		{"type":"message","phase":"final_answer","content":[{"type":"output_text","text":"Done."}]}]}`))
	require.NoError(t, err)
	assert.JSONEq(t, `{"seed":1,"input":[{"type":"message","role":"assistant","phase":"commentary","content":"Looking."},
		{"type":"message","role":"assistant","phase":"final_answer","content":"Done."}]}`, encodedAs(t, Dialect{API: Responses}, nil, reply.Message))

	edited := reply.Message.Clone()
	edited.Text = "All of it is now done."
	assert.Contains(t, encodedAs(t, Dialect{API: Responses}, nil, edited), `[{"type":"message","role":"assistant","phase":"final_answer","content":"All of it is now done."}]`)
	assert.Equal(t, saying(trace.Assistant, reply.Message.Text).Digest(), reply.Message.Digest(), "the ids of calls must not change")
}

func TestACombinedSchemaBecomesOneObject(t *testing.T) {
	const choices = `[{"$ref":"#/$defs/put"},{"properties":{"op":{"const":"get"},"key":{"type":"string"}},"required":["op"]}]`
	const defs = `"$defs":{"put":{"properties":{"op":{"const":"put"},"body":{}},"required":["op","body"],"allOf":[{"$ref":"#/$defs/put"}]}}`
	assert.Equal(t, `{"type":"object",`+defs+`,"description":`+loose.Encode("The arguments must also match oneOf: "+choices)+
		`,"properties":{"op":{"anyOf":[{"const":"put"},{"const":"get"}]},"body":{},"key":{"type":"string"}},"required":["op"]}`,
		string(flattened(trace.Tool{Parameters: []byte(`{"oneOf":` + choices + `,` + defs + `}`)}).Parameters))

	nested := trace.Tool{Parameters: []byte(`{"properties":{"a":{"anyOf":[{},{}]}}}`)}
	assert.Equal(t, nested, flattened(nested))
}

func TestGeminiGetsItsOwnTurnBack(t *testing.T) {
	body, err := Assemble(Gemini, []byte(strings.Join([]string{
		`data: {"candidates":[{"content":{"parts":[{"text":"Hm","thought":true},{"text":"I will "}]}}],"modelVersion":"g"}`,
		`data: {"candidates":[{"content":{"parts":[{"text":"look."},{"text":"","thoughtSignature":"dGV4dA=="}]}}]}`,
		`data: {"candidates":[{"content":{"parts":[{"functionCall":{"id":"a","name":"bash","args":{"z":1,"a":2}},"thoughtSignature":"Y2FsbA=="},` +
			`{"functionCall":{"id":"b","name":"list"}}]},"finishReason":"STOP"}],` +
			`"usageMetadata":{"promptTokenCount":90,"cachedContentTokenCount":40,"candidatesTokenCount":5,"thoughtsTokenCount":7}}`,
	}, "\r\n\r\n")))
	require.NoError(t, err)
	reply, err := DecodeReply(Gemini, body)
	require.NoError(t, err)
	assert.Equal(t, []any{Whole, "g", "Hm", &Usage{Input: 90, Output: 12, CacheRead: 40}}, []any{reply.Ending, reply.Model, reply.Message.Reasoning, reply.Usage})

	tools := &trace.Toolset{Tools: []trace.Tool{{Name: "bash", Parameters: []byte(`{}`)}}}
	messages := []*trace.Message{saying(trace.System, "A"), saying(trace.User, "Go."), reply.Message,
		{Role: trace.ToolResult, CallID: "a", Text: "ok"}, {Role: trace.ToolResult, CallID: "b", Text: "no", Failed: true}}
	assert.JSONEq(t, `{"seed":1,"tools":[{"functionDeclarations":[{"name":"bash","parametersJsonSchema":{"type":"object"}}]}],
		"systemInstruction":{"parts":[{"text":"A"}]},"contents":[{"role":"user","parts":[{"text":"Go."}]},
		{"role":"model","parts":[{"text":"I will look.","thoughtSignature":"dGV4dA=="},
			{"functionCall":{"id":"a","name":"bash","args":{"z":1,"a":2}},"thoughtSignature":"Y2FsbA=="},{"functionCall":{"id":"b","name":"list","args":{}}}]},
		{"role":"user","parts":[{"functionResponse":{"id":"a","name":"bash","response":{"output":"ok"}}},
			{"functionResponse":{"id":"b","name":"list","response":{"error":"no"}}}]}]}`, encodedAs(t, Dialect{API: Gemini, KeepReasoning: true}, tools, messages...))
	assert.Equal(t, 1, strings.Count(encodedAs(t, Dialect{API: Gemini}, tools, messages...), "thoughtSignature"), "only the placeholder is left")
}

func TestGeminisEndings(t *testing.T) {
	for body, want := range map[string]Ending{
		`{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`:      Filtered,
		`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`:  Malformed,
		`{"candidates":[{"content":{},"finishReason":"MAX_TOKENS"}]}`:  CutOff,
		`{"candidates":[{"content":{},"finishReason":"YET_UNHEARD"}]}`: CutOff,
	} {
		whole, err := Assemble(Gemini, []byte("data: "+body))
		require.NoError(t, err)
		reply, err := DecodeReply(Gemini, whole)
		require.NoError(t, err)
		assert.Equal(t, want, reply.Ending, body)
	}
	_, err := Assemble(Gemini, []byte(`data: {"candidates":[{"content":{"parts":[{"text":"I"}]}}]}`))
	assert.ErrorContains(t, err, "ended before")
}

func TestAGatewaysOwnChargeIsRead(t *testing.T) {
	for fields, want := range map[string]*float64{
		`"cost":0.25`: new(0.25), `"cost":0`: new(0.0), `"cost":null`: nil, `"cost":{"total":1}`: nil, `"cost":-1`: nil,
		`"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5}`: new(5.25), `"cost":0.25,"is_byok":true`: nil,
	} {
		reply, err := DecodeReply(Chat, []byte(`{"choices":[{"message":{"content":"ok"}}],"usage":{"prompt_tokens":9,`+fields+`}}`))
		require.NoError(t, err)
		assert.Equal(t, want, reply.Usage.Charge, fields)
	}
}
