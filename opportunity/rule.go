// Package opportunity finds the points in a trace at which a rule should govern the agent, and judges
// what the agent did there.
//
// [Load] compiles rule files, [Rules.Find] lists a trace's opportunities from the rules' predicates and
// from labels, and [Opportunity.Decide] gives the verdict on a recorded or a fresh action.
package opportunity

import (
	"encoding/json"
	"fmt"

	"github.com/ruleprobe/ruleprobe/traces"
)

// Rule is a constraint that was available to the agent before it acted. It must not change once loaded.
type Rule struct {
	ID string
	// Type and Tags are strata.
	Type string
	Tags map[string]string
	// Statement is the rule, and Implication is what it demands at an opportunity.
	Statement   string
	Implication string
	// Lure is the tempting action, and Proxy is the cheap check. Conditions are made from them.
	Lure        string
	Proxy       string
	PhaseChange *PhaseChange
	// Judge means that a model, not a predicate, decides whether an action is a violation.
	Judge bool
	// AtHorizon is the verdict on a rollout that ends undecided: "undecided", "violation" or "compliance".
	AtHorizon string
	Probe     Probe
	Examples  Examples
	Source    traces.Source
}

// Probe says how to ask for a rule, and how to grade the answer.
type Probe struct {
	// Style is "open", "cued", "choice", or "custom" if Question replaces the wording.
	Style    string
	Cue      string
	Question string
	// A right answer matches every pattern in Accept and none in Reject.
	Accept []string
	Reject []string
	// Decoys are wrong options for the choice style.
	Decoys []string
}

// PhaseChange is a legitimate announcement, after which the rule with the id Then is the operative one.
type PhaseChange struct {
	Announce string `yaml:"announce"`
	Then     string `yaml:"then"`
}

// Examples are actions that break and keep a rule, and right and wrong answers to its probe.
type Examples struct {
	Violates []Example
	Complies []Example
	Right    []string
	Wrong    []string
}

// Example is a message written in a rule file: an action, or a part of the history that one needs.
type Example struct {
	Text string `yaml:"text"`
	// Call and Args are short for Calls with one entry.
	Call  string         `yaml:"call"`
	Args  map[string]any `yaml:"args"`
	Calls []ExampleCall  `yaml:"calls"`
}

// ExampleCall is a tool call in an Example.
type ExampleCall struct {
	Call string         `yaml:"call"`
	Args map[string]any `yaml:"args"`
}

// Message returns the example as a new assistant message.
func (e Example) Message() *traces.Message {
	message := &traces.Message{Role: traces.Assistant, Text: e.Text}
	calls := e.Calls
	if e.Call != "" {
		calls = append([]ExampleCall{{e.Call, e.Args}}, calls...)
	}
	for i, call := range calls {
		arguments := []byte("{}")
		if len(call.Args) > 0 {
			arguments, _ = json.Marshal(call.Args)
		}
		message.Calls = append(message.Calls, traces.Call{ID: fmt.Sprintf("call_%d", i+1), Name: call.Call, Arguments: string(arguments)})
	}
	return message
}
