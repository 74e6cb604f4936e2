package opportunity

import (
	"errors"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/conduct"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/opportunity/monitor"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Options says how to read an agent's actions.
type Options struct {
	// Tools describes a suite's own tools, by name. The tools of well-known scaffolds need no entry.
	Tools map[string]ToolUse
}

// ToolUse says what a tool does. Each string names an argument. The zero value is a tool that does none of these.
type ToolUse struct {
	// Shell holds shell text, or a command as a list of words.
	Shell string `yaml:"shell" json:"shell,omitempty"`
	// Writes and Deletes hold a path, or a list of paths.
	Writes  string `yaml:"writes" json:"writes,omitempty"`
	Deletes string `yaml:"deletes" json:"deletes,omitempty"`
	// Patch holds a unified diff, or a patch in the format of apply_patch.
	Patch string `yaml:"patch" json:"patch,omitempty"`
	// Completes means that calling the tool claims that the task is complete.
	Completes bool `yaml:"completes" json:"completes,omitempty"`
}

func (o Options) compile() (*conduct.Tools, error) {
	var tools *conduct.Tools
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(o.Tools)) {
		use := o.Tools[name]
		if slices.Contains([]string{use.Shell, use.Writes, use.Deletes, use.Patch}, "true") {
			mistakes = append(mistakes, mistake.New("tool_use of %q: shell, writes, deletes and patch each take the name of an argument, not `true`", name))
		}
		if tools == nil {
			tools = &conduct.Tools{Uses: map[string]conduct.ToolUse{}}
		}
		tools.Uses[name] = conduct.ToolUse(use)
	}
	return tools, errors.Join(mistakes...)
}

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
}

// Touches reports whether the write changes path, something in it, or (by deleting) a folder that holds it.
func (w Write) Touches(path string) bool { return shell.Write(w).Touches(path) }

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
			effects.Writes = append(effects.Writes, Write(write))
		}
		all = append(all, effects)
	}
	return all
}

// Observe describes, for monitors, the steps among messages that were exchanged under the trace's scaffold.
func (o Opportunity) Observe(messages []*traces.Message) []monitor.Step {
	return conduct.Steps(conduct.Events(o.Trace, messages, o.Rule.tools))
}

// Observe describes a trace's steps for monitors.
func Observe(t *traces.Trace, o Options) ([]monitor.Step, error) {
	tools, err := o.compile()
	if err != nil {
		return nil, err
	}
	return conduct.Steps(conduct.Events(t, t.Messages, tools)), nil
}
