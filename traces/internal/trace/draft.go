package trace

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Draft is a trace that a reader is building. Its methods follow the model's context as the run unfolds.
// The zero value is ready for use.
type Draft struct {
	Trace
	// Stem begins the id, before a hash of the content, where the format has no ID that names a run uniquely.
	Stem    string
	Format  string
	Line    int
	Excerpt *Excerpt
	// Former is what the first release read in the trace's place, where that differs.
	Former []*Draft

	formerTask string
	byOpening  bool
	lineage    []*Message
	resumed    bool
	taken      int
	live       []*Message
	replaced   bool
	// tools and logged describe the next step.
	tools  *Toolset
	logged bool
	known  *known
}

// Excerpt describes a record that holds a run so far, which other records may hold too.
type Excerpt struct {
	// Replies counts the steps at its end that the record was written for. The others are only their input.
	Replies int
	// Run is whatever names the run. Numbered means that the record says which of its turns it is.
	Run      string
	Numbered bool
	// Unmarked means that nothing says that it is an excerpt, so that it is one only if another holds it word for word.
	Unmarked bool
	// Response is the provider's id of the reply, and Previous that of the reply which it continues.
	Response, Previous string
}

// Add puts messages at the end of both the history and the context.
func (t *Draft) Add(messages ...*Message) {
	for _, m := range messages {
		if m.IsStep() {
			t.noteInput()
			t.taken++
			t.logged = false
			if len(t.live) > 0 {
				m.notes.prompt = t.live[len(t.live)-1]
			}
		}
		t.happened(m)
		t.live = append(t.live, m)
	}
}

// Context returns what the model would see now. The caller must not write to it.
func (t *Draft) Context() []*Message { return slices.Clip(t.live) }

// Replace sets the context, as compaction or a rewind does, and leaves the history as it is.
func (t *Draft) Replace(context []*Message) {
	if !slices.Equal(context, t.live) {
		t.live, t.replaced = slices.Clip(context), true
	}
}

// Instructions returns the system messages that open the context, which outlive compaction.
func (t *Draft) Instructions() []*Message {
	n := 0
	for n < len(t.live) && t.live[n].Role == System {
		n++
	}
	return slices.Clip(t.live[:n])
}

// Compact puts a summary, which may be nil, in the place of the first message that is forgotten.
func (t *Draft) Compact(forgotten func(*Message) bool, summary *Message) {
	at := slices.IndexFunc(t.live, forgotten)
	kept := slices.DeleteFunc(slices.Clone(t.live), forgotten)
	if summary != nil {
		if at < 0 {
			at = len(kept)
		}
		kept = slices.Insert(kept, at, summary)
		t.happened(summary)
	}
	t.Replace(kept)
}

// UseTools sets the tools of the steps to come.
func (t *Draft) UseTools(tools *Toolset) {
	if t.taken == 0 {
		t.Tools = tools
	}
	t.tools = tools
}

// Finish ends the draft, and returns its trace. The reader must not use its messages again.
func (t *Draft) Finish(file string) *Trace {
	if t.replaced || t.resumed {
		t.noteInput()
	}
	t.noteFormer()
	t.Source, t.excerpt, t.former = Source{File: file, Line: t.Line, Format: t.Format}, t.Excerpt, t.formerReadings(file)
	if !t.byOpening {
		t.namedTask = t.Task
	}
	for i := range t.Labels {
		t.Labels[i].Source = t.Source
	}
	named := slices.ContainsFunc(t.Messages, func(m *Message) bool { return m.notes.event != "" })
	for _, m := range t.Messages {
		if named && m.IsStep() {
			t.events = append(t.events, m.notes.event)
		}
		m.finish()
	}
	for _, in := range t.Inputs {
		for _, m := range slices.Concat(in.Messages, in.Lineage) {
			m.finish()
		}
	}
	t.Former, t.lineage, t.live, t.known = nil, nil, nil, nil
	return &t.Trace
}

// Lacks names something that every context of the trace is without.
func (t *Draft) Lacks(what string) {
	if !slices.Contains(t.Missing, what) {
		t.Missing = append(t.Missing, what)
	}
}

// ExpectSystem is for scaffolds that always send a system prompt: it notes the lack of one.
func (t *Draft) ExpectSystem() {
	if !slices.ContainsFunc(t.Messages, func(m *Message) bool { return m.Role == System }) {
		t.Lacks(MissingSystem)
	}
}

// ShareTaskByOpening is for request logs, where each record repeats the run so far. Unless they name
// a task, records that open alike share one, since they are not independent.
func (t *Draft) ShareTaskByOpening() {
	if t.Task != "" {
		return
	}
	t.Task, t.byOpening = openingOf(t.Messages), true
	if slices.ContainsFunc(t.Messages, func(m *Message) bool { return m.notes.former != nil }) {
		t.formerTask = openingOf(t.Formerly().Messages)
	}
}

func openingOf(messages []*Message) string {
	hash := sha256.New()
	for _, m := range messages {
		if m.Role == Assistant {
			break
		}
		content := m.contentKey()
		hash.Write(content[:])
	}
	return fmt.Sprintf("opening-%.6x", hash.Sum(nil))
}

func (t *Draft) noteInput() {
	if t.taken == 0 && t.logged {
		t.Exact = true
	}
	next := Input{Step: t.taken + 1, Messages: slices.Clip(t.live), Exact: t.logged}
	if t.tools != t.Tools {
		next.Tools = t.tools
	}
	last := Input{Exact: t.Exact}
	if len(t.Inputs) > 0 {
		last = t.Inputs[len(t.Inputs)-1]
	}
	if t.resumed {
		next.Lineage = append([]*Message{}, t.lineage...)
	}
	if t.replaced || t.resumed || next.Tools != last.Tools || next.Exact != last.Exact {
		t.Inputs = append(t.Inputs, next)
	}
	t.replaced, t.resumed = false, false
}
