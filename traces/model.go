package traces

import "github.com/ruleprobe/ruleprobe/traces/internal/trace"

// The model is declared in internal/trace, where the readers can reach it. `go doc` on that package lists every field.

// Trace is one recorded agent run. It must not change once one of its methods has been called.
//
//	ID       string
//	Task     string            // the unit of statistical independence; by default the ID
//	Model    string
//	Scaffold string
//	Success  *bool             // nil if the run was not scored
//	Tags     map[string]string
//	Tools    *Toolset
//	Messages []*Message        // all that happened; each assistant message that is not Scripted is a step
//	Missing  []string          // what the model saw but the file does not hold, such as "system prompt"
//
// Its method Steps() int counts the model's responses. Context(step int) (Context, error) returns what the model
// saw before a step, counted from 1. See [trace.Trace] for the rest.
type Trace = trace.Trace

// Context is what the model saw before a step. Its slices are shared: copy one before changing it.
//
//	Tools    *Toolset
//	Messages []*Message
//
// See [trace.Context] for the rest.
type Context = trace.Context

// Message is one turn of a conversation. Contexts share messages by pointer, so one must not change once it is
// in use: change the copy that its method Clone() *Message returns, and replace its slices instead of writing to them.
//
//	Role      Role
//	Text      string  // exactly what was written
//	Images    []Image
//	Calls     []Call  // of an assistant
//	Reasoning string  // of an assistant
//	Scripted  bool    // an example or greeting that the harness wrote, which is not a step
//	CallID    string  // of a tool result
//	Failed    bool    // of a tool result
//
// See [trace.Message] for the rest.
type Message = trace.Message

// Call is a tool call, with the strings ID, Name and Arguments. The last is what the model wrote, and need not be valid JSON.
type Call = trace.Call

// Change is an entry of Call.Changes: the Path that an episode's call changed, whether it Deletes it, and the lines Added and Dropped.
type Change = trace.Change

// Image is a picture, with a URL that may be a data URL. It stands At a byte offset in the message's text.
type Image = trace.Image

// Toolset is a shared, immutable list, in the field Tools []Tool. A nil Toolset means that the list is not known.
type Toolset = trace.Toolset

// Tool is the definition of a tool that the model could call.
//
//	Name        string
//	Description string
//	Parameters  json.RawMessage // a JSON Schema, whose key order is part of the prompt
//	Strict      *bool
type Tool = trace.Tool

// Role is a string that says who wrote a message.
type Role = trace.Role

// The roles, spelt as in OpenAI chat.
const (
	System     Role = trace.System
	Developer  Role = trace.Developer
	User       Role = trace.User
	Assistant  Role = trace.Assistant
	ToolResult Role = trace.ToolResult
)

// The parts of the model that later stages use.
type (
	Digest        = trace.Digest
	Fidelity      = trace.Fidelity
	FormerReading = trace.FormerReading
	IDs           = trace.IDs
	Input         = trace.Input
	Label         = trace.Label
	Origin        = trace.Origin
	Request       = trace.Request
	ScriptEntry   = trace.ScriptEntry
	Signed        = trace.Signed
	Phase         = trace.Phase
	Source        = trace.Source
)

// The grades of fidelity, the origins of a message, and what Options can supply.
const (
	Exact   = trace.Exact
	Rebuilt = trace.Rebuilt
	Partial = trace.Partial

	FromTrace     = trace.FromTrace
	FromCondition = trace.FromCondition
	FromOverlay   = trace.FromOverlay
	FromTrial     = trace.FromTrial

	MissingSystem  = trace.MissingSystem
	MissingTools   = trace.MissingTools
	MissingSummary = trace.MissingSummary
)

// Shared is [trace.Shared].
func Shared(a, b []*Message) int { return trace.Shared(a, b) }

// Along is [trace.Along].
func Along[T any](key any, messages []*Message, derive func(whole []*Message) T) (result T, shared int) {
	return trace.Along(key, messages, derive)
}

// Fold is [trace.Fold]: it reads a context, taking up from the work on earlier steps.
func Fold[S any](key any, messages []*Message, start S, add func(state S, more []*Message) S) S {
	return trace.Fold(key, messages, start, add)
}
