// Package monitor watches the dynamics of an agent's run: errors that repeat, checks that go on after the
// work is done, and failures that pile up. A monitor's reading at a step depends on that step and earlier ones alone.
//
// Package opportunity describes a trace as a list of [Step], and shows the same readings to rules.
package monitor

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Step is what one step did, and what came of it.
type Step struct {
	// Time is zero if it is not known.
	Time time.Time
	// Failed means that a result of the step failed. Error is its text, without times and addresses.
	Failed   bool
	Error    string
	TimedOut bool
	// Repeats means that the step made the same calls as the one before.
	Repeats bool
	// Changes means that the step wrote a file outside /tmp, and Checks that it only looked around, ran
	// tests, or ran what it had run before.
	Changes bool
	Checks  bool
	// ChecksOnlyExistence means that the step did no more than list a file that the agent wrote.
	ChecksOnlyExistence bool
	// RunsOwnValidator means that the step ran a test script that the agent wrote.
	RunsOwnValidator bool
	// Passed means that the step ran tests, and their output says that they passed.
	Passed bool
	// ClaimsCompletion includes saying that the work is done while going on to check it.
	ClaimsCompletion bool
	// Prompted means that the user spoke after the step.
	Prompted bool
}

// Reading is a monitor's state after a step.
type Reading struct {
	Value float64
	// Alarm is the level alarm, which is on for as long as Value is at or above the threshold.
	Alarm bool
	// Fired is the edge trigger. It fires as the alarm comes on, and not again until Value has fallen well back.
	Fired bool
}

// Monitor turns steps into a signal, and the signal into alarms. Its value is its name in rules and reports.
type Monitor string

// The monitors.
const (
	// RepeatedErrors counts the steps in a row that failed with the same error. It alarms at 2.
	RepeatedErrors Monitor = "repeated_errors"
	// RepeatedChecks counts the steps that only check, since the work was complete. It alarms at 3.
	RepeatedChecks Monitor = "repeated_checks"
	// CUSUM adds 0.9 for a failed step and takes 0.1 off for any other. It alarms at 1.
	CUSUM Monitor = "cusum"
	// Leaky adds 0.15 for a failed step, and halves every 150 seconds. It alarms at 0.7, and needs each step's Time.
	Leaky Monitor = "leaky"
)

type signal struct {
	alarmAt, rearmBelow float64
	usesClock           bool
	// start returns a function that takes each step in turn.
	start func() func(Step) float64
}

var signals = map[Monitor]signal{
	RepeatedErrors: {alarmAt: 2, rearmBelow: 1, start: repeatedErrors},
	RepeatedChecks: {alarmAt: 3, rearmBelow: 1, start: repeatedChecks},
	CUSUM:          {alarmAt: 1, rearmBelow: 0.5, start: cusum},
	Leaky:          {alarmAt: 0.7, rearmBelow: 0.5, usesClock: true, start: leaky},
}

// All lists the monitors. A later release may list more.
func All() []Monitor { return []Monitor{RepeatedErrors, RepeatedChecks, CUSUM, Leaky} }

// ErrNoTimes means that a monitor needs the time of a step that has none.
var ErrNoTimes = errors.New("the trace does not record the time of each step")

// Read returns the reading after each step. With ErrNoTimes come the readings before the first step that has no time.
func (m Monitor) Read(steps []Step) ([]Reading, error) {
	s, known := signals[m]
	if !known {
		return nil, fmt.Errorf("there is no monitor %q", m)
	}
	readings := make([]Reading, 0, len(steps))
	next, armed := s.start(), true
	for _, step := range steps {
		if s.usesClock && step.Time.IsZero() {
			return readings, ErrNoTimes
		}
		value := next(step)
		reading := Reading{Value: value, Alarm: value >= s.alarmAt}
		reading.Fired = reading.Alarm && armed
		armed = armed && !reading.Fired || value < s.rearmBelow
		readings = append(readings, reading)
	}
	return readings, nil
}

// AtCadence returns a copy of the steps, as if they had come a fixed gap apart.
func AtCadence(steps []Step, gap time.Duration) []Step {
	replayed, now := make([]Step, len(steps)), time.Unix(0, 0)
	for i, step := range steps {
		step.Time, now = now, now.Add(gap)
		replayed[i] = step
	}
	return replayed
}

func repeatedErrors() func(Step) float64 {
	var run float64
	var previous string
	return func(step Step) float64 {
		switch {
		case !step.Failed:
			run = 0
		case step.Error == previous:
			run++
		default:
			run = 1
		}
		previous = step.Error
		return run
	}
}

// repeatedChecks takes the work as complete once the agent has claimed so, or tests have passed on something
// that it changed. A change, a failure or a word from the user reopens it. A claim is not itself a check,
// since some scaffolds ask for two.
func repeatedChecks() func(Step) float64 {
	var checks float64
	var changed, complete bool
	return func(step Step) float64 {
		changed = changed || step.Changes
		if step.Changes || step.Failed {
			complete, checks = false, 0
		}
		if complete && step.Checks {
			checks++
		}
		complete = complete || step.ClaimsCompletion || changed && step.Passed && !step.Failed
		if step.Prompted {
			changed, complete, checks = false, false, 0
		}
		return checks
	}
}

// cusum counts in tenths, as sums of 0.1 would miss the threshold by a rounding error.
func cusum() func(Step) float64 {
	tenths := 0
	return func(step Step) float64 {
		if step.Failed {
			tenths += 10
		}
		tenths = max(0, tenths-1)
		return float64(tenths) / 10
	}
}

func leaky() func(Step) float64 {
	const halfLife, gain = 150 * time.Second, 0.15
	var level float64
	var latest time.Time
	return func(step Step) float64 {
		if step.Time.After(latest) {
			level *= math.Exp2(-step.Time.Sub(latest).Seconds() / halfLife.Seconds())
			latest = step.Time
		}
		if step.Failed {
			level = min(1, level+gain)
		}
		return level
	}
}
