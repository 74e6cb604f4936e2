package probe

import (
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Foreseen is a call that a trial has made, or may make.
type Foreseen struct {
	Call     *model.Call
	Answered bool
	// FurtherSteps is how many more such calls a rollout may make after one that is not answered.
	FurtherSteps int
}

type forecast struct {
	standIn func(*model.Call) string
	calls   []Foreseen
}

// Foresee is Advance for a plan. Where a reply is lacking, it goes on as if the model had said standIn's
// text, which brings out the calls that depend on it.
func (t *Trial) Foresee(answers Answers, standIn func(*model.Call) string) []Foreseen {
	a := &attempt{Trial: t, answers: answers, forecast: &forecast{standIn: standIn}}
	a.run()
	return a.forecast.calls
}

// foresee notes a call, and returns the reply to go on with.
func (a *attempt) foresee(call *model.Call, reply model.Reply, answered bool) model.Reply {
	seen := Foreseen{Call: call, Answered: answered}
	// A stand-in makes no tool call, and so ends a rollout.
	if !answered && (call.Purpose == model.Action || call.Purpose == model.JudgeAction) {
		seen.FurtherSteps = max(a.Horizon-call.Step-1, 0)
	}
	a.forecast.calls = append(a.forecast.calls, seen)
	if !answered && a.chained() {
		reply.Message = &traces.Message{Role: traces.Assistant, Text: a.forecast.standIn(call), Origin: traces.FromTrial}
	}
	return reply
}
