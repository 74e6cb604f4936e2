package predicate

import (
	"sync"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"

	"github.com/ruleprobe/ruleprobe/internal/monitor"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Timeline is a conversation, with the indexes that keep questions about its history cheap. Each index
// answers for any prefix of the conversation, and tells nothing of what follows. It is safe for concurrent use.
type Timeline struct {
	trace *traces.Trace
	// events has one more entry than values: the place after the last message.
	events []*actions.Event
	values []ref.Val

	indexes sync.Map
}

// NewTimeline takes the messages of a trace, or of a continuation of it.
func NewTimeline(t *traces.Trace, messages []*traces.Message, tools *actions.Tools) *Timeline {
	timeline := &Timeline{trace: t, events: actions.Events(t, messages, tools), values: make([]ref.Val, len(messages))}
	for i := range messages {
		timeline.values[i] = object{messageType, timeline.events[i]}
	}
	return timeline
}

// Trace returns the trace that the timeline was made for.
func (t *Timeline) Trace() *traces.Trace { return t.trace }

// Length counts the messages.
func (t *Timeline) Length() int { return len(t.values) }

// Event returns the message at an index, or the empty place after the last.
func (t *Timeline) Event(index int) *actions.Event { return t.events[index] }

// Index returns what build gives, and keeps it under a key for as long as the timeline lives.
func Index[T any](t *Timeline, key any, build func() T) T {
	once, ok := t.indexes.Load(key)
	if !ok {
		once, _ = t.indexes.LoadOrStore(key, sync.OnceValue(build))
	}
	return once.(func() T)()
}

type stepsKey struct{}

// reading returns a monitor's state after some steps.
func (t *Timeline) reading(m monitor.Monitor, steps int) (monitor.Reading, error) {
	readings := Index(t, m, func() []monitor.Reading {
		readings, _ := m.Read(Index(t, stepsKey{}, func() []monitor.Step { return actions.Steps(t.events) }))
		return readings
	})
	switch {
	case steps < 1:
		return monitor.Reading{}, nil
	case steps > len(readings):
		return monitor.Reading{}, monitor.ErrNoTimes
	}
	return readings[steps-1], nil
}

// history is the list of a timeline's first messages.
type history struct {
	traits.Lister
	timeline *Timeline
	length   int
}

// Moment holds the variables of `when`, `violation` and `compliance`.
type Moment struct {
	Timeline *Timeline
	// Length counts the messages before the step.
	Length int
	Step   int
	Action *actions.Event
}

// ResolveName makes a Moment a CEL activation.
func (m *Moment) ResolveName(name string) (any, bool) {
	switch name {
	case "step":
		return types.Int(m.Step), true
	case "history":
		return &history{types.NewRefValList(adapter{}, m.Timeline.values[:m.Length:m.Length]), m.Timeline, m.Length}, true
	case "last":
		return newest(m.Timeline.values[:m.Length]), true
	case "trace":
		return object{traceType, m.Timeline.trace}, true
	case "monitors":
		return object{monitorsType, monitors{m.Timeline, m.Timeline.Event(m.Length).StepsBefore + 1}}, true
	case "action":
		return object{messageType, m.Action}, m.Action != nil
	}
	return nil, false
}

// Parent makes a Moment a CEL activation.
func (*Moment) Parent() interpreter.Activation { return nil }

func newest(messages []ref.Val) ref.Val {
	if len(messages) == 0 {
		return object{messageType, actions.Nothing}
	}
	return messages[len(messages)-1]
}

// oneMessage is the activation of a predicate that sees a single message, under whatever name.
type oneMessage struct{ *actions.Event }

func (o oneMessage) ResolveName(string) (any, bool) { return object{messageType, o.Event}, true }
func (oneMessage) Parent() interpreter.Activation   { return nil }
