package traces

import (
	"regexp"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

func fromDraft(d *draft.Trace, file string) *Trace {
	d.Finish()
	t := &Trace{
		ID: d.ID, Task: d.Task, Model: d.Model, Scaffold: d.Scaffold, Success: d.Success, Tags: d.Tags,
		Tools: toolsFromDraft(d.Tools), Exact: d.Exact, Missing: d.Missing,
		Source:  Source{File: file, Line: d.Line, Format: d.Format},
		excerpt: d.Excerpt, namedTask: d.NamedTask(), former: formerFromDraft(d, file),
	}
	if slices.ContainsFunc(d.Messages, func(m *draft.Message) bool { return m.Event != "" }) {
		for _, m := range d.Messages {
			if m.IsStep() {
				t.events = append(t.events, m.Event)
			}
		}
	}
	convert := messageFromDraft
	if len(d.Inputs) > 0 {
		shared := map[*draft.Message]*Message{}
		convert = func(m *draft.Message) *Message {
			if shared[m] == nil {
				shared[m] = messageFromDraft(m)
			}
			return shared[m]
		}
	}
	t.Messages = mapped(d.Messages, convert)
	t.Inputs = mapped(d.Inputs, func(in draft.Input) Input {
		input := Input{Step: in.Step, Messages: mapped(in.Messages, convert), Tools: toolsFromDraft(in.Tools), Exact: in.Exact}
		if in.Lineage != nil {
			input.Lineage = append([]*Message{}, mapped(in.Lineage, convert)...)
		}
		return input
	})
	t.Labels = mapped(d.Labels, func(l draft.Label) Label {
		return Label{Rule: l.Rule, Step: l.Step, Violated: l.Violated, Rater: l.Rater, Note: l.Note, Blind: l.Blind, Source: t.Source}
	})
	t.Script = mapped(d.Script, func(e draft.ScriptEntry) ScriptEntry {
		entry := ScriptEntry{Tool: e.Tool, When: draft.Strings(e.When), Set: draft.Strings(e.Set), Reply: string(*e.Reply), Failed: e.Failed}
		if e.Match != "" {
			entry.Match = regexp.MustCompile(e.Match) // The reader has checked it.
		}
		return entry
	})
	return t
}

// messageFromDraft keeps only the fields that belong to the role.
func messageFromDraft(d *draft.Message) *Message {
	m := &Message{
		Role: Role(d.Role), Text: d.Text, Missing: d.Missing, Time: d.Time,
		Images: mapped(d.Images, func(i draft.Image) Image { return Image(i) }),
	}
	switch m.Role {
	case Assistant:
		m.Reasoning, m.Verbatim, m.Scripted, m.Model = d.Reasoning, d.Verbatim, d.Scripted, d.Model
		m.Unfinished, m.Repeated = d.Unfinished, d.Repeated && !d.Scripted
		m.Calls = mapped(d.Calls, func(c draft.Call) Call { return Call(c) })
		m.Signed = mapped(d.Signed, func(s draft.Signed) Signed { return Signed(s) })
	case ToolResult:
		m.CallID, m.Tool, m.Failed = d.CallID, d.Tool, d.Failed
	}
	return m
}

func toolsFromDraft(tools *draft.Tools) *Toolset {
	if tools == nil {
		return nil
	}
	if tools.Finished == nil {
		tools.Finished = &Toolset{Tools: mapped(tools.List, func(t draft.Tool) Tool { return Tool(t) })}
	}
	return tools.Finished.(*Toolset)
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
