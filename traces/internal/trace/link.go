package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// linker gives each call an id of its own, and each result the id and tool of its call.
// It looks only at earlier messages, and returns a changed copy or the message itself.
type linker struct {
	// uses counts the calls that asked for an id.
	uses map[string]int
	// waiting holds the unanswered calls of the latest response, and overdue those of earlier ones by id.
	waiting []Call
	overdue map[string]Call
}

func newLinker() *linker { return &linker{uses: map[string]int{}, overdue: map[string]Call{}} }

func (l *linker) response(m *Message) *Message {
	for _, call := range l.waiting {
		l.overdue[call.ID] = call
	}
	l.waiting = l.waiting[:0]
	linked := m
	for i, call := range m.Calls {
		for base := cmp.Or(call.ID, "call"); call.ID == "" || l.uses[call.ID] > 0; {
			l.uses[base]++
			call.ID = base + "_" + strconv.Itoa(l.uses[base])
		}
		l.uses[call.ID]++
		if call.ID != m.Calls[i].ID {
			if linked == m {
				linked = m.respelt()
				linked.Calls = slices.Clone(m.Calls)
			}
			linked.Calls[i] = call
		}
		l.waiting = append(l.waiting, call)
	}
	return linked
}

// result also reports whether the message answers a call of the latest response.
func (l *linker) result(m *Message) (_ *Message, answers bool) {
	call, known := l.overdue[m.CallID]
	at := l.find(m)
	if at >= 0 {
		call, known = l.waiting[at], true
		l.waiting = slices.Delete(l.waiting, at, at+1)
	}
	if known && (m.CallID != call.ID || m.Tool != call.Name) {
		m = m.respelt()
		m.CallID, m.Tool = call.ID, call.Name
	}
	return m, at >= 0
}

func (l *linker) find(m *Message) int {
	for _, fits := range []func(Call) bool{
		func(c Call) bool { return c.ID == m.CallID },
		func(c Call) bool { return m.CallID != "" && strings.HasPrefix(c.ID, m.CallID+"_") },
		func(c Call) bool { return m.CallID == "" && c.Name == m.Tool },
		func(Call) bool { return m.CallID == "" },
	} {
		if at := slices.IndexFunc(l.waiting, fits); at >= 0 {
			return at
		}
	}
	return -1
}

func (m *Message) respelt() *Message {
	clone := m.Clone()
	clone.original = cmp.Or(m.original, m)
	return clone
}

// link mends the ids of a history that has just been read, and so may still be written to.
func link(history []*Message) {
	l := newLinker()
	for _, m := range history {
		switch m.Role {
		case Assistant:
			m.Calls = l.response(m).Calls
		case ToolResult:
			linked, _ := l.result(m)
			m.CallID, m.Tool = linked.CallID, linked.Tool
		}
	}
}
