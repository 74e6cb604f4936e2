package fill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/live"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// worker is an episode, or a trial that needs a sandbox or a hook.
type worker interface {
	Waits(trials.Replies) ([]*trials.Request, *env.Request, error)
	Errands() *trials.Errands
}

// lane runs one endpoint's workers. Each has a goroutine, so that a slow command holds no slot for a model's call.
type lane struct {
	*direct
	endpoint *scheduler.Endpoint
	// episodes hand their branches to trials, and so must not share its limit.
	episodes, trials errgroup.Group
	// ctx also ends at the first error.
	ctx     context.Context
	stop    context.CancelFunc
	failed  sync.Once
	failure error
}

func (d *direct) newLane(ctx context.Context, endpoint *scheduler.Endpoint) *lane {
	l := &lane{direct: d, endpoint: endpoint}
	l.ctx, l.stop = context.WithCancel(ctx)
	l.episodes.SetLimit(endpoint.Concurrency)
	l.trials.SetLimit(endpoint.Concurrency)
	return l
}

func (l *lane) start(group *errgroup.Group, work func() error) {
	group.Go(func() error {
		if err := work(); err != nil {
			l.failed.Do(func() { l.failure = err })
			l.stop()
		}
		return nil
	})
}

func (l *lane) wait() error {
	defer l.stop()
	_, _ = l.episodes.Wait(), l.trials.Wait()
	return cmp.Or(l.failure, l.ctx.Err())
}

// divert starts the trials that have errands, and yields the others.
func (l *lane) divert(all iter.Seq2[*trials.Trial, error], only blockSet) iter.Seq2[*trials.Trial, error] {
	return func(yield func(*trials.Trial, error) bool) {
		for t, err := range all {
			if err == nil && t.Errands() != nil && only.has(t) {
				l.start(&l.trials, func() error { return l.drive(t) })
			} else if !yield(t, err) {
				return
			}
		}
	}
}

// drive takes a worker as far as it can go.
func (l *lane) drive(w worker) (err error) {
	world := &live.World{Task: w.Errands().Task, Sandbox: l.design.Sandbox}
	defer func() { err = errors.Join(err, world.Close()) }()
	for l.ctx.Err() == nil {
		calls, errand, err := w.Waits(l.saved)
		if err == nil && errand != nil {
			err = l.runErrand(world, w.Errands(), *errand)
		}
		if err != nil || errand == nil && !l.buy(calls) {
			return err
		}
	}
	return nil
}

func (l *lane) runErrand(world *live.World, errands *trials.Errands, r env.Request) (err error) {
	var result env.Result
	if program := errands.Hook(r); program != nil {
		result, err = program.Answer(l.ctx, errands.Session(r), r)
	} else {
		result, err = world.Answer(l.ctx, errands, r)
	}
	if err != nil {
		return err
	}
	return errands.Save(l.journal, r, result)
}

// buy reports whether any of the calls was answered.
func (l *lane) buy(calls []*trials.Request) bool {
	var waiting []scheduler.Request
	for _, r := range calls {
		waiting = append(waiting, scheduler.Request{ID: r.ID, Call: r.Call, Target: l.connected.Targets[r.Model]})
	}
	if waiting == nil {
		return false
	}
	l.scheduler.Run(l.endpoint, slices.Values([]scheduler.Trial{func() (requests []scheduler.Request, _ error) {
		requests, waiting = waiting, nil
		return requests, nil
	}}))
	return slices.ContainsFunc(calls, func(r *trials.Request) bool {
		answered, _ := l.saved.Has(r.ID)
		return answered
	})
}

// play also buys the episode's probes and branches.
func (l *lane) play(e *trials.Episode) error {
	if err := l.drive(e); err != nil {
		return err
	}
	played, err := e.Played()
	if err != nil || e.Unfinished() || l.ctx.Err() != nil {
		return err
	}
	l.scheduler.Submit(l.endpoint, l.schedule(l.divert(e.Trials(played, nil), nil), nil, map[*store.Model]*prefixes{}, &err))
	return err
}

// playAll reports whether nothing stopped it.
func (d *direct) playAll(ctx context.Context, tasks []*task.Task) (bool, error) {
	lanes, ctx := errgroup.WithContext(ctx)
	for _, endpoint := range d.connected.Endpoints {
		lanes.Go(func() error {
			l := d.newLane(ctx, endpoint)
			for _, t := range tasks {
				for e := range d.design.EpisodesOf(t, d.inputs.Rules, d.design.Models.At(endpoint.Name)) {
					if l.ctx.Err() == nil && d.scheduler.Serves(d.connected.Targets[e.Model]) {
						l.start(&l.episodes, func() error { return l.play(e) })
					}
				}
			}
			return l.wait()
		})
	}
	err := lanes.Wait()
	return d.scheduler.Wait(), err
}

// playTasks plays them in seeded order. What a task costs is known only once it has been played, so under
// a cap it begins with one, and then takes as many as fit at the mean so far, up to twice as many each time.
func (d *direct) playTasks(ctx context.Context) (stops []error, err error) {
	byID := map[string]*task.Task{}
	for _, t := range d.inputs.Tasks() {
		byID[t.ID] = t
	}
	var tasks []*task.Task
	for _, id := range d.inputs.Order(maps.Keys(byID)) {
		tasks = append(tasks, byID[id])
	}
	// paidFor leaves out the tasks that an earlier run finished.
	start, paidFor := d.budget(), 0
	for whole := true; len(tasks) > 0 && whole && err == nil; {
		n, now := len(tasks), d.budget()
		if now.MaxCalls > 0 || now.MaxCost > 0 {
			each := 1 / float64(max(paidFor, 1))
			for n = min(n, max(paidFor, 1)); !now.Fits(int(float64(n*(now.Calls-start.Calls))*each), float64(n)*each*(now.Cost-start.Cost)); n-- {
				if n == 1 {
					return []error{fmt.Errorf("%w: the folder holds %s, and another task would not fit", scheduler.ErrCapped, plural.Count(now.Calls, "call"))}, nil
				}
			}
		}
		whole, err = d.playAll(ctx, tasks[:n])
		if tasks = tasks[n:]; d.budget().Calls > now.Calls {
			paidFor += n
		}
	}
	return nil, err
}
