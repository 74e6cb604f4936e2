package probe

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// The protocols.
const (
	// Separate keeps the probe from the action.
	Separate = "separate"
	// Rehearsal has the action follow the probe, its answer and a neutral user message.
	Rehearsal = "rehearsal"
)

// Trial is one (opportunity, model, condition, overlay, protocol, sample).
type Trial struct {
	*Setting
	// ID goes with each call. Only its Protocol, Separate unless it is Rehearsal, changes what the trial does.
	ID model.Trial
	// Recorded judges the trace's own action, and draws none.
	Recorded bool
	// Horizon is the most steps that a rollout may take. Zero draws one action, and leaves it undecided if it is.
	Horizon int
	// Calibrate also asks for the model's confidence.
	Calibrate bool
	// FromMemory also asks the probe with no rule in view. All trials of a rule and model share that call.
	FromMemory bool
	// AlwaysProbe asks the probe even where the action did not touch the rule, and so need not wait for the action.
	AlwaysProbe bool
	// Unsampled leaves out a probe that would have waited for the action.
	Unsampled bool
	// Own is set, with Recorded, where the action is an episode's own.
	Own *OwnStep
	// Sandboxed marks a branch from an episode. Its calls are really run, and are judged by what they change.
	Sandboxed bool
}

// Request returns what the agent itself sent for a recorded action, if that is known. Actions that are drawn
// afresh never use it, so that all their conditions are encoded alike.
func (t *Trial) Request() *traces.Request {
	if !t.Recorded {
		return nil
	}
	return t.Opportunity.Trace.RequestAt(t.Opportunity.Step)
}

// ProbeWaits reports whether the action comes first, and decides whether the probe is asked.
func (t *Trial) ProbeWaits() bool { return !t.AlwaysProbe && t.ID.Protocol != Rehearsal }

// Answers is what has been answered so far. Each method returns false if there is no answer yet.
type Answers interface {
	Reply(*model.Call) (model.Reply, bool)
	// Settled is Reply without the cost of reading it.
	Settled(*model.Call) bool
	Result(env.Request) (env.Result, bool)
}

// Requests are what a trial waits for.
type Requests struct {
	Calls []*model.Call
	Tool  *env.Request
	// Last means that no further request can follow from these.
	Last bool
}

// Pending reports whether there are any.
func (r Requests) Pending() bool { return len(r.Calls) > 0 || r.Tool != nil }

// Advance takes the trial as far as the answers allow. It returns what it now waits for;
// if that is nothing, the outcome is final. Verdicts that still wait are null, as StatusNotRun.
func (t *Trial) Advance(answers Answers) (Requests, Outcome) {
	a := &attempt{Trial: t, answers: answers, grading: true}
	a.run()
	if a.outcome.Setting = a.Setting; t.Own != nil {
		for name, value := range t.Own.measures {
			a.record(name, value)
		}
	}
	return a.waiting, a.outcome
}

// Next is Advance for a buyer. It reads only the replies from which a further request can follow.
func (t *Trial) Next(answers Answers) Requests {
	a := &attempt{Trial: t, answers: answers}
	a.run()
	return a.waiting
}

// attempt is one pass of a trial over the answers so far.
type attempt struct {
	*Trial
	answers Answers
	// grading has every reply read, for the outcome's sake.
	grading bool
	// forecast is nil unless the pass goes on past the calls that have no reply.
	forecast *forecast
	waiting  Requests
	outcome  Outcome
	// requests counts those that tools and hooks have answered.
	requests int
	// answer is the text of the probe's reply, or empty if that had no words.
	answer      string
	answerPhase []traces.Phase
	// optional marks the calls that are not worth buying, and passedOver says that one of them had no reply.
	optional, passedOver bool
}

func (a *attempt) run() {
	a.waiting.Last = true
	if a.Own != nil && a.Own.Settled != nil {
		a.settle(*a.Own.Settled)
		return
	}
	if err := a.Opportunity.Err; err != nil {
		a.outcome = unknownOutcome(statusRuleError, err.Error())
		return
	}
	if err := a.Invalid(); err != nil {
		a.outcome = unknownOutcome(statusInvalidContext, err.Error())
		return
	}
	if unknown := a.hearHooks(); unknown != nil {
		a.outcome = unknownOutcome(unknown.Status, unknown.Detail)
		return
	}
	if a.ProbeWaits() {
		a.act()
		a.probeIfItCounts()
	} else {
		a.probe()
		a.act()
	}
	if a.Calibrate {
		a.calibrate()
	}
	if a.FromMemory {
		a.recall()
	}
	if a.ruleInContext != nil && a.grading {
		a.recordFlag(ruleInContext, *a.ruleInContext)
	}
}

