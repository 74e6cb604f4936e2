package sweep

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/batch"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// batchLimits is a variable so that tests can split a small sweep.
var batchLimits = provider.Config.BatchLimits

// batches is the fill by batch jobs. A run without Options.Batch uses it too, to collect an earlier run's jobs.
type batches struct {
	*survey
	connected *connections
	options   Options
	buyer     *batch.Buyer
	targets   map[*entry]*batch.Target
	// direct counts the replies of the entries without a batch interface, and directStops says why they stopped.
	direct      int
	directStops []error
}

func (e *entry) hasBatches() bool {
	lines, _ := e.BatchLimits()
	return lines > 0 && e.Client == nil
}

func (j *job) useBatches() error {
	if len(j.entries) > 0 && !slices.ContainsFunc(j.callers(), (*entry).hasBatches) {
		return mistake.New("no model of the suite can take batch jobs: only the providers openai and anthropic have them")
	}
	for _, e := range j.callers() {
		e.batched = e.hasBatches()
	}
	return nil
}

func (j *job) batchWarnings(o Options) (warnings []string) {
	for _, e := range j.callers() {
		if o.Batch && !e.batched {
			warnings = append(warnings, e.Name+" has no batch interface, so it is called directly")
		}
	}
	return warnings
}

func readLedger(folder string, saved *journal.Journal) (*batch.Ledger, error) {
	return batch.ReadLedger(filepath.Join(folder, batchesFolder), saved)
}

func (s *survey) openBatches(ledger *batch.Ledger, c *connections, o Options) *batches {
	b := &batches{survey: s, connected: c, options: o, targets: map[*entry]*batch.Target{}}
	var targets []*batch.Target
	for _, e := range s.callers() {
		if client, isProvider := c.targets[e].Model.(*provider.Client); isProvider && e.hasBatches() {
			price := e.Price.paid(true)
			t := &batch.Target{Name: e.Name, Identity: e.identityText(), Client: client, Ceiling: e.ceiling, Cost: price.orZero}
			t.MaxLines, t.MaxBytes = batchLimits(e.Config)
			b.targets[e], targets = t, append(targets, t)
		}
	}
	b.buyer = batch.New(ledger, targets, batch.Options{Journal: s.saved, Tries: s.suite.Tries, Backoff: firstBackoff, Timeout: s.suite.Timeout, Notice: o.Notice})
	return b
}

// catchUp collects the jobs that have ended since the last run.
func (b *batches) catchUp(ctx context.Context) error {
	ended, err := b.buyer.Poll(ctx)
	if err != nil {
		return err
	}
	if !ended {
		return b.buyer.EndPass(ctx)
	}
	if err = b.pass(ctx, func(*trial) bool { return false }); err == nil && b.buyer.Unclaimed() > 0 {
		b.options.Notice(fmt.Sprintf("The suite no longer asks for %s in ended batch jobs. Their records stay in %s, in case it does again.",
			count(b.buyer.Unclaimed(), "call"), batchesFolder))
	}
	return err
}

// pass collects what ended jobs hold, and submits the calls that the wanted trials need next.
func (b *batches) pass(ctx context.Context, wanted func(*trial) bool) error {
	err := b.walk(ctx, func(found []opportunity.Opportunity) error {
		for t, err := range b.trials(found, b.entries, ignoreLeftOut) {
			if err == nil {
				_, err = t.advance(func(r request) (*model.Reply, error) { return b.supply(ctx, t, r, wanted(t)) })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return b.buyer.EndPass(ctx)
}

func (b *batches) supply(ctx context.Context, t *trial, r request, wanted bool) (*model.Reply, error) {
	if err := b.buyer.Collect(ctx, r.id, r.call); err != nil {
		return nil, err
	}
	if reply, lacking, err := t.wanted(b.saved, r); !lacking || !wanted || !r.entry.batched {
		return reply, err
	}
	return nil, b.buyer.Add(ctx, b.targets[r.entry], r.id, r.call)
}

// committed is what the journal holds and what open jobs can still cost.
func (b *batches) committed() (scheduler.Budget, error) {
	budget, err := spentFrom(b.saved, b.options.caps(), b.callers()...)
	calls, cost := b.buyer.Owed()
	budget.Calls, budget.Cost = budget.Calls+calls, budget.Cost+cost
	return budget, err
}

// budget leaves out the open jobs, since the blocks that they serve count them.
func (b *batches) budget() scheduler.Budget {
	budget := b.buyer.Budget
	budget.Release(b.buyer.Owed())
	return budget
}

func (b *batches) wave(ctx context.Context, only blockSet) (whole bool, err error) {
	for ctx.Err() == nil {
		if err := b.callDirectly(ctx, only); err != nil {
			return false, err
		}
		before := b.saved.Answered()
		if err := b.pass(ctx, only.has); err != nil {
			return false, err
		}
		b.report(false)
		running, _, _ := b.buyer.Running()
		switch {
		case b.saved.Answered() > before && b.hasDirect():
			// What was just collected may let a direct call go on.
		case running == 0 && b.buyer.Uncap():
		case running == 0:
			return len(b.buyer.Stops())+len(b.directStops) == 0, nil
		case b.options.NoWait:
			return false, nil
		default:
			err = b.buyer.Wait(ctx, func() { b.report(false) })
		}
		if err != nil {
			return false, err
		}
	}
	return false, ctx.Err()
}

func (b *batches) hasDirect() bool {
	return b.directStops == nil && slices.ContainsFunc(b.callers(), func(e *entry) bool { return !e.batched })
}

func (b *batches) callDirectly(ctx context.Context, only blockSet) error {
	if !b.hasDirect() {
		return nil
	}
	f := b.newFill(ctx, b.connected.anew(), b.buyer.Budget, func(r request) bool { return r.entry.batched || b.buyer.Holds(r.id) })
	_, err := f.wave(ctx, only)
	stops, failure := f.scheduler.Close()
	b.buyer.Budget, b.directStops = f.scheduler.Budget(), stops
	b.direct += f.scheduler.Counts().Answered
	return errors.Join(err, failure)
}

func (b *batches) report(done bool) {
	c := b.buyer.Counts
	_, _, uncollected := b.buyer.Running()
	c.Answered += b.direct + uncollected
	b.options.Progress(progressOf(c, b.plan.Calls, done))
}

// stops also says what is still with the provider.
func (b *batches) stops() []error {
	stops := append(b.buyer.Stops(), b.directStops...)
	if jobs, lines, done := b.buyer.Running(); jobs > 0 {
		stops = append(stops, fmt.Errorf("the provider is still working on %s (%d of %s done), which a rerun collects",
			count(jobs, "batch job"), done, count(lines, "call")))
	}
	return stops
}
