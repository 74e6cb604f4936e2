package store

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
	LikelyOutputTokens = 300
	longOutputTokens   = 4096
)

func (e *Model) LikelyUsage(call *model.Call) model.Usage {
	return model.Usage{Input: e.promptTokens(call), Output: min(e.OutputCeiling(), LikelyOutputTokens)}
}

// Ceiling is the most that a call can use. It is reserved under a cost cap, until the reply gives the true usage.
func (e *Model) Ceiling(call *model.Call) model.Usage {
	if call.Recorded != nil {
		// The request may hold parts that the messages lack.
		input := max(model.MostTokens(call.Tools, call.Messages, true), call.Recorded.Size()+model.MostTokens(nil, call.Messages[len(call.Messages)-1:], false))
		return e.Dearest(input, cmp.Or(e.RecordedLimit(call.Recorded), e.OutputCeiling()))
	}
	return e.Dearest(model.MostTokens(call.Tools, call.Messages, e.Reasoning == "keep"), e.OutputCeiling())
}

// Dearest counts the input at the highest price that it may have.
func (e *Model) Dearest(input, output int) model.Usage {
	u := model.Usage{Input: input, Output: output}
	if p := e.Price; p != nil && !e.Simulated() && p.cacheWrite(usualCacheWrite) > *p.Input {
		u.CacheWrite = input
		// A gateway may lengthen the lifetime unasked, and only Anthropic's format would tell.
		if e.API == "messages" {
			u.CacheWriteHour = input
		}
	}
	return u
}

func (e *Model) OutputCeiling() int {
	return cmp.Or(e.OutputLimit(), e.longestReply(), longOutputTokens)
}

// longestReply is what bounds a reply if no limit is sent. It is 0 if that is not known.
func (e *Model) longestReply() int { return lowerLimit(e.ContextWindow, e.Listed.OutputLimit) }

// ChargeFor is 0 without a price, which only a run with no cost cap may lack.
func (e *Model) ChargeFor(u model.Usage) float64 { return e.priceNow().OrZero(u) }

func (all Models) CheckCaps(caps scheduler.Budget) error {
	if caps.MaxCalls < 0 || !(caps.MaxCost >= 0) {
		return mistake.New("a cap cannot be negative")
	}
	for _, e := range all {
		if caps.MaxCost > 0 && e.Price == nil {
			return e.Mistake("model %q has no `price`, and none is listed for it, so its cost cannot be capped", e.Name)
		}
		if caps.MaxCost > 0 && *e.Price.Output > 0 && e.OutputLimit() == 0 && e.longestReply() == 0 && !e.Simulated() {
			return e.Mistake("model %q has no limit on its replies, so --max-cost cannot bound what a call costs: "+
				"set `max_tokens` in its `params` (--param max_tokens=N), or its `context_window`", e.Name)
		}
	}
	return nil
}

func (all Models) CapWarnings(maxCost float64) (warnings []string) {
	for _, e := range all {
		if maxCost > 0 && *e.Price.Output > 0 && e.OutputLimit() == 0 && e.longestReply() > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"%s has no `max_tokens`, so the cost cap holds back the price of %d tokens for each reply in flight that nothing else limits", e.Name, e.longestReply()))
		}
	}
	return warnings
}

// Spent counts earlier runs in the folder against the caps, so that a retry loop cannot spend them again.
// A reply counts at no less than the price that its entry has now, since the earlier one may have been a mistake.
func (all Models) Spent(saved *journal.Journal, budget scheduler.Budget) (scheduler.Budget, error) {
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
		if budget.Cost += all.costOf(record); record.Purpose == scheduler.Unanswered {
			budget.Lost += record.Cost
		}
	}
	return budget, nil
}

func (all Models) costOf(r *journal.Record) float64 {
	i := slices.IndexFunc(all, func(e *Model) bool { return e.Name == r.Entry && e.Judge == r.Purpose.ByJudge() })
	if r.Fault != "" || i < 0 || r.Reply.Usage == nil && (r.Cost > 0 || r.Reply.Stop == model.Overflow) {
		return r.Cost
	}
	// Of a reply without usage, the prompt is not known any more.
	usage := cmp.Or(r.Reply.Usage, &model.Usage{Output: all[i].OutputCeiling()})
	return max(r.Cost, all[i].Price.Paid(r.Batch).OrZero(*usage))
}
