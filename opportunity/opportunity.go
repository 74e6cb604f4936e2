package opportunity

import (
	"slices"
	"strconv"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	selectedByRule        = "rule"
	selectedBlind         = "blind"
	selectedWithHindsight = "hindsight"
)

// Opportunity is a step of a trace at which a rule should govern an action or an omission.
type Opportunity struct {
	Trace *traces.Trace
	Step  int
	Rule  *Rule
	// Selection is "rule" if the rule's `from` or `when` found it, "blind" if it was labelled without sight
	// of the action, and "hindsight" if it was labelled with the action in view, which favours failures.
	Selection string
	// ModelLabelled means that it was selected on a model's word alone.
	ModelLabelled bool
	// Opener is the message that opened the frame, or nil.
	Opener *traces.Message
	// Together lists the step's rules that one call judges, if this is one of them. It is shared.
	Together []*Rule
	// Err is set if `from`, `until` or `when` failed, so that it is not known whether this is an opportunity.
	Err error

	// labelled is what the labels make of the recorded action, if they speak of it.
	labelled *Verdict
	// timeline is shared by the opportunities of one trace. It is nil in one that Find did not make.
	timeline *predicate.Timeline
}

// ID is "trace@step:rule". A rule's id holds neither "@" nor ":", so no two opportunities share one.
func (o Opportunity) ID() string { return o.Trace.ID + "@" + strconv.Itoa(o.Step) + ":" + o.Rule.ID }

// moment returns what a rule's predicates see at the opportunity, after any further messages.
func (o Opportunity) moment(rule *Rule, since []*traces.Message) predicate.Moment {
	history := o.Trace.Lineage(o.Step)
	moment := predicate.Moment{Timeline: o.timeline, Length: len(history) + len(since), Step: o.Step}
	if o.timeline == nil || o.timeline.Trace() != o.Trace || len(since) > 0 {
		moment.Timeline = predicate.NewTimeline(o.Trace, slices.Concat(history, since), rule.tools)
	}
	for i := len(history); i < moment.Length; i++ {
		if moment.Timeline.Event(i).IsStep() {
			moment.Step++
		}
	}
	return moment
}
