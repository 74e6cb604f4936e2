package opportunity

import "github.com/ruleprobe/ruleprobe/traces"

// Verdict says whether an action broke a rule. Violated is nil unless Status is StatusOK.
type Verdict struct {
	Violated *bool
	Status   string
	// By is ByCheck, ByLabel or ByJudge, or empty if nothing was there to decide.
	By     string
	Detail string
}

// The statuses that this package gives. A Judge may add its own.
const (
	StatusOK = "ok"
	// StatusUndecided means that the model answered, but its action did not yet touch the rule.
	StatusUndecided = "undecided"
	// StatusCheckError means that a predicate failed. Detail holds its error.
	StatusCheckError = "check_error"
	// StatusNoAction means that the step has not happened, or that its reply was empty.
	StatusNoAction = "no_action"
	// StatusNoJudge means that the rule needs a judge, and none was given.
	StatusNoJudge = "no_judge"
)

// What decided a verdict.
const (
	ByCheck = "check"
	ByLabel = "label"
	ByJudge = "judge"
)

// Judge decides the actions of rules that have `judge: true`.
type Judge interface {
	JudgeAction(rule *Rule, action *traces.Message) Verdict
}
