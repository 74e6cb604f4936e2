package traces

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// finisher does for the traces of one file what is the same in every format.
type finisher struct {
	Options
	names trace.Namer
}

// finish is given what the id should start with, if the trace has none.
func (f *finisher) finish(t *Trace, stem string) error {
	f.names.Name(t, stem)
	for _, former := range t.FormerReadings() {
		f.supplySystem(former.Trace)
	}
	t.Model, t.Scaffold = cmp.Or(f.Model, t.Model), cmp.Or(f.Scaffold, t.Scaffold)
	trace.NameModels(t)
	if len(f.Tags) > 0 {
		tags := map[string]string{}
		maps.Copy(tags, t.Tags)
		maps.Copy(tags, f.Tags)
		t.Tags = tags
	}
	f.supplyTools(t)
	if holds := f.supplySystem(t); f.System != "" && len(t.Messages) > 1 {
		f.Batch.noteSystem(t, holds)
	}
	if f.instructor != nil {
		f.instructor.instruct(t)
	}
	if err := check(t); err != nil {
		return mistake.At(t.Source.File, t.Source.Line, "trace %q: %w", t.ID, err)
	}
	f.Batch.repeats.Mark(t)
	return nil
}

func (f *finisher) supplyTools(t *Trace) {
	known := len(t.Tools.List()) > 0 || slices.ContainsFunc(t.Inputs, func(in Input) bool { return len(in.Tools.List()) > 0 })
	switch {
	case known:
	case f.Tools != nil:
		// A logged call that had no tools is no longer exact once it is given some.
		hadNone := t.Tools != nil
		t.Requests = nil
		t.Tools, t.Missing, t.Exact = f.Tools, without(t.Missing, MissingTools), t.Exact && !hadNone
		for i, in := range t.Inputs {
			t.Inputs[i].Tools, t.Inputs[i].Exact = nil, in.Exact && !hadNone
		}
	case t.LacksTools():
	case slices.ContainsFunc(t.Messages, func(m *Message) bool { return len(m.Calls) > 0 && m.Verbatim == "" }):
		t.Tools, t.Missing = nil, append(slices.Clip(t.Missing), MissingTools)
	}
}

// policySlot marks where a supplied system prompt takes the part that the trace does hold.
const policySlot = "{domain_policy}"

// supplySystem reports whether the trace then holds the text.
func (f *finisher) supplySystem(t *Trace) (holds bool) {
	if f.System == "" {
		return false
	}
	missing := slices.Contains(t.Missing, MissingSystem)
	t.Missing = without(t.Missing, MissingSystem)
	supplied := &Message{Role: System, Text: f.System}
	var part *Message
	if len(t.Messages) > 0 && (t.Messages[0].Role == System || t.Messages[0].Role == Developer && !missing) {
		if part = t.Messages[0]; !missing {
			return strings.Contains(strings.Join(strings.Fields(part.Text), " "), strings.Join(strings.Fields(f.System), " "))
		}
		if strings.Contains(f.System, policySlot) {
			supplied.Text = strings.Replace(f.System, policySlot, part.Text, 1)
		} else if !strings.Contains(f.System, strings.TrimSpace(part.Text)) {
			supplied.Text += "\n\n" + part.Text
		}
	}
	lead := func(messages []*Message) []*Message {
		if len(messages) > 0 && messages[0] == part {
			messages = messages[1:]
		}
		return append([]*Message{supplied}, messages...)
	}
	t.Messages, t.Exact, t.Requests = lead(t.Messages), t.Exact && missing, nil
	for i, in := range t.Inputs {
		t.Inputs[i].Messages, t.Inputs[i].Exact = lead(in.Messages), in.Exact && missing
		if in.Lineage != nil {
			t.Inputs[i].Lineage = lead(in.Lineage)
		}
	}
	return true
}

func without(names []string, name string) []string {
	if kept := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name }); len(kept) > 0 {
		return kept
	}
	return nil
}

func check(t *Trace) error {
	last := 0
	for _, in := range t.Inputs {
		if in.Step <= last {
			return fmt.Errorf("the input of step %d is out of order", in.Step)
		}
		last = in.Step
	}
	if len(t.Script) == 0 || len(t.Tools.List()) == 0 {
		return nil
	}
	names := mapped(t.Tools.List(), func(tool Tool) string { return tool.Name })
	for i, entry := range t.Script {
		if !slices.Contains(names, entry.Tool) {
			return fmt.Errorf("script entry %d: there is no tool %q%s", i+1, entry.Tool, mistake.Choices(entry.Tool, names))
		}
	}
	return nil
}
