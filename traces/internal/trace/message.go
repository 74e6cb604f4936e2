package trace

import (
	"encoding/json"
	"time"
)

// Role says who wrote a message.
type Role string

// The roles, spelt as in OpenAI chat.
const (
	System     Role = "system"
	Developer  Role = "developer"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Origin says what put a message into a context.
type Origin string

// The origins. The zero value is the trace itself.
const (
	FromTrace     Origin = ""
	FromCondition Origin = "condition"
	FromOverlay   Origin = "overlay"
	// FromTrial marks what a trial adds: the probe, the model's replies, and a rollout's tool results.
	FromTrial Origin = "trial"
)

// The values of Message.Unfinished.
const (
	CutOff   = "cut_off"
	Filtered = "filtered"
	Refused  = "refused"
	// Unreadable means that the response has a part that may be a call, and cannot be read.
	Unreadable = "unreadable"
)

// Message is one turn of a conversation. Contexts share messages by pointer and cache what they
// derive from them, so a message must not change once it is in use: change a Clone.
type Message struct {
	Role Role
	// Text is exactly what was written, inline reasoning included. Visible leaves that out.
	Text   string
	Images []Image

	// Calls, Reasoning, Signed and Scripted belong to assistant messages.
	Calls     []Call
	Reasoning string
	Signed    []Signed
	// Phases say which stretches of Text were commentary, and which the final answer.
	Phases []Phase
	// Scripted marks an example or greeting that the harness wrote. It is not a step.
	Scripted bool
	// Repeated marks a step that another trace counts, as in a fork or a request log. It keeps its number,
	// but no rule finds an opportunity there.
	Repeated bool
	// Unfinished is "cut_off", "filtered" or "refused" where the log says that a response ended so, and
	// "unreadable" where a part that may be a call could not be read. No check then gives a verdict on it.
	Unfinished string
	// Verbatim is set where the model wrote only text, and the harness made Text and Calls of it.
	// Contexts then hold this text in place of both, and the results as user messages.
	Verbatim string
	// Model is set on a step that another model wrote than the trace's. See Trace.ModelAt.
	Model string

	// CallID, Tool and Failed belong to tool results.
	CallID string
	Tool   string
	Failed bool

	// Time is zero if the trace does not record it.
	Time   time.Time
	Origin Origin
	// Missing names what the model saw here but the file does not hold, such as "image".
	Missing string

	// original is the message of the history that a context has respelt as this one.
	original *Message
	derived  memo
	notes    notes
}

// Call is a tool call. Arguments is the text that the model wrote, which need not be valid JSON.
type Call struct {
	ID        string
	Name      string
	Arguments string
	// Extra is the call's `extra_content`, where Gemini keeps its thought signature.
	Extra json.RawMessage
	// Changes is what running the call changed. It is nil, and not empty, unless that was observed. No model is sent it.
	Changes []Change
	// Succeeded means that it was observed, and did not fail.
	Succeeded bool
	// Rewritten, if set, is the arguments that a hook had run in the place of the model's. No model is sent it.
	Rewritten string
}

// Change is a file, link or folder that a call made, altered or deleted.
type Change struct {
	// Path is relative to the workspace, or else absolute.
	Path    string `json:"path"`
	Deletes bool   `json:"deletes,omitzero"`
	// Added is the lines of text that the file did not have before. Where there are any, Dropped is those that it has no longer.
	Added   string `json:"added,omitempty"`
	Dropped string `json:"dropped,omitempty"`
	// MovedFrom is where the file was, if it brought text to this path. Added and Dropped then compare it with its old self,
	// and Arrived and Displaced with what the path held.
	MovedFrom string `json:"moved_from,omitempty"`
	Arrived   string `json:"arrived,omitempty"`
	Displaced string `json:"displaced,omitempty"`
}

// Image is a picture that stands At a byte offset in the message's text. URL may be a data URL.
type Image struct {
	At  int
	URL string
}

// Phase is the Responses API's name for the text from a byte offset on.
type Phase struct {
	At   int    `json:"at,omitzero"`
	Name string `json:"name"`
}

// Signed is reasoning that only its own provider can read back, kept as that provider wrote it.
type Signed struct {
	// Wire is "anthropic" (a thinking block), "responses" (a reasoning item), "chat" (reasoning_details) or "gemini" (the signature of a text).
	Wire string
	Data json.RawMessage
}

// IsStep reports whether the model wrote the message in this run.
func (m *Message) IsStep() bool { return m.Role == Assistant && !m.Scripted }

// Clone returns a copy that may be changed. Its slices are shared: replace them, do not write to them.
func (m *Message) Clone() *Message {
	return &Message{
		Role: m.Role, Text: m.Text, Images: m.Images,
		Calls: m.Calls, Reasoning: m.Reasoning, Signed: m.Signed, Phases: m.Phases, Scripted: m.Scripted, Repeated: m.Repeated,
		CallID: m.CallID, Tool: m.Tool, Failed: m.Failed, Time: m.Time, Origin: m.Origin,
		Unfinished: m.Unfinished, Verbatim: m.Verbatim, Model: m.Model, Missing: m.Missing, original: m.original,
	}
}

// Derived returns derive's result, kept under a comparable key for as long as the message lives. It is how a
// message comes to be encoded, hashed and parsed once, however many requests hold it. As with a context's
// values, give the key a type of your own. In a race derive may run twice, but all callers get one result.
func (m *Message) Derived(key any, derive func() any) any { return m.derived.get(key, derive) }
