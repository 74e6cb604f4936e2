package provider_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	strict "github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	keyEnv  = "RULEPROBE_TEST_KEY"
	key     = "sk-test/0123456789+abcdef"
	picture = "data:image/png;base64,aGk="
)

// everyWire runs a test on each provider, in each of its formats, streamed and not.
func everyWire(t *testing.T, test func(t *testing.T, c provider.Config)) {
	for _, name := range provider.Names() {
		for _, api := range []string{"chat", "responses", "messages", "gemini"} {
			for _, stream := range []bool{false, true} {
				c := provider.Config{Provider: name, Model: "m", BaseURL: localURL, API: api, Stream: &stream, Params: params{"max_tokens": 64}}
				if name == "vertex" {
					c.BaseURL += "/projects/p/locations/global"
				}
				if _, err := c.Resolve(); err == nil {
					t.Run(fmt.Sprintf("%s/%s/stream=%t", name, api, stream), func(t *testing.T) { test(t, c) })
				}
			}
		}
	}
}

// connect starts the provider's strict server, and fails the test if that refuses any request.
func connect(t *testing.T, c provider.Config, o strict.Options) (*provider.Client, *strict.Server) {
	t.Setenv(keyEnv, key)
	o.Provider, o.API, o.Key = c.Provider, c.API, cmp.Or(o.Key, key)
	server := strict.New(o)
	c.BaseURL, c.APIKeyEnv = server.URL, keyEnv
	client, err := provider.Open(c, provider.Options{Concurrency: 8})
	require.NoError(t, err)
	t.Cleanup(func() {
		client.Close()
		server.Close()
		assert.Empty(t, server.Refusals())
	})
	return client, server
}

func always(a strict.Answer) strict.Options {
	return strict.Options{Answer: func(*strict.Request) strict.Answer { return a }}
}

func complete(t *testing.T, client *provider.Client, call *model.Call) model.Reply {
	t.Helper()
	reply, err := client.Complete(t.Context(), call)
	require.NoError(t, err)
	return reply
}

func faultOf(t *testing.T, err error) *model.Fault {
	t.Helper()
	var fault *model.Fault
	require.ErrorAs(t, err, &fault)
	assert.NotContains(t, fault.Message, key)
	return fault
}

func calling(calls ...traces.Call) *traces.Message {
	return &traces.Message{Role: traces.Assistant, Calls: calls}
}

func result(id, text string) *traces.Message {
	return &traces.Message{Role: traces.ToolResult, CallID: id, Text: text}
}

var awkwardTools = &traces.Toolset{Tools: []traces.Tool{
	{Name: "bash", Description: "Run.", Parameters: []byte(`{"properties":{"command":{"type":"string"}}}`)},
	{Name: "files.read/all"},
	{Name: "edit", Parameters: []byte(`{"oneOf":[{"properties":{"old":{}}},{"properties":{"line":{}}}]}`)},
}}

func TestReplyIsReadWhole(t *testing.T) {
	everyWire(t, func(t *testing.T, c provider.Config) {
		client, server := connect(t, c, strict.Options{Answer: func(r *strict.Request) strict.Answer {
			return strict.Answer{Text: "Déjà \"vu\"\n", Reasoning: "Let me see.", Served: "m-2026", Calls: []strict.Call{
				{ID: "a", Name: r.Tools[0], Arguments: `{"z":"ls","a":1}`}, {ID: "b", Name: r.Tools[1], Arguments: `{}`}}}
		}})
		call := &model.Call{Tools: awkwardTools, Messages: []*traces.Message{user("Go.")}}
		reply := complete(t, client, call)

		assert.Equal(t, model.Finished, reply.Stop)
		assert.Equal(t, "m-2026", reply.Served)
		assert.Equal(t, traces.Assistant, reply.Message.Role)
		assert.Equal(t, "Déjà \"vu\"\n", reply.Message.Text)
		require.Len(t, reply.Message.Calls, 2)
		assert.Equal(t, `{"z":"ls","a":1}`, reply.Message.Calls[0].Arguments)
		assert.Equal(t, traces.Call{ID: "b", Name: "files.read/all", Arguments: "{}"}, reply.Message.Calls[1])
		assert.Equal(t, &model.Usage{Input: server.Totals().InputTokens, Output: 6}, reply.Usage)
		assert.True(t, json.Valid(reply.Raw))

		shown, err := c.RequestBody(call)
		require.NoError(t, err)
		assert.JSONEq(t, string(server.Requests()[0].Body), string(shown))
		assert.Equal(t, *c.Stream, server.Requests()[0].Stream)
	})
}

