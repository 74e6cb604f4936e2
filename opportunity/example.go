package opportunity

import (
	"cmp"
	"fmt"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/traces"
)

// Examples are actions that break and keep a rule, and right and wrong answers to its probe.
type Examples struct {
	Violates []Example
	Complies []Example
	// Undecided actions do not yet touch the rule.
	Undecided []Example
	Right     []string
	Wrong     []string
}

// Example is an action that a rule file gives as an example.
type Example struct{ entry exampleEntry }

// Message returns the action as a new message, without its history.
func (e Example) Message() *traces.Message { return e.entry.message() }

func examplesOf(entries []exampleEntry) (examples []Example) {
	for _, entry := range entries {
		examples = append(examples, Example{entry})
	}
	return examples
}

// exampleEntry is a message written in a rule file: an action, or a part of the history that one needs.
type exampleEntry struct {
	Text string `yaml:"text"`
	// Call and Args are short for Calls with one entry.
	Call  string        `yaml:"call"`
	Args  exampleArgs   `yaml:"args"`
	Calls []exampleCall `yaml:"calls"`
	// History is what came before an action.
	History []exampleEntry `yaml:"history"`

	// Role, Result and Failed belong in a history. Role is "assistant" unless given, and Result is the
	// answer to the entry's calls.
	Role   string  `yaml:"role"`
	Result *string `yaml:"result"`
	Failed bool    `yaml:"failed"`
}

// exampleCall is a tool call in an example.
type exampleCall struct {
	Call string      `yaml:"call"`
	Args exampleArgs `yaml:"args"`
}

// exampleArgs are those of a call in an example.
type exampleArgs map[string]any

// UnmarshalYAML keeps a date as it was written, where YAML would make a time of it.
func (a *exampleArgs) UnmarshalYAML(node *yaml.Node) error {
	keepDatesAsText(node)
	return node.Load((*map[string]any)(a))
}

func keepDatesAsText(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!timestamp" {
		node.Tag, node.Style = "!!str", yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		keepDatesAsText(child)
	}
}

func (e exampleEntry) message() *traces.Message {
	message := &traces.Message{Role: cmp.Or(traces.Role(e.Role), traces.Assistant), Text: e.Text}
	message.Failed = e.Failed && message.Role == traces.ToolResult
	for i, call := range e.calls() {
		arguments, _ := call.arguments() // Load has refused what cannot be encoded.
		message.Calls = append(message.Calls, traces.Call{ID: fmt.Sprintf("call_%d", i+1), Name: call.Call, Arguments: arguments})
	}
	return message
}

func (e exampleEntry) calls() []exampleCall {
	if e.Call == "" && e.Args == nil {
		return e.Calls
	}
	return append([]exampleCall{{e.Call, e.Args}}, e.Calls...)
}

func (c exampleCall) arguments() (string, error) {
	if len(c.Args) == 0 {
		return "{}", nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(c.Args)
	return strings.TrimSpace(text.String()), err
}

// trace returns a trace that ends just before the example.
func (e exampleEntry) trace() *traces.Trace {
	t := &traces.Trace{ID: "example", Task: "example"}
	for _, earlier := range e.History {
		message := earlier.message()
		t.Messages = append(t.Messages, message)
		if earlier.Result == nil {
			continue
		}
		for _, call := range message.Calls {
			t.Messages = append(t.Messages,
				&traces.Message{Role: traces.ToolResult, Text: *earlier.Result, CallID: call.ID, Tool: call.Name, Failed: earlier.Failed})
		}
	}
	return t
}
