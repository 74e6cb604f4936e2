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
		var freed []*task
		sent := time.Now()
		if reply, err := s.send(f); err != nil {
			freed = s.failed(f, classify(err), sent)
		} else {
			freed = s.answered(f, reply)
		}
		for _, t := range freed {
			s.advance(t)
		}
	}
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
			e.pace(time.Now(), f.expectedTokens())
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

func (s *Scheduler) answered(f *flight, reply model.Reply) []*task {
	record, reserved := f.record(reply, ""), f.Target.Cost(f.ceiling)
	if reply.Usage != nil {
		record.Cost = f.Target.Cost(*reply.Usage)
	} else if reply.Stop != model.Overflow {
		// A call of unknown size is not free.
		record.Cost = reserved
	}
	err := s.options.Journal.Append(record)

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
		e.nextTokens = e.nextTokens.Add(shareOfMinute(u.Input+u.Output-f.expectedTokens(), e.TokensPerMinute))
	}
	return s.settle(f)
}
