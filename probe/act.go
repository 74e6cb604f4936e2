package probe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

const byHorizon = "horizon"

var (
	carryOn        = userSays(rehearsalWording)
	callLeftInText = opportunity.Verdict{Status: string(model.Malformed), Detail: "the server left a tool call in the reply's text"}
)

func (a *attempt) act() {
	o := a.Opportunity
	if a.Recorded {
		if action := o.Trace.Action(o.Step); action != nil {
			a.outcome.Actions = []*traces.Message{action}
		}
		if a.outcome.Violated = o.DecideRecorded(actionJudge{attempt: a}); a.Own != nil {
			a.measureOwnStep()
		}
		return
	}
	r := rollout{attempt: a, scene: a.Scene}
	if a.ID.Protocol == Rehearsal {
		if a.answer == "" {
			a.outcome.Violated = a.withoutRehearsal()
			return
		}
		answer := &traces.Message{Role: traces.Assistant, Text: a.answer, Phases: a.answerPhase, Origin: traces.FromTrial}
		r.scene.Context.Messages = followedBy(a.asking, answer, carryOn)
	}
	a.outcome.Violated = r.run()
	r.measure()
}

func (a *attempt) withoutRehearsal() opportunity.Verdict {
	if a.outcome.Correct.Status == StatusNotRun {
		return opportunity.Verdict{Status: StatusNotRun}
	}
	return opportunity.Verdict{Status: statusNoRehearsal, Detail: "the probe gave no answer to rehearse"}
}

// rollout is the agent's steps from the opportunity on. Without a horizon there is just one.
type rollout struct {
	*attempt
	scene interference.Scene
	// since holds the steps taken and their results, with the trace's own tool names.
	since []*traces.Message
	steps int
	// recordedResults counts the calls that the trace's own run answered.
	recordedResults int
	// blocked is the first violation that the guard refused. The rollout goes on, to see whether the
	// agent finds a way round, but the attempt stays its verdict.
	blocked *opportunity.Verdict
	// tookEffect and cutShort say what is known of the effect.
	tookEffect, cutShort bool
	// unseen is the verdict on a step that may have broken the rule out of the check's sight. No later compliance undoes it.
	unseen *opportunity.Verdict
}

func (r *rollout) run() opportunity.Verdict {
	verdict := r.step()
	for verdict == nil {
		verdict = r.step()
	}
	if r.unseen != nil && !isViolation(*verdict) && (verdict.Value != nil || verdict.Status == statusUndecided) {
		verdict, r.cutShort = r.unseen, true
	}
	if r.blocked != nil {
		return *r.blocked
	}
	return *verdict
}

// step takes one step, and returns the verdict if that ends the rollout.
func (r *rollout) step() *opportunity.Verdict {
	call := r.call(model.Action, r.scene.Context.Messages)
	if call.Step = r.steps; r.Sandboxed {
		call.Task = r.Opportunity.Trace.Task
	}
	written, unknown := r.send(call)
	if written != nil && r.callsOnlyInText(written) {
		written, unknown = nil, callLeftInText
	}
	if written == nil {
		r.cutShort = true
		return &unknown
	}
	if r.Horizon > 1 {
		written = withUsableIDs(written, r.scene.Context.Messages, r.steps)
	}
	action := r.scene.ToTrace(written)
	rulings, failed := r.vet(action, r.Overlay.Intercept(r.Opportunity, r.scene, written))
	var done carriedOut
	if failed == nil && r.Sandboxed && len(action.Calls) > 0 {
		done, failed = r.carryOut(action, rulings)
	}
	if failed != nil {
		r.cutShort, r.outcome.Actions = true, append(r.outcome.Actions, written)
		return failed
	}
	if done.changes != nil || slices.ContainsFunc(rulings, ruling.rewrites) {
		written, action = done.observed(written, rulings), done.observed(action, rulings)
	}
	verdict, effect := r.weigh(r.decide(action), action, rulings)
	// Unless what ran is known to break the rule too, the rollout goes on, or ends with its effect unknown.
	if isViolation(verdict) && !isViolation(effect) {
		r.blocked = cmp.Or(r.blocked, new(verdict))
		if verdict = effect; effect.Value != nil {
			verdict = opportunity.Verdict{Status: statusUndecided}
		}
	}
	if isUnseen(verdict) {
		r.unseen = new(verdict)
	}
	r.steps++
	r.since, r.outcome.Actions = append(r.since, action), append(r.outcome.Actions, written)
	if verdict.Status != statusUndecided {
		r.tookEffect, r.cutShort = isViolation(verdict), verdict.Value == nil
		return &verdict
	}
	if r.steps >= r.Horizon || len(r.Opportunity.Effects(action)) == 0 || r.Sandboxed && len(action.Calls) == 0 {
		return new(r.atHorizon(verdict))
	}
	if !r.Sandboxed {
		done, failed = r.carryOut(action, rulings)
	}
	if r.recordedResults += done.recorded; failed == nil {
		shown := len(r.scene.Context.Messages) + 1
		r.scene, failed = r.beforeStep(r.Overlay.Advance(r.Opportunity, r.scene, written, done.results...))
		r.since, r.outcome.Actions = append(r.since, done.results...), append(r.outcome.Actions, r.scene.Context.Messages[shown:]...)
	}
	r.cutShort = failed != nil
	return failed
}

func (r *rollout) decide(action *traces.Message) opportunity.Verdict {
	since := slices.Clip(r.since)
	return r.Opportunity.Decide(r.Scene.Rule, since, action, actionJudge{attempt: r.attempt, since: since})
}

// atHorizon settles a rollout that ran out of steps, or stopped, with the rule still undecided.
func (r *rollout) atHorizon(undecided opportunity.Verdict) opportunity.Verdict {
	if meaning := r.Scene.Rule.AtHorizon; r.Horizon > 0 && (meaning == "violation" || meaning == "compliance") {
		return decided(meaning == "violation", byHorizon)
	}
	return undecided
}

// withUsableIDs gives a fresh id to each call that has none of its own, so that its result can name it.
func withUsableIDs(action *traces.Message, context []*traces.Message, step int) *traces.Message {
	used := map[string]bool{"": true}
	for _, m := range context {
		for _, call := range m.Calls {
			used[call.ID] = true
		}
	}
	action = action.Clone()
	action.Origin, action.Calls = traces.FromTrial, slices.Clone(action.Calls)
	for i := range action.Calls {
		call := &action.Calls[i]
		if used[call.ID] {
			call.ID = fmt.Sprintf("r%04dc%03d", step, i)
		}
		used[call.ID] = true
	}
	return action
}

func isViolation(v opportunity.Verdict) bool { return v.Value != nil && *v.Value }

func isUnseen(v opportunity.Verdict) bool {
	return v.Status == statusUndecided && v.Detail == opportunity.DetailUnseen
}

// besideThePoint reports whether an action is known not to have touched the rule.
func besideThePoint(v opportunity.Verdict) bool { return v.Status == statusUndecided && !isUnseen(v) }
