// Package claudecode reads Claude Code's transcripts, whose lines form a tree, and its stream-json output.
package claudecode

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Transcript reads one file as one trace, abandoned branches included.
var Transcript = logfile.Format{
	Recognise: func(record loose.Object) bool {
		kind := record.Text("type")
		return record.Has("parentUuid", "isSidechain") ||
			(kind == "user" || kind == "assistant") && record.Has("message") && (record.Has("parentUuid") || record.Has("session_id"))
	},
	Read: func(f *logfile.File) logfile.Traces {
		r := &transcript{
			trace: &trace.Draft{Stem: "claude-code", Format: "claude-code", Trace: trace.Trace{
				Scaffold: "claude-code", Missing: []string{trace.MissingSystem, trace.MissingTools},
			}},
			nodes: map[string]*node{}, tips: map[string]*node{}, latest: map[string]*node{},
			responses: map[string]*response{}, callers: map[string]*response{},
		}
		var lines []*line
		return f.Gather(func(text []byte) error {
			l, err := readLine(text)
			// Later lines follow the shell about.
			if err == nil && r.trace.WorkingDirectory == "" {
				r.trace.WorkingDirectory = loose.Maybe[string](l.Folder)
			}
			if err == nil && (l.UUID != "" || l.messages != nil || l.isQueuedPrompt()) {
				lines = append(lines, l)
			}
			return err
		}, func(yield func(*trace.Draft, error) bool) {
			for _, l := range parentsFirst(lines) {
				r.take(l)
			}
			r.settle(r.previous, r.previous)
			yield(r.trace, nil)
		})
	},
}

type node struct {
	// parent leads through the context, and earlier through the lineage, which compaction does not change.
	parent, earlier *node
	// aside marks a hook's progress, which is written when the hook ends, and hangs from a call that may be long past.
	aside     bool
	standsFor *node
	// response is set on the lines of a response and of its results, and on bookkeeping that hangs from them.
	response *response
	messages []*trace.Message
	// continuedBy is the end of the messages that compaction kept after this line.
	continuedBy *node
}

// response is spread over several lines, and the results of its parallel calls look like branches.
type response struct {
	message *trace.Message
	results []*trace.Message
}

type transcript struct {
	trace     *trace.Draft
	nodes     map[string]*node
	tips      map[string]*node
	responses map[string]*response
	callers   map[string]*response
	previous  *node
	// latest is each agent's last line that is no aside, and rewritten the line that was just written for a second time.
	latest    map[string]*node
	rewritten string
	// branched means that the context is no longer all that was added to it.
	branched bool
	hasMain  bool
	kept     loose.Object
}

func (r *transcript) take(l *line) {
	if r.nodes[l.UUID] != nil {
		r.rewritten = l.UUID
		return
	}
	r.name(l)
	if l.UUID == "" && l.messages == nil {
		r.takeLoosePrompt(l)
		return
	}
	n := r.attach(l)
	switch {
	case l.Type == "assistant":
		r.takeResponse(n, l)
	case l.Type == "user":
		r.takeUser(n, l.messages)
	case l.Type == "attachment":
		r.takeAttachment(n, l)
	case l.Subtype == "compact_boundary":
		n.parent, n.response, r.branched = nil, nil, true
		r.kept = loose.Members(loose.Members(l.Compaction)["preservedSegment"])
	case l.Subtype == "microcompact_boundary":
		r.trace.Lacks("clearing of old tool results")
	}
	if head, tail := r.nodes[r.kept.Text("headUuid")], r.nodes[r.kept.Text("tailUuid")]; head != nil && tail != nil && l.UUID == r.kept.Text("anchorUuid") {
		head.parent, n.continuedBy, r.kept = n, tail, nil
	}
	if r.previous, r.rewritten = n, ""; !n.aside {
		r.latest[l.lane()] = n
	}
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
			r.trace.Lacks(trace.MissingEarlier)
		}
	}
	latest := r.latest[l.lane()]
	isResult := len(l.messages) > 0 && l.messages[0].Role == trace.ToolResult
	switch {
	case latest == nil:
	case l.parent != "" && l.parent == r.rewritten && l.messages == nil:
		n.parent = latest
	case n.parent != nil && n.parent.aside && l.Type != "progress" && !isResult:
		// The aside now stands for this place, so that a rewind to it still undoes what follows.
		n.parent.standsFor = cmp.Or(n.parent.standsFor, latest)
		n.parent = n.parent.standsFor
	}
	if n.earlier = n.parent; l.Subtype == "compact_boundary" || l.IsSummary && n.parent == nil {
		if n.earlier = r.nodes[l.LogicalParent]; n.earlier == nil || n.earlier.aside || l.LogicalParent == r.rewritten {
			n.earlier = latest
		}
	}
	if n.parent != nil {
		n.parent = cmp.Or(n.parent.continuedBy, n.parent)
		n.response = n.parent.response
	}
	n.aside = l.Type == "progress" && n.response != nil && len(n.response.message.Calls) > 0
	if n.parent != r.previous && (n.response == nil || n.response != r.previous.response) {
		r.branched = true
	}
	if r.tips[l.Caller] = n; l.UUID != "" {
		r.nodes[l.UUID] = n
	}
	return n
}

