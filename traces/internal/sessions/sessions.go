// Package sessions reads the logs that coding agents keep of their own sessions. None holds the tool list, and few the
// system prompt.
package sessions

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// reader takes the records of one session.
type reader interface {
	take(record loose.Object) error
	drafts() []*trace.Draft
}

// eachSession reads files of whole sessions, which may stand one after another. opens gives the id of the
// session that a record begins or belongs to, and otherwise "". A session that comes again is carried on.
func eachSession(opens func(loose.Object) string, begin func(f *logfile.File, id string) reader) func(*logfile.File) logfile.Traces {
	return func(f *logfile.File) logfile.Traces {
		var (
			all     []reader
			current reader
			byID    = map[string]reader{}
		)
		return f.Gather(func(text []byte) error {
			record, err := loose.Decode[loose.Object](text)
			if err != nil {
				return err
			}
			if id := opens(record); id != "" || current == nil {
				if current = byID[id]; current == nil {
					current = begin(f, id)
					all, byID[id] = append(all, current), current
				}
			}
			return current.take(record)
		}, func(yield func(*trace.Draft, error) bool) {
			for _, r := range all {
				for _, t := range r.drafts() {
					if t.ExpectSystem(); !yield(t, nil) {
						return
					}
				}
			}
		})
	}
}

// session is a draft that can go back to an earlier point, as rewinds and compaction do.
type session struct {
	*trace.Draft
	points map[string]point
	// unsent holds what happened, but is never sent again: broken responses, and the summaries of earlier compactions.
	unsent map[*trace.Message]bool
}

type point struct{ context, lineage []*trace.Message }

func newSession(agent, id string) *session {
	return &session{
		Draft:  &trace.Draft{Stem: agent, Format: agent, Trace: trace.Trace{ID: id, Scaffold: agent, Missing: []string{trace.MissingTools}}},
		points: map[string]point{}, unsent: map[*trace.Message]bool{},
	}
}

func (s *session) drafts() []*trace.Draft { return []*trace.Draft{s.Draft} }

// mark names the present point.
func (s *session) mark(id string) {
	if id != "" {
		s.points[id] = point{s.Context(), s.Lineage()}
	}
}

func (s *session) marked(id string) bool {
	_, known := s.points[id]
	return known
}

// rewind goes back to a point. One that is not known is the start.
func (s *session) rewind(id string) {
	s.Replace(s.points[id].context)
	s.Resume(s.points[id].lineage)
}

// compact leaves the instructions, a summary, and what has happened since a point.
func (s *session) compact(summary, keptSince string) {
	m := &trace.Message{Role: trace.User, Text: summary, Missing: "wording around a summary"}
	if summary == "" {
		m.Text, m.Missing = "[earlier messages were compacted]", trace.MissingSummary
	}
	context, lineage := append(s.Instructions(), m), s.Lineage()
	if s.marked(keptSince) {
		for _, kept := range lineage[min(len(s.points[keptSince].lineage), len(lineage)):] {
			if !s.unsent[kept] && kept.Role != trace.System {
				context = append(context, kept)
			}
		}
	}
	s.Add(m)
	s.Replace(context)
	s.unsent[m] = true
}

// addUnsent adds to the history, and leaves the context as it is.
func (s *session) addUnsent(messages ...*trace.Message) {
	context := s.Context()
	s.Add(messages...)
	s.Replace(context)
	for _, m := range messages {
		s.unsent[m] = true
	}
}

// passOver names records of a kind that is not known, since the model may have seen them.
func (s *session) passOver(kind string) {
	s.Lacks(fmt.Sprintf("%.60s records", cmp.Or(kind, "untyped")))
}

// passOverRecord refuses to leave out a message, which may be a step.
func (s *session) passOverRecord(record loose.Object) error {
	if record.At("message", "role") != nil {
		return fmt.Errorf("a message stands in a record of the unknown type %.60q", record.Text("type"))
	}
	s.passOver(record.Text("type"))
	return nil
}

// nameCopies lets a response be known again in a fork, which keeps the time of what it copies.
func (s *session) nameCopies(m *trace.Message, id string) {
	if !m.Time.IsZero() {
		trace.NameEvent(m, fmt.Sprint(s.Format, " ", id, " ", m.Time.UnixMilli()))
	}
}

// spoken reads a role and a content in any provider's spelling. A response comes first, and its results after it.
func spoken(role string, content loose.Raw, at time.Time) ([]*trace.Message, error) {
	message := wire.Message{Role: role, Content: loose.Maybe[wire.Content](content), Timestamp: loose.Time{At: at}}
	messages, err := message.Drafts("\n")
	for _, m := range messages {
		// These agents keep every provider's signatures in one spelling, which no provider would take back.
		m.Signed = nil
	}
	return messages, err
}

func timeOf(record loose.Object) time.Time { return loose.ParseTime(record.Text("timestamp")) }

func isEmpty(m *trace.Message) bool {
	return m.Text == "" && m.Reasoning == "" && m.Missing == "" && len(m.Calls)+len(m.Images) == 0
}

// newCall takes arguments as an object or as its text. Other text is the input of a freeform tool.
func newCall(id, name string, arguments loose.Raw, freeform bool) trace.Call {
	text := cmp.Or(string(loose.Maybe[loose.Text](arguments)), "{}")
	if freeform && !loose.Raw(text).IsValid() {
		text = wire.FreeformArguments(text)
	}
	return trace.Call{ID: id, Name: name, Arguments: text}
}

// folderAbove names a folder that holds the file, the nearest being 1. A subagent's is named for its session.
func folderAbove(f *logfile.File, levels int) string {
	path, err := filepath.Abs(f.Name)
	if err != nil || !f.OnDisk {
		return ""
	}
	for range levels {
		path = filepath.Dir(path)
	}
	return filepath.Base(path)
}
