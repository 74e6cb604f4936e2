package traceview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/traces"
)

// History returns a whole trace as text, with its step numbers.
func History(t *traces.Trace) string {
	var p page
	p.field("trace", t.ID)
	p.field("task", t.Task)
	p.field("model", t.Model)
	p.field("scaffold", t.Scaffold)
	p.field("success", yesOrNo(t.Success))
	p.field("format", t.Source.Format)
	p.tools(t.Tools)
	p.field("missing", strings.Join(t.Missing, ", "))
	step := 0
	for _, m := range t.Messages {
		if m != t.Action(step+1) {
			p.message(title(m), m)
			continue
		}
		step++
		heading := fmt.Sprintf("step %d: %s", step, cmp.Or(m.Model, "assistant"))
		if m.Repeated {
			heading += " (a copy, which is not counted here)"
		}
		if slices.ContainsFunc(t.Inputs, func(in traces.Input) bool { return in.Step == step && !slices.Equal(in.Messages, t.History(step)) }) {
			heading += fmt.Sprintf(" (its context is not all of the above; see --step %d)", step)
		}
		p.message(heading, m)
	}
	return p.String()
}

// Context returns what the model saw before a step, as text.
func Context(c traces.Context) string {
	var p page
	p.field("fidelity", string(c.Fidelity))
	p.field("missing", strings.Join(c.Missing, ", "))
	p.tools(c.Tools)
	for _, m := range c.Messages {
		p.message(title(m), m)
	}
	return p.String()
}

func title(m *traces.Message) string {
	switch {
	case m.Scripted:
		return "assistant (not a step)"
	case m.Failed:
		return "tool " + m.Tool + " (failed)"
	}
	return strings.TrimSpace(string(m.Role) + " " + m.Tool)
}

type page struct{ strings.Builder }

func (p *page) field(name, value string) {
	if value != "" {
		fmt.Fprintf(p, "%-9s %s\n", name, safetext.Line(value))
	}
}

func (p *page) tools(tools *traces.Toolset) {
	var names []string
	for _, tool := range tools.List() {
		names = append(names, tool.Name)
	}
	p.field("tools", strings.Join(names, ", "))
}

func (p *page) message(heading string, m *traces.Message) {
	fmt.Fprintf(p, "\n[%s]\n", safetext.Line(heading))
	p.block("(reasoning) ", m.Reasoning)
	p.block("", m.Text)
	if len(m.Images) > 0 {
		p.block("", "("+plural.Count(len(m.Images), "image")+")")
	}
	for _, call := range m.Calls {
		p.block("-> ", call.Name+" "+call.Arguments)
	}
	p.block("(missing) ", m.Missing)
}

// block indents its text, which then cannot pass for a heading.
func (p *page) block(label, text string) {
	if text == "" {
		return
	}
	for line := range strings.Lines(safetext.Terminal(label + strings.ReplaceAll(text, "\r\n", "\n"))) {
		fmt.Fprintln(p, strings.TrimRight("  "+line, " \n"))
	}
}
