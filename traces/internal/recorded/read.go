package recorded

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Format reads a recording, and gives a trace for each conversation.
var Format = logfile.Format{
	Recognise: func(record loose.Object) bool { return record.Has("ruleprobe_record") },
	Read: func(f *logfile.File) logfile.Traces {
		return func(yield func(*trace.Draft, error) bool) {
			all, err := read(f)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, r := range all {
				for t := range r.traces(f) {
					if !yield(t, nil) {
						return
					}
				}
			}
		}
	},
}

// recording is one run of the proxy. A file has several if it was joined from others.
type recording struct {
	head     line
	lines    int
	unpacker Unpacker
	calls    []*call
	unread   int
	success  *bool
}

func read(f *logfile.File) (all []*recording, _ error) {
	var torn error
	for record, err := range f.Records {
		if torn != nil {
			return nil, torn
		}
		var l line
		if err == nil {
			l, err = loose.Decode[line](record.Text)
		}
		if err != nil {
			torn = f.Mistake(record.Line, err)
			continue
		}
		switch {
		case l.Version > formatVersion:
			err = errors.New("a newer release of ruleprobe recorded it")
		case l.Version > 0:
			all = append(all, &recording{head: l})
		case all == nil:
			err = errors.New("the first line of the recording is missing")
		default:
			err = all[len(all)-1].take(l, record.Line)
		}
		if err != nil {
			return nil, f.Mistake(record.Line, err)
		}
	}
	if torn != nil && all == nil {
		return nil, torn
	}
	// A kill can cut the last line short, and that call was still in flight.
	if torn != nil {
		all[len(all)-1].unread++
	}
	return all, nil
}

func (r *recording) take(l line, fileLine int) error {
	if r.lines++; l.Line != r.lines {
		return errors.New("a line of the recording is missing or out of place here, and later calls need it; restore the file")
	}
	if r.success = cmp.Or(l.Success, r.success); l.Unread != "" {
		r.unread++
	}
	if l.Request == nil {
		return nil
	}
	request, err := r.unpacker.Unpack(l.Request)
	if err != nil {
		return fmt.Errorf("the request is damaged: %w", err)
	}
	r.calls = append(r.calls, &call{Call: l.Call, request: request, line: fileLine})
	return nil
}

func (r *recording) traces(f *logfile.File) func(func(*trace.Draft) bool) {
	slices.SortStableFunc(r.calls, func(a, b *call) int { return cmp.Compare(a.Number, b.Number) })
	decoder, recorded := newDecoder(), len(r.calls)
	calls := slices.DeleteFunc(r.calls, func(c *call) bool { return decoder.decode(c) != nil && !c.Side })
	conversations := group(calls)
	f.LostCalls += r.unread + recorded - len(calls)
	for _, c := range calls {
		if c.Side {
			f.SideCalls++
		}
	}
	return func(yield func(*trace.Draft) bool) {
		for i, c := range conversations {
			t := c.draft()
			t.ID, t.Scaffold, t.Task = fmt.Sprint(r.head.ID, "-", i+1), r.head.Scaffold, r.head.Task
			if c.kin != nil {
				t.Task = c.kin.task
			}
			if t.ShareTaskByOpening(); !c.spawned {
				t.Success = r.success
			}
			if c.task = t.Task; !yield(t) {
				return
			}
		}
	}
}

func (c *conversation) draft() *trace.Draft {
	// The first release had no such format, so it read nothing in its place.
	t := &trace.Draft{Format: "record", Line: c.calls[0].line, Former: []*trace.Draft{}}
	lineages := map[*call][]*trace.Message{}
	var latest lastInput
	for i, next := range c.calls {
		known := len(t.Messages)
		t.UseTools(next.tools)
		latest.log(t, next)
		for _, m := range t.Messages[known:] {
			m.Time = next.Start
		}
		if context := t.Context(); i > 0 && next.parent != c.calls[i-1] && !next.compacted {
			if next.parent != nil {
				context = slices.Concat(lineages[next.parent], context[len(context)-next.added:])
			}
			t.Resume(context)
		}
		t.Add(next.reply)
		lineages[next] = t.Lineage()
		if t.Requests = append(t.Requests, next.request); next.lacks != "" {
			t.Requests[i] = nil
		}
	}
	return t
}

// lastInput lets a draft see at a glance how much of an input it has already, so that a step costs what is new in it.
type lastInput struct {
	system  []*trace.Message
	turns   []*turn
	context []*trace.Message
}

func (l *lastInput) log(t *trace.Draft, c *call) {
	if l.context == nil || c.lacks != "" || !slices.Equal(l.system, c.system) {
		*l = lastInput{system: c.system, context: c.system}
	}
	var added []*turn
	known := c.last
	for ; known.length > 0 && (known.length > len(l.turns) || l.turns[known.length-1] != known); known = known.before {
		added = append(added, known)
	}
	input := slices.Clone(l.context[:len(c.system)+known.length])
	l.turns = l.turns[:known.length]
	for _, next := range slices.Backward(added) {
		l.turns, input = append(l.turns, next), append(input, next.message)
	}
	if c.lacks != "" && len(input) > 0 {
		input[0], l.turns = input[0].Clone(), nil
		input[0].Missing = c.lacks
	}
	if t.Logged(input); c.lacks == "" {
		l.context = t.Context()
	}
}
