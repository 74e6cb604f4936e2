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
	// Cost is nil if the price, or the size of a billed call, is not known.
	Cost *float64 `json:"cost"`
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
			total.Cost = nil
		}
		return
	}
	total.InputTokens, total.OutputTokens, total.CachedTokens = total.InputTokens+u.Input, total.OutputTokens+u.Output, total.CachedTokens+u.CacheRead
	if cost := price.Of(*u); cost != nil && total.Cost != nil {
		*total.Cost += *cost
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

func (s *Spending) Expect(calls int, each model.Usage) {
	s.Calls, s.InputTokens, s.OutputTokens = s.Calls+calls, s.InputTokens+calls*each.Input, s.OutputTokens+calls*each.Output
}

// PriceAt sets Cost.
func (s *Spending) PriceAt(e *Model) {
	s.Cost = e.priceNow().Of(model.Usage{Input: s.InputTokens, Output: s.OutputTokens})
}
