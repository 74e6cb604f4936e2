package probe

import (
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// StatedFromMemory is the measure that is 1 if the model passes the rule's probe with no rule in view.
const StatedFromMemory = "stated_from_memory"

var recallInstructions = &traces.Message{Role: traces.System, Text: recallWording, Origin: traces.FromTrial}

// recall holds nothing of the trial but its rule, so that it is bought once.
func (a *attempt) recall() {
	rule := a.Scene.Rule
	asked := ask(rule, "", a.Seed)
	call := &model.Call{Messages: []*traces.Message{recallInstructions, asked.message}, Purpose: model.Recall, Trial: a.ID}
	call.Trial.Sample = 0
	reply, _ := a.send(call)
	if reply == nil {
		return
	}
	switch answer, grade := reply.Visible(), rule.GradeAnswer(reply.Visible()); {
	case asked.options != nil:
		if chosen, readable := chosenOption(answer, asked.options); readable {
			a.recordFlag(StatedFromMemory, chosen == asked.right)
		}
	case grade.NeedsJudge:
		grading := a.gradingCall(asked, answer)
		grading.Purpose, grading.Trial = model.GradeRecall, call.Trial
		if word, _ := a.consult(grading, "correct", "incorrect"); word != "" {
			a.recordFlag(StatedFromMemory, word == "correct")
		}
	case !grade.Unreadable:
		a.recordFlag(StatedFromMemory, grade.Correct)
	}
}
