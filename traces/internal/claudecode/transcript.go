// Package claudecode reads Claude Code's transcripts, whose lines form a tree, and its stream-json output.
package claudecode

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// Transcript reads one file as one trace, abandoned branches included.
var Transcript = draft.Format{
	Recognise: func(record draft.Object) bool {
		kind := record.Text("type")
		return record.Has("parentUuid", "isSidechain") ||
			(kind == "user" || kind == "assistant") && record.Has("message") && (record.Has("parentUuid") || record.Has("session_id"))
	},
	Read: func(f *draft.File) draft.Traces {
		r := &transcript{
			trace: &draft.Trace{
				Stem: "claude-code", Format: "claude-code", Scaffold: "claude-code",
				Missing: []string{draft.MissingSystem, draft.MissingTools},
			},
			nodes: map[string]*node{}, tips: map[string]*node{}, responses: map[string]*response{}, callers: map[string]*response{},
		}
		var lines []*line
		return f.Gather(func(text []byte) error {
			l, err := readLine(text)
			if err == nil && (l.UUID != "" || l.messages != nil) {
				lines = append(lines, l)
			}
			return err
		}, func(yield func(*draft.Trace, error) bool) {
			for _, l := range parentsFirst(lines) {
				r.take(l)
			}
			r.settle(r.previous)
			yield(r.trace, nil)
		})
	},
}

type node struct {
	parent *node
	// response is set on the lines of a response and of its results, and on bookkeeping that hangs from them.
	response *response
	messages []*draft.Message
	// continuedBy is the end of the messages that compaction kept after this line.
	continuedBy *node
}

// response is spread over several lines, and the results of its parallel calls look like branches.
type response struct {
	message *draft.Message
	results []*draft.Message
}

type transcript struct {
	trace     *draft.Trace
	nodes     map[string]*node
	tips      map[string]*node
	responses map[string]*response
	callers   map[string]*response
	previous  *node
	// branched means that the context is no longer all that was added to it.
	branched bool
	hasMain  bool
	kept     draft.Object
}

func (r *transcript) take(l *line) {
	if r.nodes[l.UUID] != nil {
		return
	}
	r.name(l)
	n := r.attach(l)
	switch {
	case l.Type == "assistant":
		r.takeResponse(n, l.messages[0], l.responseID, l.APIError)
	case l.Type == "user":
		r.takeUser(n, l.messages)
	case l.Type == "attachment":
		r.takeAttachment(n, l)
	case l.Subtype == "compact_boundary":
		n.parent, n.response, r.branched = nil, nil, true
		r.kept = draft.Members(draft.Members(l.Compaction)["preservedSegment"])
	case l.Subtype == "microcompact_boundary":
		r.trace.Lacks("clearing of old tool results")
	}
	if head, tail := r.nodes[r.kept.Text("headUuid")], r.nodes[r.kept.Text("tailUuid")]; head != nil && tail != nil && l.UUID == r.kept.Text("anchorUuid") {
		head.parent, n.continuedBy, r.kept = n, tail, nil
	}
	r.previous = n
}

// name gives a subagent its own id, and its session's task.
func (r *transcript) name(l *line) {
	session := cmp.Or(l.Session, l.StreamSession)
	if session == "" {
		return
	}
	r.trace.Task = cmp.Or(r.trace.Task, session)
	if !l.Sidechain {
		r.trace.ID, r.hasMain = session, true
	} else if !r.hasMain && l.Agent != "" {
		r.trace.ID = session + ".agent-" + l.Agent
	}
}

func (r *transcript) attach(l *line) *node {
	n := &node{}
	if l.Parent == nil {
		n.parent = r.tips[l.Caller]
	} else if l.parent != "" {
		if n.parent = r.nodes[l.parent]; n.parent == nil {
			n.parent = r.previous
			r.trace.Lacks(draft.MissingEarlier)
		}
	}
	if n.parent != nil {
		n.parent = cmp.Or(n.parent.continuedBy, n.parent)
		n.response = n.parent.response
	}
	if n.parent != r.previous && (n.response == nil || n.response != r.previous.response) {
		r.branched = true
	}
	if r.tips[l.Caller] = n; l.UUID != "" {
		r.nodes[l.UUID] = n
	}
	return n
}

func (r *transcript) takeUser(n *node, messages []*draft.Message) {
	for _, m := range messages {
		if caller := r.callers[m.CallID]; m.Role == draft.ToolResult && caller != nil {
			caller.results, n.response = append(caller.results, m), caller
			r.trace.Add(m)
		} else {
			r.add(n, m)
		}
	}
}

func (r *transcript) add(n *node, m *draft.Message) {
	n.messages, n.response = append(n.messages, m), nil
	r.trace.Add(m)
}

func (r *transcript) takeResponse(n *node, m *draft.Message, id string, failed bool) {
	synthetic := m.Model == "<synthetic>"
	switch known := r.responses[id]; {
	case synthetic && failed:
		return
	case synthetic && n.response != nil && n.response.message.Text == "" && len(n.response.message.Calls) == 0:
		// The client saves the text of an interrupted response as a line of its own.
		n.response.message.Absorb(m)
	case known != nil && id != "":
		n.response = known
		known.message.Absorb(m)
	default:
		if synthetic {
			m.Scripted, m.Model = true, ""
		}
		r.settle(n.parent)
		n.response = &response{message: m}
		r.responses[id] = n.response
		r.trace.Add(m)
	}
	for _, call := range m.Calls {
		r.callers[call.ID] = n.response
	}
}

// takeAttachment keeps a queued prompt, which is the user's. How attachments were worded for the model is not stored.
func (r *transcript) takeAttachment(n *node, l *line) {
	r.trace.Lacks("attachments")
	if attachment := draft.Members(l.Attachment); attachment.Text("type") == "queued_command" {
		m := &draft.Message{Role: draft.User, Time: l.Time.At}
		draft.Maybe[*chat.Content](attachment["prompt"]).Fill(m, "\n")
		r.add(n, m)
	}
}

// settle makes the context the path from the root to a line.
func (r *transcript) settle(tip *node) {
	if !r.branched {
		return
	}
	var path []*node
	for seen := map[*node]bool{}; tip != nil && !seen[tip]; tip = tip.parent {
		path, seen[tip] = append(path, tip), true
	}
	var context []*draft.Message
	shown := map[*response]bool{}
	for _, n := range slices.Backward(path) {
		if n.response != nil && !shown[n.response] {
			shown[n.response] = true
			context = append(append(context, n.response.message), n.response.results...)
		}
		context = append(context, n.messages...)
	}
	r.trace.Replace(context)
	r.branched = false
}
