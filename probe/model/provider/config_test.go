package provider_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/traces"
)

type params = map[string]any

const localURL = "http://127.0.0.1:1/v1"

func user(text string) *traces.Message { return &traces.Message{Role: traces.User, Text: text} }

func ask(text string) *model.Call { return &model.Call{Messages: []*traces.Message{user(text)}} }

func TestResolveRecordsWhatAProviderImplies(t *testing.T) {
	t.Setenv("AZURE_OPENAI_ENDPOINT", "https://mine.example/")
	for _, c := range []struct {
		given provider.Config
		want  string
	}{
		{provider.Config{Provider: "openai", Model: "gpt-5", Params: params{"max_tokens": 99, "reasoning_effort": "low"}},
			`"base_url":"https://api.openai.com/v1","api_key_env":"OPENAI_API_KEY","api":"responses",
			"params":{"max_output_tokens":99,"reasoning":{"effort":"low"},"store":false}`},
		{provider.Config{Provider: "openai", Model: "gpt-6-sol", API: "chat", Params: params{"max_tokens": 99.0}},
			`"base_url":"https://api.openai.com/v1","api_key_env":"OPENAI_API_KEY","api":"chat","cache_marks":true,"params":{"max_completion_tokens":99}`},
		{provider.Config{Provider: "openai", Model: "m", BaseURL: localURL + "/"}, `"base_url":"` + localURL + `","api":"chat"`},
		{provider.Config{Provider: "openai", Model: "m", BaseURL: "https://api.openai.com.example/v1"}, `"base_url":"https://api.openai.com.example/v1","api":"chat"`},
		{provider.Config{Provider: "azure", Model: "m"}, `"base_url":"https://mine.example/openai/v1","api_key_env":"AZURE_OPENAI_API_KEY","api":"chat"`},
		{provider.Config{Provider: "anthropic", Model: "m"}, `"base_url":"https://api.anthropic.com/v1","api_key_env":"ANTHROPIC_API_KEY",
			"api":"messages","cache_marks":true,"params":{"max_tokens":8192},"default_limit":true,"headers":{"anthropic-version":"2023-06-01"}`},
		{provider.Config{Provider: "anthropic", Model: "m", BaseURL: "http://127.0.0.1:1/proxy", Params: params{"max_output_tokens": 32000},
			Headers: map[string]string{"Anthropic-Version": "2026-10-21"}}, `"base_url":"http://127.0.0.1:1/proxy/v1",
			"api":"messages","cache_marks":true,"stream":true,"params":{"max_tokens":32000},"headers":{"anthropic-version":"2026-10-21"}`},
		{provider.Config{Provider: "openrouter", Model: "a/m", Params: params{"provider": params{"only": []any{"x"}}}},
			`"base_url":"https://openrouter.ai/api/v1","api_key_env":"OPENROUTER_API_KEY","api":"chat",
			"params":{"provider":{"only":["x"],"require_parameters":true},"plugins":[{"id":"context-compression","enabled":false}]}`},
		{provider.Config{Provider: "ollama", Model: "m", Params: params{"max_completion_tokens": uint64(5)}},
			`"base_url":"http://127.0.0.1:11434/v1","api":"chat","params":{"max_tokens":5}`},
	} {
		resolved, err := c.given.Resolve()
		require.NoError(t, err)
		got, err := json.Marshal(resolved)
		require.NoError(t, err)
		assert.JSONEq(t, fmt.Sprintf(`{"provider":%q,"model":%q,"reasoning":"strip",%s}`, c.given.Provider, c.given.Model, c.want), string(got))
		assert.Equal(t, c.given.OutputLimit(), resolved.OutputLimit())

		again, err := resolved.Resolve()
		require.NoError(t, err)
		assert.Equal(t, resolved, again)
	}
}

