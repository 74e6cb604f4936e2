package sessions

import (
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// Droid reads the sessions of Factory's Droid, which wrap Anthropic's messages.
var Droid = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return droidSession(record) != "" && record.First("title", "cwd", "owner") != nil
	},
	Read: eachSession(droidSession, func(f *logfile.File, id string) reader {
		d := &droid{newSession("droid", id)}
		d.Model = loose.Members(f.Beside(f.Stem() + ".settings.json")).Text("model")
		return d
	}),
}

func droidSession(record loose.Object) string {
	if record.Text("type") != "session_start" {
		return ""
	}
	return record.FirstText("id", "sessionId")
}

type droid struct{ *session }

func (d *droid) take(record loose.Object) error {
	switch record.Text("type") {
	case "session_start":
		d.Task, d.WorkingDirectory = record.Text("callingSessionId"), record.Text("cwd")
	case "message":
		return d.takeMessage(record)
	case "compaction_state":
		d.compact(record.Text("summaryText"), record.Text("anchorMessage", "id"))
	case "todo_state", "session_end", "agent_turn_outcome":
	default:
		return d.passOverRecord(record)
	}
	return nil
}

func (d *droid) takeMessage(record loose.Object) error {
	id, message := record.Text("id"), loose.Members(record["message"])
	if d.marked(id) {
		return nil
	}
	defer d.mark(id)
	if message.Text("visibility") == "user_only" {
		return nil
	}
	messages, err := spoken(message.Text("role"), message["content"], timeOf(record))
	for _, m := range messages {
		m.Model = message.FirstText("modelId", "model")
		d.nameCopies(m, id)
	}
	d.Add(messages...)
	return err
}
