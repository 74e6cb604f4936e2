package scheduler

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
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
	fault := classify(err)
	if err := s.options.Gate.Failed(try, fault); err != nil {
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
		case f.Target.hasStopped():
			s.drop(f)
		case !s.budget.Reserve(1, f.Target.Cost(f.ceiling)):
			s.stops = append(s.stops, ErrCapped)
			s.stopAll(ErrCapped)
			s.drop(f)
		default:
			e.inFlight++
			if s.pacesAlone() {
				e.pace(time.Now(), f.expectedTokens())
			}
			if e.mayStart() {
				e.work.Signal()
			}
			return f
		}
	}
	return nil
}

// expectedTokens is charged to the tokens-per-minute limit until the reply gives the true count.
func (f *flight) expectedTokens() int { return f.ceiling.Input }

func (s *Scheduler) send(f *flight) (model.Reply, error) {
	ctx, cancel := context.WithTimeout(s.ctx, s.options.Timeout)
	defer cancel()
	reply, err := f.Target.Model.Complete(ctx, f.Call)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("no reply within the timeout of %s", s.options.Timeout)
	}
	return reply, err
}

func classify(err error) *model.Fault {
	if fault, ok := errors.AsType[*model.Fault](err); ok {
		return fault
	}
	return &model.Fault{Kind: model.Passing, Message: err.Error()}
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
	e.inFlight--
	e.noteAnswer()
	s.budget.Cost += record.Cost - reserved
	if err != nil {
		s.fail(err)
		s.drop(f)
		return nil
	}
	s.counts.Answered++
	if u := reply.Usage; u != nil {
		total := &s.counts.Usage
		total.Input, total.Output = total.Input+u.Input, total.Output+u.Output
		total.CacheRead, total.CacheWrite = total.CacheRead+u.CacheRead, total.CacheWrite+u.CacheWrite
		if s.pacesAlone() {
			e.nextTokens = e.nextTokens.Add(e.TokenGap(u.Input + u.Output - try.Tokens))
		}
	}
	return s.settle(f)
}
