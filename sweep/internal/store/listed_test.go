package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/traces"
)

func TestAListedPriceHasItsCacheBatchAndLongRates(t *testing.T) {
	const million = 1_000_000
	price := listedPrice(provider.Listing{Rates: provider.Rates{Input: 2, Output: 10, CacheRead: 0.2, CacheWrite: 2.5},
		LongAbove: million, Long: provider.Rates{Input: 4, Output: 15}})
	for want, u := range map[float64]model.Usage{
		12: {Input: million, Output: million}, 0.2: {Input: million, CacheRead: million}, 2.5: {Input: million, CacheWrite: million},
		4: {Input: million, CacheWrite: million, CacheWriteHour: million}, 23: {Input: 2 * million, Output: million},
	} {
		assert.InDelta(t, want, *price.Of(u), 1e-9)
		assert.InDelta(t, want/2, *price.Paid(true).Of(u), 1e-9)
	}

	e := &Model{Spec: Spec{Price: price}}
	spending := e.NoSpending()
	spending.Expect(e, 3, model.Usage{Input: million}, 0)
	assert.InDelta(t, 6, *spending.Cost, 1e-9, "many short prompts are not one long one")
}

func TestAProvidersOwnChargeWins(t *testing.T) {
	charged, uncharged := &model.Reply{Usage: &model.Usage{Input: 9, Charge: new(0.25)}}, &model.Reply{Usage: &model.Usage{Input: 9}}
	for _, price := range []*Price{nil, {Input: new(1e6), Output: new(0.0)}} {
		total := (&Model{Spec: Spec{Price: price}}).Unused()
		total.Add(charged, price)
		total.Add(charged, price)
		assert.Equal(t, new(0.5), total.Cost)
		total.Add(uncharged, price)
		total.Add(charged, price)
		assert.Equal(t, map[bool]*float64{false: new(9.75)}[price == nil], total.Cost)
	}
}

func TestOnlyAPlanUsesTheTokenizer(t *testing.T) {
	call := &model.Call{Messages: []*traces.Message{{Role: traces.User, Text: strings.Repeat(" understanding", 100)}}}
	for name, planned := range map[string]int{"gpt-5.5": 104, "openai/gpt-oss-20b": 104, "o3": 104, "llama": 354} {
		e, err := Resolve(Spec{Name: "m", Config: provider.Config{Provider: "vllm", Model: name}}, sim.Config{})
		require.NoError(t, err)
		assert.Equal(t, 354, e.LikelyUsage(call).Input)
		Models{e}.UseTokenizers()
		assert.Equal(t, planned, e.LikelyUsage(call).Input, name)
	}
}
