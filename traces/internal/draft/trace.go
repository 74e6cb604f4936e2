package draft

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Trace is the draft of a traces.Trace. Its methods follow the model's context as the run unfolds.
type Trace struct {
	// ID is for formats that name a run uniquely. Otherwise the id is Stem and a hash of the content.
	ID, Stem              string
	Task, Model, Scaffold string
	Success               *bool
	Tags                  map[string]string
	Tools                 *Tools
	Messages              []*Message
	Inputs                []Input
	Exact                 bool
	Missing               []string
	Labels                []Label
	Script                []ScriptEntry
	Format                string
	Line                  int
	Excerpt               *Excerpt
	// Former is what the first release read in the trace's place, where that differs.
	Former []*Trace

	formerTask string
	byOpening  bool
	lineage    []*Message
	resumed    bool
	steps      int
	live       []*Message
	replaced   bool
	// tools and logged describe the next step.
	tools  *Tools
	logged bool
	known  *known
}

// Input is the draft of a traces.Input.
type Input struct {
	Step     int
	Messages []*Message
	Tools    *Tools
	Exact    bool
	Lineage  []*Message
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

// Label is the draft of a traces.Label.
type Label struct {
	Rule, Rater, Note string
	Step              int
	Violated          *bool
	Blind             bool
}

// ScriptEntry is the draft of a traces.ScriptEntry, as the native format spells it.
type ScriptEntry struct {
	Tool   string          `json:"tool"`
	Match  string          `json:"match,omitempty"`
	When   map[string]Text `json:"when,omitempty"`
	Set    map[string]Text `json:"set,omitempty"`
	Reply  *Text           `json:"reply"`
	Failed bool            `json:"failed,omitzero"`
}

// Add puts messages at the end of both the history and the context.
func (t *Trace) Add(messages ...*Message) {
	for _, m := range messages {
		if m.IsStep() {
			t.noteInput()
			t.steps++
			t.logged = false
			if len(t.live) > 0 {
				m.prompt = t.live[len(t.live)-1]
			}
		}
		t.happened(m)
		t.live = append(t.live, m)
	}
}

// Context returns what the model would see now. The caller must not write to it.
func (t *Trace) Context() []*Message { return slices.Clip(t.live) }

// Replace sets the context, as compaction or a rewind does, and leaves the history as it is.
func (t *Trace) Replace(context []*Message) {
	if !slices.Equal(context, t.live) {
		t.live, t.replaced = slices.Clip(context), true
	}
}

// Instructions returns the system messages that open the context, which outlive compaction.
func (t *Trace) Instructions() []*Message {
	n := 0
	for n < len(t.live) && t.live[n].Role == System {
		n++
	}
	return slices.Clip(t.live[:n])
}

// Compact puts a summary, which may be nil, in the place of the first message that is forgotten.
func (t *Trace) Compact(forgotten func(*Message) bool, summary *Message) {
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
func (t *Trace) UseTools(tools *Tools) {
	if t.steps == 0 {
		t.Tools = tools
	}
	t.tools = tools
}

// Finish records a context that was replaced after the last step, and the former reading.
func (t *Trace) Finish() {
	if t.replaced || t.resumed {
		t.noteInput()
	}
	t.noteFormer()
}

// Lacks names something that every context of the trace is without.
func (t *Trace) Lacks(what string) {
	if !slices.Contains(t.Missing, what) {
		t.Missing = append(t.Missing, what)
	}
}

// ExpectSystem is for scaffolds that always send a system prompt: it notes the lack of one.
func (t *Trace) ExpectSystem() {
	if !slices.ContainsFunc(t.Messages, func(m *Message) bool { return m.Role == System }) {
		t.Lacks(MissingSystem)
	}
}

// ShareTaskByOpening is for request logs, where each record repeats the run so far. Unless they name
// a task, records that open alike share one, since they are not independent.
func (t *Trace) ShareTaskByOpening() {
	if t.Task != "" {
		return
	}
	t.Task, t.byOpening = openingOf(t.Messages), true
	if slices.ContainsFunc(t.Messages, func(m *Message) bool { return m.Former != nil }) {
		t.formerTask = openingOf(t.Formerly().Messages)
	}
}

// NamedTask is the task, if the file gave one.
func (t *Trace) NamedTask() string {
	if t.byOpening {
		return ""
	}
	return t.Task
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

func (t *Trace) noteInput() {
	if t.steps == 0 && t.logged {
		t.Exact = true
	}
	next := Input{Step: t.steps + 1, Messages: slices.Clip(t.live), Exact: t.logged}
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
