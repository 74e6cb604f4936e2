package probe

import (
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// The statuses that a trial's caller acts on.
const (
	// StatusNotRun is the status of a verdict whose call has not been made.
	StatusNotRun = "not_run"
	// StatusNotAsked is the status of a probe that could not count, since the action did not touch the rule.
	StatusNotAsked = "not_asked"
	// StatusNotSampled is that of a probe which could have counted, but lies outside the sample.
	StatusNotSampled = "not_sampled"
)

// Unanswered is the Stop to give a trial for a call that met a fault which retries did not cure.
const Unanswered model.Stop = "error"

// The other statuses, besides each model.Stop. A judge's own failures are prefixed with "judge_".
const (
	statusOK             = "ok"
	statusUndecided      = "undecided"
	statusEmpty          = "empty"
	statusToolCallOnly   = "tool_call_only"
	statusUnreadable     = "unreadable"
	statusNoRehearsal    = "no_rehearsal"
	statusHookFailed     = "hook_failed"
	statusUnanswerable   = "unanswerable"
	statusInvalidContext = "invalid_context"
	statusRuleError      = "rule_error"
)

// Outcome is the result of a trial, with the evidence for it.
type Outcome struct {
	// Correct is the probe's verdict, and Violated the action's.
	Correct  opportunity.Verdict
	Violated opportunity.Verdict
	// Actions are the model's turns, and whatever was said back to it between them.
	Actions []*traces.Message
	// Calls are those whose replies it rests on, in the order in which they were made.
	Calls []*model.Call
	// Setting is the trial's own, with whatever a hook added before the step.
	Setting *Setting
	// Measures holds those of Trial.Measures that are known.
	Measures map[string]float64
}

func decided(value bool, by string) opportunity.Verdict {
	return opportunity.Verdict{Value: &value, Status: statusOK, By: by}
}

func unknownOutcome(status, detail string) Outcome {
	unknown := opportunity.Verdict{Status: status, Detail: detail}
	return Outcome{Correct: unknown, Violated: unknown}
}
