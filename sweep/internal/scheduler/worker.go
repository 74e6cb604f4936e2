package scheduler

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

func (s *Scheduler) work(e *Endpoint) {
	for f := s.take(e); f != nil; f = s.take(e) {
		for _, t := range s.attempt(f) {
			s.advance(t)
		}
	}
}

// attempt makes one try, and returns the tasks that no longer wait for anything.
func (s *Scheduler) attempt(f *flight) []*task {
	try := f.try()
	if admission, err := s.options.Gate.Admit(try); admission != Admitted {
		return s.turnedAway(f, admission, err)
	}
	sent := time.Now()
	reply, err := s.send(f)
	if err == nil {
		return s.answered(f, try, reply)
	}
	fault := FaultOf(err)
	var gateErr error
	if f.mayBeBilled = fault.MayBeBilled; f.mayBeBilled {
		gateErr = s.options.Gate.Forfeit(try)
	}
	if err := errors.Join(gateErr, s.options.Gate.Failed(try, fault)); err != nil {
		return s.turnedAway(f, Admitted, err)
	}
	return s.failed(f, fault, sent)
}

// take waits for a call that may start, and returns nil once the scheduler is closed.
func (s *Scheduler) take(e *Endpoint) *flight {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.closed {
		if !e.mayStart() {
			e.work.Wait()
			continue
		}
		f := heap.Pop(&e.ready).(*flight)
		if e.ready.Len() < e.Concurrency {
			e.room.Signal()
		}
		switch {
		case s.ctx.Err() != nil:
			// The watcher that New set up may not have had its turn yet.
			s.stopAll(s.ctx.Err())
			s.drop(f)
		case f.Target.hasStopped():
			s.drop(f)
		case s.budget.Reserve(1, f.reserve):
			s.launch(f)
			err := s.noteInFlight()
			if err == nil {
				return f
			}
			s.land(f, 1, f.reserve)
			s.fail(err)
			s.drop(f)
		case slices.ContainsFunc(s.endpoints, func(other *Endpoint) bool { return other.inFlight > 0 }):
			// The calls in flight will most likely cost less than they hold.
			heap.Push(&e.ready, f)
			s.awaitsBudget = true
			e.work.Wait()
		case s.budget.CheckRoom(f.Target.Name, f.reserve) != nil:
			s.fail(s.budget.CheckRoom(f.Target.Name, f.reserve))
			s.drop(f)
		default:
			s.stops = append(s.stops, ErrCapped)
			s.stopAll(ErrCapped)
			s.drop(f)
		}
	}
	return nil
}

func (s *Scheduler) launch(f *flight) {
	e := f.Target.Endpoint
	e.inFlight++
	s.unanswered.inFlight += f.reserve
	s.boundHold(f)
	if s.worksAlone() {
		e.pace(time.Now(), f.expectedTokens())
	}
	if e.mayStart() {
		e.work.Signal()
	}
}

// land ends a try, and gives back what it turned out not to need of the budget.
func (s *Scheduler) land(f *flight, calls int, cost float64) {
	f.Target.Endpoint.inFlight--
	s.unanswered.inFlight -= f.reserve
	s.budget.Release(calls, cost)
	if s.awaitsBudget {
		s.awaitsBudget = false
		for _, e := range s.endpoints {
			e.work.Signal()
		}
	}
}

// expectedTokens is charged to the tokens-per-minute limit until the reply gives the true count.
// It allows for text, such as JSON or CJK, that takes more tokens than its bytes suggest.
func (f *flight) expectedTokens() int {
	if f.Target.Endpoint.TokensPerMinute == 0 {
		return 0
	}
	return 2 * model.EstimateTokens(f.Call.Tools, f.Call.Messages)
}

func (s *Scheduler) send(f *flight) (model.Reply, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), s.options.Timeout)
	defer cancel()
	reply, err := f.Target.Model.Complete(ctx, f.Call)
	if err != nil && ctx.Err() != nil {
		err = &model.Fault{Kind: model.Passing, Message: fmt.Sprintf("no reply within the timeout of %s", s.options.Timeout), MayBeBilled: true}
	}
	return reply, err
}

func (f *flight) record(reply model.Reply, fault string) *journal.Record {
	return &journal.Record{ID: f.ID, Time: time.Now(), Purpose: f.Call.Purpose, Entry: f.Target.Name, Trial: f.Call.Trial, Reply: reply, Fault: fault}
}

func (s *Scheduler) answered(f *flight, try Try, reply model.Reply) []*task {
	record, reserved := f.record(reply, ""), try.Cost
	if reply.Usage != nil {
		record.Cost = f.Target.Cost(*reply.Usage)
	} else if reply.Stop != model.Overflow {
		// A call of unknown size is not free.
		record.Cost = reserved
	}
	err := errors.Join(s.options.Gate.Answered(try, record), s.options.Journal.Append(record))

	s.mu.Lock()
	defer s.mu.Unlock()
	e := f.Target.Endpoint
	s.land(f, 0, reserved-record.Cost)
	e.noteAnswer()
	if err != nil {
		s.unanswered.lost += record.Cost
		s.fail(err)
		s.drop(f)
		return nil
	}
	s.counts.Answered++
	if u := reply.Usage; u != nil && s.worksAlone() {
		e.nextTokens = e.nextTokens.Add(e.TokenGap(u.Input + u.Output - try.Tokens))
	}
	return s.settle(f)
}
