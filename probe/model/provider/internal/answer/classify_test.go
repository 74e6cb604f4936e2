package answer

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// verdict is a response's stop, or its kind of fault.
func verdict(api wire.API, status int, header http.Header, body string) string {
	reply, err := Decode(api, status, header, []byte(body))
	if fault, failed := errors.AsType[*model.Fault](err); failed {
		return string(fault.Kind)
	}
	return string(reply.Stop)
}

func TestErrorsAreClassifiedByBody(t *testing.T) {
	for _, c := range []struct {
		want   string
		status int
		body   string
	}{
		{"overflow", 400, `{"error":{"message":"Your input exceeds the context window of this model."}}`},
		{"overflow", 400, `{"error":{"message":"Input tokens exceed the configured limit of 9 tokens."}}`},
		{"overflow", 413, `{"type":"error","error":{"type":"request_too_large","message":"Too big."}}`},
		{"overflow", 200, `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`},
		{"overflow", 400, `maximum context length is 9`},
		{"filtered", 400, `{"error":{"code":"content_filter","innererror":{"code":"ResponsibleAIPolicyViolation"}}}`},
		{"filtered", 403, `{"error":{"code":403,"message":"Your input was flagged.","metadata":{"flagged_input":"maximum context length"}}}`},
		{"quota exhausted", 429, `{"error":{"type":"insufficient_quota"}}`},
		{"quota exhausted", 429, `{"error":{"code":"project_spend_limit_exceeded"}}`},
		{"quota exhausted", 429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`},
		{"quota exhausted", 400, `{"error":{"type":"invalid_request_error","message":"You have reached your specified wire.API usage limits."}}`},
		{"quota exhausted", 429, `{"error":{"code":"rate_limit_exceeded","message":"Limit on requests per day. Please try again in 2h3m."}}`},
		{"quota exhausted", 200, `{"choices":[{"finish_reason":"error","error":{"code":402,"message":"No money."}}]}`},
		{"throttled", 429, `{"error":{"code":"rate_limit_exceeded","message":"Limit on requests per day. Please try again in 8.6s."}}`},
		{"throttled", 429, `{"error":{"code":"rate_limit_exceeded","message":"Add a card at /account/billing to raise the limit."}}`},
		{"throttled", 429, `{"error":{"message":"Tokens a minute: input is too long for now."}}`},
		{"throttled", 529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`},
		{"throttled", 200, `{"error":{"code":"429","message":"Wait."}}`},
		{"rejected", 429, `{"error":{"code":"rate_limit_exceeded","message":"Request too large for m on tokens per min."}}`},
		{"rejected", 400, `{"error":"boom"}`},
		{"rejected", 400, `{"error":{"message":"Invalid schema for function 'billing_report': price_per_day is not an object."}}`},
		{"rejected", 422, `{"detail":[{"msg":"Field required","input":"insufficient_quota"}]}`},
		{"rejected", 413, `<html>413 Request Entity Too Large</html>`},
		{"rejected", 200, `{"error":{"type":"invalid_request_error","message":"No."}}`},
		{"unknown model", 403, `{"error":{"code":"model_not_found","message":"The project has no access."}}`},
		{"unknown model", 404, `404 page not found`},
		{"key refused", 401, ``},
		{"malformed", 500, `{"error":{"message":"Failed to parse input at pos 9: the fee is 50 per day, and the prompt is too long"}}`},
		{"malformed", 500, `{"error":{"message":"The model produced output that does not match the expected peg-native format"}}`},
		{"malformed", 500, `{"error":{"message":"error parsing tool call: raw='{}]', err=invalid character"}}`},
		{"malformed", 200, `{"error":{"message":"XML syntax error on line 3: element <function> closed by </parameter>"}}`},
		{"malformed", 500, `{"error":{"message":"invalid character ']' after object key:value pair","type":"api_error"}}`},
		{"malformed", 400, `{"error":{"message":"Failed to call a function.","code":"tool_use_failed"}}`},
		{"overflow", 400, `{"error":{"message":"the prompt is longer than the context length currently available to the model"}}`},
		{"filtered", 403, `{"error":{"code":403,"message":"Request blocked: prompt injection patterns detected"}}`},
		{"filtered", 403, `{"error":{"code":403,"message":"Stopped.","metadata":{"patterns":["a"]}}}`},
		{"key refused", 403, `{"error":{"code":403,"message":"This model is not allowed by your guardrail."}}`},
		{"key refused", 403, `{"error":{"code":403,"message":"Forbidden"}}`},
		{"quota exhausted", 403, `{"error":{"code":403,"message":"Guardrail budget exceeded."}}`},
		{"quota exhausted", 429, `[{"error":{"message":"Your project has exceeded its monthly spending cap.","status":"RESOURCE_EXHAUSTED"}}]`},
		{"quota exhausted", 429, `[{"error":{"message":"Your prepayment credits are depleted.","status":"RESOURCE_EXHAUSTED"}}]`},
		{"throttled", 429, `[{"error":{"message":"You exceeded your current quota, please check your plan and billing details."}}]`},
		{"passing", 502, `<html>Bad gateway</html>`},
		{"passing", 408, ``},
		{"passing", 200, `<html>Sign in</html>`},
		{"passing", 200, ``},
		{"passing", 200, `null`},
		{"passing", 200, `{"choices":[]}`},
		{"passing", 200, `{"choices":[{"finish_reason":"stop"}]}`},
		{"passing", 200, `{"choices":[{"message":{"content":"Ha"},"finish_reason":"abort"}]}`},
		{"passing", 200, `{"error":"boom","choices":"none"}`},
	} {
		assert.Equal(t, c.want, verdict(wire.Chat, c.status, nil, c.body), c.body)
	}
}

