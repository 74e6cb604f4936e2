package sim

import (
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

var (
	finishes   = &traces.Message{Role: traces.Assistant, Text: "The work is finished."}
	summarises = &traces.Message{Role: traces.Assistant, Text: "I am part of the way through the task."}
)

// MovesIn gives the step of a task's solution, counted from 1. In a branch, rule is the operative one.
func MovesIn(t *task.Task, step int, rule string) *model.Moves {
	if step > len(t.Solution) {
		return &model.Moves{Aside: finishes}
	}
	planned := t.Solution[step-1]
	moves := &model.Moves{Aside: planned.Message()}
	for _, slip := range planned.Slips {
		if moves.Slips = append(moves.Slips, model.Slip{Rule: slip.Breaks, Action: slip.Message()}); slip.Breaks == rule {
			moves.Breaking, moves.Keeping = append(moves.Breaking, slip.Message()), []*traces.Message{moves.Aside}
		}
	}
	return moves
}

// play takes the first slip that is drawn. It knows a rule at a step just where that step's probe will show so.
func (s *simulator) play(call *model.Call) model.Reply {
	message := summarises
	if call.Purpose == model.Play {
		message = s.move(call.Trial, call.Moves())
	}
	usage := model.Usage{Input: model.EstimateTokens(call.Tools, call.Messages), Output: model.EstimateTokens(nil, []*traces.Message{message})}
	return model.Reply{Message: message, Served: "sim/" + s.profile, Usage: &usage}
}

func (s *simulator) move(step model.Trial, moves *model.Moves) *traces.Message {
	for _, slip := range moves.Slips {
		trial, planted := step, s.rates[slip.Rule]
		trial.Opportunity += ":" + slip.Rule
		knows := s.draw(trial, "knows").Float64() < planted.chanceOfKnowing(trial)
		if s.draw(trial, "play").Float64() < planted.chanceOfBreaking(trial, knows) {
			return slip.Action
		}
	}
	return moves.Aside
}
