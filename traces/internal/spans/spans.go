// Package spans reads OpenTelemetry GenAI and OpenInference spans. Each model span is a step, with its logged input.
package spans

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// Spans reads a whole export before it gives any trace, since a trace's spans can lie anywhere in it.
var Spans = draft.Format{
	Recognise: func(record draft.Object) bool { return holdsSpans(record, 0) },
	Read: func(f *draft.File) draft.Traces {
		return func(yield func(*draft.Trace, error) bool) {
			e := export{file: f, groups: map[string]*group{}}
			for record, err := range f.Records {
				var text draft.Raw
				if err == nil {
					text, err = draft.Decode[draft.Raw](record.Text)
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
	file       *draft.File
	groups     map[string]*group
	order      []*group
	uncaptured bool
}

// group is the spans of one trace id.
type group struct {
	id, session string
	parents     map[string]string
	calls       []*call
}

// call is a model span, or the span of a tool, which has only an output.
type call struct {
	*span
	dialect, model string
	input          []*draft.Message
	output         *draft.Message
	tools          *draft.Tools
	err            error
}

func (e *export) take(s *span) {
	g := e.groups[s.trace]
	if g == nil {
		g = &group{id: s.trace, parents: map[string]string{}}
		e.groups[s.trace], e.order = g, append(e.order, g)
	}
	if _, repeated := g.parents[s.id]; repeated {
		return
	}
	a := s.attributes
	g.parents[s.id], g.session = s.parent, cmp.Or(g.session, a["gen_ai.conversation.id"], a["session.id"])
	if c := readCall(e.file, s); c.output != nil || c.err != nil {
		s.attributes, g.calls = nil, append(g.calls, c)
	} else if c.model != "" {
		e.uncaptured = true
	}
}

func (e *export) traces(yield func(*draft.Trace, error) bool) {
	found := false
	for _, g := range e.order {
		if !slices.ContainsFunc(g.calls, (*call).isModel) {
			continue
		}
		if found = true; !yield(g.trace()) {
			return
		}
	}
	if !found && (e.uncaptured || e.file.Named && len(e.order) > 0) {
		yield(nil, errors.New("no span holds the messages of a model call; record them with the capture of message content turned on"))
	}
}

func (c *call) isModel() bool { return c.dialect != "" }

func (g *group) trace() (*draft.Trace, error) {
	// A framework's span around a provider's logs the same call again.
	wrappers := map[string]bool{}
	for _, c := range g.calls {
		for id := c.parent; c.isModel() && id != "" && !wrappers[id]; id = g.parents[id] {
			wrappers[id] = true
		}
	}
	slices.SortStableFunc(g.calls, func(a, b *call) int { return a.start.Compare(b.start) })
	t := &draft.Trace{ID: g.id, Stem: "spans", Task: g.session, Format: "otel-genai"}
	var results []*draft.Message
	noTools := &draft.Tools{}
	for _, c := range g.calls {
		switch {
		case !c.isModel():
			results = append(results, c.output)
			continue
		case wrappers[c.id]:
			continue
		case c.err != nil:
			return nil, draft.Inside(fmt.Sprintf("span %.40s", c.id), c.err)
		case len(c.input) > 0:
			t.Logged(c.input)
		default:
			t.Lacks("input of some calls")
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
		t.Add(c.output)
	}
	return t, nil
}
