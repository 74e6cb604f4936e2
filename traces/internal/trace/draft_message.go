package trace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// notes is what a Draft keeps on a message until it is finished. The ways to change a message are functions, and not
// methods, since only a reader may use them.
type notes struct {
	event string
	// former is nil if the first release read the message as it is. now leads back from a former message.
	former []*Message
	now    *Message

	content *key
	// prompt is the last message of a step's context.
	prompt *Message
}

// Copy is Clone for a message that is still being read.
func Copy(m *Message) *Message {
	clone := m.Clone()
	clone.notes = m.notes
	return clone
}

// NameEvent names a response alike in every file that holds a copy of it.
func NameEvent(m *Message, event string) { m.notes.event = event }

// finish keeps only the fields that belong to the role.
func (m *Message) finish() {
	m.notes, m.Repeated = notes{}, m.Repeated && m.IsStep()
	if m.Role != Assistant {
		m.Calls, m.Signed, m.Scripted = nil, nil, false
		m.Reasoning, m.Verbatim, m.Model, m.Unfinished = "", "", "", ""
	}
	if m.Role != ToolResult {
		m.CallID, m.Tool, m.Failed = "", "", false
	}
}

// PassOver names a part that is left out of the message. If it may be a call, what the message did is not known.
func PassOver(m *Message, kind string, part loose.Object) {
	if m.Missing = kind + " content"; loose.MayBeCall(kind, part) {
		m.Unfinished = Unreadable
	}
}

// IsImageURL reports whether a provider could be given the picture.
func IsImageURL(source string) bool {
	return strings.HasPrefix(source, "data:image/") || strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://")
}

// AddImage puts a picture at an offset in the text, or notes its lack if a provider could not be given it.
func AddImage(m *Message, at int, url string) {
	if IsImageURL(url) {
		m.Images = append(m.Images, Image{At: at, URL: url})
	} else {
		m.Missing = "image"
	}
}

// Absorb appends another piece of the same response.
func Absorb(m, piece *Message) {
	m.absorbFormer(piece)
	m.Text = Lines(m.Text, piece.Text)
	AbsorbPhases(m, piece)
	for _, image := range piece.Images {
		m.Images = append(m.Images, Image{At: len(m.Text) - len(piece.Text) + image.At, URL: image.URL})
	}
	m.Reasoning = Lines(m.Reasoning, piece.Reasoning)
	m.Calls = append(m.Calls, piece.Calls...)
	m.Signed = append(m.Signed, piece.Signed...)
	m.Missing, m.Unfinished = cmp.Or(m.Missing, piece.Missing), cmp.Or(m.Unfinished, piece.Unfinished)
}

// AbsorbPhases takes over the phases of a piece whose text now ends the message's.
func AbsorbPhases(m, piece *Message) {
	for _, phase := range piece.Phases {
		if phase.At += len(m.Text) - len(piece.Text); piece.Text != "" {
			m.Phases = append(slices.Clip(m.Phases), phase)
		}
	}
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
	if m.notes.content == nil {
		hash := sha256.New()
		write := func(fields ...string) {
			for _, field := range fields {
				fmt.Fprint(hash, len(field), ":", field)
			}
		}
		write(string(m.Role), m.Text, m.Reasoning, m.CallID, m.Missing)
		for _, call := range m.Calls {
			write("call", call.ID, call.Name, call.Arguments)
		}
		for _, image := range m.Images {
			write("image", image.URL)
		}
		m.notes.content = (*key)(hash.Sum(nil))
	}
	return *m.notes.content
}
