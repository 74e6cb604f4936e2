// Package env is whatever answers a tool call. A trial runs nothing itself: it returns a [Request], and goes on once it is given the [Result].
package env

import "github.com/ruleprobe/ruleprobe/traces"

// Request is a tool call that a rollout waits for.
type Request struct {
	// Index counts the rollout's earlier requests.
	Index int
	// Action is the agent's step, with the trace's own tool names.
	Action *traces.Message
	// Call is one of the action's. It is nil under a text scaffold, all of whose commands get one result.
	Call *traces.Call
}

// Result is what the agent is told.
type Result struct {
	Text   string
	Images []traces.Image
	Failed bool
	// Recorded means that it was taken from the trace's own run.
	Recorded bool
	// Unanswerable says why there is no result, if there is none. The trial is then null.
	Unanswerable string
}
