package fill

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// direct buys call by call.
type direct struct {
	inputs    *inputs.Inputs
	design    *trials.Design
	connected *store.Connections
	saved     trials.Replies
	// journal is nil in a fleet's worker, which runs no errands.
	journal   *journal.Journal
	scheduler *scheduler.Scheduler
	// elsewhere, if set, tells the calls that are bought in another way.
	elsewhere func(*trials.Request) bool
}

func startDirect(ctx context.Context, o Order, c *store.Connections, budget scheduler.Budget, elsewhere func(*trials.Request) bool) *direct {
	calling := c.Start(ctx, scheduler.Options{Journal: o.Folder.Journal, Budget: budget})
	return &direct{inputs: o.Inputs, design: o.Design, connected: c, saved: o.Folder.Journal, journal: o.Folder.Journal, scheduler: calling, elsewhere: elsewhere}
}

func (d *direct) budget() scheduler.Budget { return d.scheduler.Budget() }

// wave has each endpoint read the traces for itself, so that a slow or dead one holds up no other.
func (d *direct) wave(ctx context.Context, only blockSet) (bool, error) {
	var lanes errgroup.Group
	for _, endpoint := range d.connected.Endpoints {
		models, shared := d.design.Models.At(endpoint.Name), map[*store.Model]*prefixes{}
		if len(models) == 0 {
			continue
		}
		lanes.Go(func() error {
			l := d.newLane(ctx, endpoint)
			err := d.inputs.Walk(l.ctx, func(found []opportunity.Opportunity) (err error) {
				if !d.scheduler.Submit(endpoint, d.schedule(l.divert(d.design.Of(found, models, nil), only), only, shared, &err)) && err == nil {
					return inputs.ErrEnough
				}
				return err
			})
			return cmp.Or(l.wait(), err)
		})
	}
	err := lanes.Wait()
	return d.scheduler.Wait(), err
}

// schedule leaves in failure the error that ended the trials, if one did.
func (d *direct) schedule(all iter.Seq2[*trials.Trial, error], only blockSet, shared map[*store.Model]*prefixes, failure *error) iter.Seq[scheduler.Trial] {
	return func(yield func(scheduler.Trial) bool) {
		for t, err := range all {
			if *failure = err; err != nil {
				return
			}
			if shared[t.Model] == nil {
				shared[t.Model] = &prefixes{}
			}
			if only.has(t) && !yield(d.scheduled(t, shared[t.Model].of(t))) {
				return
			}
		}
	}
}

func (d *direct) scheduled(t *trials.Trial, prefix *scheduler.Prefix) scheduler.Trial {
	ended := false
	return func() (requests []scheduler.Request, err error) {
		if ended {
			return nil, nil
		}
		var next []*trials.Request
		next, ended, err = t.Next(d.saved, nil)
		for _, r := range next {
			if d.elsewhere != nil && d.elsewhere(r) {
				continue
			}
			request := scheduler.Request{ID: r.ID, Call: r.Call, Target: d.connected.Targets[r.Model]}
			if r.Model == t.Model {
				request.Prefix = prefix
			}
			requests = append(requests, request)
		}
		return requests, err
	}
}
