package trials

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// Replies is the journal, or what a fleet's worker knows of it.
type Replies interface {
	Has(journal.ID) (answered, failed bool)
	Get(journal.ID) (*journal.Record, error)
}

// Request is a call with the model that answers it.
type Request struct {
	Call  *model.Call
	Model *store.Model
	ID    journal.ID
	// Record is nil unless it has been read.
	Record *journal.Record
}

// SharedID is the same for requests that a real model would answer once.
func (r *Request) SharedID() journal.ID {
	if r.Model.Simulated() {
		return r.Model.SharedID(r.Call)
	}
	return r.ID
}

// Next returns the requests that are to be bought now, and whether no others can follow from them.
// If fetch is not nil, it is first shown each call that is looked up, so that it can put the reply in saved.
func (t *Trial) Next(saved Replies, fetch func(*Request) error) (requests []*Request, last bool, err error) {
	a := &answers{trial: t, saved: saved, fetch: fetch}
	waiting := t.Trial.Next(a)
	return a.requests(waiting.Calls), waiting.Last, a.failure
}

// Replayed is a trial as far as the saved replies take it.
type Replayed struct {
	probe.Outcome
	// Requests are those that it rests on, with their records.
	Requests []*Request
	// Waits means that it needs a call that has not been made.
	Waits bool
}

// Records are those of the calls that were answered.
func (r *Replayed) Records() (records []*journal.Record) {
	for _, request := range r.Requests {
		if request.Record.Fault == "" {
			records = append(records, request.Record)
		}
	}
	return records
}

// Replay grades the trial. A call that failed gives a null verdict, with the fault.
func (t *Trial) Replay(saved Replies) (*Replayed, error) {
	a := &answers{trial: t, saved: saved, withFaults: true}
	waiting, outcome := t.Advance(a)
	return &Replayed{Outcome: outcome, Requests: a.requests(outcome.Calls), Waits: waiting.Pending() || t.episode != nil && t.episode.Unfinished()}, a.failure
}

// Foreseen is a request that a trial has made, or may make.
type Foreseen struct {
	*Request
	Answered bool
	// Rollout is the steps that may follow it.
	Rollout Rollout
}

// Foresee lists every call that the trial may need, as if a lacking reply had been standIn's text.
func (t *Trial) Foresee(saved Replies, standIn func(*Request) string) (all []Foreseen, err error) {
	a := &answers{trial: t, saved: saved, foreseeing: true}
	for _, seen := range t.Trial.Foresee(a, func(call *model.Call) string { return standIn(a.request(call)) }) {
		all = append(all, Foreseen{Request: a.request(seen.Call), Answered: seen.Answered && !a.guessed, Rollout: t.rollout(seen.FurtherSteps)})
	}
	return all, a.failure
}

// Unique is a stand-in that differs wherever the replies could.
func Unique(r *Request) string { return r.SharedID().String() }

// answers is what one pass of a trial is given. After a failure it gives nothing more.
type answers struct {
	trial      *Trial
	saved      Replies
	fetch      func(*Request) error
	withFaults bool
	// A pass that is foreseeing goes on past an errand that has no result. Once it has so guessed, any call may turn out to be another.
	foreseeing, guessed bool

	seen    []*Request
	script  *env.Scripted
	failure error
}

func (a *answers) request(call *model.Call) *Request {
	for _, r := range slices.Backward(a.seen) {
		if r.Call == call {
			return r
		}
	}
	r := &Request{Call: call, Model: a.trial.Model}
	if call.Purpose.ByJudge() {
		r.Model = a.trial.Judge
	}
	if call.Moves = a.trial.Moves; a.trial.episode != nil {
		call.Moves = a.trial.episode.moves(call, a.trial.Setting)
	}
	r.ID, a.seen = a.trial.variants.Of(r.Model.CallID(call)), append(a.seen, r)
	if a.fetch != nil && a.failure == nil {
		a.failure = a.fetch(r)
	}
	return r
}

func (a *answers) requests(calls []*model.Call) []*Request {
	requests := make([]*Request, len(calls))
	for i, call := range calls {
		requests[i] = a.request(call)
	}
	return requests
}

func (a *answers) Settled(call *model.Call) bool {
	answered, _ := a.saved.Has(a.request(call).ID)
	return answered
}

func (a *answers) Reply(call *model.Call) (model.Reply, bool) {
	r := a.request(call)
	if answered, failed := a.saved.Has(r.ID); a.failure == nil && (answered || failed && a.withFaults) {
		r.Record, a.failure = a.saved.Get(r.ID)
	}
	switch {
	case r.Record == nil:
		return model.Reply{}, false
	case r.Record.Fault != "":
		return model.Reply{Stop: probe.Unanswered, Detail: r.Record.Fault}, true
	}
	return r.Model.Reread(call, r.Record.Reply), true
}

// Result keeps no script's results in the journal, since they follow from the trace alone.
func (a *answers) Result(r env.Request) (env.Result, bool) {
	if r.Kind != env.Tool || a.trial.episode != nil {
		if a.guessed {
			return env.Result{}, true
		}
		result, answered, err := a.trial.errands.result(a.saved, r, !a.withFaults)
		a.failure, a.guessed = cmp.Or(a.failure, err), a.foreseeing && !answered
		return result, answered || a.guessed
	}
	if a.script == nil {
		a.script = env.NewScripted(a.trial.Opportunity)
	}
	return a.script.Answer(r), true
}
