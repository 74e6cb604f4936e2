package scheduler

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

const (
	// throttlesPerTry makes throttling, which says nothing against the call, use up its tries more slowly.
	throttlesPerTry = 4
	// LongestRetryAfter is the longest wait that is sat out. Past it, a later rerun serves better.
	LongestRetryAfter = 15 * time.Minute

	// These are multiples of Options.Backoff. An endpoint that has never answered is more likely
	// misconfigured than down for a moment.
	longestBackoff      = 64
	patienceAtFirst     = 20
	patienceAfterAnswer = 360
)

// failed decides what follows from a fault: another try, giving the call up, or stopping.
func (s *Scheduler) failed(f *flight, fault *model.Fault, sent time.Time) []*task {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := f.Target.Endpoint
	if s.land(f, 1, f.reserve); f.mayBeBilled {
		s.budget.Spend(1, f.reserve)
		s.budget.Lost += f.reserve
		s.unanswered.lost += f.reserve
	}
	f.lastFault = fault.Error()
	s.counts.LastFault = f.Target.Name + ": " + f.lastFault

	switch {
	case fault.Kind == model.QuotaExhausted || fault.Kind == model.KeyRefused:
		s.stopEndpoint(e, fault)
	case fault.RetryAfter > LongestRetryAfter:
		s.stopEndpoint(e, fmt.Errorf("it asks for a wait of %s: %w", fault.RetryAfter, fault))
	case (fault.Kind == model.UnknownModel || fault.Kind == model.Misconfigured) && f.Target.stopped == nil:
		f.Target.stopped = fault
		s.stops = append(s.stops, fmt.Errorf("model %s was stopped: %w", f.Target.Name, fault))
	case fault.Kind == model.Rejected:
		return s.giveUp(f)
	case fault.Kind == model.Throttled:
		f.throttles++
		e.seenAlive = true
		e.narrow(sent)
		e.pause(max(fault.RetryAfter, s.options.Backoff))
		s.noteFault(f, fault)
	default:
		if !e.isDown() || f.failedBefore || f.faults == 0 {
			f.faults++
		}
		s.releasePrefixes(f)
		s.noteFault(f, fault)
	}
	switch {
	case f.Target.hasStopped():
		s.drop(f)
	case f.faults+f.throttles/throttlesPerTry >= s.options.Tries:
		s.forfeit(f)
		return s.giveUp(f)
	default:
		s.counts.Retried++
		s.sleep(f, fault.RetryAfter+s.backoff(f.faults+f.throttles))
	}
	return nil
}

// forfeit keeps the reservation of a call that is given up after passing faults, for this run.
// A cap that was refunded would go on to open trials that fail in the same way.
func (s *Scheduler) forfeit(f *flight) {
	if f.mayBeBilled || f.faults == 0 {
		return
	}
	s.budget.Spend(1, f.reserve)
	if err := s.options.Gate.Forfeit(f.try()); err != nil {
		s.fail(err)
	}
}

func (s *Scheduler) stopEndpoint(e *Endpoint, cause error) {
	if e.stopped == nil {
		s.stops = append(s.stops, fmt.Errorf("endpoint %s was stopped: %w", e.Name, cause))
		s.stop(e, cause)
	}
}

// noteFault rides out an outage one call at a time, so that it does not use up every call's tries.
func (s *Scheduler) noteFault(f *flight, fault *model.Fault) {
	// A call that failed in an earlier run may be at fault itself, and must not stop the calls after it for ever.
	if f.failedBefore {
		return
	}
	e := f.Target.Endpoint
	if e.streak++; e.streak == 1 {
		e.streakBegan = time.Now()
	}
	if !e.isDown() {
		return
	}
	patience := s.options.Backoff * patienceAtFirst
	if e.seenAlive {
		patience = s.options.Backoff * patienceAfterAnswer
	}
	down := time.Since(e.streakBegan)
	if down > patience {
		s.stopEndpoint(e, fmt.Errorf("%d tries in a row failed, the last with: %w", e.streak, fault))
		return
	}
	e.window = 1
	e.pause(min(down/2+s.options.Backoff, longestBackoff*s.options.Backoff))
}

// backoff doubles with each failure, and is jittered so that calls which failed together do not return together.
func (s *Scheduler) backoff(failures int) time.Duration {
	ceiling := s.options.Backoff * time.Duration(min(1<<min(failures-1, 30), longestBackoff))
	return ceiling/2 + rand.N(ceiling/2+1)
}

func (s *Scheduler) sleep(f *flight, wait time.Duration) {
	e := f.Target.Endpoint
	e.sleeping[f] = time.AfterFunc(wait, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, asleep := e.sleeping[f]; asleep {
			delete(e.sleeping, f)
			e.push(f)
		}
	})
}

func (s *Scheduler) giveUp(f *flight) []*task {
	s.counts.Failed++
	s.gaveUp[f.ID] = true
	if err := s.options.Journal.Append(f.record(model.Reply{}, f.lastFault)); err != nil {
		s.fail(err)
	}
	return s.settle(f)
}

// FaultOf takes an error that a provider has not classified for a passing fault.
func FaultOf(err error) *model.Fault {
	if fault, ok := errors.AsType[*model.Fault](err); ok {
		return fault
	}
	return &model.Fault{Kind: model.Passing, Message: err.Error()}
}

// Sleep waits, and reports whether ctx has lasted.
func Sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
