package probe

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity"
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
	// AlwaysProbe asks the probe even where the action did not touch the rule, and so need not wait for the action.
	AlwaysProbe bool
}

// ProbeWaits reports whether the action comes first, and decides whether the probe is asked.
func (t *Trial) ProbeWaits() bool { return !t.AlwaysProbe && t.ID.Protocol != Rehearsal }

// Replies returns the reply to a call, or false if there is none yet.
type Replies func(*model.Call) (model.Reply, bool)

// Advance takes the trial as far as the replies allow. It returns the calls that it now waits for;
// if there are none, the outcome is final. Verdicts that still wait are null, as StatusNotRun.
func (t *Trial) Advance(replies Replies) ([]*model.Call, Outcome) {
	if err := t.Opportunity.Err; err != nil {
		return nil, unknownOutcome(statusRuleError, err.Error())
	}
	t.prepare()
	if t.invalid != nil {
		return nil, unknownOutcome(StatusInvalidContext, t.invalid.Error())
	}
	run := attempt{Trial: t, replies: replies}
	if t.ProbeWaits() {
		run.act()
		run.probeIfItCounts()
	} else {
		run.probe()
		run.act()
	}
	if t.Calibrate {
		run.calibrate()
	}
	if t.ruleInContext != nil {
		run.recordFlag(ruleInContext, *t.ruleInContext)
	}
	return run.waiting, run.outcome
}

// attempt is one pass of a trial over the replies so far.
type attempt struct {
	*Trial
	replies Replies
	waiting []*model.Call
	outcome Outcome
	// answer is the text of the probe's reply, or empty if that had no words.
	answer string
	// optional marks the calls that are being made as such, and passedOver says that one of them had no reply.
	optional, passedOver bool
}

// probeIfItCounts waits for no probe until the action is known to touch the rule. An answer that is at hand is always graded.
func (a *attempt) probeIfItCounts() {
	unasked := StatusNotAsked
	if len(a.waiting) > 0 {
		unasked = StatusNotRun
	}
	a.optional = unasked == StatusNotRun || besideThePoint(a.outcome.Violated)
	a.probe()
	if a.optional = false; a.passedOver {
		a.outcome.Correct = opportunity.Verdict{Status: unasked}
	}
}

// send returns the model's turn, or else nil and the reason why the verdict that needs it is unknown.
func (a *attempt) send(call *model.Call) (*traces.Message, opportunity.Verdict) {
	call.Optional = a.optional
	reply, answered := a.replies(call)
	switch {
	case !answered && call.Optional:
		a.passedOver = true
		return nil, opportunity.Verdict{Status: StatusNotRun}
	case !answered:
		a.waiting = append(a.waiting, call)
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
	return &model.Call{Tools: a.Scene.Context.Tools, Messages: messages, SharedPrefixes: shared, Purpose: purpose, Trial: a.ID}
}

func followedBy(messages []*traces.Message, more ...*traces.Message) []*traces.Message {
	return slices.Concat(messages, more)
}