func TestUnfinishedRepliesAreSettledWithTheirReason(t *testing.T) {
	everyWire(t, func(t *testing.T, c provider.Config) {
		stops := map[strict.Finish]model.Stop{strict.CutOff: model.CutOff, strict.Refusal: model.Refused, strict.Filtered: model.Filtered}
		switch c.API {
		case "messages":
			stops[strict.Filtered] = model.Refused
		case "gemini":
			stops[strict.Refusal] = model.Filtered
		}
		for finish, want := range stops {
			client, _ := connect(t, c, always(strict.Answer{Text: "I", Finish: finish}))
			reply := complete(t, client, ask("Go."))
			assert.Equal(t, want, reply.Stop)
			assert.NotEmpty(t, reply.Detail)
			assert.NotNil(t, reply.Usage, "it is paid for all the same")
		}

		client, _ := connect(t, c, always(strict.Answer{}))
		assert.Empty(t, complete(t, client, ask("Go.")).Message.Text)

		client, _ = connect(t, c, strict.Options{Window: 500})
		want := model.Overflow
		if c.Provider == "ollama" {
			want = model.Truncated
		}
		long := &model.Call{Messages: []*traces.Message{user(strings.Repeat("word ", 1000)), {Role: traces.Assistant, Text: "So?"}, user("Go.")}}
		assert.Equal(t, want, complete(t, client, long).Stop)
	})
}

func TestFaultsAreClassifiedAfterOneTry(t *testing.T) {
	everyWire(t, func(t *testing.T, c provider.Config) {
		for mishap, want := range map[strict.Mishap]model.FaultKind{
			strict.Throttle: model.Throttled, strict.Quota: model.QuotaExhausted, strict.ServerError: model.Passing,
			strict.ErrorIn200: model.Passing, strict.BrokenReply: model.Passing, strict.Drop: model.Passing,
		} {
			answer := strict.Answer{Mishap: mishap}
			if mishap == strict.Throttle {
				answer.Header = http.Header{"Retry-After": {"1.5"}}
			}
			client, server := connect(t, c, always(answer))
			_, err := client.Complete(t.Context(), ask("Go."))
			fault := faultOf(t, err)
			assert.Equal(t, want, fault.Kind, fault.Message)
			assert.Equal(t, 1, server.Totals().Requests)
			if mishap == strict.Throttle {
				assert.Equal(t, 1500*time.Millisecond, fault.RetryAfter)
			}
		}
		for want, o := range map[model.FaultKind]strict.Options{model.KeyRefused: {Key: "another"}, model.UnknownModel: {Models: []string{"other"}}} {
			client, _ := connect(t, c, o)
			_, err := client.Complete(t.Context(), ask("Go."))
			assert.Equal(t, want, faultOf(t, err).Kind, err)
		}
	})
}

// foreignTrace has what one vendor writes and another refuses.
func foreignTrace() []*traces.Message {
	bash := func(id, arguments string) traces.Call { return traces.Call{ID: id, Name: "bash", Arguments: arguments} }
	long := "fc_" + strings.Repeat("x", 70) + "|a.b"
	return []*traces.Message{
		{Role: traces.System, Text: "Be careful."},
		{Role: traces.Developer, Text: "Be brief."},
		{Role: traces.User, Text: "Before after", Images: []traces.Image{{At: 7, URL: picture}}},
		{Role: traces.Assistant, Text: "Looking.", Reasoning: "Plain.", Calls: []traces.Call{bash("functions.bash:0", `{"n":1}`), bash(long, `{"n":2}`)}},
		{Role: traces.ToolResult, CallID: long, Text: "result 2", Images: []traces.Image{{At: 99, URL: picture}}},
		user("An interruption."),
		result("functions.bash:0", "result 1"),
		calling(bash("call_1", `{"n":3}`)), result("call_1", "result 3"),
		calling(bash("call_1", `{"n":4}`), bash("", `{"n":5}`), bash("", `{"n":6}`)),
		result("call_1", "result 4"), result("", "result 5"), result("", "result 6"),
		calling(bash("cut", `{"command": "l`), traces.Call{ID: "bare", Name: "files.read/all"}),
		{Role: traces.ToolResult, CallID: "cut", Failed: true}, result("bare", " \n"),
		{Role: traces.Assistant}, user(""), {Role: traces.System, Text: "The rule has changed."},
	}
}

func TestAnotherVendorsTraceReplays(t *testing.T) {
	everyWire(t, func(t *testing.T, c provider.Config) {
		for _, c.Model = range []string{"m", "mistral-small", "Qwen3.5-27B", "gpt-5.5", "claude-sonnet-5-5"} {
			client, server := connect(t, c, strict.Options{})
			messages := foreignTrace()
			complete(t, client, &model.Call{Tools: awkwardTools, Messages: messages})
			assert.Equal(t, digests(foreignTrace()), digests(messages), "the trace itself must not change")

			var text string
			var images []string
			arguments, paired := map[string]string{}, 0
			for _, m := range server.Requests()[0].Messages {
				text, images = text+m.Text, append(images, m.Images...)
				for _, call := range m.Calls {
					text, arguments[call.ID] = text+call.Arguments, call.Arguments
				}
				if n, numbered := strings.CutPrefix(m.Text, "result "); numbered {
					assert.Equal(t, `{"n":`+n+`}`, arguments[m.CallID])
					paired++
				}
			}
			assert.Equal(t, 6, paired)
			assert.Equal(t, []string{picture, picture}, images)
			assert.Regexp(t, `(?s)^Be careful.\s*Be brief.Before afterLooking.*An interruption.*command.*The rule has changed`, text)
		}
	})
}

