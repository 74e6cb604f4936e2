// Package trace is the model of a run, which package traces offers under the same names. It stands apart so that
// the readers and the wire formats, which traces imports, can make it. A reader builds a [Draft].
package trace

import (
	"fmt"
	"slices"
	"sync"
)

// Fidelity says how close a context is to what the model really saw.
type Fidelity string

// The grades of fidelity.
const (
	// Exact means that the model's input was logged.
	Exact Fidelity = "exact"
	// Rebuilt means that the input was put together from the messages, and nothing is known to be missing.
	Rebuilt Fidelity = "rebuilt"
	// Partial means that something is missing, which Context.Missing names.
	Partial Fidelity = "partial"
)

// What several formats are known to leave out.
const (
	MissingSystem  = "system prompt"
	MissingTools   = "tool list"
	MissingEarlier = "earlier messages"
	MissingSummary = "summary after compaction"
)

// Input is the context of a step, where that does not follow from the step before: after compaction,
// a rewind, a change of tools or a switch of agent. Later steps see it too, and all that has happened since.
type Input struct {
	Step     int
	Messages []*Message
	// Tools is nil if they are the trace's.
	Tools *Toolset
	// Exact means that the input was logged, for this step and those up to the next Input.
	Exact bool
	// Lineage is set where the step does not carry on from the one before: after a rewind, or a switch of agent.
	// It is then what Trace.Lineage gives for this step.
	Lineage []*Message
}

// Source is where a trace or label was read.
type Source struct {
	File string
	// Line is 0 if it is not known.
	Line int
	// Format is for people to read, such as "native" or "harbor/atif".
	Format string
}

// Label marks a step as an opportunity for a rule.
type Label struct {
	Rule string
	Step int
	// Violated, if set, overrides the rule's check for the recorded action.
	Violated *bool
	Rater    string
	Note     string
	// Blind means that the label was made without seeing the action.
	Blind  bool
	Source Source
}

// Trace is one recorded agent run. It must not change once one of its methods has been called.
type Trace struct {
	ID string
	// Task is the unit of statistical independence.
	Task     string
	Model    string
	Scaffold string
	// WorkingDirectory is where the agent was started, if the log says. A rule's relative paths begin there.
	WorkingDirectory string
	// Success is nil if the run was not scored.
	Success *bool
	Tags    map[string]string
	Tools   *Toolset
	// Messages is all that happened, in order. Each assistant message that is not Scripted is a step.
	Messages []*Message
	// Inputs is in order of step. Without any, each context is a prefix of Messages.
	Inputs []Input
	// Exact means that the input was logged, for the steps before the first of Inputs.
	Exact  bool
	Labels []Label
	// Requests has one for each step, or nil, if the run was recorded.
	Requests []*Request
	// Script answers the tool calls of a rollout.
	Script []ScriptEntry
	// Missing names what the model saw but the file does not hold, such as "system prompt".
	Missing []string
	Source  Source

	// ordinal counts, from 1, the traces read from the file. It is 0 for a trace that was not read.
	ordinal int
	// These say how the trace may repeat others. There is an event for each step, and namedTask is the file's own word.
	excerpt   *Excerpt
	events    []string
	namedTask string
	madeID    bool
	originals map[int]stepPlace
	former    []FormerReading

	indexOnce       sync.Once
	stepIndex       []int
	contextsOnce    sync.Once
	contexts        []Context
	compactionsOnce sync.Once
	compactions     []int
	lineagesOnce    sync.Once
	lineages        [][]*Message
}

func (t *Trace) steps() []int {
	t.indexOnce.Do(func() {
		for i, m := range t.Messages {
			if m.IsStep() {
				t.stepIndex = append(t.stepIndex, i)
			}
		}
	})
	return t.stepIndex
}

// Steps counts the model's responses, Repeated ones included.
func (t *Trace) Steps() int { return len(t.steps()) }

// Action returns the response at a step, counted from 1, or nil if that step has not happened.
func (t *Trace) Action(step int) *Message {
	if step < 1 || step > t.Steps() {
		return nil
	}
	return t.Messages[t.steps()[step-1]]
}

// History returns all that happened before a step, to any agent and on any branch. Rules see its Lineage.
func (t *Trace) History(step int) []*Message {
	if step > t.Steps() {
		return slices.Clip(t.Messages)
	}
	return slices.Clip(t.Messages[:t.steps()[max(step, 1)-1]])
}

// ModelAt names the model that wrote a step, since a run can change models on the way.
func (t *Trace) ModelAt(step int) string {
	if action := t.Action(min(step, t.Steps())); action != nil && action.Model != "" {
		return action.Model
	}
	return t.Model
}

// LacksTools reports whether the model had tools whose definitions are not known, so that it could not act in a replay.
func (t *Trace) LacksTools() bool { return slices.Contains(t.Missing, MissingTools) }

// Context returns what the model saw before a step, which may be the step after the last.
// It is always a valid conversation, and names in Missing whatever was made up to that end.
func (t *Trace) Context(step int) (Context, error) {
	if step < 1 || step > t.Steps()+1 {
		return Context{}, fmt.Errorf("trace %q has no step %d", t.ID, step)
	}
	t.contextsOnce.Do(t.buildContexts)
	return t.contexts[step-1], nil
}
