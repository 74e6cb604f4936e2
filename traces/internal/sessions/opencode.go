package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// OpenCode reads what `opencode export` writes, and the list of messages that its server gives.
var OpenCode = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return record.Has("info") && openCodeSession(record) != "" && (record.Has("parts") || loose.Members(record["messages"]).Has("info", "parts") ||
			record.Has("messages") && strings.HasPrefix(record.Text("info", "id"), "ses_"))
	},
	Read: eachSession(openCodeSession, func(_ *logfile.File, id string) reader { return &openCode{session: newSession("opencode", id)} }),
}

func openCodeSession(record loose.Object) string {
	if record.Has("parts") {
		return record.Text("info", "sessionID")
	}
	return record.Text("info", "id")
}

type openCodeMessage struct {
	Info  loose.Object   `json:"info"`
	Parts []loose.Object `json:"parts"`
}

// openCode marks the point before each message.
type openCode struct {
	*session
	// keptSince is the first message that the compaction under way will keep.
	keptSince string
	// usersCall means that the user has asked for a command or a subtask, which is logged as a response.
	usersCall bool
	// pruned holds the results that were later cleared from the context, in order of when.
	pruned []pruning
}

type pruning struct {
	at     time.Time
	result *trace.Message
}

func (o *openCode) take(record loose.Object) error {
	list := loose.Raw("[" + loose.Encode(record) + "]")
	if !record.Has("parts") {
		list, o.Task = record["messages"], record.Text("info", "parentID")
	}
	o.WorkingDirectory = cmp.Or(o.WorkingDirectory, record.Text("info", "directory"), record.Text("info", "path", "cwd"))
	messages, err := loose.Decode[[]openCodeMessage](list)
	if err != nil {
		return loose.Inside("messages", err)
	}
	for i, m := range messages {
		id, at := m.Info.Text("id"), loose.ParseTime(m.Info.Text("time", "created"))
		if o.marked(id) {
			continue
		}
		switch o.mark(id); m.Info.Text("role") {
		case "user":
			o.takeUser(m.Parts, at)
		case "assistant":
			o.takeResponses(m, at)
		default:
			return fmt.Errorf("message %d has the role of neither user nor assistant", i+1)
		}
	}
	return nil
}

func (o *openCode) takeUser(parts []loose.Object, at time.Time) {
	m := &trace.Message{Role: trace.User, Time: at}
	o.usersCall = true
	for _, part := range parts {
		kind := part.Text("type")
		o.usersCall = o.usersCall && (kind == "subtask" || loose.Maybe[bool](part["synthetic"]))
		switch kind {
		case "text":
			if !loose.Maybe[bool](part["ignored"]) {
				m.Text = trace.Lines(m.Text, part.Text("text"))
			}
		case "file":
			attach(m, part)
		case "compaction":
			o.keptSince = part.Text("tail_start_id")
		case "subtask":
			m.Text, m.Missing = trace.Lines(m.Text, part.Text("prompt")), "wording around the user's command"
		case "agent":
		default:
			trace.PassOver(m, kind, part)
		}
	}
	if !isEmpty(m) {
		o.Add(m)
	}
}

// attach leaves out files of text, whose content stands in a text part beside them.
func attach(m *trace.Message, file loose.Object) {
	switch mime := file.Text("mime"); {
	case strings.HasPrefix(mime, "image/"):
		trace.AddImage(m, len(m.Text), file.Text("url"))
	case mime != "text/plain" && mime != "application/x-directory":
		m.Missing = "attachments"
	}
}

