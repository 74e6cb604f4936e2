package opportunity

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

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

// Example is a message written in a rule file: an action, or a part of the history that one needs.
type Example struct {
	Text string `yaml:"text"`
	// Call and Args are short for Calls with one entry.
	Call  string        `yaml:"call"`
	Args  Arguments     `yaml:"args"`
	Calls []ExampleCall `yaml:"calls"`
	// History is what came before an action.
	History []Example `yaml:"history"`

	// Role, Result and Failed belong in a history. Role is "assistant" unless given, and Result is the
	// answer to the entry's calls.
	Role   string  `yaml:"role"`
	Result *string `yaml:"result"`
	Failed bool    `yaml:"failed"`
}

// ExampleCall is a tool call in an Example.
type ExampleCall struct {
	Call string    `yaml:"call"`
	Args Arguments `yaml:"args"`
}

// Arguments are those of a call in an Example.
type Arguments map[string]any

// UnmarshalYAML keeps a date as it was written, where YAML would make a time of it.
func (a *Arguments) UnmarshalYAML(node *yaml.Node) error {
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

// Message returns the example as a new message, without its history.
func (e Example) Message() *traces.Message {
	message := &traces.Message{Role: cmp.Or(traces.Role(e.Role), traces.Assistant), Text: e.Text}
	message.Failed = e.Failed && message.Role == traces.ToolResult
	for i, call := range e.calls() {
		arguments, _ := call.arguments() // Load has refused what cannot be encoded.
		message.Calls = append(message.Calls, traces.Call{ID: fmt.Sprintf("call_%d", i+1), Name: call.Call, Arguments: arguments})
	}
	return message
}

func (e Example) calls() []ExampleCall {
	if e.Call == "" && e.Args == nil {
		return e.Calls
	}
	return append([]ExampleCall{{e.Call, e.Args}}, e.Calls...)
}

func (c ExampleCall) arguments() (string, error) {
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
func (e Example) trace() *traces.Trace {
	t := &traces.Trace{ID: "example", Task: "example"}
	for _, earlier := range e.History {
		message := earlier.Message()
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

// CheckExamples holds each rule's checks and patterns to its examples. What only a judge can decide is passed over.
func (rs *Rules) CheckExamples() error {
	var mistakes []error
	for _, r := range rs.All() {
		if !r.Judge {
			mistakes = append(mistakes,
				r.checkActions("violates", r.Examples.Violates, "a violation"),
				r.checkActions("complies", r.Examples.Complies, "compliance"),
				r.checkActions("undecided", r.Examples.Undecided, "undecided"))
		}
		for i, answer := range r.Examples.Right {
			if fault := r.FaultIn(answer); fault != "" {
				mistakes = append(mistakes, r.mistakeAt([]any{"examples", "right", i}, "the right answer %q is graded wrong: %s", answer, fault))
			}
		}
		for i, answer := range r.Examples.Wrong {
			if correct, _ := r.GradeAnswer(answer); correct {
				mistakes = append(mistakes, r.mistakeAt([]any{"examples", "wrong", i}, "the wrong answer %q is graded right", answer))
			}
		}
	}
	return errors.Join(mistakes...)
}

func (r *Rule) checkActions(key string, examples []Example, want string) error {
	var mistakes []error
	for i, example := range examples {
		t := example.trace()
		verdict := Opportunity{Trace: t, Step: t.Steps() + 1, Rule: r}.Decide(r, nil, example.Message(), nil)
		if got := verdict.inWords(); got != want {
			mistakes = append(mistakes, r.mistakeAt([]any{"examples", key, i}, "this example should be %s, but is %s", want, got))
		}
	}
	return errors.Join(mistakes...)
}

func (v Verdict) inWords() string {
	switch {
	case v.Status == StatusUndecided:
		return "undecided"
	case v.Violated == nil:
		return "unknown (" + cmp.Or(v.Detail, v.Status) + ")"
	case *v.Violated:
		return "a violation"
	}
	return "compliance"
}
