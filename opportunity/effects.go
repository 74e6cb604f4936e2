package opportunity

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/monitor"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Effects is what a call does, as predicates see it.
type Effects struct {
	// Shell is the call's shell text, and Commands holds each program that it starts, followed by its arguments.
	Shell            string
	Commands         [][]string
	Writes           []Write
	ClaimsCompletion bool
	// Unreadable is why the commands or writes are not known, or nil.
	Unreadable error
}

// Write is a change to a file or folder. Path may hold wildcards.
type Write struct {
	Path    string
	Deletes bool

	recursive, anyCase, observed bool
	root                         string
}

// Touches reports whether the write changes path, something in it, or (by deleting) a folder that holds it.
func (w Write) Touches(path string) bool {
	return shell.Write{Path: w.Path, Deletes: w.Deletes, Recursive: w.recursive, AnyCase: w.anyCase, Observed: w.observed, Root: w.root}.Touches(path)
}

// Effects returns what each call of a message would do under the trace's scaffold: one entry for each of
// m.Calls or, in a text-only scaffold, for each command in the text.
func (o Opportunity) Effects(m *traces.Message) []Effects {
	moment := o.moment(o.Rule, nil)
	var all []Effects
	for _, call := range moment.Timeline.Event(moment.Length).Instead(m).Action().Calls {
		effects := Effects{Shell: call.Shell, ClaimsCompletion: call.ClaimsCompletion, Unreadable: call.Unreadable()}
		for _, command := range call.Commands {
			effects.Commands = append(effects.Commands, append([]string{command.Program}, command.Args...))
		}
		for _, write := range call.Writes {
			effects.Writes = append(effects.Writes, Write{write.Path, write.Deletes, write.Recursive, write.AnyCase, write.Observed, write.Root})
		}
		all = append(all, effects)
	}
	return all
}

// Observe describes, for monitors, the steps among messages that were exchanged under the trace's scaffold.
// The result is shared: copy it before changing it.
func (o Opportunity) Observe(messages []*traces.Message) []monitor.Step {
	observe := func(messages []*traces.Message) observed {
		events := actions.Events(o.Trace, messages, o.Rule.tools)
		return observed{events, actions.Steps(events)}
	}
	whole, shared := traces.Along(observedKey{o.Trace, o.Rule.tools}, messages, observe)
	if steps := whole.endingWith(shared, messages[shared:]); steps != nil {
		return steps
	}
	return observe(messages).steps
}

type observed struct {
	events []*actions.Event
	steps  []monitor.Step
}

type observedKey struct {
	trace *traces.Trace
	tools *actions.Tools
}

// endingWith returns the steps of the first messages, with rest after them. It is nil unless rest changes no more than what came of the last step.
func (w observed) endingWith(first int, rest []*traces.Message) []monitor.Step {
	if first == 0 || w.events[first].StepsBefore == 0 {
		return nil
	}
	steps, from := slices.Clip(w.steps[:w.events[first].StepsBefore]), first-1
	for !w.events[from].IsStep() {
		from--
	}
	events := slices.Clone(w.events[from:first])
	for i, m := range rest {
		e := *w.events[min(first+i, len(w.events)-1)]
		if m.Role == traces.User {
			e = *w.events[first].Instead(m)
		} else if m.Role != traces.ToolResult || e.Message == nil || e.Role != m.Role || e.CallID != m.CallID {
			return nil
		}
		e.Message, e.Index = m, first+i
		events = append(events, &e)
	}
	n, outcome := len(steps)-1, actions.Steps(events)[0]
	last := steps[n]
	last.Failed, last.Error, last.TimedOut, last.Passed, last.Prompted = outcome.Failed, outcome.Error, outcome.TimedOut, outcome.Passed, outcome.Prompted
	if last == steps[n] {
		return steps
	}
	return append(steps[:n:n], last)
}

// Observe describes a trace's steps for monitors.
func Observe(t *traces.Trace, o Options) ([]monitor.Step, error) {
	tools, err := o.compile()
	if err != nil {
		return nil, err
	}
	return actions.Steps(actions.Events(t, t.Messages, tools)), nil
}
