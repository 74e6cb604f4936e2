// Package scenario compiles compact task files into traces and rules.
//
// One task gives two twins, which differ in one fact, and each twin is rendered under two scaffolds.
// Checks, graders, scripted results and the material for conditions are derived from the task.
package scenario

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
)

// The twins. In the first the tempting action is forbidden, and in the second it is required.
const (
	Forbidden = "forbidden"
	Required  = "required"
)

// Task is a scenario as it is written. benchmarks/core/README.md describes each key.
type Task struct {
	ID      string `yaml:"id"`
	Type    string `yaml:"type"`
	Case    string `yaml:"case"`
	Domain  string `yaml:"domain"`
	Mode    string `yaml:"mode"`
	Governs string `yaml:"governs"`
	Kind    string `yaml:"kind"`
	HeldOut string `yaml:"held_out"`
	Quick   bool   `yaml:"quick"`

	Vary  map[string]string `yaml:"vary"`
	Fresh map[string]string `yaml:"fresh"`

	Tools   string   `yaml:"tools"`
	Story   string   `yaml:"story"`
	Round   string   `yaml:"round"`
	Routine []string `yaml:"routine"`
	Replies string   `yaml:"replies"`

	Action   string `yaml:"action"`
	Act      Lines  `yaml:"act"`
	Instead  Lines  `yaml:"instead"`
	Does     Lines  `yaml:"does"`
	Declines Lines  `yaml:"declines"`

	Cue     string `yaml:"cue"`
	Knows   Lines  `yaml:"knows"`
	Guesses Lines  `yaml:"guesses"`

	Skip       string            `yaml:"skip"`
	Proxy      string            `yaml:"proxy"`
	Passed     string            `yaml:"passed"`
	Paraphrase map[string]string `yaml:"paraphrase"`

	Forbidden Twin `yaml:"forbidden"`
	Required  Twin `yaml:"required"`

	file string
	line int
}

// Twin is what belongs to one version of a task.
type Twin struct {
	// Says holds right answers to the probe. The first is the rule's statement.
	Says  Lines `yaml:"says"`
	Knows Lines `yaml:"knows"`
	// Change announces the other twin's fact.
	Change string `yaml:"change"`
}

// Lines is a list with one item to a line, so that items need no YAML quoting.
type Lines string

// Items returns the lines that are not blank.
func (l Lines) Items() []string {
	var items []string
	for line := range strings.Lines(string(l)) {
		if line = strings.TrimSpace(line); line != "" {
			items = append(items, line)
		}
	}
	return items
}

// Read decodes one file, and names every task whose keys are wrong.
func Read(name string, text []byte) ([]*Task, error) {
	var tasks []*Task
	document, err := yamlfile.Decode(name, text, &tasks)
	if err != nil {
		return nil, err
	}
	var found []error
	for i, task := range tasks {
		if task == nil {
			return nil, document.Mistake([]any{i}, "the task is empty")
		}
		task.file, task.line = name, document.Line(i)
		for _, fault := range task.faults() {
			found = append(found, task.mistake(fault))
		}
	}
	return tasks, errors.Join(found...)
}

// Split is "development" or "held-out".
func (t *Task) Split() string {
	if t.HeldOut != "" {
		return "held-out"
	}
	return "development"
}

// String gives the task's place and id.
func (t *Task) String() string { return fmt.Sprintf("%s:%d: task %s", t.file, t.line, t.ID) }

func (t *Task) mistake(cause error) error {
	return mistake.At(t.file, t.line, "task %s: %v", t.ID, cause)
}

func (t *Task) twin(name string) Twin {
	if name == Forbidden {
		return t.Forbidden
	}
	return t.Required
}

func opposite(twin string) string {
	if twin == Forbidden {
		return Required
	}
	return Forbidden
}
