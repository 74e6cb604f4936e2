// Package openhands reads OpenHands' event lists, its evaluation output, and the events of its SDK.
package openhands

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// Events reads an array of events, or a file with one a line.
var Events = draft.Format{
	Recognise: isEvent,
	Read: chat.EachList(func(f *draft.File, list []byte) (*draft.Trace, error) {
		events, err := draft.Decode[[]draft.Raw](list)
		if err != nil {
			return nil, err
		}
		return read(f, events)
	}),
}

// Evaluation reads rows that each wrap the events of one instance.
var Evaluation = draft.Format{
	Recognise: func(record draft.Object) bool {
		return record.Has("instance_id", "history") && !chat.IsMessage(draft.Members(record["history"])) ||
			isEvent(draft.Members(record["history"])) || isEvent(draft.Members(record["events"])) || isEvent(draft.Members(record["items"]))
	},
	Read: draft.TracePerRecord(readRow),
}

// WithoutCallLogs takes from a folder's paths those that repeat its runs: an evaluation's log of model calls, and a session's cache of events.
func WithoutCallLogs(paths []string) []string {
	for _, path := range slices.Clone(paths) {
		if copies := map[string]string{"output.jsonl": "llm_completions", "events": "event_cache"}[filepath.Base(path)]; copies != "" {
			paths = slices.DeleteFunc(paths, func(other string) bool { return filepath.Base(other) == copies })
		}
	}
	return paths
}

func isEvent(o draft.Object) bool {
	return o.Has("source") && (o.Has("action", "args") || o.Has("observation", "content") || o.Has("kind", "id", "timestamp"))
}

func readRow(f *draft.File, text []byte) (*draft.Trace, error) {
	row, err := draft.Decode[draft.Object](text)
	if err != nil {
		return nil, err
	}
	keys := []string{"history", "events", "items"}
	at := slices.IndexFunc(keys, func(key string) bool { return row.Has(key) })
	if at < 0 {
		return nil, errors.New(`the record has no "history"`)
	}
	items, err := draft.Decode[[]draft.Raw](row[keys[at]])
	if err != nil {
		return nil, draft.Inside(keys[at], err)
	}
	var events []draft.Raw
	for _, item := range items {
		if item.Kind() == '[' { // Older rows pair each action with its observation.
			events = append(events, draft.Maybe[[]draft.Raw](item)...)
		} else {
			events = append(events, item)
		}
	}
	t, err := read(f, events)
	if err != nil {
		return nil, err
	}
	t.Task = row.Text("instance_id")
	t.Stem = cmp.Or(t.Task, t.Stem)
	t.Success = cmp.Or(draft.Success(row.At("report", "resolved")), draft.Success(row.At("test_result", "report", "resolved")))
	if !slices.ContainsFunc(t.Messages, func(m *draft.Message) bool { return m.Model != "" }) {
		t.Model = cmp.Or(row.Text("metadata", "llm_config", "model"), row.Text("metadata", "llm", "model"))
	}
	return t, nil
}

// run follows the events of either generation.
type run struct {
	file      *draft.File
	trace     *draft.Trace
	responses map[string]*draft.Message
	// eventOf is the id of the event that opened each message, by which condensation forgets it.
	eventOf map[*draft.Message]string
	summary *draft.Message
	// contextAfter and lineageAfter serve branches, and previous is the latest event.
	contextAfter, lineageAfter map[string][]*draft.Message
	previous                   string
	// textActions means that the model's responses were not kept, only the actions parsed from them.
	textActions bool
}

func read(f *draft.File, events []draft.Raw) (*draft.Trace, error) {
	r, err := follow(f, events)
	if err != nil {
		return nil, err
	}
	return r.trace, nil
}

func follow(f *draft.File, events []draft.Raw) (*run, error) {
	r := &run{
		file: f, trace: &draft.Trace{Stem: "openhands", Scaffold: "openhands", Format: "openhands"},
		responses: map[string]*draft.Message{}, eventOf: map[*draft.Message]string{},
		contextAfter: map[string][]*draft.Message{}, lineageAfter: map[string][]*draft.Message{},
	}
	members := make([]draft.Object, len(events))
	for i, text := range events {
		members[i] = draft.Members(text)
	}
	r.textActions = !slices.ContainsFunc(members, func(e draft.Object) bool { return e["tool_call_metadata"].Kind() == '{' })
	for i, event := range members {
		var err error
		switch {
		case event.Has("kind"):
			err = r.takeSDK(event)
		case event.Has("action"):
			err = r.takeAction(event)
		case event.Has("observation"):
			r.takeObservation(event)
		default:
			err = errors.New("it is neither an action nor an observation")
		}
		if err != nil {
			return nil, draft.Inside(fmt.Sprint("event ", i+1), err)
		}
	}
	r.trace.ExpectSystem()
	if r.trace.Tools == nil && !r.textActions {
		r.trace.Lacks(draft.MissingTools)
	}
	return r, nil
}

// passOver names an event that is not read. If the agent may have acted by it, it is a step of unknown action.
func (r *run) passOver(kind string, event draft.Object) {
	if event.Text("source") == "agent" && draft.MayBeCall(kind, event) {
		r.add(event, draft.Overlooked(&draft.Message{Role: draft.Assistant, Missing: kind + " event", Unfinished: draft.Unreadable}))
	} else {
		r.trace.Lacks(kind + " event")
	}
}

func (r *run) add(event draft.Object, m *draft.Message) {
	m.Time, r.eventOf[m] = draft.Maybe[draft.Time](event["timestamp"]).At, event.Text("id")
	r.trace.Add(m)
}

// condense also forgets the summary before, which a new one takes in.
func (r *run) condense(forgotten func(id string) bool, text string) {
	old := r.summary
	var summary *draft.Message
	if text != "" {
		summary = &draft.Message{Role: draft.User, Text: text}
		r.summary = summary
	}
	r.trace.Compact(func(m *draft.Message) bool {
		if id, ok := r.eventOf[m]; ok {
			return forgotten(id)
		}
		return m == old && summary != nil
	}, summary)
}

func idSet(list draft.Raw) map[string]bool {
	set := map[string]bool{}
	for _, id := range draft.Maybe[[]draft.Text](list) {
		set[string(id)] = true
	}
	return set
}
