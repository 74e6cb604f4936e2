package store

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

// Usage totals the answered calls behind a run's outcomes, for one model or the judge.
type Usage struct {
	Name      string `json:"name"`
	Judge     bool   `json:"judge,omitempty"`
	Simulated bool   `json:"simulated,omitempty"`
	// Served counts the calls by the model that the provider says answered them.
	Served map[string]int `json:"served"`
	Calls  int            `json:"calls"`
	// Unmetered counts the calls whose tokens the provider did not report.
	Unmetered    int `json:"unmetered_calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CachedTokens is the part of InputTokens that came from the provider's prompt cache.
	CachedTokens int `json:"cached_tokens"`
	// Unpriced counts the billed calls whose price or size is not known. If there are any, Cost is nil.
	Unpriced int      `json:"unpriced_calls,omitempty"`
	Cost     *float64 `json:"cost"`
}

func (e *Model) Unused() *Usage {
	return &Usage{Name: e.Name, Judge: e.Judge, Simulated: e.Simulated(), Served: map[string]int{}, Cost: e.Price.Of(model.Usage{})}
}

func (total *Usage) Add(reply *model.Reply, price *Price) {
	if total.Calls++; reply.Served != "" {
		total.Served[reply.Served]++
	}
	u := reply.Usage
	if u == nil {
		total.Unmetered++
		// A refused prompt is not billed. Any other call of unknown size leaves the cost unknown.
		if reply.Stop != model.Overflow && reply.Stop != model.Filtered {
			total.addCost(nil)
		}
		return
	}
	total.InputTokens, total.OutputTokens, total.CachedTokens = total.InputTokens+u.Input, total.OutputTokens+u.Output, total.CachedTokens+u.CacheRead
	total.addCost(price.Of(*u))
}

func (total *Usage) addCost(cost *float64) {
	switch {
	case cost == nil:
		total.Unpriced++
		total.Cost = nil
	case total.Cost != nil:
		*total.Cost += *cost
	case total.Unpriced == 0: // The model has no price, but the provider names its charges.
		total.Cost = cost
	}
}

func (total *Usage) Warnings() []string {
	if len(total.Served) < 2 {
		return nil
	}
	return []string{fmt.Sprintf("%s was served as more than one model (%s); `score --by served_model` tells them apart",
		total.Name, strings.Join(slices.Sorted(maps.Keys(total.Served)), ", "))}
}

// Spending counts the calls still to be made. Reused ones are in the journal already.
type Spending struct {
	Calls        int `json:"calls"`
	Reused       int `json:"reused"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Cost takes no discount for caching. It is nil if a price is not known.
	Cost *float64 `json:"cost"`
}

// Expect adds calls whose prompts hold so many tokens more, in all, than copies of the first.
func (s *Spending) Expect(e *Model, calls int, each model.Usage, growth int) {
	s.Calls, s.InputTokens, s.OutputTokens = s.Calls+calls, s.InputTokens+calls*each.Input+growth, s.OutputTokens+calls*each.Output
	// Calls are priced one by one, since a long prompt may have a price of its own.
	if each.Input += growth / max(calls, 1); s.Cost != nil {
		*s.Cost += float64(calls) * e.ChargeFor(each)
	}
}

// NoSpending has a Cost if the model has a price.
func (e *Model) NoSpending() Spending { return Spending{Cost: e.Price.Of(model.Usage{})} }
