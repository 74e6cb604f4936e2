package sessions

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Pi reads the sessions of Pi, whose entries form a tree from version 2 on.
var Pi = logfile.Format{
	Recognise: func(record loose.Object) bool { return piSession(record) != "" && record.Has("cwd") },
	Read: eachSession(piSession, func(_ *logfile.File, id string) reader {
		return &pi{session: newSession("pi", id), before: map[string]string{}}
	}),
}

func piSession(record loose.Object) string {
	if record.Text("type") != "session" {
		return ""
	}
	return record.Text("id")
}

// pi marks the point after each entry.
type pi struct {
	*session
	// before leads from an entry to the one that it follows.
	before  map[string]string
	last    string
	entries int
}

func (p *pi) take(record loose.Object) (err error) {
	kind, id := record.Text("type"), record.Text("id")
	if p.marked(id) {
		return nil
	}
	// Version 1 has no ids, and names an entry by its place.
	id = cmp.Or(id, strconv.Itoa(p.entries))
	p.entries++
	switch parent := record.Text("parentId"); {
	case !record.Has("parentId"), parent == p.last:
	case parent == "":
		p.last = p.ID
		p.rewind(p.last)
	case p.marked(parent):
		p.last = parent
		p.rewind(p.last)
	default:
		p.Lacks(trace.MissingEarlier)
	}
	switch kind {
	case "message":
		err = p.takeMessage(record, loose.Members(record["message"]))
	case "custom_message":
		p.Add(piMessage(trace.User, record["content"], timeOf(record)))
	case "compaction":
		p.compact(record.Text("summary"), p.before[record.FirstText("firstKeptEntryId", "firstKeptEntryIndex")])
	case "branch_summary":
		p.Add(&trace.Message{Role: trace.User, Text: record.Text("summary"), Missing: "wording around a summary"})
	case "session":
		p.WorkingDirectory = record.Text("cwd")
	case "model_change", "thinking_level_change", "custom", "label", "session_info":
	default:
		err = p.passOverRecord(record)
	}
	p.before[id], p.last = p.last, id
	p.mark(id)
	return err
}

func (p *pi) takeMessage(record, message loose.Object) error {
	switch role, at := message.Text("role"), timeOf(record); role {
	case "user", "custom", "hookMessage":
		p.Add(piMessage(trace.User, message["content"], at))
	case "toolResult":
		m := piMessage(trace.ToolResult, message["content"], at)
		m.CallID, m.Tool, m.Failed = message.Text("toolCallId"), message.Text("toolName"), loose.Maybe[bool](message["isError"])
		p.Add(m)
	case "assistant":
		m, reason := piMessage(trace.Assistant, message["content"], at), message.Text("stopReason")
		m.Model, m.Unfinished = message.Text("model"), cmp.Or(wire.Unfinished(reason), m.Unfinished)
		if p.nameCopies(m, record.Text("id")); reason != "error" && reason != "aborted" {
			p.Add(m)
		} else if m.Unfinished = trace.CutOff; m.Text != "" || len(m.Calls) > 0 {
			p.addUnsent(m)
		}
	case "bashExecution":
		if !loose.Maybe[bool](message["excludeFromContext"]) {
			p.Add(usersCommand(message.Text("command"), message.Text("output"), at))
		}
	case "":
		return errors.New("the message has no role")
	default:
		p.passOver(role)
	}
	return nil
}

// usersCommand is one that the user ran, and that the agent showed the model.
func usersCommand(command, output string, at time.Time) *trace.Message {
	return &trace.Message{Role: trace.User, Text: trace.Lines("$ "+command, output), Time: at, Missing: "wording around the user's command"}
}

func piMessage(role trace.Role, content loose.Raw, at time.Time) *trace.Message {
	m := &trace.Message{Role: role, Time: at}
	if content.Kind() != '[' {
		m.Text = string(loose.Maybe[loose.Text](content))
		return m
	}
	for _, part := range loose.Maybe[[]loose.Raw](content) {
		switch p := loose.Members(part); p.Text("type") {
		case "text":
			m.Text = trace.Lines(m.Text, p.Text("text"))
		case "thinking":
			m.Reasoning = trace.Lines(m.Reasoning, p.Text("thinking"))
		case "image":
			trace.AddImage(m, len(m.Text), "data:"+p.Text("mimeType")+";base64,"+p.Text("data"))
		case "toolCall":
			m.Calls = append(m.Calls, newCall(p.Text("id"), p.Text("name"), p["arguments"], false))
		default:
			trace.PassOver(m, cmp.Or(p.Text("type"), "unreadable"), p)
		}
	}
	return m
}
