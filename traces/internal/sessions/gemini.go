package sessions

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Gemini reads the sessions of Gemini CLI: a log of changes, or in older versions one document.
var Gemini = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return geminiSession(record) != "" || record.Text("type") == "gemini" && record.Has("id", "content")
	},
	Read: eachSession(geminiSession, func(f *logfile.File, id string) reader {
		g := &gemini{session: newSession("gemini-cli", ""), file: f, latest: map[string]loose.Object{}, made: map[string]*trace.Message{}}
		// Several files may bear one session's id: a document is copied into a log when it is resumed.
		g.Stem, g.Task = cmp.Or(id, g.Stem), id
		return g
	}),
}

func geminiSession(record loose.Object) string {
	if !record.Has("projectHash") {
		return ""
	}
	return record.Text("sessionId")
}

// gemini reads the changes only at the end, since a response is written again when its calls finish.
// It marks the point before each message.
type gemini struct {
	*session
	file    *logfile.File
	changes []loose.Object
	latest  map[string]loose.Object
	// made holds the messages of the history, by the id of their record or of their call.
	made map[string]*trace.Message
	// response is the latest one, and answers has the parts that have answered it, which are logged twice.
	response *trace.Message
	answers  map[string]bool
}

func (g *gemini) take(record loose.Object) error {
	switch id := record.Text("id"); {
	case record.Has("projectHash"):
		if record.Text("kind") == "subagent" && folderAbove(g.file, 2) == "chats" {
			g.Task = folderAbove(g.file, 1)
		}
		if record.Has("messages") {
			g.Stem = g.Task + "-document"
			return g.takeAll(record["messages"])
		}
	case id == "":
		g.changes = append(g.changes, record)
	default:
		if g.latest[id] == nil {
			g.changes = append(g.changes, loose.Object{"id": record["id"]})
		}
		g.latest[id] = record
	}
	return nil
}

func (g *gemini) takeAll(list loose.Raw) error {
	records, err := loose.Decode[[]loose.Object](list)
	if err != nil {
		return loose.Inside("messages", err)
	}
	for _, record := range records {
		err = cmp.Or(err, g.take(record))
	}
	return err
}

func (g *gemini) drafts() []*trace.Draft {
	for _, change := range g.changes {
		switch id := change.Text("id"); {
		case change.Has("$rewindTo"):
			g.rewind(change.Text("$rewindTo"))
			g.response = nil
		case change.Has("$set"):
			if list := change.At("$set", "messages"); list != nil {
				g.setContext(loose.Maybe[[]loose.Object](list))
			}
		case id == "":
			g.add(change)
		case !g.marked(id):
			g.add(g.latest[id])
		}
	}
	return g.session.drafts()
}

func (g *gemini) add(record loose.Object) {
	id, previous := record.Text("id"), g.response
	g.mark(id)
	for _, m := range g.messages(record) {
		// Calls that finish after some notice get a record of their own.
		if context := g.Context(); m.IsStep() && m.Text == "" && len(m.Calls) > 0 && record.First("tokens") == nil &&
			len(context) > 0 && context[len(context)-1] == previous && len(previous.Calls) == 0 {
			trace.Absorb(previous, m)
			g.response = previous
			continue
		}
		if g.made[geminiKey(id, m)] = m; id != "" {
			trace.NameEvent(m, g.Task+" "+id+" "+record.Text("timestamp"))
		}
		g.Add(m)
	}
}

func geminiKey(record string, m *trace.Message) string {
	if m.Role == trace.ToolResult {
		return "result " + m.CallID
	}
	return string(m.Role) + " " + record
}

// setContext takes the whole context, as it is written at the start and after compression or masking.
func (g *gemini) setContext(records []loose.Object) {
	var context []*trace.Message
	for _, record := range records {
		id := record.Text("id")
		if !g.marked(id) {
			g.Replace(context)
			g.add(record)
			context = g.Context()
			continue
		}
		for _, m := range g.messages(record) {
			switch known := g.made[geminiKey(id, m)]; {
			case known != nil && (m.Role == trace.Assistant || m.Text == known.Text):
				context = append(context, known)
			case m.Role != trace.Assistant:
				context = append(context, m)
			}
		}
	}
	g.Replace(context)
}

func (g *gemini) messages(record loose.Object) []*trace.Message {
	switch kind := record.Text("type"); {
	case kind == "gemini":
		return g.responseAndResults(record)
	case kind == "user", kind == "info" && record["content"].Kind() == '[':
		return g.said(record["content"], timeOf(record), false)
	case kind != "info" && kind != "error" && kind != "warning":
		g.passOver(kind)
	}
	return nil
}

