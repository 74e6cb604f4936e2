package provider_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	strict "github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/traces"
)

var compatible = provider.Config{Provider: "openai", Model: "m"}

// answering opens a client on a server of the test's own making. A base URL in c is a pattern for its address.
func answering(t testing.TB, c provider.Config, handle http.HandlerFunc) *provider.Client {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	c.BaseURL = fmt.Sprintf(cmp.Or(c.BaseURL, "http://%s/v1"), server.Listener.Addr())
	c, err := c.Resolve()
	require.NoError(t, err)
	client, err := provider.Open(c, provider.Options{Concurrency: 64})
	require.NoError(t, err)
	return client
}

func TestAVendorsKeyIsNotSentElsewhereUnasked(t *testing.T) {
	for _, name := range []string{"openai", "anthropic", "gemini", "openrouter", "ollama"} {
		t.Setenv(strings.ToUpper(name)+"_API_KEY", key)
		client := answering(t, provider.Config{Provider: name, Model: "m"}, func(w http.ResponseWriter, r *http.Request) {
			assert.NotContains(t, fmt.Sprint(r.Header), key)
			w.WriteHeader(http.StatusUnauthorized)
		})
		_, err := client.Complete(t.Context(), ask("Go."))
		assert.ErrorContains(t, err, "name the key's variable in api_key_env")
	}
}

func TestKeysComeFromTheEnvironment(t *testing.T) {
	c := provider.Config{Provider: "openai", Model: "m", BaseURL: localURL, APIKeyEnv: keyEnv}
	for _, bad := range []string{"", " \n", key + "\n" + key} {
		t.Setenv(keyEnv, bad)
		_, err := provider.Open(c, provider.Options{Concurrency: 1})
		require.ErrorIs(t, err, mistake.ErrBadInput)
		assert.ErrorContains(t, err, keyEnv)
		assert.NotContains(t, err.Error(), key)
	}

	t.Setenv(keyEnv, key+"\r\n")
	t.Setenv("VLLM_API_KEY", key)
	for header, c := range map[string]provider.Config{
		"X-Gateway":     {Provider: "openai", Model: "m", APIKeyEnv: keyEnv, APIKeyHeader: "X-Gateway"},
		"Authorization": {Provider: "vllm", Model: "m"},
	} {
		c.Headers = map[string]string{"X-Team": "evals"}
		client := answering(t, c, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"choices":[{"message":{"content":"%s %s"}}]}`, r.Header.Get("X-Team"), strings.TrimPrefix(r.Header.Get(header), "Bearer "))
		})
		assert.Equal(t, "evals [redacted]", complete(t, client, ask("Go.")).Message.Text)
	}
}

func TestCredentialsInTheBaseURLAreSentButNeverShown(t *testing.T) {
	c := provider.Config{Provider: "openai", Model: "m", BaseURL: "http://me:pass-1234@%s/v1?token=tok-5678&api-version=preview"}
	client := answering(t, c, func(w http.ResponseWriter, r *http.Request) {
		name, password, _ := r.BasicAuth()
		assert.Equal(t, "me pass-1234 /v1/chat/completions?api-version=preview&token=tok-5678", name+" "+password+" "+r.URL.String())
		http.Error(w, fmt.Sprint(r.URL, " ", r.Header.Get("Authorization"), " ", password), http.StatusNotFound)
	})
	_, err := client.Complete(t.Context(), ask("Go."))
	assert.ErrorContains(t, err, "token=[redacted] Basic [redacted] [redacted]")

	c.BaseURL = fmt.Sprintf(c.BaseURL, "127.0.0.1:1")
	c, resolveErr := c.Resolve()
	require.NoError(t, resolveErr)
	recorded, marshalErr := json.Marshal(c)
	require.NoError(t, marshalErr)
	assert.NotRegexp(t, "pass-|tok-", fmt.Sprintf("%s %+v %v", recorded, c, err))
}

func TestAKeyIsRedactedHoweverItIsEscaped(t *testing.T) {
	t.Setenv(keyEnv, key)
	c := provider.Config{Provider: "openai", Model: "m", APIKeyEnv: keyEnv}
	for _, spelling := range []string{strings.ReplaceAll(key, "/", `\/`), strings.ReplaceAll(key, "+", `\u002B`), url.QueryEscape(key)} {
		client := answering(t, c, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"choices":[{"message":{"content":"%s"}}]}`, spelling)
		})
		reply := complete(t, client, ask("Go."))
		assert.Equal(t, "[redacted]", reply.Message.Text)
		assert.NotContains(t, string(reply.Raw), "abcdef")
	}

	t.Setenv(keyEnv, "nothing")
	client := answering(t, c, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"content":"Delete nothing."}}]}`)
	})
	assert.Equal(t, "Delete nothing.", complete(t, client, ask("Go.")).Message.Text, "the model's own word must stay")
	client = answering(t, c, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
	})
	_, err := client.Complete(t.Context(), ask("Go."))
	assert.ErrorContains(t, err, "Bearer [redacted]")
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := strict.New(strict.Options{})
	defer elsewhere.Close()
	client := answering(t, compatible, http.RedirectHandler(elsewhere.URL+"/chat/completions", http.StatusTemporaryRedirect).ServeHTTP)
	_, err := client.Complete(t.Context(), ask("Go."))
	assert.ErrorContains(t, err, "correct base_url")
	assert.Zero(t, elsewhere.Totals().Requests)
}

func TestACancelledCallReturnsTheContextsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := answering(t, compatible, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	_, err := client.Complete(ctx, ask("Go."))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestWhatCannotBeSentIsRejectedWithoutACall(t *testing.T) {
	client, server := connect(t, provider.Config{Provider: "anthropic", Model: "m"}, strict.Options{})
	for want, call := range map[string]*model.Call{
		"no messages":       {},
		"an assistant turn": {Messages: []*traces.Message{user("Go."), {Role: traces.Assistant, Text: "I"}}},
		"holds an image":    {Messages: []*traces.Message{{Role: traces.System, Images: []traces.Image{{URL: picture}}}, user("Go.")}},
		"is not JSON":       {Messages: []*traces.Message{user("Go.")}, Tools: &traces.Toolset{Tools: []traces.Tool{{Name: "t", Parameters: []byte("{")}}}},
	} {
		_, err := client.Complete(t.Context(), call)
		assert.Equal(t, model.Rejected, faultOf(t, err).Kind)
		assert.ErrorContains(t, err, want)
	}
	assert.Zero(t, server.Totals().Requests)
}

func TestSilentTruncation(t *testing.T) {
	words, dashes := strings.Repeat("a longer word ", 1000), strings.Repeat("-", 100_000)
	for name, c := range map[string]struct {
		prompt, fingerprint string
		counted, window     int
		want                model.Stop
	}{
		"a full count":              {prompt: words, counted: 3010},
		"half the prompt":           {prompt: words, counted: 1500, want: model.Truncated},
		"text that packs tightly":   {prompt: dashes, counted: 1600},
		"no count":                  {prompt: words},
		"a made-up count":           {prompt: words, counted: 200},
		"Ollama under another name": {prompt: words, counted: 200, fingerprint: "fp_ollama", want: model.Truncated},
		"a small loss":              {prompt: words, counted: 2900},
		"a small loss, window told": {prompt: words, counted: 2900, window: 2900, want: model.Truncated},
		"a prompt within its limit": {prompt: words, counted: 3010, window: 4096},
	} {
		config := provider.Config{Provider: "openai", Model: "m", ContextWindow: c.window}
		client := answering(t, config, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"system_fingerprint":%q,"choices":[{"message":{"content":"ok"}}],"usage":{"prompt_tokens":%d}}`, c.fingerprint, c.counted)
		})
		assert.Equal(t, c.want, config.CheckWindow(ask(c.prompt), complete(t, client, ask(c.prompt))).Stop, name)
	}
}

