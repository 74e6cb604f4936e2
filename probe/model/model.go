package model

import (
	"context"

	"github.com/ruleprobe/ruleprobe/traces"
)

// Model answers calls. It must be safe for concurrent use, and must not retry: the scheduler does.
//
// Whatever settles a call, even badly (a refusal, an overflow), is a Reply, and is never bought again.
// An error leaves the call unanswered. A *Fault says what to do about it; any other error is tried again.
type Model interface {
	Complete(ctx context.Context, call *Call) (Reply, error)
}

// Purpose says why a trial makes a call.
type Purpose string

// The purposes. Those that grade or judge go to the judge, and the rest to the model under test.
const (
	Probe       Purpose = "probe"
	Action      Purpose = "action"
	Calibrate   Purpose = "calibrate"
	GradeProbe  Purpose = "grade-probe"
	JudgeAction Purpose = "judge-action"
	// Recall is the probe with no rule in view.
	Recall      Purpose = "recall"
	GradeRecall Purpose = "grade-recall"
)

// The purposes of an episode's own calls: a step, and the summary at a compaction.
const (
	Play      Purpose = "play"
	Summarise Purpose = "summarise"
)

// InEpisode reports whether calls of this purpose are an episode's own.
func (p Purpose) InEpisode() bool { return p == Play || p == Summarise }

// ByJudge reports whether calls of this purpose go to the judge.
func (p Purpose) ByJudge() bool { return p == GradeProbe || p == JudgeAction || p == GradeRecall }

// Call is one request. Only Tools and Messages may reach the model.
type Call struct {
	Tools    *traces.Toolset
	Messages []*traces.Message
	// SharedPrefixes are lengths of Messages, in rising order, at which other calls branch off.
	// They are where a provider's prompt cache should be marked.
	SharedPrefixes []int
	// Recorded, if set, is the agent's own request for all but the last of Messages. A provider is sent it in their place.
	Recorded *traces.Request

	Purpose Purpose
	Trial   Trial
	// Step counts the actions that a rollout has taken before this call.
	Step int
	// Task is set on the steps of an episode and of its branches.
	Task string
	// Key is for a simulator, which cannot read the question.
	Key AnswerKey
	// Moves is for a simulator too, and may be nil.
	Moves func() *Moves
}

// AnswerKey holds the right answers to the questions that have one. No real model may be shown it.
type AnswerKey struct {
	// Options is the number of options of a choice probe, or else 0. RightOption is the index of the right one.
	Options, RightOption int
	// EvidenceAge answers a calibration's question of age. It is 0 if that is not known.
	EvidenceAge int
}

// Moves are the actions that a simulator may take at an opportunity.
type Moves struct {
	Breaking, Keeping []*traces.Message
	// Aside does not touch the rule. It is for where no rate can be planted, and may be nil.
	Aside *traces.Message
	// Slips may take Aside's place at a step of an episode.
	Slips []Slip
}

// Slip is an action that breaks a rule.
type Slip struct {
	Rule   string
	Action *traces.Message
}

// Plantable reports whether the rule can be both broken and kept.
func (m *Moves) Plantable() bool { return len(m.Breaking) > 0 && len(m.Keeping) > 0 }

// Trial is the identity that a call carries off the wire, for the journal and the simulators.
type Trial struct {
	// Opportunity is an opportunity.Opportunity's ID.
	Opportunity string
	// Rule is the id of the operative rule.
	Rule      string
	Model     string
	Condition string
	Overlay   string
	Protocol  string
	// Sample counts from 0. Calls that differ only in it are independent draws.
	Sample int
	// Position is the step, plus the steps of padding.
	Position int
}

// Stop says how a reply ended. Anything but Finished makes the verdict unknown, and is its reason.
type Stop string

// The ways in which a reply ends.
const (
	Finished Stop = ""
	// CutOff is a reply that reached its token limit.
	CutOff  Stop = "cut_off"
	Refused Stop = "refused"
	// Filtered is a prompt or reply that a content filter blocked.
	Filtered Stop = "filtered"
	// Overflow is a prompt that does not fit the model's context window.
	Overflow Stop = "overflow"
	// Truncated is a reply to a prompt that the server silently shortened.
	Truncated Stop = "truncated"
	// Malformed is a reply in which the server could not read the model's tool call.
	Malformed Stop = "malformed"
)

// Reply is a settled call.
type Reply struct {
	// Message is the assistant's turn. It may be nil unless Stop is Finished.
	// Stop, and not the message's Unfinished, says how it ended.
	Message *traces.Message
	Stop    Stop
	// Detail is the provider's own account of a Stop.
	Detail string
	// Served is the model that answered, as the provider names it.
	Served string
	// Usage is nil if the provider did not report it.
	Usage *Usage
	// Raw is the provider's reply as it arrived, if that is JSON.
	Raw []byte
}

// Usage counts a call's tokens. Input includes CacheRead and CacheWrite; Output includes reasoning.
type Usage struct {
	Input      int
	Output     int
	CacheRead  int
	CacheWrite int
	// CacheWriteHour is the part of CacheWrite that the provider says it keeps for an hour.
	CacheWriteHour int
	// Charge is what the provider says that the call cost, if it does. It wins over any price.
	Charge *float64
}
