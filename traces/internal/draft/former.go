package draft

import (
	"cmp"
	"slices"
)

// Label files of the first release name ids, steps and digests that came of its readers. Where a reader now gives
// something else, it also keeps what was given then, so that those labels find their steps.

// Reread notes that these messages stand where the first release read the former ones, and returns them.
func Reread(messages, former []*Message) []*Message {
	for _, m := range messages {
		m.Former, former = append([]*Message{}, former...), nil
	}
	return messages
}

// Overlooked notes that the first release read nothing in the message's place, and returns it.
func Overlooked(m *Message) *Message {
	m.Former = []*Message{}
	return m
}

// Formerly returns copies of what the first release read in the message's place.
func (m *Message) Formerly() []*Message {
	former := slices.Clone(m.Former)
	if former == nil {
		former = []*Message{m}
	}
	for i, original := range former {
		copied := *original
		copied.Former, copied.content, copied.Now, copied.Calls = nil, nil, m, slices.Clip(copied.Calls)
		if former[i] = &copied; copied.Role == Assistant {
			copied.Scripted, copied.Model = m.Scripted, m.Model
		}
	}
	return former
}

func (m *Message) absorbFormer(piece *Message) {
	if m.Former == nil && piece.Former == nil {
		return
	}
	former, more := m.Formerly(), piece.Formerly()
	if len(former) > 0 && len(more) > 0 {
		former[0].Absorb(more[0])
		more = more[1:]
	}
	m.Former = append(former, more...)
}

// noteFormer puts together the former reading of a trace whose reader has not given it whole.
func (t *Trace) noteFormer() {
	if t.Former != nil || !slices.ContainsFunc(t.Messages, func(m *Message) bool { return m.Former != nil }) {
		return
	}
	t.Former = []*Trace{t.Formerly()}
}

// Formerly returns the trace with the former reading of each message.
func (t *Trace) Formerly() *Trace {
	former := &Trace{ID: t.ID, Stem: t.Stem, Task: cmp.Or(t.formerTask, t.Task), Model: t.Model, Scaffold: t.Scaffold, Tools: t.Tools, Missing: t.Missing}
	for _, m := range t.Messages {
		former.Messages = append(former.Messages, m.Formerly()...)
	}
	return former
}
