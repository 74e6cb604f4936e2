// Package scheduler is the only place that calls a model. It sends each distinct call once, in an order
// that suits prompt caches, within each endpoint's limits, and journals the reply before it frees the slot.
package scheduler

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// These bound memory: how far reading the traces may run ahead of the calls.
const (
	openTracesPerSlot = 4
	mostOpenTrials    = 20_000
)

// Journal is where replies go.
type Journal interface {
	Has(journal.ID) (answered, failed bool)
	Append(*journal.Record) error
}

// Target is a model entry.
type Target struct {
	Name     string
	Model    model.Model
	Endpoint *Endpoint
	// Ceiling is the most that a call can use, and Cost prices a usage.
	Ceiling func(*model.Call) model.Usage
	Cost    func(model.Usage) float64

	stopped error
}

// Request is a call that a trial waits for.
type Request struct {
	ID     journal.ID
	Call   *model.Call
	Target *Target
	// Prefix is the longest cacheable prefix that the call shares with others, or nil.
	Prefix *Prefix
}

// Trial returns the requests that it waits for. It is asked again once they are settled, until it has none.
type Trial func() ([]Request, error)

// Options hold for every endpoint.
type Options struct {
	Journal Journal
	Budget  Budget
	// Gate is nil unless other processes work on the same calls.
	Gate Gate
	// Tries is how often a call may meet a passing fault.
	Tries int
	// Backoff is the wait before the second try. Every other wait is a multiple of it.
	Backoff time.Duration
	// Timeout is the deadline of one try.
	Timeout time.Duration
}

// Counts say what the scheduler has done so far.
type Counts struct {
	Answered int
	Retried  int
	Failed   int
	// LastFault is the latest failure's message.
	LastFault string
}

// Scheduler runs trials. Create it with New, Submit to it, and then Close it.
type Scheduler struct {
	options   Options
	ctx       context.Context
	endpoints []*Endpoint
	workers   errgroup.Group
	unwatch   func() bool

	mu      sync.Mutex
	changed sync.Cond
	flights map[journal.ID]*flight
	gaveUp  map[journal.ID]bool
	budget  Budget
	counts  Counts
	serial  int
	stops   []error
	failure error
	closed  bool
	// awaitsBudget means that a call waits for those in flight to make room under a cap.
	awaitsBudget bool
	unanswered   unanswered
}

// batch is the trials of one trace. Older batches go first, which keeps a trace's calls close together in time.
type batch struct {
	serial   int
	open     int
	endpoint *Endpoint
}

type task struct {
	next      Trial
	serial    int
	batch     *batch
	waiting   int
	abandoned bool
}

// flight is a request from the time that a trial first needs it until it is settled.
type flight struct {
	Request
	tasks        []*task
	batch        int
	task         int
	serial       int
	warming      []*Prefix
	hold         *time.Timer
	mayBeBilled  bool
	faults       int
	throttles    int
	failedBefore bool
	lastFault    string
	// reserve is the most that one try can cost.
	reserve float64
}

// New starts the endpoints' workers. When ctx ends no new call starts, and those in flight are awaited.
func New(ctx context.Context, endpoints []*Endpoint, options Options) *Scheduler {
	if options.Gate == nil {
		options.Gate = noGate{}
	}
	s := &Scheduler{
		options: options, ctx: ctx, endpoints: endpoints, budget: options.Budget,
		flights: map[journal.ID]*flight{}, gaveUp: map[journal.ID]bool{},
	}
	s.changed.L = &s.mu
	for _, e := range endpoints {
		e.start(&s.mu)
		for range e.Concurrency {
			s.workers.Go(func() error { s.work(e); return nil })
		}
	}
	s.unwatch = context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopAll(ctx.Err())
	})
	return s
}

// Submit takes one trace's trials once the endpoint has room for them. It returns false if the endpoint has stopped.
func (s *Scheduler) Submit(e *Endpoint, trials iter.Seq[Trial]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.submit(e, trials)
	return e.stopped == nil
}

// Run is Submit, and also waits until the trials have gone as far as they can.
func (s *Scheduler) Run(e *Endpoint, trials iter.Seq[Trial]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for b := s.submit(e, trials); b.open > 0; {
		s.changed.Wait()
	}
	return e.stopped == nil
}

// submit is called with the lock, and lets go of it while it begins the trials.
func (s *Scheduler) submit(e *Endpoint, trials iter.Seq[Trial]) *batch {
	for e.stopped == nil && (e.ready.Len() >= e.Concurrency || e.openTraces >= openTracesPerSlot*e.Concurrency) {
		e.room.Wait()
	}
	s.serial++
	b := &batch{serial: s.serial, open: 1, endpoint: e}
	e.openTraces++
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		s.leave(b)
	}()
	for trial := range trials {
		if !s.begin(trial, b) {
			break
		}
	}
	return b
}

