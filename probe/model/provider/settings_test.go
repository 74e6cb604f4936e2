package provider_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	strict "github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/traces"
)

// TestMain keeps a developer's own gateways out of the tests.
func TestMain(m *testing.M) {
	for _, name := range []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BEDROCK_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AWS_BEARER_TOKEN_BEDROCK"} {
		_ = os.Unsetenv(name)
	}
	m.Run()
}

func resolved(t *testing.T, c provider.Config) provider.Config {
	t.Helper()
	c, err := c.Resolve()
	require.NoError(t, err)
	again, err := c.Resolve()
	require.NoError(t, err)
	require.Equal(t, c, again)
	return c
}

func TestTheMakersAddressVariablesAreUsed(t *testing.T) {
	const gateway = "http://127.0.0.1:1"
	describe := func(name, model, baseURL string) string {
		c := resolved(t, provider.Config{Provider: name, Model: model, BaseURL: baseURL})
		return fmt.Sprint(c.BaseURL, " ", c.API, " ", c.APIKeyEnv)
	}
	t.Setenv("OPENAI_BASE_URL", gateway+"/v1")
	t.Setenv("OPENAI_API_KEY", "")
	assert.Equal(t, gateway+"/v1 chat ", describe("openai", "m", ""), "a server of one's own needs no key")
	t.Setenv("OPENAI_API_KEY", key)
	assert.Equal(t, gateway+"/v1 responses OPENAI_API_KEY", describe("openai", "gpt-6-luna", ""))
	assert.Equal(t, "http://127.0.0.1:2/v1 chat ", describe("openai", "m", "http://127.0.0.1:2/v1"), "the suite's address wins, and gets no key")
	t.Setenv("OPENAI_BASE_URL", "https://api.openai.com/v1")
	assert.Equal(t, "https://api.openai.com/v1 responses OPENAI_API_KEY", describe("openai", "m", ""))

	t.Setenv("ANTHROPIC_BASE_URL", gateway)
	t.Setenv("ANTHROPIC_API_KEY", key)
	assert.Equal(t, gateway+"/v1 messages ANTHROPIC_API_KEY", describe("anthropic", "m", ""))
	t.Setenv("ANTHROPIC_AUTH_TOKEN", key)
	assert.Equal(t, gateway+"/v1 messages ANTHROPIC_AUTH_TOKEN", describe("anthropic", "m", ""))
	t.Setenv("ANTHROPIC_BASE_URL", "::")
	_, err := provider.Config{Provider: "anthropic", Model: "m"}.Resolve()
	assert.ErrorContains(t, err, "ANTHROPIC_BASE_URL must be")
}

func TestParamsAreSpeltForTheEndpointAndKeepTheirIdentity(t *testing.T) {
	for _, c := range []struct {
		config       provider.Config
		field, value string
	}{
		{provider.Config{Provider: "anthropic", Params: params{"max_tokens": 9, "reasoning_effort": "low"}}, "output_config", `{"effort":"low"}`},
		{provider.Config{Provider: "azure"}, "store", "false"},
		{provider.Config{Provider: "openai", Model: "gpt-5.5"}, "store", "false"},
		{provider.Config{Provider: "openai", Params: params{"max_completion_tokens": 9}}, "max_tokens", "9"},
		{provider.Config{Provider: "openrouter", Params: params{"plugins": []any{params{"id": "web"}}, "provider": params{"require_parameters": true}}},
			"plugins", `[{"id":"web"},{"enabled":false,"id":"context-compression"}]`},
		{provider.Config{Provider: "gemini", API: "gemini", Params: params{"temperature": 0, "stop": "x", "max_tokens": 9, "reasoning_effort": "low"}},
			"generationConfig", `{"temperature":0,"stopSequences":["x"],"maxOutputTokens":9,"thinkingConfig":{"thinkingLevel":"low"}}`},
		{provider.Config{Provider: "openai", API: "responses", Params: params{"temperature": 0.123456789012, "store": false}}, "temperature", "0.123456789012"},
	} {
		if c.config.Model == "" {
			c.config.Model = "m"
		}
		client, server := connect(t, c.config, strict.Options{})
		complete(t, client, ask("Go."))
		assert.JSONEq(t, c.value, string(server.Requests()[0].Fields[c.field]))
		c.config.BaseURL = server.URL
		assert.Equal(t, fmt.Sprint(c.config.Params), fmt.Sprint(resolved(t, c.config).IdentifyingParams()))
	}
	native := resolved(t, provider.Config{Provider: "gemini", Model: "m", API: "gemini", Params: params{"generationConfig": params{"maxOutputTokens": 9}}})
	assert.Equal(t, 9, native.OutputLimit(), "a cap must see it")
}

