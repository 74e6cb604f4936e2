package spans

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// observation is a span as a tracing service keeps it, with its input and output as the application gave them.
type observation struct {
	span
	kind          observationKind
	session       string
	model         string
	input, output loose.Raw
	// tools is the tool list, if it is kept apart from the input.
	tools loose.Raw
}

type observationKind int

const (
	otherKind observationKind = iota
	modelKind
	toolKind
	agentKind
	// scorerKind judges the run, so no model call within it is a step.
	scorerKind
)

// service reads a whole export before it gives any trace. take is given each record.
func service(name string, f *logfile.File, take func(record loose.Raw) error, observations func() []*observation) logfile.Traces {
	return func(yield func(*trace.Draft, error) bool) {
		for record, err := range f.Records {
			var text loose.Raw
			if err == nil {
				text, err = loose.Decode[loose.Raw](record.Text)
			}
			if err == nil {
				err = take(text)
			}
			if err != nil && !yield(nil, f.Mistake(record.Line, err)) {
				return
			}
		}
		var order []string
		byTrace := map[string][]*observation{}
		for _, o := range observations() {
			if byTrace[o.trace] == nil {
				order = append(order, o.trace)
			}
			byTrace[o.trace] = append(byTrace[o.trace], o)
		}
		found := false
		for _, id := range order {
			t, err := observedTrace(f, byTrace[id])
			if err != nil {
				err = f.Mistake(0, loose.Inside(fmt.Sprintf("trace %.40s", id), err))
			} else if t == nil {
				continue
			} else {
				t.Format = name
			}
			if found = true; !yield(t, err) {
				return
			}
		}
		if !found && f.Named && len(order) > 0 {
			yield(nil, f.Mistake(0, errors.New("the export holds no model call that was answered")))
		}
	}
}

// observedTrace gives nil for a trace in which no model answered.
func observedTrace(f *logfile.File, observations []*observation) (*trace.Draft, error) {
	slices.SortStableFunc(observations, func(a, b *observation) int { return a.start.Compare(b.start) })
	g := &group{id: observations[0].trace, parents: map[string]string{}, agents: map[string]bool{}}
	scorers, wraps := &group{parents: g.parents, agents: map[string]bool{}}, map[string]int{}
	observations = slices.DeleteFunc(observations, func(o *observation) bool {
		_, repeated := g.parents[o.id]
		g.parents[o.id], g.session = o.parent, cmp.Or(g.session, o.session)
		g.agents[o.id], scorers.agents[o.id] = o.kind == toolKind || o.kind == agentKind, o.kind == scorerKind
		if o.kind == modelKind && !repeated {
			wraps[o.parent]++
		}
		return repeated
	})
	var (
		models     = map[string]*call{}
		latest     *call
		uncaptured bool
		hidesCalls bool
	)
	for _, o := range observations {
		switch {
		case scorers.agentOf(o.id) != "":
		case o.kind == toolKind:
			// Bare text leaves out the calls that came with it.
			if latest != nil && latest.bare && latest.id != o.parent {
				latest.output.Unfinished, hidesCalls = trace.Unreadable, true
			}
			g.calls, latest = append(g.calls, &call{span: &o.span, output: o.result()}), nil
		case o.kind == modelKind:
			c, outer := o.modelCall(f), models[o.parent]
			switch {
			case c.output == nil && c.err == nil:
				uncaptured = uncaptured || !o.failed && wraps[o.id] == 0
				// A span around several calls only sums them up, as do those around it.
				for id := o.parent; wraps[o.parent] > 1 && models[id] != nil; id = g.parents[id] {
					g.calls = slices.DeleteFunc(g.calls, func(other *call) bool { return other.id == id })
					delete(models, id)
				}
			case c.output != nil && c.bare && outer != nil && !outer.bare && wraps[o.parent] == 1:
				// The span around it has the same call, and more of it.
			case c.err == nil && latest != nil && o.name == claudeTurn && latest.name == claudeTurn && latest.parent == o.parent && len(c.input) == 0:
				trace.Absorb(latest.output, c.output)
			default:
				g.calls, models[o.id] = append(g.calls, c), c
				if c.err == nil {
					latest = c
				}
			}
		}
	}
	if len(models) == 0 {
		if uncaptured {
			return nil, errors.New("its model calls have no output; export them with their inputs and outputs")
		}
		return nil, nil
	}
	t, err := g.traceOf(g.calls)
	if err != nil {
		return nil, err
	}
	if uncaptured {
		t.Lacks("output of some calls")
	}
	if hidesCalls && t.Tools == nil {
		t.Lacks(trace.MissingTools)
	}
	return t, nil
}

// claudeTurn names what LangSmith's integration of the Claude Agent SDK logs for each block of a response.
const claudeTurn = "claude.assistant.turn"

func (o *observation) result() *trace.Message {
	m := &trace.Message{Role: trace.ToolResult, Tool: o.name, Failed: o.failed, Time: o.end}
	value := unwrapped(o.output)
	if body := loose.Members(value); value.Kind() == '{' && len(body) == 1 && body.First("output", "content") != nil {
		value = body.First("output", "content")
	}
	loose.Maybe[*wire.Content](value).Fill(m, "\n")
	return m
}

// unwrapped takes an object or a list out of the strings that exports put around it. Other values stay as they are.
func unwrapped(value loose.Raw) loose.Raw {
	inner := loose.Unquoted(value)
	if value.Kind() == '"' && strings.ContainsRune(`{["`, rune(inner.Kind())) && inner.IsValid(loose.Tolerant) {
		return unwrapped(inner)
	}
	return value
}
