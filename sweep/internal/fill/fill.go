// Package fill is the second pass over the traces. It buys the replies that the journal lacks: directly, by batch jobs, or from a fleet.
package fill

import (
	"cmp"
	"context"
	"slices"

	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// Order is what to buy, and within which caps.
type Order struct {
	Inputs *inputs.Inputs
	Design *trials.Design
	Folder *folder.Folder
	// Caps cover all that the folder has bought.
	Caps scheduler.Budget
	// Calls is the most that the order may need.
	Calls int
	// Batch buys by batch jobs where it can, and NoWait then leaves them running.
	Batch, NoWait bool
	Notice        func(string)
	Progress      func(store.Progress)
}

// supplier is one way of getting replies into the journal.
type supplier interface {
	// wave takes the trials of some blocks as far as it can, and reports whether nothing stopped it.
	wave(ctx context.Context, only blockSet) (whole bool, err error)
	// budget is the caps, and what has been spent.
	budget() scheduler.Budget
}

// Here buys on this machine. It returns why it stopped short, if it did.
func Here(ctx context.Context, o Order, c *store.Connections) (stops []error, err error) {
	ledger, err := folder.ReadLedger(o.Folder.Path, o.Folder.Journal)
	if err != nil {
		return nil, err
	}
	b := openBatches(o, ledger, c)
	if err := b.catchUp(ctx); err != nil {
		return nil, err
	}
	if b.buyer.Budget, err = b.committed(); err != nil || o.Calls+len(o.Inputs.Tasks())+len(o.Design.Hooks) == 0 {
		return nil, err
	}
	if o.Batch {
		stops, err = inWaves(ctx, o, b)
		b.report(true)
		return append(stops, b.stops()...), err
	}
	d := startDirect(ctx, o, c, b.buyer.Budget, func(r *trials.Request) bool { return ledger.Holds(r.ID) })
	stopReporting := store.ReportProgress(d.scheduler, o.Calls-b.buyer.Counts.Answered, o.Progress)
	if stops, err = inWaves(ctx, o, d); err == nil && len(stops) == 0 {
		stops, err = d.playTasks(ctx)
	}
	stopped, failure := d.scheduler.Close()
	stopReporting()
	return slices.Concat(stopped, stops, b.stops()), cmp.Or(failure, err)
}

// inWaves buys a capped order's tasks as far as they fit. Most cost less than was allowed, which leaves room for another wave.
func inWaves(ctx context.Context, o Order, from supplier) (stops []error, err error) {
	if o.Caps.MaxCalls == 0 && o.Caps.MaxCost == 0 {
		_, err = from.wave(ctx, nil)
		return nil, err
	}
	queue, err := countBlocks(ctx, o)
	for whole := true; whole && err == nil; {
		budget := from.budget()
		taken := queue.take(budget)
		if len(taken) == 0 {
			return queue.whyStopped(budget)
		}
		whole, err = from.wave(ctx, taken)
	}
	return nil, err
}
