package traces

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// finisher does for the traces of one file what is the same in every format.
type finisher struct {
	Options
	// madeIDs counts the ids made from content, since two runs can be alike in every word.
	madeIDs  map[string]int
	finished int
}

// finish is given what the id should start with, if the trace has none.
func (f *finisher) finish(t *Trace, stem string) error {
	f.finished++
	t.ordinal = f.finished
	link(t.Messages)
	nameModels(t)
	madeID := ""
	if t.madeID = t.ID == ""; t.madeID {
		madeID = contentID(t, stem)
		t.ID, t.Task = f.numbered(madeID), cmp.Or(t.Task, madeID)
	}
	f.finishFormer(t, stem, madeID)
	t.Task = cmp.Or(t.Task, t.ID)
	t.Model, t.Scaffold = cmp.Or(f.Model, t.Model), cmp.Or(f.Scaffold, t.Scaffold)
	nameModels(t)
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
	if err := check(t); err != nil {
		return mistake.At(t.Source.File, t.Source.Line, "trace %q: %w", t.ID, err)
	}
	f.Batch.repeats.mark(t)
	return nil
}

// nameModels leaves a model's name only on the steps where it is not the trace's.
func nameModels(t *Trace) {
	for _, m := range t.Messages {
		if m.isStep() && t.Model == "" {
			t.Model = m.Model
		}
		if m.Model == t.Model || !m.isStep() {
			m.Model = ""
		}
	}
}

// contentID outlives the renaming, moving or re-encoding of the trace's file.
func contentID(t *Trace, stem string) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %x", t.Task, t.Model, t.Scaffold, t.Tools.Digest())
	for _, m := range t.Messages {
		digest := m.Digest()
		hash.Write(digest[:])
	}
	return fmt.Sprintf("%s-%.6x", stem, hash.Sum(nil))
}

func (f *finisher) numbered(id string) string {
	if f.madeIDs == nil {
		f.madeIDs = map[string]int{}
	}
	if f.madeIDs[id]++; f.madeIDs[id] > 1 {
		return fmt.Sprint(id, "-", f.madeIDs[id])
	}
	return id
}

func (f *finisher) supplyTools(t *Trace) {
	known := len(t.Tools.List()) > 0 || slices.ContainsFunc(t.Inputs, func(in Input) bool { return len(in.Tools.List()) > 0 })
	switch {
	case known:
	case f.Tools != nil:
		// A logged call that had no tools is no longer exact once it is given some.
		hadNone := t.Tools != nil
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
	t.Messages, t.Exact = lead(t.Messages), t.Exact && missing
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
