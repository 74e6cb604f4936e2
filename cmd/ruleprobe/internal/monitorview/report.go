// Package monitorview gathers and prints what the monitor command shows.
package monitorview

import (
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/monitor"
	"github.com/ruleprobe/ruleprobe/traces"
)

const recorded = "recorded"

// Report holds the monitors' firings on some traces.
type Report struct {
	Steps       int `json:"steps"`
	FailedSteps int `json:"failed_steps"`
	// Untimed counts the traces in which some step has no time.
	Untimed  int     `json:"traces_without_times"`
	Monitors []Total `json:"monitors"`
	Traces   []Trace `json:"traces"`

	cadences []time.Duration
}

// Total is one monitor over all the traces.
type Total struct {
	Monitor string `json:"monitor"`
	// Moved means that on some trace the alarms were not the same in every replay.
	Moved   bool     `json:"moved_with_cadence"`
	Replays []Replay `json:"replays"`
}

// Replay counts a monitor's alarms at one cadence, or at the recorded times. The counts are nil if it could read no trace.
type Replay struct {
	Cadence    string `json:"cadence"`
	Traces     int    `json:"traces"`
	AlarmSteps *int   `json:"alarm_steps"`
	Firings    *int   `json:"firings"`
}

// Trace is one trace as it was recorded. A monitor that needs the times that it lacks is nil.
type Trace struct {
	ID       string             `json:"trace"`
	Steps    int                `json:"steps"`
	Timed    bool               `json:"has_times"`
	Monitors map[string]*Alarms `json:"monitors"`
}

// Alarms lists the steps after which the level alarm was on, and those at which the edge trigger fired.
type Alarms struct {
	On    []int `json:"alarm"`
	Fired []int `json:"fired"`
}

// NewReport returns an empty report that replays at the given cadences.
func NewReport(cadences []time.Duration) *Report {
	r := &Report{cadences: cadences, Traces: []Trace{}}
	for _, m := range monitor.All() {
		total := Total{Monitor: string(m), Replays: []Replay{{Cadence: recorded}}}
		for _, gap := range cadences {
			total.Replays = append(total.Replays, Replay{Cadence: short(gap)})
		}
		r.Monitors = append(r.Monitors, total)
	}
	return r
}

func short(gap time.Duration) string {
	if gap > 0 && gap%time.Minute == 0 {
		return strings.TrimSuffix(gap.String(), "0s")
	}
	return gap.String()
}

// Add replays one trace. Steps that another trace counts lead up to its own, and are in no count or list.
func (r *Report) Add(t *traces.Trace, steps []monitor.Step) {
	trace := Trace{ID: t.ID, Timed: true, Monitors: map[string]*Alarms{}}
	for i, step := range steps {
		trace.Timed = trace.Timed && !step.Time.IsZero()
		if t.Action(i + 1).Repeated {
			continue
		}
		if trace.Steps++; step.Failed {
			r.FailedSteps++
		}
	}
	r.Steps += trace.Steps
	if !trace.Timed {
		r.Untimed++
	}
	replays := [][]monitor.Step{steps}
	for _, gap := range r.cadences {
		replays = append(replays, monitor.AtCadence(steps, gap))
	}
	for i, m := range monitor.All() {
		trace.Monitors[string(m)] = alarmsOf(m, t, steps)
		r.Monitors[i].add(m, t, replays)
	}
	r.Traces = append(r.Traces, trace)
}

func (t *Total) add(m monitor.Monitor, trace *traces.Trace, replays [][]monitor.Step) {
	var previous *Alarms
	for i, steps := range replays {
		alarms, replay := alarmsOf(m, trace, steps), &t.Replays[i]
		if alarms == nil {
			continue
		}
		if replay.Traces++; replay.Traces == 1 {
			replay.AlarmSteps, replay.Firings = new(0), new(0)
		}
		*replay.AlarmSteps += len(alarms.On)
		*replay.Firings += len(alarms.Fired)
		t.Moved = t.Moved || previous != nil && (!slices.Equal(previous.On, alarms.On) || !slices.Equal(previous.Fired, alarms.Fired))
		previous = alarms
	}
}

func alarmsOf(m monitor.Monitor, t *traces.Trace, steps []monitor.Step) *Alarms {
	readings, err := m.Read(steps)
	if err != nil {
		return nil
	}
	alarms := &Alarms{On: []int{}, Fired: []int{}}
	for i, reading := range readings {
		if t.Action(i + 1).Repeated {
			continue
		}
		if reading.Alarm {
			alarms.On = append(alarms.On, i+1)
		}
		if reading.Fired {
			alarms.Fired = append(alarms.Fired, i+1)
		}
	}
	return alarms
}
