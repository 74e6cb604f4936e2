package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// replay goes through a sample's events. Its final messages would not do: they are only the last state.
type replay struct {
	*messageSource
	file   *logfile.File
	trace  *trace.Draft
	sample *sample
	// scoring holds the spans of scorers and all within them, and openScorers counts those under way.
	scoring     map[loose.Text]bool
	openScorers int
	// last is the latest response, and lastSpan the span in which it was asked for.
	last       *trace.Message
	lastSpan   loose.Text
	toolEvents map[string]*event
	// agentOf names the agent at work in each span, and caller the tool whose own events are being taken.
	agents  trace.Agents
	agentOf map[loose.Text]string
	caller  string
}

func newReplay(f *logfile.File, t *trace.Draft, s *sample, model string) *replay {
	return &replay{
		messageSource: newMessageSource(s, model), file: f, trace: t, sample: s,
		scoring: map[loose.Text]bool{}, toolEvents: map[string]*event{},
		agents: trace.Agents{Trace: t}, agentOf: map[loose.Text]string{},
	}
}

func (r *replay) run() error {
	if err := r.take(append(r.sample.Events, r.sample.Transcript.Events...)); err != nil {
		return err
	}
	final, err := r.messages(r.sample.Messages, r.sample.MessageRefs)
	if err != nil {
		return loose.Inside("messages", err)
	}
	t := r.trace
	switch {
	case r.last == nil:
		t.Model = r.model
		for _, m := range final {
			t.Add(trace.Copy(m))
		}
	case t.Extends(final):
		t.Follow(final)
	default:
		// The final state is not the last call's conversation, but it does hold that call's results.
		for _, m := range final {
			if m.Role == trace.ToolResult && slices.ContainsFunc(r.last.Calls, func(c trace.Call) bool { return c.ID == m.CallID }) {
				t.Add(trace.Copy(m))
			}
		}
	}
	for _, m := range t.Messages {
		if e := r.toolEvents[m.CallID]; m.Role == trace.ToolResult && e != nil {
			m.Time = cmp.Or(e.Completed, e.Time).At
		}
	}
	return nil
}

var agentSpans = []loose.Text{"agent", "handoff", "tool", "subtask"}

func isScoring(kind loose.Text) bool {
	return strings.HasPrefix(string(kind), "scorer") || strings.HasPrefix(string(kind), "scanner")
}

func (r *replay) take(events []event) error {
	for i := range events {
		switch e := &events[i]; {
		case e.Kind == "span_begin" && (isScoring(e.Type) || r.scoring[e.ParentID]):
			r.scoring[e.ID] = true
			r.openScorers++
		case e.Kind == "step" && isScoring(e.Type) && e.Action == "begin":
			r.openScorers++
		case e.Kind == "span_end" && r.scoring[e.ID], e.Kind == "step" && isScoring(e.Type):
			r.openScorers--
		case r.scoring[e.SpanID], e.SpanID == "" && r.openScorers > 0:
		case e.Kind == "span_begin":
			if r.agentOf[e.ID] = r.agentOf[e.ParentID]; slices.Contains(agentSpans, e.Type) {
				r.agentOf[e.ID] = string(e.ID)
			}
		case e.Kind == "model" && e.Role != "grader" && loose.IsNull(e.Error) && !e.Pending:
			if err := r.takeCall(e); err != nil {
				return loose.Inside(fmt.Sprint("event ", i+1), err)
			}
		case e.Kind == "tool", e.Kind == "subtask":
			r.toolEvents[string(e.ID)] = e
			outer := r.caller
			r.caller = string(e.ID)
			if err := r.take(e.Events); err != nil {
				return err
			}
			r.caller = outer
		}
	}
	return nil
}

func (r *replay) takeCall(e *event) error {
	first := loose.Members(loose.Members(e.Output)["choices"])
	choice := first["message"]
	if choice == nil {
		return nil
	}
	var written []loose.Raw
	if len(e.InputRefs) == 0 {
		var err error
		if written, err = loose.Decode[[]loose.Raw](e.Input); err != nil {
			return loose.Inside("input", err)
		}
	}
	input, err := r.messages(written, e.InputRefs)
	if err != nil {
		return loose.Inside("input", err)
	}
	output, err := r.message(choice)
	if err != nil {
		return loose.Inside("output", err)
	}
	definitions, _, err := r.resolve(e.Tools)
	if err != nil {
		return err
	}
	tools, err := r.file.Tools(definitions)
	if err != nil {
		return err
	}
	if r.last != nil && e.SpanID != "" && e.SpanID == r.lastSpan {
		r.addUnseenResults(input)
	}
	r.last, r.lastSpan = trace.Copy(output), e.SpanID
	r.last.Scripted, r.last.Model, r.last.Time = false, cmp.Or(string(e.Model), r.model), cmp.Or(e.Completed, e.Time).At
	r.last.Unfinished = cmp.Or(wire.Unfinished(first.Text("stop_reason")), r.last.Unfinished)
	r.trace.UseTools(tools)
	if len(input) == 0 {
		r.trace.Logged(nil)
	}
	r.agents.Add(cmp.Or(r.agentOf[e.SpanID], r.caller), input, r.last)
	return nil
}

// addUnseenResults keeps in the history the results that compaction took before any call was shown them.
func (r *replay) addUnseenResults(input []*trace.Message) {
	for _, call := range r.last.Calls {
		e := r.toolEvents[call.ID]
		if e == nil || slices.ContainsFunc(input, func(m *trace.Message) bool { return m.CallID == call.ID }) {
			continue
		}
		result, err := r.message(loose.Raw(loose.Encode(map[string]any{
			"role": trace.ToolResult, "tool_call_id": call.ID, "content": e.Result, "error": e.Error,
		})))
		if err == nil {
			r.trace.Add(trace.Copy(result))
		}
	}
}
