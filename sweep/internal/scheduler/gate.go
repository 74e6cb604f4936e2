package scheduler

import (
	"time"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// Gate shares calls, caps and rate limits with the schedulers of other processes. Its methods may
// wait, and an error from any of them stops the scheduler.
type Gate interface {
	// Admit is asked before each try. It takes over the pacing of the endpoint.
	Admit(Try) (Admission, error)
	// Answered or Failed follows each try that was admitted.
	Answered(Try, *journal.Record) error
	Failed(Try, *model.Fault) error
	// Forfeit counts a try against the caps although it has no reply, since it may have been billed.
	Forfeit(Try) error
}

// Try is a call that is about to be sent, with the most that it can cost and the tokens that it is expected to use.
type Try struct {
	ID       journal.ID
	Endpoint *Endpoint
	Cost     float64
	Tokens   int
}

// Admission is a gate's answer.
type Admission int

// The answers. After AnsweredElsewhere, the journal has the reply. Later means that the call is in
// flight elsewhere, or that others in flight hold the rest of the budget.
const (
	Admitted Admission = iota + 1
	AnsweredElsewhere
	Later
)

// noGate is the gate of a scheduler that works alone.
type noGate struct{}

func (noGate) Admit(Try) (Admission, error)        { return Admitted, nil }
func (noGate) Answered(Try, *journal.Record) error { return nil }
func (noGate) Forfeit(Try) error                   { return nil }
func (noGate) Failed(Try, *model.Fault) error      { return nil }

// RequestGap is the time that one request takes up of the endpoint's limit.
func (e *Endpoint) RequestGap() time.Duration { return shareOfMinute(1, e.RequestsPerMinute) }

// TokenGap is the time that so many tokens take up of the endpoint's limit.
func (e *Endpoint) TokenGap(tokens int) time.Duration {
	return shareOfMinute(tokens, e.TokensPerMinute)
}

func (f *flight) try() Try {
	return Try{ID: f.ID, Endpoint: f.Target.Endpoint, Cost: f.reserve, Tokens: f.expectedTokens()}
}

func (s *Scheduler) worksAlone() bool { return s.options.Gate == noGate{} }

// turnedAway ends a try that was never sent. A call that must wait does so without a slot.
func (s *Scheduler) turnedAway(f *flight, admission Admission, err error) []*task {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.land(f, 1, f.reserve)
	if err != nil {
		s.fail(err)
	}
	switch {
	case err == nil && admission == AnsweredElsewhere:
		return s.settle(f)
	case f.Target.hasStopped():
		s.drop(f)
	default:
		s.sleep(f, s.options.Backoff)
	}
	return nil
}
