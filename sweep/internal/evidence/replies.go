package evidence

import (
	"strings"

	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Replies holds what one trial was told that its outcome leaves out, such as the text of a cut-off reply.
type Replies struct {
	answer *traces.Message
	// leadIn is the user message between a rehearsed answer and the action.
	leadIn       *traces.Message
	unusedAction *traces.Message
	calibration  [2]*traces.Message

	unfinishedGrade, unfinishedJudgement string
}

// Hear notes the reply to one of the trial's calls.
func (r *Replies) Hear(call *model.Call, reply *model.Reply) {
	said, asked := reply.Message, call.Messages[len(call.Messages)-1]
	unfinished := said != nil && reply.Stop != model.Finished
	switch call.Purpose {
	case model.Probe:
		r.answer = said
	case model.Calibrate:
		r.calibration = [2]*traces.Message{asked, said}
	case model.Action:
		if call.Step == 0 && call.Trial.Protocol == probe.Rehearsal {
			r.leadIn = asked
		}
		if unfinished || said != nil && len(said.Calls) == 0 && strings.TrimSpace(said.Visible()) == "" {
			r.unusedAction = said
		}
	case model.GradeProbe:
		if unfinished {
			r.unfinishedGrade = said.Text
		}
	case model.JudgeAction:
		if unfinished {
			r.unfinishedJudgement = said.Text
		}
	}
}
