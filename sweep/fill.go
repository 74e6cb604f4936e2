package sweep

import (
	"context"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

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

func (s *survey) newFill(ctx context.Context, c *connections, budget scheduler.Budget, elsewhere func(request) bool) *fill {
	calling := s.newScheduler(ctx, c, scheduler.Options{Journal: s.saved, Budget: budget})
	return &fill{job: s.job, connections: c, saved: s.saved, elsewhere: elsewhere, scheduler: calling}
}

func (j *job) newScheduler(ctx context.Context, c *connections, o scheduler.Options) *scheduler.Scheduler {
	o.Tries, o.Backoff, o.Timeout = j.suite.Tries, firstBackoff, j.suite.Timeout
	return scheduler.New(ctx, c.endpoints, o)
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
	goesOn := true
	return func() (requests []scheduler.Request, err error) {
		if !goesOn {
			return nil, nil
		}
		goesOn = false
		_, err = t.advance(func(r request) (*model.Reply, error) {
			reply, wanted, err := t.wanted(f.saved, r)
			if wanted && !f.elsewhere(r) {
				goesOn = goesOn || t.leadsOn(r.call)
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
