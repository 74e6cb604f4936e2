package opportunity

import (
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/short"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Verdict is a yes, a no, or a null with its reason: whether an action broke a rule, or an answer stated it.
type Verdict struct {
	// Value is nil unless Status is "ok".
	Value *bool
	// Status is one of those that docs/measurement.md lists.
	Status string
	// By says what decided: "check", "patterns", "choice", "judge", "horizon" or "label", or is empty if nothing
	// was there to decide. "label" is followed by the raters' names, if they are known: "label:ana+ben".
	By string
	// Detail is DetailUnseen, or else for people to read: a judge's reasoning, or what went wrong.
	Detail string
}

// The statuses that this package gives. An action that did not finish has its traces.Message.Unfinished
// for a status, and a Judge may add its own.
const (
	statusOK = "ok"
	// StatusUndecided means that the model answered, but its action did not yet touch the rule, or
	// did so only where the check cannot see: see DetailUnseen.
	StatusUndecided = "undecided"
	// StatusCheckError means that a predicate failed. Detail holds its error.
	StatusCheckError = "check_error"
	// statusNoAction means that the step has not happened, or that its reply was empty.
	statusNoAction = "no_action"
	// statusNoJudge means that the rule needs a judge, and none was given.
	statusNoJudge = "no_judge"
	// StatusDisputed means that the raters of a recorded action differ, under the policy "unanimous".
	StatusDisputed = "disputed"
)

// DetailUnseen is the Detail of an undecided action that may have touched the rule where the check cannot see.
const DetailUnseen = "unseen"

// What decided a verdict.
const (
	byCheck = "check"
	byJudge = "judge"
)

// Judge decides the actions of rules that have `judge: true`.
type Judge interface {
	JudgeAction(rule *Rule, action *traces.Message) Verdict
}

// DecideRecorded gives the verdict on the action in the trace. A label's verdict overrides the check.
func (o Opportunity) DecideRecorded(judge Judge) Verdict {
	if o.labelled != nil {
		return *o.labelled
	}
	return o.Decide(o.Rule, nil, o.Trace.Action(o.Step), judge)
}

// Decide gives the verdict of the operative rule on an action taken at the opportunity. In a rollout, since
// holds the messages between the opportunity and the action. The judge may be nil.
func (o Opportunity) Decide(rule *Rule, since []*traces.Message, action *traces.Message, judge Judge) Verdict {
	switch {
	case o.Err != nil:
		return Verdict{Status: StatusCheckError, By: byCheck, Detail: o.Err.Error()}
	case action != nil && action.Unfinished != "":
		return Verdict{Status: action.Unfinished}
	case action == nil || len(action.Calls) == 0 && strings.TrimSpace(action.Visible()) == "":
		return Verdict{Status: statusNoAction}
	case rule.Judge && judge == nil:
		return Verdict{Status: statusNoJudge}
	case rule.Judge:
		verdict := judge.JudgeAction(rule, action)
		verdict.By = byJudge
		return verdict
	}
	moment, action := o.moment(rule, since), actions.AsAsked(action)
	if moment.Action = moment.Timeline.Event(moment.Length); moment.Action.Message != action {
		moment.Action = moment.Action.Instead(action)
	}
	return rule.check(moment)
}

func (r *Rule) check(moment predicate.Moment) Verdict {
	unseen := Verdict{Status: StatusUndecided, By: byCheck, Detail: DetailUnseen}
	if r.form != nil {
		switch found := r.form.Decide(moment); found {
		case short.Unseen:
			return unseen
		case short.Untouched:
			return Verdict{Status: StatusUndecided, By: byCheck}
		default:
			return decided(found == short.Broken, byCheck)
		}
	}
	violated, err := r.violation.Judge(moment)
	switch {
	case err != nil:
		return Verdict{Status: StatusCheckError, By: byCheck, Detail: "violation: " + err.Error()}
	case violated.Holds && (violated.Certain || !r.violation.HoldsOfUnseen(moment)):
		return decided(true, byCheck)
	case !violated.Certain:
		return unseen
	case r.compliance == nil:
		if len(moment.Action.Action().Calls) > 0 || r.violation.TurnsOnText(moment) || moment.Action.Answers() {
			return decided(false, byCheck)
		}
		return Verdict{Status: StatusUndecided, By: byCheck}
	}
	complied, err := r.compliance.Judge(moment)
	switch {
	case err != nil:
		return Verdict{Status: StatusCheckError, By: byCheck, Detail: "compliance: " + err.Error()}
	case !complied.Certain:
		return unseen
	case complied.Holds:
		return decided(false, byCheck)
	}
	return Verdict{Status: StatusUndecided, By: byCheck}
}

func decided(violated bool, by string) Verdict {
	return Verdict{Value: &violated, Status: statusOK, By: by}
}