func TestAThinkingClaudeGetsRoomToThink(t *testing.T) {
	for name, want := range map[string]int{"claude-haiku-4-5": 8192, "claude-3-5-sonnet-20241022": 8192, "claude-sonnet-4-20250514": 8192, "claude-sonnet-5-5": 32000} {
		c := resolved(t, provider.Config{Provider: "anthropic", Model: name})
		assert.Equal(t, want, c.OutputLimit(), name)
		assert.Equal(t, params{"max_tokens": 8192}, c.IdentifyingParams(), "the ids of its calls stay as they were")
	}
}

func TestSettingsThatCannotWorkAreRefusedBeforeAnyCall(t *testing.T) {
	for want, c := range map[string]provider.Config{
		"claude-opus-4-7 refuses a temperature": {Provider: "anthropic", Model: "claude-opus-4-7", Params: params{"temperature": 0}},
		"2026-10-21 refuses a top_p":            {Provider: "anthropic", Model: "m", Params: params{"top_p": 1}, Headers: map[string]string{"Anthropic-Version": "2026-10-21"}},
		"context-compression":                   {Provider: "openrouter", Model: "m", Params: params{"plugins": []any{params{"id": "context-compression"}}}},
		"cannot set candidateCount":             {Provider: "gemini", Model: "m", API: "gemini", Params: params{"generationConfig": params{"candidateCount": 2}}},
		"takes only a key":                      {Provider: "openai", Model: "m", Auth: "entra"},
		"auth can only be entra":                {Provider: "azure", Model: "m", BaseURL: localURL, Auth: "aws"},
		"keep one":                              {Provider: "azure", Model: "m", BaseURL: localURL, Auth: "entra", APIKeyEnv: keyEnv},
		"/projects/PROJECT/locations/LOCATION":  {Provider: "vertex", Model: "m", BaseURL: localURL},
	} {
		_, err := c.Resolve()
		require.ErrorIs(t, err, mistake.ErrBadInput, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestProbeAndActionThinkAlikeOrAreRefused(t *testing.T) {
	c := provider.Config{Provider: "anthropic", Model: "m", Reasoning: "keep", Params: params{"thinking": params{"type": "enabled", "budget_tokens": 2000}}}
	client, _ := connect(t, c, always(strict.Answer{Reasoning: "Hm.", Calls: []strict.Call{{ID: "a", Name: "bash"}}}))
	own, foreign := complete(t, client, ask("Go.")).Message, calling(traces.Call{ID: "b", Name: "bash"})
	thoughtful := &model.Call{Messages: []*traces.Message{user("Go."), own, result("a", "ok"), foreign, result("b", "ok")}}
	complete(t, client, thoughtful)

	_, err := client.Complete(t.Context(), &model.Call{Messages: []*traces.Message{user("Go."), foreign, result("b", "ok")}})
	assert.Equal(t, model.Misconfigured, faultOf(t, err).Kind)
	c.Reasoning = "strip"
	assert.ErrorContains(t, resolved(t, c).CheckCall(thoughtful), "set `reasoning: keep`")
}

func TestARefusalOfTheEntryStopsTheModelAndNamesTheRemedy(t *testing.T) {
	server := strict.New(strict.Options{})
	defer server.Close()
	client, err := provider.Open(provider.Config{Provider: "openai", Model: "gpt-6-luna", BaseURL: server.URL}, provider.Options{})
	require.NoError(t, err)
	_, err = client.Complete(t.Context(), withTools("Go."))
	assert.Equal(t, model.Misconfigured, faultOf(t, err).Kind)
	assert.ErrorContains(t, err, "--api responses")

	for body, want := range map[string]model.FaultKind{
		`{"error":{"message":"Unsupported value: 'temperature' does not support 0 with this model."}}`:               model.Misconfigured,
		`{"error":{"message":"registry.ollama.ai/library/m does not support tools"}}`:                                model.Misconfigured,
		`{"error":{"message":"Unsupported image in this message."}}`:                                                 model.Rejected,
		`{"error":{"type":"invalid_request_error","message":"No.","details":{"error_code":"organization_on_hold"}}}`: model.QuotaExhausted,
	} {
		client, _ := connect(t, provider.Config{Provider: "openai", Model: "m", Params: params{"temperature": 0}}, always(strict.Answer{Status: 400, Body: body}))
		_, err := client.Complete(t.Context(), ask("Go."))
		assert.Equal(t, want, faultOf(t, err).Kind, body)
	}
}

func TestWhatGoOpenAIWouldRefuseOrLoseGetsThrough(t *testing.T) {
	const opening = "data: {\"choices\":[{\"delta\":{\"content\":\"ok\"},\"finish_reason\":\"stop\"}]}\n\n"
	for _, ending := range []string{`data: {"usage":{"prompt_tokens":7}}`, "data: {\"usage\":\ndata: {\"prompt_tokens\":7}}\n\n"} {
		client := answering(t, provider.Config{Provider: "openai", Model: "ada", Stream: new(true)}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, opening+ending)
		})
		assert.Equal(t, &model.Usage{Input: 7}, complete(t, client, ask("Go.")).Usage)
	}
}

func TestACollectedJobLeavesNothingBehind(t *testing.T) {
	everyBatchWire(t, func(t *testing.T, c provider.Config) {
		client, server := connect(t, c, strict.Options{Batch: strict.BatchOptions{Cancel: func(strict.Job) bool { return true }}})
		id, err := submit(t, client, "intent", "a", "b")
		require.NoError(t, err)
		status, err := client.PollBatch(t.Context(), id)
		require.NoError(t, err)
		assert.True(t, status.Ended && status.Cancelled)
		assert.NotZero(t, server.Kept())
		for range 2 {
			require.NoError(t, client.DiscardBatch(t.Context(), id))
			assert.Zero(t, server.Kept())
		}
	})
}

func TestListingsFollowTheAddressAndTheService(t *testing.T) {
	rates := func(c provider.Config) provider.Rates {
		listing, _ := resolved(t, c).Listing()
		return listing.Rates
	}
	own := rates(provider.Config{Provider: "anthropic", Model: "claude-sonnet-5-5"})
	require.Positive(t, own.Input)
	assert.Equal(t, own, rates(provider.Config{Provider: "openrouter", Model: "anthropic/claude-sonnet-5.5"}))
	assert.Equal(t, own, rates(provider.Config{Provider: "vertex", Model: "claude-sonnet-5-5", BaseURL: localURL + "/projects/p/locations/global"}))
	assert.Greater(t, rates(provider.Config{Provider: "vertex", Model: "claude-sonnet-5-5", BaseURL: localURL + "/projects/p/locations/eu"}).Input, own.Input)
	assert.Zero(t, rates(provider.Config{Provider: "openai", Model: "gpt-6-luna", Params: params{"service_tier": "priority"}}))
	assert.Zero(t, rates(provider.Config{Provider: "vllm", Model: "gpt-6-luna"}))
}
