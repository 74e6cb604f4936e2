package provider_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/traces"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

func TestARecordedRequestIsSentInItsOwnFormatWithItsOwnSettings(t *testing.T) {
	for _, c := range []struct {
		entry      provider.Config
		api        wire.API
		body, want string
	}{
		{
			provider.Config{Provider: "openai", Params: map[string]any{"temperature": 1}}, wire.Responses, `{"temperature":0,"input":[]}`,
			`/v1/responses flag {"input":[{"content":[{"type":"input_text","text":"Q"}],"role":"user","type":"message"}],"model":"m","temperature":0}`,
		},
		{
			provider.Config{Provider: "anthropic"}, wire.Messages, `{"max_tokens":90000,"messages":[]}`,
			`/v1/messages flag {"max_tokens":90000,"messages":[{"content":[{"type":"text","text":"Q"}],"role":"user"}],"model":"m"}`,
		},
		{
			provider.Config{Provider: "vllm", Params: map[string]any{"max_tokens": 50}}, wire.Messages, `{"max_tokens":90000,"messages":[]}`,
			`/v1/messages flag {"max_tokens":50,"messages":[{"content":[{"type":"text","text":"Q"}],"role":"user"}],"model":"m"}`,
		},
		{
			provider.Config{Provider: "gemini", Params: map[string]any{"max_tokens": 50}}, wire.Gemini, `{"contents":[]}`,
			`/v1/models/m:generateContent flag {"contents":[{"parts":[{"text":"Q"}],"role":"user"}],"generationConfig":{"maxOutputTokens":50}}`,
		},
	} {
		got := make(chan string, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			got <- fmt.Sprint(r.URL.Path, " ", r.Header.Get("Anthropic-Beta"), r.Header.Get("X-Planted"), " ", string(body))
			fmt.Fprint(w, `{"status":"completed","stop_reason":"end_turn","candidates":[{"finishReason":"STOP"}]}`)
		}))
		t.Cleanup(server.Close)
		c.entry.Model, c.entry.BaseURL = "m", server.URL+"/v1"
		client, err := provider.Open(c.entry, provider.Options{})
		require.NoError(t, err)
		t.Cleanup(client.Close)
		request, err := wire.SplitRequest(c.api, []byte(c.body))
		require.NoError(t, err)
		request.Headers = map[string]string{"anthropic-beta": "flag", "x-planted": "!"}
		_, err = client.Complete(t.Context(), &model.Call{Recorded: request, Messages: []*traces.Message{{Role: traces.User, Text: "Q"}}})
		require.NoError(t, err)
		assert.Equal(t, c.want, <-got)
	}
}