// takeResponses takes a message, which in older versions holds all the responses of a turn.
func (o *openCode) takeResponses(message openCodeMessage, at time.Time) {
	failure, isSummary := message.Info.Text("error", "name"), loose.Maybe[bool](message.Info["summary"])
	o.prune(at)
	for parts := message.Parts; len(parts) > 0; {
		end := 1 + slices.IndexFunc(parts[1:], func(p loose.Object) bool { return p.Text("type") == "step-start" })
		if end == 0 {
			end = len(parts)
		}
		m := &trace.Message{Role: trace.Assistant, Model: message.Info.Text("modelID"), Time: at}
		results := o.fill(m, parts[:end])
		m.Scripted, o.usersCall = o.usersCall && len(m.Calls) > 0 && parts[0].Text("type") != "step-start", false
		parts = parts[end:]
		broke := failure != "" && len(parts) == 0
		if len(parts) == 0 {
			m.Unfinished = cmp.Or(m.Unfinished, openCodeEnd(message.Info.Text("finish")))
		}
		// A call that was run was written whole, even if the user then broke off.
		if broke && len(m.Calls) == 0 {
			m.Unfinished = cmp.Or(m.Unfinished, trace.CutOff)
		}
		switch o.nameCopies(m, ""); {
		case isEmpty(m), broke && (isSummary || m.Text == "" && len(m.Calls) == 0):
		case isSummary:
			o.compact(m.Text, o.keptSince)
		case broke && failure != "MessageAbortedError":
			o.addUnsent(append([]*trace.Message{m}, results...)...)
		default:
			o.Add(m)
			o.Add(results...)
		}
	}
}

func openCodeEnd(reason string) string { return wire.Unfinished(strings.ReplaceAll(reason, "-", "_")) }

func (o *openCode) fill(m *trace.Message, parts []loose.Object) (results []*trace.Message) {
	for _, part := range parts {
		switch kind := part.Text("type"); kind {
		case "text":
			m.Text = trace.Lines(m.Text, part.Text("text"))
		case "reasoning":
			m.Reasoning = trace.Lines(m.Reasoning, part.Text("text"))
		case "tool":
			state := loose.Members(part["state"])
			m.Calls = append(m.Calls, newCall(part.Text("callID"), part.Text("tool"), state["input"], false))
			switch state.Text("status") {
			case "pending":
				m.Unfinished = trace.CutOff
			case "completed", "error":
				results = append(results, o.result(part.Text("callID"), part.Text("tool"), state))
			}
		case "step-finish":
			m.Unfinished = cmp.Or(m.Unfinished, openCodeEnd(part.Text("reason")))
		case "step-start", "snapshot", "patch", "retry":
		default:
			trace.PassOver(m, kind, part)
		}
	}
	return results
}

func (o *openCode) result(call, tool string, state loose.Object) *trace.Message {
	m := &trace.Message{
		Role: trace.ToolResult, CallID: call, Text: state.FirstText("output", "error"), Time: loose.ParseTime(state.Text("time", "end")),
		Failed: state.Text("status") == "error",
	}
	// The code is null for a command that was timed out or aborted.
	if state.At("metadata", "exit") != nil {
		m.Failed = m.Failed || state.Text("metadata", "exit") != "0"
	} else if tool == "bash" && !m.Failed {
		m.Missing = "exit code"
	}
	for _, file := range loose.Maybe[[]loose.Object](state["attachments"]) {
		attach(m, file)
	}
	if at := loose.ParseTime(state.Text("time", "compacted")); !at.IsZero() {
		place := sort.Search(len(o.pruned), func(i int) bool { return o.pruned[i].at.After(at) })
		o.pruned = slices.Insert(o.pruned, place, pruning{at, m})
	}
	return m
}

// prune clears the results that had been cleared by then.
func (o *openCode) prune(now time.Time) {
	due := map[*trace.Message]bool{}
	for ; len(o.pruned) > 0 && !o.pruned[0].at.After(now); o.pruned = o.pruned[1:] {
		due[o.pruned[0].result] = true
	}
	if len(due) == 0 {
		return
	}
	context := slices.Clone(o.Context())
	for i, m := range context {
		if due[m] {
			context[i] = &trace.Message{Role: trace.ToolResult, CallID: m.CallID, Text: "[cleared]", Missing: "wording of a cleared result"}
		}
	}
	o.Replace(context)
}
