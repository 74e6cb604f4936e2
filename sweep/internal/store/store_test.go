package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
)

func TestCacheWritesCostMoreUnlessPriced(t *testing.T) {
	price, written := &Price{Input: new(4.0), Output: new(0.0)}, model.Usage{Input: 1e6, CacheWrite: 1e6}
	hour, err := Resolve(Spec{Name: "m", Price: price, Config: provider.Config{
		Provider: "anthropic", Model: "m", Params: map[string]any{"cache_control": map[string]any{"type": "ephemeral", "ttl": "1h"}},
	}}, sim.Config{})
	require.NoError(t, err)
	assert.Equal(t, []float64{5, 2.5, 8}, []float64{*price.Of(written), *price.Paid(true).Of(written), hour.ChargeFor(written)})
	written.CacheWriteHour = 5e5
	assert.Equal(t, 6.5, *price.Of(written))
}

func TestWorkerSendsOnlyThePairedKey(t *testing.T) {
	const address = "http://127.0.0.1:9/v1"
	for _, name := range []string{"MINE", "VLLM_API_KEY", "AZURE_OPENAI_API_KEY", "OTHER_SECRET"} {
		t.Setenv(name, "value-of-"+name)
	}
	for _, c := range []struct{ allow, provider, named, want string }{
		{"MINE=" + address, "openai", "OTHER_SECRET", "MINE"},
		{"MINE=" + address + "/", "vllm", "", "MINE"},
		{address, "openai", "", ""},
		{address, "openai", "OTHER_SECRET", "refused"},
		{address, "vllm", "", "refused"},
		{address, "azure", "", "refused"},
		{"MINE=http://127.0.0.1:99/v1", "openai", "MINE", "refused"},
	} {
		allowed, err := ParseAllowed([]string{c.allow})
		require.NoError(t, err)
		e, err := Resolve(Spec{Name: "m", Config: provider.Config{Provider: c.provider, Model: "m", BaseURL: address, APIKeyEnv: c.named}}, sim.Config{Seed: 0})
		require.NoError(t, err)
		got := "refused"
		if allowed.Admit(e) == nil {
			got = e.KeyVariable()
		}
		assert.Equal(t, c.want, got, c)
	}
}

func TestWorkerSignsInOnlyWhereItIsToldTo(t *testing.T) {
	const address = "http://127.0.0.1:9/v1"
	for allow, admitted := range map[string]bool{"aws=" + address: true, address: false, "google=" + address: false} {
		allowed, err := ParseAllowed([]string{allow})
		require.NoError(t, err)
		e, err := Resolve(Spec{Name: "m", Config: provider.Config{Provider: "bedrock", Model: "m", BaseURL: address, Auth: "aws"}}, sim.Config{})
		require.NoError(t, err)
		assert.Equal(t, admitted, allowed.Admit(e) == nil, allow)
	}
}
