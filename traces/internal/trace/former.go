package trace

import (
	"cmp"
	"slices"
)

// Label files of the first release name ids, steps and digests that came of its readers. Where a reader now gives
// something else, it also keeps what was given then, so that those labels find their steps.

// FormerReading is a trace as the first release read it. Labels of that time name its id, steps and digests.
type FormerReading struct {
	Trace *Trace
	// Steps holds today's number for each of its steps, or 0 where that was no step at all.
	Steps []int
}

// FormerReadings is empty if the first release read the trace as it is read today.
func (t *Trace) FormerReadings() []FormerReading { return t.former }

// StandsFor notes which of today's messages a former one has become.
func StandsFor(former, now *Message) { former.notes.now = now }

// Reread notes that these messages stand where the first release read the former ones, and returns them.
func Reread(messages, former []*Message) []*Message {
	for _, m := range messages {
		m.notes.former, former = append([]*Message{}, former...), nil
	}
	return messages
}

// Overlooked notes that the first release read nothing in the message's place, and returns it.
func Overlooked(m *Message) *Message {
	m.notes.former = []*Message{}
	return m
}

// Formerly returns copies of what the first release read in the message's place.
func Formerly(m *Message) []*Message {
	former := slices.Clone(m.notes.former)
	if former == nil {
		former = []*Message{m}
	}
	for i, original := range former {
		copied := Copy(original)
		copied.notes.former, copied.notes.content, copied.notes.now, copied.Calls = nil, nil, m, slices.Clip(copied.Calls)
		if former[i] = copied; copied.Role == Assistant {
			copied.Scripted, copied.Model = m.Scripted, m.Model
		}
	}
	return former
}

func (m *Message) absorbFormer(piece *Message) {
	if m.notes.former == nil && piece.notes.former == nil {
		return
	}
	former, more := Formerly(m), Formerly(piece)
	if len(former) > 0 && len(more) > 0 {
		Absorb(former[0], more[0])
		more = more[1:]
	}
	m.notes.former = append(former, more...)
}

// noteFormer puts together the former reading of a trace whose reader has not given it whole.
func (t *Draft) noteFormer() {
	if t.Former != nil || !slices.ContainsFunc(t.Messages, func(m *Message) bool { return m.notes.former != nil }) {
		return
	}
	t.Former = []*Draft{t.Formerly()}
}

// Formerly returns the trace with the former reading of each message.
func (t *Draft) Formerly() *Draft {
	former := &Draft{Stem: t.Stem, Trace: Trace{ID: t.ID, Task: cmp.Or(t.formerTask, t.Task), Model: t.Model, Scaffold: t.Scaffold, Tools: t.Tools, Missing: t.Missing}}
	for _, m := range t.Messages {
		former.Messages = append(former.Messages, Formerly(m)...)
	}
	return former
}

func (t *Draft) formerReadings(file string) (readings []FormerReading) {
	if t.Former == nil {
		return nil
	}
	numbers := map[*Message]int{}
	for _, m := range t.Messages {
		if m.IsStep() {
			numbers[m] = len(numbers) + 1
		}
	}
	for _, former := range t.Former {
		var steps []int
		for _, m := range former.Messages {
			if m.IsStep() {
				steps = append(steps, numbers[m.notes.now])
			}
		}
		readings = append(readings, FormerReading{Trace: former.Finish(file), Steps: steps})
	}
	return readings
}