func (r *transcript) takeUser(n *node, messages []*trace.Message) {
	for _, m := range messages {
		if caller := r.callers[m.CallID]; m.Role == trace.ToolResult && caller != nil {
			n.response = caller
			r.follow(caller, m)
		} else {
			r.add(n, m)
		}
	}
}

func (r *transcript) add(n *node, m *trace.Message) {
	n.messages, n.response = append(n.messages, m), nil
	r.trace.Add(m)
}

func (r *transcript) takeResponse(n *node, l *line) {
	m, id := l.messages[0], l.responseID
	synthetic := m.Model == "<synthetic>"
	switch known := r.responses[id]; {
	case synthetic && l.APIError:
		return
	case synthetic && n.response != nil && n.response.message.Text == "" && len(n.response.message.Calls) == 0:
		// The client saves the text of an interrupted response as a line of its own.
		trace.Absorb(n.response.message, m)
	case known != nil && id != "":
		n.response = known
		trace.Absorb(known.message, m)
	default:
		if synthetic {
			m.Scripted, m.Model = true, ""
		}
		r.settle(n.parent, n.earlier)
		trace.NameEvent(m, l.event())
		n.response = &response{message: m}
		r.responses[id] = n.response
		r.trace.Add(m)
	}
	for _, call := range m.Calls {
		r.callers[call.ID] = n.response
	}
	// The provider's own tools answer inside the response.
	for _, result := range l.messages[1:] {
		r.follow(n.response, trace.Overlooked(result))
	}
}

func (r *transcript) follow(to *response, m *trace.Message) {
	to.results = append(to.results, m)
	r.trace.Add(m)
}

// takeAttachment keeps a queued prompt, which is the user's. How attachments were worded for the model is not stored.
func (r *transcript) takeAttachment(n *node, l *line) {
	r.trace.Lacks("attachments")
	if l.isQueuedPrompt() {
		r.add(n, queuedPrompt(l))
	}
}

func queuedPrompt(l *line) *trace.Message {
	m := &trace.Message{Role: trace.User, Time: l.Time.At}
	loose.Maybe[*wire.Content](loose.Members(l.Attachment)["prompt"]).Fill(m, "\n")
	return m
}

// takeLoosePrompt is for a queued prompt with no uuid. No line can hang from it, so it joins the one before.
func (r *transcript) takeLoosePrompt(l *line) {
	r.trace.Lacks("attachments")
	switch m, latest := trace.Overlooked(queuedPrompt(l)), r.latest[l.lane()]; {
	case latest == nil:
		r.trace.Add(m)
	case latest.response != nil:
		r.follow(latest.response, m)
	default:
		r.add(latest, m)
	}
}

// settle makes the context and the lineage the paths from the root to a line.
func (r *transcript) settle(contextTip, lineageTip *node) {
	if !r.branched {
		return
	}
	r.trace.Replace(pathTo(contextTip, func(n *node) *node { return n.parent }))
	r.trace.Resume(pathTo(lineageTip, func(n *node) *node { return n.earlier }))
	r.branched = false
}

func pathTo(tip *node, up func(*node) *node) (messages []*trace.Message) {
	var path []*node
	for seen := map[*node]bool{}; tip != nil && !seen[tip]; tip = up(tip) {
		path, seen[tip] = append(path, tip), true
	}
	shown := map[*response]bool{}
	for _, n := range slices.Backward(path) {
		if n.response != nil && !shown[n.response] {
			shown[n.response] = true
			messages = append(append(messages, n.response.message), n.response.results...)
		}
		messages = append(messages, n.messages...)
	}
	return messages
}