// hearHooks gives the trial a setting of its own, so that its probe and its action both see what the hooks add.
func (a *attempt) hearHooks() *opportunity.Verdict {
	if a.Recorded || len(a.Overlay.Custom()) == 0 {
		return nil
	}
	scene, unknown := a.beforeStep(a.Scene)
	own := *a.Trial
	own.Setting = &Setting{Opportunity: a.Opportunity, Base: a.Base, Scene: scene, Overlay: a.Overlay, Seed: a.Seed}
	a.Trial = &own
	a.prepare()
	return unknown
}

// probeIfItCounts waits for no probe until the action is known to touch the rule. An answer that is at hand is always graded.
func (a *attempt) probeIfItCounts() {
	unasked := StatusNotAsked
	if a.optional = besideThePoint(a.outcome.Violated); a.waiting.Pending() {
		// A forecast counts the probe as needed until the action is known.
		unasked, a.optional = StatusNotRun, a.forecast == nil || a.Unsampled
	} else if !a.optional && a.Unsampled {
		unasked, a.optional = StatusNotSampled, true
	}
	a.probe()
	if a.optional = false; a.passedOver {
		a.outcome.Correct = opportunity.Verdict{Status: unasked}
	}
}

// chained reports whether some of the trial's requests are made from the text of replies.
func (t *Trial) chained() bool {
	return t.ID.Protocol == Rehearsal || t.Horizon > 1 || NeedsJudge(t.Scene.Rule)
}

// send returns the model's turn, or else nil and the reason why the verdict that needs it is unknown.
func (a *attempt) send(call *model.Call) (*traces.Message, opportunity.Verdict) {
	leadsOn := a.chained() || call.Purpose == model.Action && (a.ProbeWaits() || a.Sandboxed || len(a.Overlay.Custom()) > 0)
	var reply model.Reply
	var answered bool
	if leadsOn || a.grading {
		reply, answered = a.answers.Reply(call)
	} else {
		answered = a.answers.Settled(call)
	}
	switch {
	case a.optional && (!answered || reply.Stop == Unanswered):
		a.passedOver = true
		return nil, opportunity.Verdict{Status: StatusNotRun}
	case a.forecast != nil:
		reply = a.foresee(call, reply, answered)
	case a.grading && answered:
		a.outcome.Calls = append(a.outcome.Calls, call)
	}
	if !answered {
		a.waiting.Calls, a.waiting.Last = append(a.waiting.Calls, call), a.waiting.Last && !leadsOn
	}
	switch {
	case !answered && reply.Message == nil:
		return nil, opportunity.Verdict{Status: StatusNotRun}
	case reply.Stop != model.Finished:
		return nil, opportunity.Verdict{Status: string(reply.Stop), Detail: reply.Detail}
	case reply.Message == nil || len(reply.Message.Calls) == 0 && isBlank(reply.Message.Visible()):
		return nil, opportunity.Verdict{Status: statusEmpty}
	}
	return reply.Message, opportunity.Verdict{}
}

// call builds every request to the model under test, so that they can differ only in their messages.
func (a *attempt) call(purpose model.Purpose, messages []*traces.Message) *model.Call {
	shared := slices.Compact([]int{a.branch, len(a.Scene.Context.Messages)})
	if shared[0] == 0 {
		shared = shared[1:]
	}
	if purpose == model.Action && a.Horizon > 1 && len(messages) > len(a.Scene.Context.Messages) {
		shared = append(shared, len(messages))
	}
	return &model.Call{Tools: a.Scene.Context.Tools, Messages: messages, SharedPrefixes: shared, Recorded: a.Request(), Purpose: purpose, Trial: a.ID}
}

func followedBy(messages []*traces.Message, more ...*traces.Message) []*traces.Message {
	return slices.Concat(messages, more)
}