func TestResolveNamesMistakesWithoutQuotingSecrets(t *testing.T) {
	t.Setenv("AZURE_OPENAI_ENDPOINT", "")
	const secret = "s3cretS3cretS3cretS3cret"
	for want, c := range map[string]provider.Config{
		`did you mean "anthropic"`:     {Provider: "antropic"},
		"needs a base_url":             {Provider: "azure"},
		"deployment's name":            {Provider: "azure", BaseURL: "https://x.example/openai/deployments/d"},
		"http or https":                {BaseURL: "me:" + secret + "@localhost:8000"},
		"stop before /chat":            {BaseURL: localURL + "/chat/completions?key=" + secret},
		"would both go":                {BaseURL: "http://me:" + secret + "@127.0.0.1:1", APIKeyEnv: "K"},
		"not the key itself":           {APIKeyEnv: "gsk_" + secret},
		"without a $":                  {APIKeyEnv: "$KEY"},
		"needs api_key_env":            {BaseURL: localURL, APIKeyHeader: "X-Key"},
		"X-Api-Key cannot be one":      {Headers: map[string]string{"X-Api-Key": secret}},
		"not a valid header":           {Headers: map[string]string{"X-Team": "a\nb"}},
		`did you mean "responses"`:     {API: "response"},
		"choose from strip, keep":      {Reasoning: "medium"},
		"no cache marks":               {Provider: "vllm", CacheMarks: new(true)},
		"context_window":               {ContextWindow: -1},
		"set `samples`":                {Params: params{"n": 1}},
		"cannot set messages":          {Params: params{"messages": []any{}}},
		"cannot set api_key":           {Params: params{"api_key": secret}},
		"tool_choice only to auto":     {Params: params{"tool_choice": params{"type": "function"}}},
		"truncation only to disabled":  {Params: params{"truncation": []any{"auto"}}},
		"cannot be written as JSON":    {Params: params{"temperature": math.NaN()}},
		`did you mean "temperature"`:   {Params: params{"temprature": 0}},
		`did you mean "max_tokens"`:    {Params: params{"maxTokens": 99}},
		`must be a number, not "0,5"`:  {Params: params{"temperature": "0,5"}},
		"keep one":                     {Params: params{"max_tokens": 20, "max_output_tokens": 20}},
		`from 1 up, not "100"`:         {BaseURL: localURL, Params: params{"max_tokens": "100"}},
		"a whole number from 16 up":    {Params: params{"max_tokens": 8}},
		"provider openai needs a mode": {Model: " "},
	} {
		if c.Provider == "" {
			c.Provider = "openai"
		}
		if c.Model == "" {
			c.Model = "m"
		}
		_, err := c.Resolve()
		require.ErrorIs(t, err, mistake.ErrBadInput, want)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), secret)
	}
}

func TestOtherSettingsOfRealServersPass(t *testing.T) {
	for _, name := range strings.Fields(`min_tokens top_a top_n_sigma repeat_penalty repetition_penalty reasoning reasoning_format
		reasoning_budget max_tool_calls length_penalty dynatemp_range thinking verbosity stop_token_ids`) {
		_, err := provider.Config{Provider: "vllm", Model: "m", Params: params{name: 1}}.Resolve()
		assert.NoError(t, err)
	}
}

func TestBodyHoldsOnlyWhatWasAskedFor(t *testing.T) {
	c := provider.Config{Provider: "openai", Model: "o1-mine", BaseURL: localURL, Params: params{"temperature": 0}}
	body, err := c.RequestBody(&model.Call{
		Tools: &traces.Toolset{Tools: []traces.Tool{{Name: "run", Parameters: []byte(`{"z": 1, "a": 2}`)}}},
		Messages: []*traces.Message{
			user("<go> \xff"),
			{Role: traces.Assistant, Reasoning: "hm", Calls: []traces.Call{{ID: "c", Name: "run", Arguments: `{"a": `}}},
			{Role: traces.ToolResult, CallID: "c", Tool: "run"},
		},
		Purpose: model.Probe, Trial: model.Trial{Rule: "hidden"},
	})
	require.NoError(t, err)
	assert.Equal(t, `{"model":"o1-mine","temperature":0,"tools":[{"type":"function","function":{"name":"run","parameters":{"z":1,"a":2}}}],`+
		`"messages":[{"role":"user","content":"<go> �"},`+
		`{"role":"assistant","content":null,"tool_calls":[{"id":"c","type":"function","function":{"name":"run","arguments":"{\"a\": "}}]},`+
		`{"role":"tool","content":"","tool_call_id":"c"}]}`, string(body))
}
