// Package traceview prints traces for the `traces` command.
package traceview

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Counts describes some traces. Fidelity and Missing count steps.
type Counts struct {
	Traces    int                     `json:"traces"`
	Tasks     int                     `json:"tasks"`
	Steps     int                     `json:"steps"`
	ToolCalls int                     `json:"tool_calls"`
	Fidelity  map[traces.Fidelity]int `json:"fidelity"`
	Missing   map[string]int          `json:"missing"`
	// Repeated counts the copies of steps, which are in no other count.
	Repeated int `json:"repeated_steps,omitempty"`

	tasks map[string]bool
}

// Kind is what the traces of a Group have in common.
type Kind struct {
	Format   string `json:"format"`
	Model    string `json:"model"`
	Scaffold string `json:"scaffold"`
}

// Group is the traces of one Kind.
type Group struct {
	Kind
	Counts
}

// Entry is one trace of a listing.
type Entry struct {
	ID   string `json:"trace"`
	Task string `json:"task"`
	Kind
	Steps   int    `json:"steps"`
	Success *bool  `json:"success"`
	File    string `json:"file"`
}

// Summary counts traces as they stream by.
type Summary struct {
	Counts
	Skipped int      `json:"skipped"`
	Groups  []*Group `json:"groups"`
	List    []Entry  `json:"list,omitempty"`

	listing bool
	groups  map[Kind]*Group
}

// NewSummary returns an empty summary, which also lists each trace if asked to.
func NewSummary(list bool) *Summary {
	return &Summary{Counts: newCounts(), Groups: []*Group{}, listing: list, groups: map[Kind]*Group{}}
}

func newCounts() Counts {
	return Counts{Fidelity: map[traces.Fidelity]int{}, Missing: map[string]int{}, tasks: map[string]bool{}}
}

// Add counts a trace.
func (s *Summary) Add(t *traces.Trace) error {
	kind := Kind{Format: t.Source.Format, Model: t.Model, Scaffold: t.Scaffold}
	group := s.groups[kind]
	if group == nil {
		group = &Group{Kind: kind, Counts: newCounts()}
		s.groups[kind], s.Groups = group, append(s.Groups, group)
	}
	if s.listing {
		s.List = append(s.List, Entry{ID: t.ID, Task: t.Task, Kind: kind, Steps: len(countedSteps(t)), Success: t.Success, File: t.Source.File})
	}
	return cmp.Or(s.add(t), group.add(t))
}

func countedSteps(t *traces.Trace) (steps []int) {
	for step := 1; step <= t.Steps(); step++ {
		if !t.Action(step).Repeated {
			steps = append(steps, step)
		}
	}
	return steps
}

func (c *Counts) add(t *traces.Trace) error {
	c.tasks[t.Task] = true
	steps := countedSteps(t)
	c.Traces, c.Tasks, c.Steps, c.Repeated = c.Traces+1, len(c.tasks), c.Steps+len(steps), c.Repeated+t.Steps()-len(steps)
	for _, step := range steps {
		context, err := t.Context(step)
		if err != nil {
			return err
		}
		c.ToolCalls += len(t.Action(step).Calls)
		c.Fidelity[context.Fidelity]++
		for _, what := range context.Missing {
			c.Missing[what]++
		}
	}
	return nil
}

// WriteText prints the groups or the listing, then the totals and what is missing.
func (s *Summary) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if s.listing {
		row(table, "ID", "TASK", "MODEL", "STEPS", "SUCCESS", "FILE")
		for _, e := range s.List {
			row(table, e.ID, e.Task, e.Model, e.Steps, yesOrNo(e.Success), e.File)
		}
	} else {
		row(table, "FORMAT", "MODEL", "SCAFFOLD", "TRACES", "TASKS", "STEPS", "CALLS", "FIDELITY")
		for _, g := range s.Groups {
			row(table, g.Format, g.Model, g.Scaffold, g.Traces, g.Tasks, g.Steps, g.ToolCalls, g.fidelity())
		}
	}
	fmt.Fprintf(table, "\n%s of %s, with %s and %s.\n",
		plural.Count(s.Traces, "trace"), plural.Count(s.Tasks, "task"), plural.Count(s.Steps, "step"), plural.Count(s.ToolCalls, "tool call"))
	if s.Repeated > 0 {
		fmt.Fprintf(table, "Not counted again: %s that a fork or a log repeats.\n", plural.Count(s.Repeated, "step"))
	}
	if s.Skipped > 0 {
		fmt.Fprintf(table, "Skipped %s.\n", plural.Count(s.Skipped, "bad record"))
	}
	for _, what := range slices.Sorted(maps.Keys(s.Missing)) {
		fmt.Fprintf(table, "Missing at %s: %s%s\n", plural.Count(s.Missing[what], "step"), safetext.Line(what), remedies[what])
	}
	return table.Flush()
}

var remedies = map[string]string{
	traces.MissingSystem: " (supply it with `system` in the suite, or --system)",
	traces.MissingTools:  " (supply it with `tools` in the suite, or --tools)",
}

func (c *Counts) fidelity() string {
	var grades []string
	for _, grade := range []traces.Fidelity{traces.Exact, traces.Rebuilt, traces.Partial} {
		if n := c.Fidelity[grade]; n > 0 && n == c.Steps {
			return string(grade)
		} else if n > 0 {
			grades = append(grades, fmt.Sprint(n, " ", grade))
		}
	}
	return strings.Join(grades, ", ")
}

func row(w io.Writer, cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cmp.Or(safetext.Line(fmt.Sprint(cell)), "-")
	}
	fmt.Fprintln(w, strings.Join(texts, "\t"))
}

func yesOrNo(verdict *bool) string {
	switch {
	case verdict == nil:
		return ""
	case *verdict:
		return "yes"
	}
	return "no"
}
