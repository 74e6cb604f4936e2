// Package spans reads OpenTelemetry GenAI and OpenInference spans. Each model span is a step, with its logged input.
package spans

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Spans reads a whole export before it gives any trace, since a trace's spans can lie anywhere in it.
var Spans = logfile.Format{
	Recognise: func(record loose.Object) bool { return holdsSpans(record, 0) },
	Read: func(f *logfile.File) logfile.Traces {
		return func(yield func(*trace.Draft, error) bool) {
			e := export{file: f, groups: map[string]*group{}}
			for record, err := range f.Records {
				var text loose.Raw
				if err == nil {
					text, err = loose.Decode[loose.Raw](record.Text)
				}
				if err == nil {
					eachSpan(text, 0, e.take)
				} else if !yield(nil, f.Mistake(record.Line, err)) {
					return
				}
			}
			e.traces(yield)
		}
	},
}

type export struct {
	file       *logfile.File
	groups     map[string]*group
	order      []*group
	uncaptured bool
	sdk        sdkRuns
}

// group is the spans of one trace id.
type group struct {
	id, session string
	parents     map[string]string
	calls       []*call
	// agents holds the spans within which an agent of its own is at work, and summaries those that stand for a whole run.
	agents, summaries map[string]bool
	// unseen lists the spans of tools, and of model calls whose messages were not captured.
	unseen []string
}

// call is a model span, or the span of a tool, which has only an output.
type call struct {
	*span
	dialect, model string
	input          []*trace.Message
	output         *trace.Message
	tools          *trace.Toolset
	err            error
	isStep         bool
	// bare means that the output was logged as text alone. news stands for an input that holds only what is new.
	bare bool
	news []*trace.Message
}

func (e *export) take(s *span) {
	g := e.groups[s.trace]
	if g == nil {
		g = &group{id: s.trace, parents: map[string]string{}, agents: map[string]bool{}, summaries: map[string]bool{}}
		e.groups[s.trace], e.order = g, append(e.order, g)
	}
	if _, repeated := g.parents[s.id]; repeated {
		return
	}
	a := s.attributes
	g.parents[s.id], g.session = s.parent, cmp.Or(g.session, a["gen_ai.conversation.id"], a["session.id"])
	operation, kind := a["gen_ai.operation.name"], a["openinference.span.kind"]
	g.summaries[s.id] = operation == "invoke_agent" || operation == "invoke_workflow"
	g.agents[s.id] = g.summaries[s.id] || operation == "execute_tool" || kind == "AGENT" || kind == "TOOL"
	if e.sdk.take(s) {
		return
	}
	c := readCall(e.file, s)
	if !c.isModel() && c.output != nil || c.output == nil && (c.model != "" || operation == "chat") {
		g.unseen = append(g.unseen, s.id)
	}
	if c.output != nil || c.err != nil {
		s.attributes, g.calls = nil, append(g.calls, c)
	} else if c.model != "" {
		e.uncaptured = true
	}
}

func (e *export) traces(yield func(*trace.Draft, error) bool) {
	found := false
	for _, t := range e.sdk.drafts() {
		if found = true; !yield(t, nil) {
			return
		}
	}
	for _, g := range e.order {
		if !slices.ContainsFunc(g.calls, (*call).isModel) {
			continue
		}
		if found = true; !yield(g.trace()) {
			return
		}
	}
	if !found && (e.uncaptured || e.file.Named && len(e.order) > 0) {
		yield(nil, errors.New("no span holds the messages of a model call; "+captureAdvice))
	}
}

func (c *call) isModel() bool { return c.dialect != "" }

// agentOf names the innermost agent or tool that a span lies in.
func (g *group) agentOf(id string) string {
	for range len(g.parents) { // Parents may form a circle.
		if id = g.parents[id]; id == "" || g.agents[id] {
			return id
		}
	}
	return ""
}

func (g *group) trace() (*trace.Draft, error) {
	t, err := g.traceOf(g.calls)
	if err != nil {
		return nil, err
	}
	summed := map[string]bool{}
	for _, id := range g.unseen {
		summed[g.agentOf(id)] = true
	}
	var former []*call
	for _, c := range g.calls {
		if c.isStep && g.summaries[c.id] && summed[c.id] {
			return nil, fmt.Errorf("span %.40s only sums up an agent's run, and no span holds the messages of its model calls; %s", c.id, captureAdvice)
		}
		if copied := *c; !c.overlooked && c.output != nil {
			copied.output = trace.Formerly(c.output)[0]
			former = append(former, &copied)
		}
	}
	if len(former) < len(g.calls) {
		if read, err := g.traceOf(former); err == nil {
			t.Former = []*trace.Draft{read}
		}
	}
	return t, nil
}

const captureAdvice = "record them with the capture of message content turned on"

func (g *group) traceOf(calls []*call) (*trace.Draft, error) {
	// A framework's span around a provider's logs the same call again.
	wrappers := map[string]bool{}
	for _, c := range calls {
		for id := c.parent; c.isModel() && id != "" && !wrappers[id]; id = g.parents[id] {
			wrappers[id] = true
		}
	}
	slices.SortStableFunc(calls, func(a, b *call) int { return a.start.Compare(b.start) })
	t := &trace.Draft{Stem: "spans", Format: "otel-genai", Trace: trace.Trace{ID: g.id, Task: g.session}}
	var results []*trace.Message
	noTools, agents := &trace.Toolset{}, trace.Agents{Trace: t}
	for _, c := range calls {
		switch {
		case !c.isModel():
			results = append(results, c.output)
			continue
		case wrappers[c.id]:
			continue
		case c.err != nil:
			return nil, loose.Inside(fmt.Sprintf("span %.40s", c.id), c.err)
		case len(c.input) == 0:
			t.Lacks("input of some calls")
			if c.news != nil {
				results = c.news
			}
			t.Add(results...)
		}
		if len(c.input) > 0 && c.tools == nil && t.Tools != nil {
			c.tools = noTools
		}
		if c.tools != nil {
			t.UseTools(c.tools)
		}
		results, t.Format = nil, c.dialect
		c.output.Model, c.output.Time = c.model, cmp.Or(c.end, c.start)
		c.isStep = true
		agents.Add(g.agentOf(c.id), c.input, c.output)
	}
	return t, nil
}
