package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/traces"
)

// TestStrictServersAcceptEveryContext takes about a hundred real contexts a provider, or all of them with ALL_CONTEXTS=1.
func TestStrictServersAcceptEveryContext(t *testing.T) {
	stride := 71
	if os.Getenv("ALL_CONTEXTS") != "" {
		stride = 1
	}
	var contexts []traces.Context
	add := func(pattern string, stride int) {
		n := 0
		for trace, err := range traces.Read(pattern, traces.Options{}) {
			require.NoError(t, err)
			for step := 1; step <= trace.Steps()+1; step++ {
				context, err := trace.Context(step)
				require.NoError(t, err)
				if n++; n%stride == 0 {
					contexts = append(contexts, context)
				}
			}
		}
	}
	add("../../traces/testdata/[hi]*", 1)
	if _, err := os.Stat("../../../shared/data"); err == nil {
		add("../../../shared/data/formats", stride)
		add("../../../shared/data/tau/v[12]", stride)
	}
	t.Log(len(contexts), "contexts")
	t.Setenv("STRICT_KEY", "key")
	for _, config := range []provider.Config{
		{Provider: "openai", API: "chat"}, {Provider: "openai", API: "responses"}, {Provider: "anthropic"}, {Provider: "gemini"},
		{Provider: "gemini", API: "gemini"},
	} {
		t.Run(config.Provider+"/"+config.API, func(t *testing.T) {
			server := strictserver.New(strictserver.Options{Provider: config.Provider, API: config.API, Key: "key", Forget: true})
			defer server.Close()
			config.Model, config.BaseURL, config.APIKeyEnv = "m", server.URL, "STRICT_KEY"
			client, err := provider.Open(config, provider.Options{Concurrency: 1})
			require.NoError(t, err)
			defer client.Close()
			failures := map[string]int{}
			for _, context := range contexts {
				if _, err := client.Complete(t.Context(), &model.Call{Tools: context.Tools, Messages: context.Messages}); err != nil {
					failures[err.Error()]++
				}
			}
			assert.Empty(t, failures)
		})
	}
}
