package sessions

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Cursor reads the agent transcripts of Cursor, which have no model, no times, and seldom any results.
var Cursor = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return record.Has("role") && !record.Has("content") && !record.Has("type") && record.At("message", "content") != nil
	},
	Read: eachSession(func(loose.Object) string { return "" }, func(f *logfile.File, _ string) reader {
		c := &cursor{session: newSession("cursor", "")}
		if uuid.MatchString(f.Stem()) {
			c.ID = f.Stem()
		}
		if folderAbove(f, 1) == "subagents" {
			c.Task = folderAbove(f, 2)
		}
		return c
	}),
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

type cursor struct {
	*session
	// latest is the response just before, if nothing has happened since.
	latest *trace.Message
}

func (c *cursor) take(record loose.Object) error {
	previous := c.latest
	if c.latest = nil; !record.Has("role") {
		if kind := record.Text("type"); kind != "turn_ended" {
			c.passOver(kind)
		} else if previous != nil && len(previous.Calls) == 0 && cmp.Or(record.Text("status"), "success") != "success" {
			previous.Unfinished = trace.CutOff
		}
		return nil
	}
	messages, err := spoken(record.Text("role"), record.At("message", "content"), timeOf(record))
	for _, m := range messages {
		if m.Role != trace.Assistant {
			continue
		}
		// Some versions log no calls. Only a call makes the model go on without a word from the user.
		if previous != nil && len(previous.Calls) == 0 {
			previous.Unfinished, previous.Missing = trace.Unreadable, "calls of a response"
		}
		if words, redacted := strings.CutSuffix(m.Text, "[REDACTED]"); redacted {
			m.Text, m.Missing = strings.TrimSpace(words), cmp.Or(m.Missing, "redacted text")
		}
		m.Model, c.latest = record.Text("model"), m
	}
	c.Add(messages...)
	return err
}
