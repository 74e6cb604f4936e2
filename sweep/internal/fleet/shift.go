package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/riverqueue/river"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// Crew is what a worker has readied for a round.
type Crew struct {
	// Lanes has one for each endpoint of the sweep, in the coordinator's order.
	Lanes     []Lane
	Scheduler *scheduler.Scheduler
	// Close is called once the scheduler is closed.
	Close func()
}

// Lane is the work on one endpoint.
type Lane struct {
	// Unable is why this worker does not serve the lane, if it does not.
	Unable error
	// Jobs is how many traces to hold at once.
	Jobs int
	// Run takes a job as far as it can. It returns false if the endpoint stopped, so that another worker should go on.
	Run func(payload []byte) (finished bool, err error)
}

// shift is a worker's part in one round of a sweep.
type shift struct {
	*Share
	w    *worker
	crew *Crew
	end  func()
	over chan struct{}

	told sync.Map
}

type lane struct {
	Lane
	shift *shift
	halt  func()
}

func (s *shift) name() string { return fmt.Sprintf("sweep %016x", s.sweep.ID) }

// join always returns a shift, so that a round that was refused is not looked at again.
func (w *worker) join(ctx context.Context, sweep openSweep) (*shift, error) {
	s := &shift{Share: &Share{db: w.db, worker: w.id, sweep: sweep}, w: w, over: make(chan struct{})}
	s.ctx, s.end = context.WithCancel(ctx)
	var lanes sync.WaitGroup
	err := s.begin(&lanes)
	go func() {
		<-s.ctx.Done()
		lanes.Wait()
		s.leave()
		close(s.over)
	}()
	return s, err
}

func (s *shift) begin(lanes *sync.WaitGroup) error {
	if s.sweep.Program != s.w.Program {
		return s.refuse(everyLane, fmt.Errorf("its coordinator is ruleprobe %s, and this worker is %s; give both the same version", s.sweep.Program, s.w.Program))
	}
	var spec []byte
	err := s.db.scan(s.ctx, []any{&spec}, `SELECT (SELECT spec FROM ruleprobe.sweeps WHERE id = $1 AND round = $2)`, s.sweep.ID, s.sweep.Round)
	if err != nil || spec == nil {
		return err
	}
	if s.crew, err = s.w.Join(s.ctx, spec, s.Share); err != nil {
		return s.refuse(everyLane, err)
	}
	for index, given := range s.crew.Lanes {
		if given.Unable == nil {
			lanes.Go(func() { s.serve(index, given) })
		} else if err := s.refuse(index, given.Unable); err != nil {
			return err
		}
	}
	return nil
}

func (s *shift) refuse(lane int, cause error) error {
	s.db.notice(fmt.Sprintf("Refusing work of %s: %v", s.name(), cause))
	return s.note(lane, unable, cause.Error())
}

// serve takes a lane's jobs until the round ends or the endpoint stops.
func (s *shift) serve(index int, given Lane) {
	w, queue := s.w, s.sweep.queue(index)
	serving, halt := context.WithCancel(s.ctx)
	defer halt()
	w.mu.Lock()
	w.lanes[queue] = &lane{Lane: given, shift: s, halt: halt}
	w.mu.Unlock()
	config := river.QueueConfig{MaxWorkers: min(max(given.Jobs, 1), river.QueueNumWorkersMax)}
	err := s.db.persist(serving, func(context.Context) error { return w.river.Queues().Add(queue, config) })
	if err == nil {
		s.db.notice(fmt.Sprintf("Serving %s.", s.name()))
		<-serving.Done()
		err = w.river.Queues().Remove(s.lasting(), queue)
	}
	w.mu.Lock()
	delete(w.lanes, queue)
	w.mu.Unlock()
	if s.ctx.Err() == nil {
		s.mention(errors.Join(err, s.note(index, left, "")))
	}
}

func (l *lane) work(payload []byte) error {
	finished, err := l.Run(payload)
	l.shift.tellStops()
	if err == nil && !finished {
		l.halt()
		return river.JobSnooze(0)
	}
	return err
}

// tellStops passes on, once each, why the scheduler has stopped endpoints or models.
func (s *shift) tellStops() {
	for _, cause := range s.crew.Scheduler.Stops() {
		if _, told := s.told.LoadOrStore(cause.Error(), true); !told && !errors.Is(cause, errClosed) && s.ctx.Err() == nil {
			s.mention(errors.Join(cause, s.note(everyLane, stopped, cause.Error())))
		}
	}
}

func (s *shift) mention(err error) {
	if err != nil && s.ctx.Err() == nil {
		s.db.notice(fmt.Sprintf("In %s: %v", s.name(), err))
	}
}

func (s *shift) leave() {
	if s.crew == nil {
		return
	}
	_, _ = s.crew.Scheduler.Close() // tellStops has passed these on.
	s.crew.Close()
	if err := s.db.exec(s.lasting(), `SELECT ruleprobe.release($1, $2, NULL)`, s.worker, s.sweep.ID); err != nil {
		s.db.notice(fmt.Sprintf("In %s: %v", s.name(), err))
	}
	s.db.notice(fmt.Sprintf("Left %s, having made %s.", s.name(), plural.Count(s.crew.Scheduler.Counts().Answered, "call")))
}