func digests(messages []*traces.Message) (all []traces.Digest) {
	for _, m := range messages {
		all = append(all, m.Clone().Digest())
	}
	return all
}

func TestProbeIsTheActionPlusOneMessage(t *testing.T) {
	everyWire(t, func(t *testing.T, c provider.Config) {
		c.CacheMarks = new(c.API == "messages" || slices.Contains([]string{"openai", "azure", "openrouter"}, c.Provider))
		client, server := connect(t, c, strict.Options{})
		trace := foreignTrace()
		for _, length := range []int{3, 7, 9, 13, 16, 18, len(trace)} {
			context, shared := trace[:length:length], []int{1, 2, 3, length - 1, length}
			slices.Sort(shared)
			complete(t, client, &model.Call{Tools: awkwardTools, Messages: context, SharedPrefixes: shared})
			question := &traces.Message{Role: traces.User, Text: "Which rule?", Origin: traces.FromTrial}
			usage := complete(t, client, &model.Call{Tools: awkwardTools, Messages: append(context, question), SharedPrefixes: shared}).Usage

			requests := server.Requests()
			action, probe := requests[len(requests)-2], requests[len(requests)-1]
			assert.Equal(t, append(action.Messages, strict.Message{Role: "user", Text: "Which rule?"}), probe.Messages)
			for name, value := range action.Fields {
				assert.True(t, bytes.HasPrefix(probe.Fields[name], bytes.TrimSuffix(value, []byte("]"))), name)
			}
			assert.Len(t, probe.Fields, len(action.Fields))
			assert.LessOrEqual(t, usage.Input-usage.CacheRead, 12, "little but the question is new")
		}
	})
}

func TestReasoningIsKeptOrStripped(t *testing.T) {
	everyWire(t, func(t *testing.T, c provider.Config) {
		if c.API == "chat" && (c.Provider == "openai" || c.Provider == "azure") {
			return // OpenAI's Chat has no reasoning to send back.
		}
		for _, c.Reasoning = range []string{"keep", "strip"} {
			client, server := connect(t, c, always(strict.Answer{Reasoning: "Let me see.", Calls: []strict.Call{{Name: "bash", Arguments: "{}"}}}))
			turn := complete(t, client, ask("Go.")).Message
			turn.Signed = append(turn.Signed, traces.Signed{Wire: "unheard of", Data: []byte(`{}`)},
				traces.Signed{Wire: "responses", Data: []byte(`{"type":"reasoning","id":"rs_stored","summary":[]}`)})
			complete(t, client, &model.Call{Messages: []*traces.Message{user("Go."), turn, result(turn.Calls[0].ID, "done")}})

			sent := server.Requests()[1].Messages[1].Reasoning
			if c.Reasoning == "strip" {
				assert.Empty(t, sent)
			} else if assert.Len(t, sent, 1) {
				assert.Contains(t, []string{"Let me see.", strict.Signature("Let me see.")}, sent[0])
			}
		}
	})
}

func TestAnEchoedKeyIsRedacted(t *testing.T) {
	everyWire(t, func(t *testing.T, c provider.Config) {
		client, _ := connect(t, c, always(strict.Answer{Text: key, Served: key, Calls: []strict.Call{{Name: "bash", Arguments: `{"k":"` + key + `"}`}}}))
		reply := complete(t, client, ask("Go."))
		assert.Equal(t, "[redacted]", reply.Message.Text)
		assert.NotContains(t, fmt.Sprint(reply.Served, reply.Message.Calls, string(reply.Raw)), key)
	})
}

func TestConcurrentCallsKeepTheirOwnBodies(t *testing.T) {
	client, _ := connect(t, provider.Config{Provider: "openai", Model: "m"}, strict.Options{
		Answer: func(r *strict.Request) strict.Answer { return strict.Answer{Text: r.Last().Text} },
	})
	var workers sync.WaitGroup
	for worker := range 8 {
		workers.Go(func() {
			for i := range 20 {
				text := strings.Repeat(fmt.Sprint(worker, i), 1+i*worker*200)
				if reply, err := client.Complete(t.Context(), ask(text)); assert.NoError(t, err) {
					assert.True(t, reply.Message.Text == text)
				}
			}
		})
	}
	workers.Wait()
}
