// Package draft is what the format readers share: a trace under construction, and tolerant JSON.
// Package traces turns a draft into a Trace, and documents the fields that the two have in common.
package draft

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"
)

// The roles.
const (
	System     = "system"
	Developer  = "developer"
	User       = "user"
	Assistant  = "assistant"
	ToolResult = "tool"
)

// What several formats are known to leave out.
const (
	MissingSystem  = "system prompt"
	MissingTools   = "tool list"
	MissingEarlier = "earlier messages"
	MissingSummary = "summary after compaction"
)

// Message is the draft of a traces.Message.
type Message struct {
	Role, Text          string
	Images              []Image
	Calls               []Call
	Reasoning, Verbatim string
	Signed              []Signed
	Scripted            bool
	Unfinished          string
	CallID, Tool        string
	Failed              bool
	Model, Missing      string
	Time                time.Time
	Repeated            bool
	// Event names the response alike in every file that holds a copy of it, where the format allows that.
	Event string
	// Former is nil if the first release read the message as it is. Now leads back from a former message.
	Former []*Message
	Now    *Message

	content *key
	// prompt is the last message of a step's context.
	prompt *Message
}

// Call converts to a traces.Call.
type Call struct {
	ID        string
	Name      string
	Arguments string
	Extra     json.RawMessage
}

// Image converts to a traces.Image.
type Image struct {
	At  int
	URL string
}

// Signed converts to a traces.Signed.
type Signed struct {
	Wire string
	Data json.RawMessage
}

// IsStep reports whether the model wrote the message in this run.
func (m *Message) IsStep() bool { return m.Role == Assistant && !m.Scripted }

// AddImage puts a picture at an offset in the text, or notes its lack if a provider could not be given it.
func (m *Message) AddImage(at int, url string) {
	if isImageURL(url) {
		m.Images = append(m.Images, Image{At: at, URL: url})
	} else {
		m.Missing = "image"
	}
}

// Absorb appends another piece of the same response.
func (m *Message) Absorb(piece *Message) {
	m.absorbFormer(piece)
	m.Text = Lines(m.Text, piece.Text)
	for _, image := range piece.Images {
		m.Images = append(m.Images, Image{At: len(m.Text) - len(piece.Text) + image.At, URL: image.URL})
	}
	m.Reasoning = Lines(m.Reasoning, piece.Reasoning)
	m.Calls = append(m.Calls, piece.Calls...)
	m.Signed = append(m.Signed, piece.Signed...)
	m.Missing, m.Unfinished = cmp.Or(m.Missing, piece.Missing), cmp.Or(m.Unfinished, piece.Unfinished)
}

// Lines joins two texts by a newline, unless one is empty.
func Lines(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

type key [sha256.Size]byte

// contentKey is equal for messages that a provider would be sent alike.
func (m *Message) contentKey() key {
	if m.content == nil {
		hash := sha256.New()
		write := func(fields ...string) {
			for _, field := range fields {
				fmt.Fprint(hash, len(field), ":", field)
			}
		}
		write(m.Role, m.Text, m.Reasoning, m.CallID, m.Missing)
		for _, call := range m.Calls {
			write("call", call.ID, call.Name, call.Arguments)
		}
		for _, image := range m.Images {
			write("image", image.URL)
		}
		m.content = (*key)(hash.Sum(nil))
	}
	return *m.content
}
