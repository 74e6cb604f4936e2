// Package openhands reads OpenHands' event lists, its evaluation output, and the events of its SDK.
package openhands

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Events reads an array of events, or a file with one a line.
var Events = logfile.Format{
	Recognise: isEvent,
	Read: chat.EachList(func(f *logfile.File, list []byte) (*trace.Draft, error) {
		events, err := loose.Decode[[]loose.Raw](list)
		if err != nil {
			return nil, err
		}
		return read(f, events)
	}),
}

// Evaluation reads rows that each wrap the events of one instance.
var Evaluation = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return record.Has("instance_id", "history") && !wire.IsMessage(loose.Members(record["history"])) ||
			isEvent(loose.Members(record["history"])) || isEvent(loose.Members(record["events"])) || isEvent(loose.Members(record["items"]))
	},
	Read: logfile.TracePerRecord(readRow),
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

func isEvent(o loose.Object) bool {
	return o.Has("source") && (o.Has("action", "args") || o.Has("observation", "content") || o.Has("kind", "id", "timestamp"))
}

func readRow(f *logfile.File, text []byte) (*trace.Draft, error) {
	row, err := loose.Decode[loose.Object](text)
	if err != nil {
		return nil, err
	}
	keys := []string{"history", "events", "items"}
	at := slices.IndexFunc(keys, func(key string) bool { return row.Has(key) })
	if at < 0 {
		return nil, errors.New(`the record has no "history"`)
	}
	items, err := loose.Decode[[]loose.Raw](row[keys[at]])
	if err != nil {
		return nil, loose.Inside(keys[at], err)
	}
	var events []loose.Raw
	for _, item := range items {
		if item.Kind() == '[' { // Older rows pair each action with its observation.
			events = append(events, loose.Maybe[[]loose.Raw](item)...)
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
	t.Success = cmp.Or(loose.Success(row.At("report", "resolved")), loose.Success(row.At("test_result", "report", "resolved")))
	if !slices.ContainsFunc(t.Messages, func(m *trace.Message) bool { return m.Model != "" }) {
		t.Model = cmp.Or(row.Text("metadata", "llm_config", "model"), row.Text("metadata", "llm", "model"))
	}
	return t, nil
}

// run follows the events of either generation.
type run struct {
	file      *logfile.File
	trace     *trace.Draft
	responses map[string]*trace.Message
	// eventOf is the id of the event that opened each message, by which condensation forgets it.
	eventOf map[*trace.Message]string
	summary *trace.Message
	// contextAfter and lineageAfter serve branches, and previous is the latest event.
	contextAfter, lineageAfter map[string][]*trace.Message
	previous                   string
	// textActions means that the model's responses were not kept, only the actions parsed from them.
	textActions bool
}

func read(f *logfile.File, events []loose.Raw) (*trace.Draft, error) {
	r, err := follow(f, events)
	if err != nil {
		return nil, err
	}
	return r.trace, nil
}

func follow(f *logfile.File, events []loose.Raw) (*run, error) {
	r := &run{
		file: f, trace: &trace.Draft{Stem: "openhands", Format: "openhands", Trace: trace.Trace{Scaffold: "openhands"}},
		responses: map[string]*trace.Message{}, eventOf: map[*trace.Message]string{},
		contextAfter: map[string][]*trace.Message{}, lineageAfter: map[string][]*trace.Message{},
	}
	members := make([]loose.Object, len(events))
	for i, text := range events {
		members[i] = loose.Members(text)
	}
	r.textActions = !slices.ContainsFunc(members, func(e loose.Object) bool { return e["tool_call_metadata"].Kind() == '{' })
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
			return nil, loose.Inside(fmt.Sprint("event ", i+1), err)
		}
	}
	r.trace.ExpectSystem()
	if r.trace.Tools == nil && !r.textActions {
		r.trace.Lacks(trace.MissingTools)
	}
	return r, nil
}

// passOver names an event that is not read. If the agent may have acted by it, it is a step of unknown action.
func (r *run) passOver(kind string, event loose.Object) {
	if event.Text("source") == "agent" && loose.MayBeCall(kind, event) {
		r.add(event, trace.Overlooked(&trace.Message{Role: trace.Assistant, Missing: kind + " event", Unfinished: trace.Unreadable}))
	} else {
		r.trace.Lacks(kind + " event")
	}
}

func (r *run) add(event loose.Object, m *trace.Message) {
	m.Time, r.eventOf[m] = loose.Maybe[loose.Time](event["timestamp"]).At, event.Text("id")
	r.trace.Add(m)
}

// condense also forgets the summary before, which a new one takes in.
func (r *run) condense(forgotten func(id string) bool, text string) {
	old := r.summary
	var summary *trace.Message
	if text != "" {
		summary = &trace.Message{Role: trace.User, Text: text}
		r.summary = summary
	}
	r.trace.Compact(func(m *trace.Message) bool {
		if id, ok := r.eventOf[m]; ok {
			return forgotten(id)
		}
		return m == old && summary != nil
	}, summary)
}

func idSet(list loose.Raw) map[string]bool {
	set := map[string]bool{}
	for _, id := range loose.Maybe[[]loose.Text](list) {
		set[string(id)] = true
	}
	return set
}
