package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

const progressInterval = 200 * time.Millisecond

// firstBackoff is a variable so that tests of faults need not wait.
var firstBackoff = 250 * time.Millisecond

// fill is the second pass over the traces. It buys the replies that the journal lacks.
type fill struct {
	*job
	*connections
	saved     *journal.Journal
	scheduler *scheduler.Scheduler
	prefixes  map[*entry]*prefixes
}

// buy returns what it bought, and why it stopped short, if it did.
func (s *survey) buy(ctx context.Context, c *connections, o Options) (counts scheduler.Counts, stops []error, err error) {
	budget, err := spentFrom(s.saved, o)
	if err != nil || s.plan.Calls == 0 {
		return counts, nil, err
	}
	f := &fill{job: s.job, connections: c, saved: s.saved, prefixes: map[*entry]*prefixes{}}
	for _, e := range s.entries {
		f.prefixes[e] = &prefixes{}
	}
	f.scheduler = scheduler.New(ctx, c.endpoints, scheduler.Options{
		Journal: s.saved, Budget: budget, Tries: s.suite.Tries, Backoff: firstBackoff, Timeout: s.suite.Timeout,
	})
	stopReporting := f.report(s.plan.Calls, o.Progress)
	var capped error
	if s.blocks == nil {
		_, err = f.wave(ctx, nil)
	} else {
		capped, err = f.wavesWithinCap(ctx, s.blocks)
	}
	stops, failure := f.scheduler.Close()
	stopReporting()
	if capped != nil {
		stops = append(stops, capped)
	}
	if ctx.Err() != nil {
		err = nil
	}
	return f.scheduler.Counts(), stops, errors.Join(err, failure)
}

// spentFrom counts earlier runs in the folder against the caps, so that a retry loop cannot spend them again.
func spentFrom(saved *journal.Journal, o Options) (scheduler.Budget, error) {
	budget := scheduler.Budget{MaxCalls: o.MaxCalls, MaxCost: o.MaxCost, Calls: saved.Answered()}
	if o.MaxCost == 0 {
		return budget, nil
	}
	for record, err := range saved.Replies() {
		if err != nil {
			return budget, err
		}
		budget.Cost += record.Cost
	}
	return budget, nil
}

// wavesWithinCap reserves blocks at their ceiling. Most cost less, which leaves room for another wave.
func (f *fill) wavesWithinCap(ctx context.Context, waiting *blocks) (capped, err error) {
	waiting.spread(f.job)
	for {
		budget := f.scheduler.Budget()
		taken := waiting.take(budget)
		if len(taken) == 0 && len(waiting.all) == 0 {
			return nil, nil
		} else if next := waiting.all; len(taken) == 0 {
			capped = fmt.Errorf("%w: the folder holds %s, and the next opportunity may take %d more", scheduler.ErrCapped, count(budget.Calls, "call"), next[0].calls)
			if budget.MaxCost > 0 {
				capped = fmt.Errorf("%w (%.4g spent, and up to %.4g more)", capped, budget.Cost, next[0].cost)
			}
			return capped, nil
		}
		if whole, err := f.wave(ctx, taken); err != nil || !whole {
			return nil, err
		}
	}
}

// wave runs the trials of some blocks, or of all if only is nil. Each endpoint reads the traces for
// itself, so that a slow or dead one holds up no other. It reports whether every endpoint kept going.
func (f *fill) wave(ctx context.Context, only map[blockKey]bool) (bool, error) {
	var lanes errgroup.Group
	for _, endpoint := range f.endpoints {
		entries := slices.DeleteFunc(slices.Clone(f.entries), func(e *entry) bool { return f.targets[e].Endpoint != endpoint })
		if len(entries) > 0 {
			lanes.Go(func() error {
				return f.walk(ctx, func(found []opportunity.Opportunity) error { return f.submit(endpoint, entries, found, only) })
			})
		}
	}
	err := lanes.Wait()
	return f.scheduler.Wait(), err
}

func (f *fill) submit(endpoint *scheduler.Endpoint, entries []*entry, found []opportunity.Opportunity, only map[blockKey]bool) (err error) {
	running := f.scheduler.Submit(endpoint, func(yield func(scheduler.Trial) bool) {
		var t *trial
		for t, err = range f.trials(found, entries, ignoreLeftOut) {
			if err != nil {
				return
			}
			wanted := only == nil || only[blockKey{t.ID.Opportunity, t.ID.Sample}]
			if wanted && !yield(f.scheduled(t)) {
				return
			}
		}
	})
	if err == nil && !running {
		return errEnough
	}
	return err
}

func (f *fill) scheduled(t *trial) scheduler.Trial {
	prefix, asked := f.prefixes[t.entry].of(t), false
	return func() (requests []scheduler.Request, err error) {
		if asked && !t.chained() {
			return nil, nil
		}
		asked = true
		_, err = t.advance(func(r request) (*model.Reply, error) {
			if answered, _ := f.saved.Has(r.id); answered {
				return t.replyIfChained(f.saved, r.id)
			}
			request := scheduler.Request{ID: r.id, Call: r.call, Target: f.targets[r.entry]}
			if r.entry == t.entry {
				request.Prefix = prefix
			}
			requests = append(requests, request)
			return nil, nil
		})
		return requests, err
	}
}

// report calls progress until the function that it returns is called.
func (f *fill) report(total int, progress func(Progress)) (stop func()) {
	if progress == nil {
		return func() {}
	}
	ticker, done, stopped := time.NewTicker(progressInterval), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for running := true; running; {
			select {
			case <-ticker.C:
			case <-done:
				running = false
			}
			c := f.scheduler.Counts()
			progress(Progress{Calls: total, Answered: c.Answered, Retried: c.Retried, Failed: c.Failed, LastFault: c.LastFault, Done: !running})
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
		<-stopped
	}
}
