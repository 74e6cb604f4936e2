package trace

import "slices"

// known indexes the messages met so far, so that logged inputs share them.
type known struct {
	// byContent holds the history and its edited copies.
	byContent map[key]*Message
	// place is an index into the history. An edited copy has that of its original.
	place  map[*Message]int
	byCall map[string]int
	// byPrompt finds a step by the message that it answered, which knows it even when it comes back reworded.
	byPrompt map[key]int
	indexed  int
}

// Logged takes the recorded input of the next step. What is new in it joins the history.
func (t *Draft) Logged(input []*Message) {
	t.Follow(input)
	t.logged = true
}

// Follow is Logged for an input that is not known to be exact.
func (t *Draft) Follow(input []*Message) {
	shared := t.sharedPrefix(input)
	if shared == len(t.live) {
		for _, m := range input[shared:] {
			t.Add(asContext(m))
		}
		return
	}
	k := t.index()
	anchor, anchorPlace := t.latestResponse(input)
	context := slices.Clone(t.live[:shared])
	for i := shared; i < len(input); i++ {
		m := k.byContent[input[i].contentKey()]
		place, happened := k.place[m]
		switch {
		case i > anchor && (!happened || place <= anchorPlace):
			m = asContext(input[i])
			t.happened(m)
		case m == nil:
			m = asContext(input[i])
			k.byContent[m.contentKey()] = m
			if i == anchor {
				k.place[m] = anchorPlace
			}
		}
		context = append(context, m)
	}
	t.Replace(context)
}

// Extends reports whether a conversation starts with the present context.
func (t *Draft) Extends(conversation []*Message) bool {
	return t.sharedPrefix(conversation) == len(t.live)
}

func (t *Draft) sharedPrefix(input []*Message) int {
	n := Shared(input, t.live)
	for n < min(len(input), len(t.live)) && input[n].contentKey() == t.live[n].contentKey() {
		n++
	}
	return n
}

// latestResponse finds the last step of the history that the input repeats, perhaps reworded. Only what
// follows it can be new: a difference before it is an edit, such as an elided result. Both results may be -1.
func (t *Draft) latestResponse(input []*Message) (position, place int) {
	k := t.known
	for i, m := range slices.Backward(input) {
		if m.Role != Assistant {
			continue
		}
		if place, ok := k.place[k.byContent[m.contentKey()]]; ok {
			return i, place
		}
		if len(m.Calls) > 0 {
			if place, ok := k.byCall[m.Calls[0].ID]; ok {
				return i, place
			}
		}
		if place, ok := k.byPrompt[input[max(i-1, 0)].contentKey()]; ok && i > 0 {
			return i, place
		}
	}
	return -1, -1
}

func (t *Draft) index() *known {
	if t.known == nil {
		t.known = &known{byContent: map[key]*Message{}, place: map[*Message]int{}, byCall: map[string]int{}, byPrompt: map[key]int{}}
	}
	k := t.known
	for ; k.indexed < len(t.Messages); k.indexed++ {
		m := t.Messages[k.indexed]
		k.byContent[m.contentKey()], k.place[m] = m, k.indexed
		if m.notes.prompt != nil {
			k.byPrompt[m.notes.prompt.contentKey()] = k.indexed
		}
		if len(m.Calls) > 0 && m.Calls[0].ID != "" {
			k.byCall[m.Calls[0].ID] = k.indexed
		}
	}
	return k
}

// asContext copies a message of an input. An assistant turn first seen there was not a call of this run.
func asContext(m *Message) *Message {
	copied := Copy(m)
	copied.Scripted = m.Role == Assistant
	return copied
}
