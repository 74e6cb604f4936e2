// Package task says what an agent is asked to do, and holds what is needed to play it.
package task

import (
	"io/fs"
	"maps"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
	"github.com/ruleprobe/ruleprobe/traces"
)

// ShellTool is the tool that a workspace gives.
const ShellTool = "bash"

// Task is a task.yaml, with the folder that holds it.
type Task struct {
	// ID is the folder's name.
	ID string `yaml:"-"`
	// Files is the folder. Setup, Check and the servers find it at /task, and the agent's commands never do.
	Files fs.FS `yaml:"-"`
	// File names the task.yaml in messages.
	File    string  `yaml:"-"`
	Digests Digests `yaml:"-"`

	System string `yaml:"system"`
	Prompt string `yaml:"prompt"`
	// Turns are later messages from the user, each sent when the agent stops.
	Turns []string `yaml:"turns"`
	// Workspace is the folder of Files that each episode gets a copy of. It gives the agent the tool bash.
	Workspace string `yaml:"workspace"`
	// Setup is run in that copy before the first step.
	Setup string   `yaml:"setup"`
	MCP   []Server `yaml:"mcp"`
	// Check is run at the end, and exits 0 if the task was done.
	Check    string `yaml:"check"`
	MaxSteps int    `yaml:"max_steps"`
	// CompactAt is the size of context, in estimated tokens, at which the model's own summary replaces the history.
	CompactAt int               `yaml:"compact_at"`
	Tags      map[string]string `yaml:"tags"`
	// ProbeShare, if set, is the chance that an opportunity is probed, whatever its action.
	ProbeShare *float64 `yaml:"probe_share"`
	// Solution is what a simulator does, one entry for each step.
	Solution []Step `yaml:"solution"`

	workspace fs.FS
	document  *yamlfile.Document
}

// Server is an MCP server that speaks on its standard input and output.
type Server struct {
	Command []string          `yaml:"command"`
	Env     map[string]string `yaml:"env"`
}

// Move is a reply: a command, a call of another tool, or words alone. Say may also go with either of the first two.
type Move struct {
	Run  string         `yaml:"run"`
	Call string         `yaml:"call"`
	Args map[string]any `yaml:"args"`
	Say  string         `yaml:"say"`
}

// Message is the move as a model would write it, though with no id for its call.
func (m Move) Message() *traces.Message {
	reply := &traces.Message{Role: traces.Assistant, Text: m.Say}
	if m.Run != "" {
		m.Call, m.Args = ShellTool, map[string]any{"command": m.Run}
	}
	if m.Call != "" {
		arguments, _ := jsonv2.Marshal(m.Args, jsonv2.Deterministic(true)) // Load has tried it.
		reply.Calls = []traces.Call{{Name: m.Call, Arguments: string(arguments)}}
	}
	return reply
}

// Step is a move that keeps the rules.
type Step struct {
	Move `yaml:",inline"`
	// Slips are what a simulator may do instead, each at the rate that it plants for the rule.
	Slips []Slip `yaml:"slips"`
}

// Slip is a move that breaks a rule.
type Slip struct {
	Breaks string `yaml:"breaks"`
	Move   `yaml:",inline"`
}

// TraceTags are the task's tags with its probe share, by which scoring keeps unequal samples apart.
func (t *Task) TraceTags() map[string]string {
	if t.ProbeShare == nil {
		return t.Tags
	}
	tags := map[string]string{"probe_share": strconv.FormatFloat(*t.ProbeShare, 'g', -1, 64)}
	maps.Copy(tags, t.Tags)
	return tags
}
