package fill

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/batch"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// BatchLimits is a variable so that tests can split a small sweep.
var BatchLimits = provider.Config.BatchLimits

// batches is the fill by batch jobs. A run without Order.Batch uses it too, to collect an earlier run's jobs.
type batches struct {
	Order
	connected *store.Connections
	buyer     *batch.Buyer
	targets   map[*store.Model]*batch.Target
	// directly counts the replies of the entries without a batch interface, and directStops says why they stopped.
	directly    int
	directStops []error
}

func openBatches(o Order, ledger *batch.Ledger, c *store.Connections) *batches {
	b := &batches{Order: o, connected: c, targets: map[*store.Model]*batch.Target{}}
	var targets []*batch.Target
	for _, e := range o.Design.Callers() {
		if client, isProvider := c.Targets[e].Model.(*provider.Client); isProvider && e.HasBatches() {
			price := e.Price.Paid(true)
			t := &batch.Target{Name: e.Name, Identity: e.IdentityText(), Client: client, Ceiling: e.Ceiling, Cost: price.OrZero}
			t.MaxLines, t.MaxBytes = BatchLimits(e.Config)
			b.targets[e], targets = t, append(targets, t)
		}
	}
	b.buyer = batch.New(ledger, targets, batch.Options{Journal: o.Folder.Journal, Tries: c.Limits.Tries, Backoff: store.FirstBackoff, Timeout: c.Limits.Timeout, Notice: o.Notice})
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
	if err = b.pass(ctx, func(*trials.Trial) bool { return false }); err == nil && b.buyer.Unclaimed() > 0 {
		b.Notice(fmt.Sprintf("The suite no longer asks for %s in ended batch jobs. Their records stay in %s, in case it does again.",
			plural.Count(b.buyer.Unclaimed(), "call"), folder.BatchesFolder))
	}
	return err
}

// pass collects what ended jobs hold, and submits the calls that the wanted trials need next.
func (b *batches) pass(ctx context.Context, wanted func(*trials.Trial) bool) error {
	err := b.Design.Each(ctx, b.Inputs, func(t *trials.Trial) error {
		next, _, err := t.Next(b.Folder.Journal, func(r *trials.Request) error { return b.buyer.Collect(ctx, r.ID, r.Call) })
		for _, r := range next {
			if err == nil && r.Model.Batched && wanted(t) {
				err = b.buyer.Add(ctx, b.targets[r.Model], r.ID, r.Call)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return b.buyer.EndPass(ctx)
}

// committed is what the journal holds and what open jobs can still cost.
func (b *batches) committed() (scheduler.Budget, error) {
	budget, err := b.Design.Callers().Spent(b.Folder.Journal, b.Caps)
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
		before := b.Folder.Journal.Answered()
		if err := b.pass(ctx, only.has); err != nil {
			return false, err
		}
		b.report(false)
		running, _, _ := b.buyer.Running()
		switch {
		case b.Folder.Journal.Answered() > before && b.hasDirect():
			// What was just collected may let a direct call go on.
		case running == 0 && b.buyer.Uncap():
		case running == 0:
			return len(b.buyer.Stops())+len(b.directStops) == 0, nil
		case b.NoWait:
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
	return b.directStops == nil && slices.ContainsFunc(b.Design.Callers(), func(e *store.Model) bool { return !e.Batched })
}

func (b *batches) callDirectly(ctx context.Context, only blockSet) error {
	if !b.hasDirect() {
		return nil
	}
	f := startDirect(ctx, b.Order, b.connected.Anew(), b.buyer.Budget, func(r *trials.Request) bool { return r.Model.Batched || b.buyer.Holds(r.ID) })
	_, err := f.wave(ctx, only)
	stops, failure := f.scheduler.Close()
	b.buyer.Budget, b.directStops = f.scheduler.Budget(), stops
	b.directly += f.scheduler.Counts().Answered
	return errors.Join(err, failure)
}

func (b *batches) report(done bool) {
	c := b.buyer.Counts
	_, _, uncollected := b.buyer.Running()
	c.Answered += b.directly + uncollected
	b.Progress(store.ProgressOf(c, b.Calls, done))
}

// stops also says what is still with the provider.
func (b *batches) stops() []error {
	stops := append(b.buyer.Stops(), b.directStops...)
	if jobs, lines, done := b.buyer.Running(); jobs > 0 {
		stops = append(stops, fmt.Errorf("the provider is still working on %s (%d of %s done), which a rerun collects",
			plural.Count(jobs, "batch job"), done, plural.Count(lines, "call")))
	}
	return stops
}
