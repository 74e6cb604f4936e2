// Package codex reads Codex rollouts, and other records of the Responses API.
package codex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Rollout reads a session's file. The oldest have a header, and then bare items.
var Rollout = logfile.Format{
	Recognise: func(record loose.Object) bool {
		kind := record.Text("type")
		return record.Has("payload") && (kind == "session_meta" || kind == "response_item") || isOldHeader(record)
	},
	Read: func(f *logfile.File) logfile.Traces {
		t := &trace.Draft{Stem: "codex", Format: "codex", Trace: trace.Trace{
			Scaffold: "codex", Missing: []string{trace.MissingTools},
		}}
		r := &rollout{Items: wire.Items{Trace: t}}
		return f.Gather(r.take, func(yield func(*trace.Draft, error) bool) {
			t.ExpectSystem()
			markFailures(t)
			yield(t, nil)
		})
	},
}

func isOldHeader(record loose.Object) bool {
	return record.Has("id", "timestamp", "instructions") && len(record) <= 4
}

type rollout struct {
	wire.Items
	started time.Time
	// spawned means that the file may open with its parent's turns, and datedTurns that their ids tell which.
	spawned, datedTurns bool
}

func (r *rollout) take(text []byte) error {
	line, err := loose.Decode[loose.Object](text)
	if err != nil {
		return err
	}
	r.Time = loose.Maybe[loose.Time](line["timestamp"]).At
	if r.spawned && !r.datedTurns {
		r.Repeated = !r.Time.IsZero() && r.Time.Before(r.started)
	}
	payload := loose.Members(line["payload"])
	switch kind := line.Text("type"); {
	case isOldHeader(line):
		r.takeHeader(line)
	case kind != "" && payload == nil:
		return r.Add(text)
	case kind == "session_meta":
		r.takeHeader(payload)
	case kind == "response_item":
		return r.Add(line["payload"])
	case kind == "turn_context":
		r.Model = cmp.Or(payload.Text("model"), r.Model)
		r.startTurn(payload.Text("turn_id"))
	case kind == "compacted":
		return r.compact(payload)
	case kind == "event_msg" && payload.Text("type") == "task_started":
		r.EndStep()
		r.startTurn(payload.Text("turn_id"))
	case kind == "event_msg" && payload.Text("type") == "thread_rolled_back":
		r.rollBack(loose.Maybe[int](payload["num_turns"]))
	}
	return nil
}

// takeHeader is called again in a fork, for the parent whose history is copied.
func (r *rollout) takeHeader(header loose.Object) {
	t, id := r.Trace, header.Text("id")
	if t.ID != "" {
		if id != t.ID {
			t.Task, r.Scripted = id, true
		}
		return
	}
	t.ID, t.WorkingDirectory, r.started = id, header.Text("cwd"), r.Time
	t.Task = cmp.Or(header.Text("forked_from_id"), header.Text("source", "subagent", "thread_spawn", "parent_thread_id"))
	r.Scripted = header.Text("forked_from_id") != ""
	r.spawned = t.Task != "" && !r.Scripted
	instructions := cmp.Or(header.Text("base_instructions", "text"), header.Text("base_instructions"))
	if instructions == "" {
		t.Lacks(trace.MissingSystem)
		instructions = header.Text("instructions")
	}
	if instructions != "" {
		t.Add(&trace.Message{Role: trace.System, Text: instructions, Time: r.Time})
	}
}

var timeOrderedID = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-7`)

// copyingTime bounds the burst in which a fork's history is written.
const copyingTime = 2 * time.Second

// startTurn finds where a fork's own turns begin. Nothing marks it, but ids begin with the time of their making.
func (r *rollout) startTurn(id string) {
	turn, session := timeOrderedID.FindString(id), timeOrderedID.FindString(r.Trace.ID)
	if turn != "" && session != "" {
		r.Scripted = r.Scripted && turn < session
		r.Repeated, r.datedTurns, r.Turn = r.spawned && turn < session, true, id
	} else if r.Time.Sub(r.started) > copyingTime {
		r.Scripted = false
	}
}

func (r *rollout) compact(payload loose.Object) error {
	t := r.Trace
	r.EndStep()
	if loose.IsNull(payload["replacement_history"]) {
		t.Replace(slices.DeleteFunc(slices.Clone(t.Context()), func(m *trace.Message) bool {
			return m.Role == trace.Assistant || m.Role == trace.ToolResult
		}))
		t.Add(&trace.Message{Role: trace.User, Text: payload.Text("message"), Time: r.Time, Missing: "wording of the summary"})
		return nil
	}
	items, err := loose.Decode[[]loose.Raw](payload["replacement_history"])
	replacement := &wire.Items{Trace: &trace.Draft{}, Scripted: true}
	if err = cmp.Or(err, replacement.AddAll(items)); err != nil {
		return loose.Inside("replacement_history", err)
	}
	t.Follow(append(t.Instructions(), replacement.Trace.Messages...))
	return nil
}

// rollBack drops the user's latest turns. The client's own notes have the user role too, but start no turn.
func (r *rollout) rollBack(turns int) {
	r.EndStep()
	context := r.Trace.Context()
	end := len(context)
	for i := end - 1; i >= 0 && turns > 0; i-- {
		if m := context[i]; m.Role == trace.User && !clientNote.MatchString(m.Text) {
			end, turns = i, turns-1
		}
	}
	if end < len(context) {
		if at := slices.Index(r.Trace.Lineage(), context[end]); at >= 0 {
			r.Trace.Resume(r.Trace.Lineage()[:at])
		}
	}
	r.Trace.Replace(context[:end])
}

var (
	clientNote = regexp.MustCompile(`^(# AGENTS\.md instructions|<(environment_context|user_instructions|turn_aborted|skill|user_shell_command|subagent_notification)>)`)
	exitCode   = regexp.MustCompile(`(?m)^(?:Process exited with code|Exit code:) (-?\d+)$`)
)

func markFailures(t *trace.Draft) {
	for _, m := range t.Messages {
		if m.Role != trace.ToolResult {
			continue
		}
		header, _, _ := strings.Cut(m.Text, "Output:")
		code := ""
		if strings.HasPrefix(m.Text, "{") {
			code = loose.Members([]byte(m.Text)).Text("metadata", "exit_code")
		} else if found := exitCode.FindStringSubmatch(header); found != nil {
			code = found[1]
		}
		m.Failed = code != "" && code != "0"
	}
}
