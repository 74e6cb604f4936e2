package sweep

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// Allowances for a reply whose length nothing limits: one to plan by, and one for a reply that reports no usage.
const (
	likelyOutputTokens = 300
	longOutputTokens   = 4096
)

func (e *entry) likelyUsage(call *model.Call) model.Usage {
	return model.Usage{Input: model.EstimateTokens(call.Tools, call.Messages), Output: min(e.outputCeiling(), likelyOutputTokens)}
}

// ceiling is the most that a call can use. It is reserved under a cost cap, until the reply gives the true usage.
func (e *entry) ceiling(call *model.Call) model.Usage {
	return e.dearest(model.MostTokens(call.Tools, call.Messages, e.Reasoning == "keep"), e.outputCeiling())
}

// dearest counts the input at the highest price that it may have.
func (e *entry) dearest(input, output int) model.Usage {
	u := model.Usage{Input: input, Output: output}
	if p := e.Price; p != nil && !e.simulated() && p.cacheWrite(usualCacheWrite) > *p.Input {
		u.CacheWrite = input
		// A gateway may lengthen the lifetime unasked, and only Anthropic's format would tell.
		if e.API == "messages" {
			u.CacheWriteHour = input
		}
	}
	return u
}

func (e *entry) outputCeiling() int {
	return cmp.Or(e.OutputLimit(), e.ContextWindow, longOutputTokens)
}

// chargeFor is 0 without a price, which only a run with no cost cap may lack.
func (e *entry) chargeFor(u model.Usage) float64 { return e.priceNow().orZero(u) }

func (o Options) caps() scheduler.Budget {
	return scheduler.Budget{MaxCalls: o.MaxCalls, MaxCost: o.MaxCost}
}

func (j *job) checkCaps(caps scheduler.Budget) error {
	if caps.MaxCalls < 0 || !(caps.MaxCost >= 0) {
		return mistake.New("a cap cannot be negative")
	}
	for _, e := range j.callers() {
		if caps.MaxCost > 0 && e.Price == nil {
			return j.suite.entryMistake(e.ModelEntry, "model %q has no `price`, so its cost cannot be capped", e.Name)
		}
		if caps.MaxCost > 0 && *e.Price.Output > 0 && e.OutputLimit() == 0 && e.ContextWindow == 0 && !e.simulated() {
			return j.suite.entryMistake(e.ModelEntry, "model %q has no limit on its replies, so --max-cost cannot bound what a call costs: "+
				"set `max_tokens` in its `params` (--param max_tokens=N), or its `context_window`", e.Name)
		}
	}
	return nil
}

func (j *job) capWarnings(maxCost float64) (warnings []string) {
	for _, e := range j.callers() {
		if maxCost > 0 && *e.Price.Output > 0 && e.OutputLimit() == 0 && e.ContextWindow > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"%s has no `max_tokens`, so the cost cap holds back the price of %d tokens for each reply in flight", e.Name, e.ContextWindow))
		}
	}
	return warnings
}

// spentFrom counts earlier runs in the folder against the caps, so that a retry loop cannot spend them again.
// A reply that was bought without a price counts at the price that its entry has now.
func spentFrom(saved *journal.Journal, budget scheduler.Budget, entries ...*entry) (scheduler.Budget, error) {
	if budget.Calls = saved.Answered(); budget.MaxCost == 0 {
		return budget, nil
	}
	for line, err := range saved.Lines() {
		var record *journal.Record
		if err == nil {
			record, err = journal.Decode(bytes.TrimRight(line, "\r\n"))
		}
		if err != nil {
			return budget, err
		}
		if budget.Cost += costOf(record, entries); record.Purpose == scheduler.Unanswered {
			budget.Lost += record.Cost
		}
	}
	return budget, nil
}

func costOf(r *journal.Record, entries []*entry) float64 {
	i := slices.IndexFunc(entries, func(e *entry) bool { return e.Name == r.Entry && e.isJudge == byJudge(r.Purpose) })
	if r.Cost > 0 || r.Fault != "" || i < 0 || r.Reply.Usage == nil && r.Reply.Stop == model.Overflow {
		return r.Cost
	}
	// Of a reply without usage, the prompt is not known any more.
	usage := cmp.Or(r.Reply.Usage, &model.Usage{Output: entries[i].outputCeiling()})
	return entries[i].Price.paid(r.Batch).orZero(*usage)
}
