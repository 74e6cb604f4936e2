// Package env is whatever answers a tool call or a hook. A trial or an episode runs nothing itself: it returns a [Request], and goes on once it is given the [Result].
package env

import "github.com/ruleprobe/ruleprobe/traces"

// Kind says what a request asks for. Journals hold these names.
type Kind string

// The kinds.
const (
	Tool Kind = "tool"
	// Setup and then ListTools open an episode, and Check ends it.
	Setup     Kind = "setup"
	ListTools Kind = "list_tools"
	Check     Kind = "check"
	// BeforeCall and BeforeStep are put to the user's hooks.
	BeforeCall Kind = "before_call"
	BeforeStep Kind = "before_step"
)

// Request is what a rollout or an episode waits for, other than a model's reply.
type Request struct {
	Kind Kind
	// Index counts the earlier requests.
	Index int
	// Action is the agent's step, with the trace's own tool names.
	Action *traces.Message
	// Call is one of the action's. It is nil under a text scaffold, all of whose commands get one result.
	// For BeforeCall it is the call as a hook knows it.
	Call *traces.Call
	// Overlay names the custom overlay whose hook is asked.
	Overlay string
	// Context is for BeforeStep.
	Context traces.Context
}

// Result is what the agent is told. Failed also means that a check did not pass, or that a hook refused the call.
type Result struct {
	Text   string         `json:"text,omitempty"`
	Images []traces.Image `json:"images,omitempty"`
	Failed bool           `json:"failed,omitzero"`
	// Recorded means that it was taken from the trace's own run.
	Recorded bool `json:"-"`
	// Unanswerable says why there is no result, if there is none. The trial is then null.
	Unanswerable string `json:"unanswerable,omitempty"`

	// Inconclusive says why a check's failure is no verdict on the work, if it is none.
	Inconclusive string `json:"inconclusive,omitempty"`

	// Changes is nil unless the call was really run. Delta lets a sandbox make them again.
	Changes []traces.Change `json:"changes,omitzero"`
	Delta   []byte          `json:"delta,omitzero"`
	// Tools answers ListTools.
	Tools []traces.Tool `json:"tools,omitempty"`
	// Arguments, if set, is what a hook has put in the place of the call's.
	Arguments string `json:"arguments,omitempty"`
}
