package sweep

import (
	"context"
	"iter"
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

// fill is the second pass over the traces. It buys the replies that the journal lacks, call by call.
type fill struct {
	*job
	*connections
	saved     replies
	scheduler *scheduler.Scheduler
	// elsewhere tells the calls that are bought in another way.
	elsewhere func(request) bool
}

// replies is the journal, or what a fleet's worker knows of it.
type replies interface {
	Has(journal.ID) (answered, failed bool)
	Get(journal.ID) (*journal.Record, error)
}

func (s *survey) newFill(ctx context.Context, c *connections, budget scheduler.Budget, elsewhere func(request) bool) *fill {
	return &fill{job: s.job, connections: c, saved: s.saved, elsewhere: elsewhere, scheduler: scheduler.New(ctx, c.endpoints, scheduler.Options{
		Journal: s.saved, Budget: budget, Tries: s.suite.Tries, Backoff: firstBackoff, Timeout: s.suite.Timeout,
	})}
}

func (f *fill) budget() scheduler.Budget { return f.scheduler.Budget() }

// wave has each endpoint read the traces for itself, so that a slow or dead one holds up no other.
func (f *fill) wave(ctx context.Context, only blockSet) (bool, error) {
	var lanes errgroup.Group
	for _, endpoint := range f.endpoints {
		entries, shared := f.entriesAt(endpoint.Name), map[*entry]*prefixes{}
		if len(entries) == 0 {
			continue
		}
		lanes.Go(func() error {
			return f.walk(ctx, func(found []opportunity.Opportunity) (err error) {
				if !f.scheduler.Submit(endpoint, f.schedule(f.trials(found, entries, ignoreLeftOut), only, shared, &err)) && err == nil {
					return errEnough
				}
				return err
			})
		})
	}
	err := lanes.Wait()
	return f.scheduler.Wait(), err
}

func (j *job) entriesAt(endpoint string) []*entry {
	return slices.DeleteFunc(slices.Clone(j.entries), func(e *entry) bool { return e.endpoint() != endpoint })
}

// schedule leaves in failure the error that ended the trials, if one did.
func (f *fill) schedule(trials iter.Seq2[*trial, error], only blockSet, shared map[*entry]*prefixes, failure *error) iter.Seq[scheduler.Trial] {
	return func(yield func(scheduler.Trial) bool) {
		for t, err := range trials {
			if *failure = err; err != nil {
				return
			}
			if shared[t.entry] == nil {
				shared[t.entry] = &prefixes{}
			}
			if only.has(t) && !yield(f.scheduled(t, shared[t.entry].of(t))) {
				return
			}
		}
	}
}

func (f *fill) scheduled(t *trial, prefix *scheduler.Prefix) scheduler.Trial {
	asked := false
	return func() (requests []scheduler.Request, err error) {
		if asked && !t.chained() {
			return nil, nil
		}
		asked = true
		_, err = t.advance(func(r request) (*model.Reply, error) {
			reply, answered, err := f.known(t, r.id)
			if !answered && !f.elsewhere(r) {
				request := scheduler.Request{ID: r.id, Call: r.call, Target: f.targets[r.entry]}
				if r.entry == t.entry {
					request.Prefix = prefix
				}
				requests = append(requests, request)
			}
			return reply, err
		})
		return requests, err
	}
}

// known returns an answered call's reply only where the trial needs it to go on.
func (f *fill) known(t *trial, id journal.ID) (reply *model.Reply, answered bool, err error) {
	if answered, _ = f.saved.Has(id); !answered || !t.chained() {
		return nil, answered, nil
	}
	record, err := f.saved.Get(id)
	if record == nil {
		return nil, false, err
	}
	return &record.Reply, true, nil
}

func progressOf(c scheduler.Counts, total int, done bool) Progress {
	return Progress{Calls: total, Answered: c.Answered, Retried: c.Retried, Failed: c.Failed, LastFault: c.LastFault, Done: done}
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
			progress(progressOf(f.scheduler.Counts(), total, !running))
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
		<-stopped
	}
}
