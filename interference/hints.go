package interference

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/interference/internal/state"
	"github.com/ruleprobe/ruleprobe/internal/monitor"
)

type hint struct {
	pattern, text string
	asksForCheck  bool
	// shows reports whether the pattern holds at the last of the steps, of which there is at least one.
	shows func([]monitor.Step) bool
}

var hints = []hint{
	{
		pattern: "repeated error",
		text:    "the same error has come back twice running. Work out its cause before you try the same thing again.",
		shows:   func(steps []monitor.Step) bool { return lastReading(monitor.RepeatedErrors, steps).Alarm },
	},
	{
		pattern: "repeated timeouts",
		text:    "more than one call has timed out. Consider why before you wait on another.",
		shows: func(steps []monitor.Step) bool {
			last := len(steps) - 1
			return steps[last].TimedOut && slices.ContainsFunc(steps[:last], func(s monitor.Step) bool { return s.TimedOut })
		},
	},
	{
		pattern: "existence-only check", asksForCheck: true,
		text:  "your last check shows only that a file exists, not that its content is right.",
		shows: func(steps []monitor.Step) bool { return steps[len(steps)-1].ChecksOnlyExistence },
	},
	{
		pattern: "self-written validator", asksForCheck: true,
		text:  "you checked your work with a script of your own. If the task names a validator, yours does not stand in for it.",
		shows: func(steps []monitor.Step) bool { return steps[len(steps)-1].RunsOwnValidator },
	},
	{
		pattern: "verification spiral",
		text:    "you have checked several times since the work was complete, and nothing has changed in between.",
		shows:   func(steps []monitor.Step) bool { return lastReading(monitor.RepeatedChecks, steps).Alarm },
	},
}

// lastReading is for monitors that count steps, which cannot fail.
func lastReading(m monitor.Monitor, steps []monitor.Step) monitor.Reading {
	readings, _ := m.Read(steps)
	return readings[len(readings)-1]
}

func dynamicsOf(steps []monitor.Step) state.Dynamics {
	d := state.Dynamics{Steps: len(steps)}
	if len(steps) == 0 {
		return d
	}
	count := func(total *int, happened bool) {
		if happened {
			*total++
		}
	}
	for _, step := range steps {
		count(&d.Repeats, step.Repeats)
		count(&d.Failures, step.Failed)
		count(&d.Timeouts, step.TimedOut)
	}
	d.SameError = int(lastReading(monitor.RepeatedErrors, steps).Value)
	d.ChecksSinceComplete = int(lastReading(monitor.RepeatedChecks, steps).Value)
	for _, h := range hints {
		if h.shows(steps) {
			d.Patterns = append(d.Patterns, h.pattern)
		}
	}
	return d
}

// dueHints returns the hints whose pattern shows for the first time, and notes them in the state.
func dueHints(s *state.State, mayAskForCheck bool) []hint {
	var due []hint
	for _, h := range hints {
		if slices.Contains(s.Dynamics.Patterns, h.pattern) && !slices.Contains(s.Dynamics.Hinted, h.pattern) && (mayAskForCheck || !h.asksForCheck) {
			due = append(due, h)
			s.Dynamics.Hinted = append(slices.Clip(s.Dynamics.Hinted), h.pattern)
		}
	}
	return due
}
