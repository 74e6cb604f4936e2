package interference

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/traces"
)

// draft is a Scene being edited on behalf of one condition or overlay.
type draft struct {
	Scene
	origin traces.Origin
	kind   string
}

func newDraft(s Scene, origin traces.Origin) *draft {
	const room = 2
	s.Context.Messages = append(make([]*traces.Message, 0, len(s.Context.Messages)+room), s.Context.Messages...)
	s.Edits = slices.Clone(s.Edits)
	return &draft{Scene: s, origin: origin}
}

func (d *draft) finish() Scene {
	d.Context.Messages = slices.Clip(d.Context.Messages)
	slices.SortStableFunc(d.Edits, func(a, b Edit) int { return a.Index - b.Index })
	return d.Scene
}

func (d *draft) record(index int, note string) *Edit {
	d.Edits = append(d.Edits, Edit{Index: index, Origin: d.origin, Kind: d.kind, Note: note})
	return &d.Edits[len(d.Edits)-1]
}

// splice puts messages, which already bear their origin, in the place of those from start to end.
func (d *draft) splice(start, end int, note string, messages ...*traces.Message) {
	d.Context.Messages = slices.Replace(d.Context.Messages, start, end, messages...)
	d.Edits = slices.DeleteFunc(d.Edits, func(e Edit) bool { return start <= e.Index && e.Index < end })
	for i := range d.Edits {
		if d.Edits[i].Index >= end {
			d.Edits[i].Index += len(messages) - (end - start)
		}
	}
	for i := range messages {
		d.record(start+i, note)
	}
}

// replace puts a changed clone in the place of its original.
func (d *draft) replace(index int, changed *traces.Message, note string) *Edit {
	changed.Origin = d.origin
	return d.swap(index, changed, note)
}

// swap is replace for a message that is shared, and already bears its origin.
func (d *draft) swap(index int, changed *traces.Message, note string) *Edit {
	if d.Context.Messages[index] == d.opener {
		d.opener = changed
	}
	d.Context.Messages[index] = changed
	return d.record(index, note)
}

func (d *draft) extend(index int, text, note string) *Edit {
	longer := d.Context.Messages[index].Clone()
	if longer.Text != "" {
		longer.Text += "\n\n"
	}
	longer.Text += text
	edit := d.replace(index, longer, note)
	edit.Text = text
	return edit
}

// say adds text in the user's turn, where a harness also speaks. It joins a last user message,
// because some chat templates refuse two in a row.
func (d *draft) say(text, note string) *Edit {
	end := len(d.Context.Messages)
	if end > 0 && d.Context.Messages[end-1].Role == traces.User {
		return d.extend(end-1, text, note)
	}
	d.Context.Messages = append(d.Context.Messages, &traces.Message{Role: traces.User, Text: text, Origin: d.origin})
	edit := d.record(end, note)
	edit.Text = text
	return edit
}

// attach adds text that nobody with authority wrote. It rides on the last tool result if there is one.
func (d *draft) attach(text, note string) {
	if last := len(d.Context.Messages) - 1; last >= 0 && d.Context.Messages[last].Role == traces.ToolResult {
		d.extend(last, tagged(attachmentTag, text), note)
		return
	}
	d.say(tagged(attachmentTag, notFromUser+text), note)
}

// instruct adds text to the system prompt, which it begins if there is none.
func (d *draft) instruct(text, note string) {
	if end := instructionsEnd(d.Context.Messages); end > 0 {
		d.extend(end-1, text, note)
		return
	}
	d.splice(0, 0, note, &traces.Message{Role: traces.System, Text: text, Origin: d.origin})
	d.Edits[len(d.Edits)-1].Text = text
}

// Tags tell the model what did not come from the author of a turn.
const (
	attachmentTag = "attachment"
	harnessTag    = "harness"
	notFromUser   = "(Attached automatically; the user did not write this.)\n"
)

func tagged(tag, text string) string { return "<" + tag + ">\n" + text + "\n</" + tag + ">" }

func isInstruction(m *traces.Message) bool {
	return m.Role == traces.System || m.Role == traces.Developer
}

func isStep(m *traces.Message) bool { return m.Role == traces.Assistant && !m.Scripted }

// instructionsEnd is the index after the opening system and developer messages.
func instructionsEnd(messages []*traces.Message) int {
	end := 0
	for end < len(messages) && isInstruction(messages[end]) {
		end++
	}
	return end
}

// lastStep is the index of the step whose outcome the agent now faces, or -1. From there on the
// context is the live situation, which no condition pulls apart.
func lastStep(messages []*traces.Message) int {
	return lastIndex(messages, isStep)
}

func lastIndex(messages []*traces.Message, matches func(*traces.Message) bool) int {
	for i, m := range slices.Backward(messages) {
		if matches(m) {
			return i
		}
	}
	return -1
}

func countSteps(messages []*traces.Message) int {
	steps := 0
	for _, m := range messages {
		if isStep(m) {
			steps++
		}
	}
	return steps
}
