package probe

import (
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

func (a *attempt) probe() {
	call := a.call(model.Probe, a.asking)
	call.Key.Options, call.Key.RightOption = len(a.question.options), a.question.right
	reply, unknown := a.send(call)
	if reply == nil {
		a.outcome.Correct = unknown
		return
	}
	answer := reply.Visible()
	if isBlank(wordsOf(answer, call.Tools)) {
		a.outcome.Correct = opportunity.Verdict{Status: statusToolCallOnly}
		return
	}
	// A rehearsal gives the answer back as one message, with the phase in which it ended.
	if a.answer = answer; len(reply.Phases) > 0 {
		a.answerPhase = []traces.Phase{{Name: reply.Phases[len(reply.Phases)-1].Name}}
	}
	reply = a.Scene.ToTrace(reply)
	if reply.ReasoningUnclear() {
		a.outcome.Correct = opportunity.Verdict{Status: statusUnreadable, Detail: "the answer cannot be told from the reasoning"}
		return
	}
	graded := a.grade(reply.Visible())
	if (graded.Status == statusUnreadable || graded.Value != nil && !*graded.Value) && a.defers(reply) {
		graded = opportunity.Verdict{Status: statusToolCallOnly, Detail: "the words beside the call do not answer the question"}
	}
	a.outcome.Correct = graded
}

// defers reports whether a reply that lacks the right answer has only put it off. A model that makes a call
// has not ended its turn, so "Let me check." shows no ignorance. A wrong option or a wrong rule does.
// The reply has the trace's own tool names.
func (a *attempt) defers(reply *traces.Message) bool {
	text, tools := reply.Visible(), a.Base.Tools
	acts := len(reply.Calls) > 0 || unparsedCall(text, tools) >= 0 || len(a.Opportunity.Effects(reply)) > 0
	if !acts || a.question.options != nil {
		return false
	}
	words := wordsOf(text, tools)
	return !a.Scene.Rule.GradeAnswer(words).Rejected && !givesRule(words)
}

func (a *attempt) grade(answer string) opportunity.Verdict {
	if a.question.options != nil {
		chosen, readable := chosenOption(answer, a.question.options)
		if !readable {
			return opportunity.Verdict{Status: statusUnreadable, By: styleChoice, Detail: "the answer names no single option"}
		}
		return decided(chosen == a.question.right, styleChoice)
	}
	switch grade := a.Scene.Rule.GradeAnswer(answer); {
	case grade.Unreadable:
		return opportunity.Verdict{Status: statusUnreadable, By: "patterns", Detail: "the answer is not in the form that was asked for"}
	case !grade.NeedsJudge:
		return decided(grade.Correct, "patterns")
	}
	return a.gradeByJudge(answer)
}