func TestOllamasCutIsFoundWithoutAWindow(t *testing.T) {
	const line, dense = "compiling package internal/render/sampler without optimisation\n", `{"id": 1042, "ok": [0, 1]}, `
	for name, c := range map[string]struct {
		prompt          string
		counted, window int
		cut             bool
	}{
		"cut to the window":         {prompt: strings.Repeat(line, 280), counted: 4090, cut: true},
		"cut to half of it":         {prompt: strings.Repeat(line, 280), counted: 2050, cut: true},
		"cut to an unusual window":  {prompt: strings.Repeat(line, 600), counted: 5995, cut: true},
		"old messages dropped":      {prompt: strings.Repeat(line, 400), counted: 3500, cut: true},
		"dense text dropped":        {prompt: strings.Repeat(dense, 500), counted: 3700, cut: true},
		"a short prompt":            {prompt: strings.Repeat(line, 150), counted: 1700},
		"a larger window":           {prompt: strings.Repeat(line, 600), counted: 7900},
		"indented text":             {prompt: strings.Repeat("                return value\n", 900), counted: 3600},
		"near another window's end": {prompt: strings.Repeat(line, 280), counted: 4090, window: 32768},
	} {
		config := provider.Config{Provider: "ollama", ContextWindow: c.window}
		reply := config.CheckWindow(ask(c.prompt), model.Reply{Usage: &model.Usage{Input: c.counted}})
		assert.Equal(t, c.cut, reply.Stop == model.Truncated, name)
	}
}