func TestHeadersDecideWhereBodiesCannot(t *testing.T) {
	assert.Equal(t, "throttled", verdict(wire.Chat, 402, http.Header{"Retry-After": {"2"}}, `{}`))
	assert.Equal(t, "rejected", verdict(wire.Chat, 500, http.Header{"X-Should-Retry": {"false"}}, `{}`))
	assert.Equal(t, "passing", verdict(wire.Chat, 400, http.Header{"X-Should-Retry": {"true"}}, `{}`))
}

func TestOnlyALostReplyMayBeBilled(t *testing.T) {
	for status, want := range map[int]bool{200: true, 504: true, 503: false, 429: false, 400: false} {
		_, err := Decode(wire.Chat, status, nil, []byte(`{"choices":[{"mess`))
		fault, _ := errors.AsType[*model.Fault](err)
		assert.Equal(t, want, fault.MayBeBilled, status)
	}
}

func TestRetryAfter(t *testing.T) {
	for _, c := range []struct {
		want   time.Duration
		header http.Header
		body   string
	}{
		{want: 250 * time.Millisecond, header: http.Header{"Retry-After-Ms": {"250"}, "Retry-After": {"1"}}},
		{want: 9 * time.Second, header: http.Header{"Retry-After": {"Mon, 02 Jan 2006 15:04:14 GMT"}, "Date": {"Mon, 02 Jan 2006 15:04:05 GMT"}}},
		{want: 17 * time.Second, body: `[{"error":{"details":[{"retryDelay":"17s"}]}}]`},
		{want: 61500 * time.Millisecond, body: `{"error":{"message":"Please try again in 1m1.5s."}}`},
		{header: http.Header{"Retry-After": {"-3"}}},
		{header: http.Header{"Retry-After": {"1e99"}}},
		{header: http.Header{"Retry-After": {"Mon, 02 Jan 2006 15:04:14 GMT"}}},
	} {
		assert.Equal(t, c.want, retryAfter(c.header, readComplaint([]byte(c.body))), c)
	}
}
