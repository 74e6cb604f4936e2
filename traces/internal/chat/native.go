package chat

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// readNative reads the keys that only the native format has. People type these, so they are read strictly.
func (r *record) readNative(f *draft.File, t *draft.Trace) error {
	for i, text := range r.Labels {
		label, err := readLabel(text)
		if err != nil {
			return draft.Inside(fmt.Sprint("opportunity ", i+1), err)
		}
		t.Labels = append(t.Labels, label)
	}
	for i, text := range r.Script {
		entry, err := readScriptEntry(text, t.Script)
		if err != nil {
			return draft.Inside(fmt.Sprint("script entry ", i+1), err)
		}
		t.Script = append(t.Script, entry)
	}
	t.Exact = t.Exact || r.Exact
	if !draft.Members(r.Inputs).Has("step") {
		return nil
	}
	inputs, err := draft.Decode[[]draft.Raw](r.Inputs)
	if err != nil {
		return draft.Inside("inputs", err)
	}
	var steps []int
	for i, m := range t.Messages {
		if m.IsStep() {
			steps = append(steps, i)
		}
	}
	steps, t.Inputs = append(steps, len(t.Messages)), nil
	for i, text := range inputs {
		if err := addInput(f, t, steps, text); err != nil {
			return draft.Inside(fmt.Sprint("input ", i+1), err)
		}
	}
	return nil
}

func strictly[T any](text draft.Raw, keys ...string) (value T, err error) {
	for _, key := range slices.Sorted(maps.Keys(draft.Members(text))) {
		if !slices.Contains(keys, key) {
			return value, fmt.Errorf("unknown key %.60q%s", key, mistake.Choices(key, keys))
		}
	}
	return draft.Decode[T](text)
}

func readLabel(text draft.Raw) (draft.Label, error) {
	label, err := strictly[struct {
		Rule     draft.Text    `json:"rule"`
		Step     draft.Int     `json:"step"`
		Violated draft.Verdict `json:"violated"`
		Rater    draft.Text    `json:"rater"`
		Note     draft.Text    `json:"note"`
		Blind    draft.Verdict `json:"blind"`
	}](text, "rule", "step", "violated", "rater", "note", "blind")
	if err == nil && (label.Rule == "" || label.Step < 1) {
		err = errors.New(`it needs a "rule", and a "step" counted from 1`)
	}
	return draft.Label{
		Rule: string(label.Rule), Step: int(label.Step), Violated: label.Violated.Value,
		Rater: string(label.Rater), Note: string(label.Note), Blind: label.Blind.True(),
	}, err
}

func readScriptEntry(text draft.Raw, earlier []draft.ScriptEntry) (draft.ScriptEntry, error) {
	entry, err := strictly[draft.ScriptEntry](text, "tool", "match", "when", "set", "reply", "failed")
	if err != nil {
		return entry, err
	}
	if entry.Tool == "" || entry.Reply == nil {
		return entry, errors.New(`it needs a "tool" and a "reply"`)
	}
	isDefault := func(e draft.ScriptEntry) bool { return e.Tool == entry.Tool && e.Match == "" && len(e.When) == 0 }
	if isDefault(entry) && slices.ContainsFunc(earlier, isDefault) {
		return entry, fmt.Errorf("the tool %q already has a default reply", entry.Tool)
	}
	if _, err := regexp.Compile(entry.Match); err != nil {
		return entry, fmt.Errorf("match: %w", err)
	}
	return entry, nil
}

// addInput is given the index in the history of each step, and of the step after the last.
func addInput(f *draft.File, t *draft.Trace, steps []int, text draft.Raw) error {
	written, err := strictly[struct {
		Step     draft.Int   `json:"step"`
		Messages []draft.Raw `json:"messages"`
		Tools    draft.Raw   `json:"tools"`
		Exact    bool        `json:"exact"`
		Lineage  []draft.Raw `json:"lineage"`
	}](text, "step", "messages", "tools", "exact", "lineage")
	if err != nil {
		return err
	}
	input := draft.Input{Step: int(written.Step), Exact: written.Exact}
	if input.Step < 1 || input.Step > len(steps) {
		return fmt.Errorf("the trace has no step %d", input.Step)
	}
	if input.Tools, err = f.Tools(written.Tools); err != nil {
		return err
	}
	past := t.Messages[:steps[input.Step-1]]
	if input.Messages, err = listed(written.Messages, past, input.Step); err != nil {
		return err
	}
	if written.Lineage != nil {
		if input.Lineage, err = listed(written.Lineage, past, input.Step); err != nil {
			return draft.Inside("lineage", err)
		}
	}
	t.Inputs = append(t.Inputs, input)
	return nil
}

// listed reads whole messages, and ranges of those before a step.
func listed(items []draft.Raw, past []*draft.Message, step int) ([]*draft.Message, error) {
	all := []*draft.Message{}
	for _, item := range items {
		if item.Kind() == '[' {
			span, err := draft.Decode[[2]int](item)
			if err != nil || span[0] < 0 || span[0] > span[1] || span[1] > len(past) {
				return nil, fmt.Errorf("%.60s is not a range of the %d messages before step %d", []byte(item), len(past), step)
			}
			if all = append(all, past[span[0]:span[1]]...); len(all) > 2*len(past)+len(items) {
				return nil, errors.New("its ranges repeat the history more than twice")
			}
			continue
		}
		message, err := draft.Decode[Message](item)
		if err != nil {
			return nil, err
		}
		messages, err := message.Drafts("")
		if err != nil {
			return nil, err
		}
		all = append(all, messages...)
	}
	return all, nil
}
