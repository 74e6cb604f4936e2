package opportunity

import (
	"errors"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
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

func (o Options) compile() (*actions.Tools, error) {
	var tools *actions.Tools
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(o.Tools)) {
		use := o.Tools[name]
		if slices.Contains([]string{use.Shell, use.Writes, use.Deletes, use.Patch}, "true") {
			mistakes = append(mistakes, mistake.New("tool_use of %q: shell, writes, deletes and patch each take the name of an argument, not `true`", name))
		}
		if tools == nil {
			tools = &actions.Tools{Uses: map[string]actions.ToolUse{}}
		}
		tools.Uses[name] = actions.ToolUse(use)
	}
	return tools, errors.Join(mistakes...)
}
