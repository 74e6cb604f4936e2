package spans

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// sdkRuns gathers OpenInference's spans of the Claude Agent SDK, which has no model span: a span for each turn lists
// every block of output, and tool spans hold the results. A subagent's span lists nothing, and has only its tool spans.
type sdkRuns struct {
	agents []*span
	// tools has the tool spans by the id of their call, and within by the span that holds them.
	tools  map[string]*span
	within map[string][]*span
	byID   map[string]*span
}

// take reports whether the span is an agent's.
func (r *sdkRuns) take(s *span) bool {
	if r.tools == nil {
		r.tools, r.within, r.byID = map[string]*span{}, map[string][]*span{}, map[string]*span{}
	}
	switch kind := s.attributes["openinference.span.kind"]; {
	case kind == "AGENT" && strings.HasPrefix(s.name, "ClaudeAgent"):
		r.agents = append(r.agents, s)
		return true
	case kind == "TOOL" && s.attributes["tool.id"] != "":
		kept := *s
		r.tools[s.trace+s.attributes["tool.id"]], r.byID[s.trace+s.id] = &kept, &kept
		r.within[s.trace+s.parent] = append(r.within[s.trace+s.parent], &kept)
	}
	return false
}

func byStart(a, b *span) int { return a.start.Compare(b.start) }

// drafts gives a trace for each session, and for each subagent that made a call.
func (r *sdkRuns) drafts() (all []*trace.Draft) {
	slices.SortStableFunc(r.agents, byStart)
	sessions, tasks := map[string]*trace.Draft{}, map[string]string{}
	for _, s := range r.agents {
		blocks, prompt, session := r.blocks(s), s.attributes["input.value"], s.attributes["session.id"]
		if caller := r.byID[s.trace+s.parent]; caller != nil && prompt == "" {
			prompt, session = loose.Members([]byte(caller.attributes["input.value"])).Text("prompt"), ""
		}
		if len(blocks) == 0 {
			continue
		}
		t := sessions[session]
		if t == nil || session == "" {
			tasks[s.trace] = cmp.Or(tasks[s.trace], session, s.trace)
			t = &trace.Draft{Format: "claude-agent-sdk", Trace: trace.Trace{
				ID: s.trace + "." + s.id, Task: tasks[s.trace], Scaffold: "claude-agent-sdk",
				Missing: []string{trace.MissingSystem, trace.MissingTools, "bounds of responses", "wording of results"},
			}}
			all, sessions[session] = append(all, t), t
		}
		if prompt != "" {
			t.Add(&trace.Message{Role: trace.User, Text: prompt, Time: s.start})
		}
		r.addResponses(t, s, blocks)
	}
	return all
}

// blocks lists the output of an agent, and after it the calls of which there is only a tool span.
func (r *sdkRuns) blocks(s *span) (blocks []*trace.Message) {
	listed := map[string]bool{}
	for _, a := range s.attributes.list("llm.output_messages") {
		m := &trace.Message{Role: trace.Assistant, Text: a["message.content"]}
		for _, text := range a.list("message.content") {
			m.Text = trace.Lines(m.Text, text[""])
		}
		for _, part := range append(a.list("message.contents"), a.list("message.tool_calls")...) {
			switch kind, text := part["message_content.type"], part["message_content.text"]; {
			case part["tool_call.function.name"] != "":
				if id := part["tool_call.id"]; id == "" || !listed[id] {
					m.Calls, listed[id] = append(m.Calls, trace.Call{ID: id, Name: part["tool_call.function.name"], Arguments: part["tool_call.function.arguments"]}), true
				}
			case kind == "reasoning":
				m.Reasoning = trace.Lines(m.Reasoning, text)
			case kind == "text":
				m.Text = trace.Lines(m.Text, text)
			default:
				trace.PassOver(m, cmp.Or(kind, "unnamed call"), nil)
			}
		}
		blocks = append(blocks, m)
	}
	// The last words come after every call, and a limit on attributes may have dropped them too.
	var last []*trace.Message
	if n := len(blocks); n > 0 && len(blocks[n-1].Calls) == 0 {
		blocks, last = blocks[:n-1], []*trace.Message{blocks[n-1]}
	} else if text := s.attributes["output.value"]; n == 0 && text != "" {
		last = []*trace.Message{{Role: trace.Assistant, Text: text}}
	}
	for _, tool := range slices.SortedStableFunc(slices.Values(r.within[s.trace+s.id]), byStart) {
		if a := tool.attributes; !listed[a["tool.id"]] {
			call := trace.Call{ID: a["tool.id"], Name: a["tool.name"], Arguments: cmp.Or(a["input.value"], a["tool.parameters"])}
			blocks = append(blocks, &trace.Message{Role: trace.Assistant, Calls: []trace.Call{call}, Missing: "words of a response"})
		}
	}
	return append(blocks, last...)
}

// roundTrip is less than any model takes to answer. A call that begins sooner after the last result came with the calls before it.
const roundTrip = 100 * time.Millisecond

func (r *sdkRuns) addResponses(t *trace.Draft, s *span, blocks []*trace.Message) {
	var (
		open     *trace.Message
		results  []*trace.Message
		answered time.Time
	)
	for _, block := range blocks {
		var began time.Time
		if len(block.Calls) > 0 && r.tools[s.trace+block.Calls[0].ID] != nil {
			began = r.tools[s.trace+block.Calls[0].ID].start
		}
		speaks := len(block.Calls) == 0 || block.Text != "" || block.Reasoning != ""
		if open == nil || len(open.Calls) > 0 && (speaks || began.IsZero() || began.After(answered.Add(roundTrip))) {
			open, block.Model = block, s.attributes["llm.model_name"]
			t.Add(append(results, open)...)
			results = nil
		} else {
			trace.Absorb(open, block)
		}
		open.Time = cmp.Or(open.Time, began)
		for _, call := range block.Calls {
			if tool := r.tools[s.trace+call.ID]; tool != nil {
				if results = append(results, sdkResult(call.ID, tool)); tool.end.After(answered) {
					answered = tool.end
				}
			}
		}
	}
	open.Time = cmp.Or(open.Time, s.end)
	t.Add(results...)
}

// sdkResult reads what the SDK tells its hooks, from which it words the result for the model.
func sdkResult(id string, tool *span) *trace.Message {
	m := &trace.Message{Role: trace.ToolResult, CallID: id, Text: cmp.Or(tool.attributes["output.value"], tool.failure), Failed: tool.failed, Time: tool.end}
	switch value := loose.Raw(m.Text); {
	case value.Kind() == '{' && loose.Members(value).Has("stdout"):
		m.Text = trace.Lines(loose.Members(value).Text("stdout"), loose.Members(value).Text("stderr"))
	case value.Kind() == '{' && loose.Members(value)["content"].Kind() == '[':
		loose.Maybe[*wire.Content](loose.Members(value)["content"]).Fill(m, "\n")
	}
	return m
}