func (s *Scheduler) begin(trial Trial, b *batch) bool {
	e := b.endpoint
	s.mu.Lock()
	for e.stopped == nil && e.openTrials >= mostOpenTrials {
		e.room.Wait()
	}
	running := e.stopped == nil
	s.serial++
	t := &task{next: trial, batch: b, serial: s.serial}
	if running {
		e.openTrials++
		b.open++
	}
	s.mu.Unlock()
	if running {
		s.advance(t)
	}
	return running
}

// advance asks a task for its next requests, outside the lock, until it has to wait or is done.
func (s *Scheduler) advance(t *task) {
	for overtaken := true; overtaken; {
		requests, err := t.next()
		s.mu.Lock()
		if err != nil {
			s.fail(err)
		}
		overtaken = false
		for _, r := range requests {
			overtaken = s.await(t, r) || overtaken
		}
		overtaken = overtaken && t.waiting == 0
		if t.waiting == 0 && !overtaken {
			s.finish(t)
		}
		s.mu.Unlock()
	}
}

// await makes t wait for r, if r can still be answered. It reports whether the reply came in the meantime.
func (s *Scheduler) await(t *task, r Request) (answered bool) {
	f := s.flights[r.ID]
	if f == nil {
		answered, failed := s.options.Journal.Has(r.ID)
		if answered || s.gaveUp[r.ID] || r.Target.hasStopped() {
			return answered
		}
		s.serial++
		f = &flight{Request: r, batch: t.batch.serial, task: t.serial, serial: s.serial, failedBefore: failed, reserve: r.Target.Cost(r.Target.Ceiling(r.Call))}
		s.flights[r.ID] = f
		s.route(f)
	}
	f.tasks = append(f.tasks, t)
	t.waiting++
	return false
}

// Serves reports whether calls to a target can still be made.
func (s *Scheduler) Serves(t *Target) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !t.hasStopped()
}

func (t *Target) hasStopped() bool { return t.stopped != nil || t.Endpoint.stopped != nil }

// settle ends a flight, and returns the tasks that no longer wait for anything.
func (s *Scheduler) settle(f *flight) (freed []*task) {
	delete(s.flights, f.ID)
	s.releasePrefixes(f)
	for _, t := range f.tasks {
		if t.waiting--; t.waiting == 0 && t.abandoned {
			s.finish(t)
		} else if t.waiting == 0 {
			freed = append(freed, t)
		}
	}
	return freed
}

// drop ends a flight that will not be sent in this run.
func (s *Scheduler) drop(f *flight) {
	if f.lastFault != "" {
		s.counts.Failed++
		// Losing this note loses no reply, and a failing journal is reported where it loses one.
		_ = s.options.Journal.Append(f.record(model.Reply{}, f.lastFault))
	}
	for _, t := range f.tasks {
		t.abandoned = true
	}
	s.settle(f)
}

func (s *Scheduler) finish(t *task) {
	t.batch.endpoint.openTrials--
	s.leave(t.batch)
}

func (s *Scheduler) leave(b *batch) {
	e := b.endpoint
	if b.open--; b.open == 0 {
		e.openTraces--
		s.changed.Broadcast()
	}
	if b.open == 0 || e.openTrials == mostOpenTrials-1 {
		e.room.Broadcast()
	}
}

func (s *Scheduler) fail(err error) {
	s.failure = cmp.Or(s.failure, err)
	s.stopAll(err)
}

func (s *Scheduler) stopAll(cause error) {
	for _, e := range s.endpoints {
		s.stop(e, cause)
	}
}

// Wait returns when every submitted trial has gone as far as it can. It reports whether all
// endpoints and models are still running.
func (s *Scheduler) Wait() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.endpoints {
		for e.openTraces > 0 {
			s.changed.Wait()
		}
	}
	return len(s.stops) == 0 && s.failure == nil
}

// Close waits, and ends the workers. It returns why endpoints or models were stopped, and any failure
// to save a reply or to advance a trial.
func (s *Scheduler) Close() (stops []error, failure error) {
	s.Wait()
	s.unwatch()
	s.mu.Lock()
	s.closed = true
	for _, e := range s.endpoints {
		e.work.Broadcast()
	}
	s.mu.Unlock()
	err := s.workers.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stops, errors.Join(s.failure, err, s.noteUnanswered(s.unanswered.lost))
}

// Stops returns what Close would so far.
func (s *Scheduler) Stops() []error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil {
		return append(slices.Clone(s.stops), s.failure)
	}
	return slices.Clone(s.stops)
}

// Counts may be called at any time.
func (s *Scheduler) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

// Budget returns the budget with what has been spent from it.
func (s *Scheduler) Budget() Budget {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.budget
}