func (g *gemini) responseAndResults(record loose.Object) []*trace.Message {
	m := &trace.Message{Role: trace.Assistant, Model: record.Text("model"), Time: timeOf(record)}
	calls := loose.Maybe[[]loose.Object](record["toolCalls"])
	// The CLI writes the model's words as text, and its own copies and acknowledgements as parts.
	m.Scripted = m.Model == "" && len(calls) == 0 && record["content"].Kind() == '['
	for _, part := range geminiParts(record["content"]) {
		addGeminiPart(m, part)
	}
	for _, thought := range loose.Maybe[[]loose.Object](record["thoughts"]) {
		m.Reasoning = trace.Lines(m.Reasoning, trace.Lines(thought.Text("subject"), thought.Text("description")))
	}
	g.response, g.answers = m, map[string]bool{}
	messages := []*trace.Message{m}
	if len(calls) > 0 {
		m.Calls = nil
	}
	for _, call := range calls {
		m.Calls = append(m.Calls, newCall(call.Text("id"), call.Text("name"), call["args"], false))
	}
	for _, call := range calls {
		for _, result := range g.said(call["result"], timeOf(call), true) {
			if result.Role == trace.ToolResult && cmp.Or(result.CallID, call.Text("id")) == call.Text("id") {
				result.Failed = result.Failed || call.Text("status") == "error" || call.Text("status") == "cancelled"
			}
			messages = append(messages, result)
		}
	}
	return messages
}

// said reads the user's side of the conversation: results, and then any other parts.
func (g *gemini) said(content loose.Raw, at time.Time, isResult bool) (messages []*trace.Message) {
	parts, words := geminiParts(content), &trace.Message{Role: trace.User, Time: at}
	answers := g.response != nil && (isResult || slices.ContainsFunc(parts, func(p loose.Object) bool { return p.Has("functionResponse") }))
	for _, part := range parts {
		if key := cmp.Or(part.Text("functionResponse", "id"), loose.Encode(part)); answers && g.answers[key] {
			continue
		} else if answers {
			g.answers[key] = true
		}
		if !part.Has("functionResponse") {
			addGeminiPart(words, part)
			continue
		}
		if g.response != nil && len(g.response.Calls) == 0 {
			g.response.Unfinished, g.response.Missing = trace.Unreadable, "calls of a response"
		}
		messages = append(messages, geminiResult(loose.Members(part["functionResponse"]), at))
	}
	if !isEmpty(words) {
		messages = append(messages, words)
	}
	return messages
}

func geminiResult(answer loose.Object, at time.Time) *trace.Message {
	body := loose.Members(answer["response"])
	m := &trace.Message{Role: trace.ToolResult, CallID: answer.Text("id"), Tool: answer.Text("name"), Failed: body.First("error") != nil, Time: at}
	if m.Text = answer.FirstText("response"); len(body) == 1 && body.First("output", "error") != nil {
		m.Text = body.FirstText("output", "error")
	}
	for _, part := range geminiParts(answer["parts"]) {
		addGeminiPart(m, part)
	}
	return m
}

// geminiParts reads a text, a part, or a list of either.
func geminiParts(content loose.Raw) (parts []loose.Object) {
	items := []loose.Raw{content}
	if content.Kind() == '[' {
		items = loose.Maybe[[]loose.Raw](content)
	}
	for _, item := range items {
		if item.Kind() == '{' {
			parts = append(parts, loose.Members(item))
		} else if !loose.IsNull(item) {
			parts = append(parts, loose.Object{"text": item})
		}
	}
	return parts
}

func addGeminiPart(m *trace.Message, part loose.Object) {
	switch call := loose.Members(part["functionCall"]); {
	case call != nil:
		m.Calls = append(m.Calls, newCall(call.Text("id"), call.Text("name"), call["args"], false))
	case loose.Maybe[bool](part["thought"]):
		m.Reasoning = trace.Lines(m.Reasoning, part.Text("text"))
	case part.Has("text"):
		m.Text = trace.Lines(m.Text, part.FirstText("text"))
	case strings.HasPrefix(part.Text("inlineData", "mimeType"), "image/"):
		trace.AddImage(m, len(m.Text), "data:"+part.Text("inlineData", "mimeType")+";base64,"+part.Text("inlineData", "data"))
	default:
		for _, kind := range slices.Sorted(maps.Keys(part)) {
			if kind != "thoughtSignature" {
				trace.PassOver(m, kind, loose.Members(part[kind]))
			}
		}
	}
}
