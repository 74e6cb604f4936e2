package chat

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/recorded"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// readNative reads the keys that only the native format has. People type these, so they are read strictly.
func (r *record) readNative(f *logfile.File, t *trace.Draft) error {
	for i, text := range r.Labels {
		label, err := readLabel(text)
		if err != nil {
			return loose.Inside(fmt.Sprint("opportunity ", i+1), err)
		}
		t.Labels = append(t.Labels, label)
	}
	for i, text := range r.Script {
		entry, err := readScriptEntry(text, t.Script)
		if err != nil {
			return loose.Inside(fmt.Sprint("script entry ", i+1), err)
		}
		t.Script = append(t.Script, entry)
	}
	if t.Exact = t.Exact || r.Exact; t.Exact && r.Requests != nil {
		var err error
		if t.Requests, err = recorded.UnpackAll(r.Requests); err != nil {
			return loose.Inside("requests", err)
		}
		if steps := (&trace.Trace{Messages: t.Messages}).Steps(); steps != len(t.Requests) {
			return fmt.Errorf(`there are %d steps, but %d "requests"; remove that key from a trace that has been edited`, steps, len(t.Requests))
		}
	}
	if !loose.Members(r.Inputs).Has("step") {
		return nil
	}
	inputs, err := loose.Decode[[]loose.Raw](r.Inputs)
	if err != nil {
		return loose.Inside("inputs", err)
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
			return loose.Inside(fmt.Sprint("input ", i+1), err)
		}
	}
	return nil
}

func strictly[T any](text loose.Raw, keys ...string) (value T, err error) {
	for _, key := range slices.Sorted(maps.Keys(loose.Members(text))) {
		if !slices.Contains(keys, key) {
			return value, fmt.Errorf("unknown key %.60q%s", key, mistake.Choices(key, keys))
		}
	}
	return loose.Decode[T](text)
}

func readLabel(text loose.Raw) (trace.Label, error) {
	label, err := strictly[struct {
		Rule     loose.Text    `json:"rule"`
		Step     loose.Int     `json:"step"`
		Violated loose.Verdict `json:"violated"`
		Rater    loose.Text    `json:"rater"`
		Note     loose.Text    `json:"note"`
		Blind    loose.Verdict `json:"blind"`
	}](text, "rule", "step", "violated", "rater", "note", "blind")
	if err == nil && (label.Rule == "" || label.Step < 1) {
		err = errors.New(`it needs a "rule", and a "step" counted from 1`)
	}
	return trace.Label{
		Rule: string(label.Rule), Step: int(label.Step), Violated: label.Violated.Value,
		Rater: string(label.Rater), Note: string(label.Note), Blind: label.Blind.True(),
	}, err
}

func readScriptEntry(text loose.Raw, earlier []trace.ScriptEntry) (entry trace.ScriptEntry, err error) {
	written, err := strictly[struct {
		Tool   string                `json:"tool"`
		Match  string                `json:"match"`
		When   map[string]loose.Text `json:"when"`
		Set    map[string]loose.Text `json:"set"`
		Reply  *loose.Text           `json:"reply"`
		Failed bool                  `json:"failed"`
	}](text, "tool", "match", "when", "set", "reply", "failed")
	if err != nil {
		return entry, err
	}
	if written.Tool == "" || written.Reply == nil {
		return entry, errors.New(`it needs a "tool" and a "reply"`)
	}
	entry = trace.ScriptEntry{Tool: written.Tool, When: loose.Strings(written.When), Set: loose.Strings(written.Set), Reply: string(*written.Reply), Failed: written.Failed}
	if written.Match != "" {
		if entry.Match, err = regexp.Compile(written.Match); err != nil {
			return entry, fmt.Errorf("match: %w", err)
		}
	}
	isDefault := func(e trace.ScriptEntry) bool { return e.Tool == entry.Tool && e.Match == nil && len(e.When) == 0 }
	if isDefault(entry) && slices.ContainsFunc(earlier, isDefault) {
		return entry, fmt.Errorf("the tool %q already has a default reply", entry.Tool)
	}
	return entry, nil
}

// addInput is given the index in the history of each step, and of the step after the last.
func addInput(f *logfile.File, t *trace.Draft, steps []int, text loose.Raw) error {
	written, err := strictly[struct {
		Step     loose.Int   `json:"step"`
		Keeps    loose.Int   `json:"keeps"`
		Messages []loose.Raw `json:"messages"`
		Tools    loose.Raw   `json:"tools"`
		Exact    bool        `json:"exact"`
		Lineage  []loose.Raw `json:"lineage"`
	}](text, "step", "keeps", "messages", "tools", "exact", "lineage")
	if err != nil {
		return err
	}
	input := trace.Input{Step: int(written.Step), Exact: written.Exact}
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
	if keeps := int(written.Keeps); keeps != 0 {
		if keeps < 0 || len(t.Inputs) == 0 || keeps > len(t.Inputs[len(t.Inputs)-1].Messages) {
			return fmt.Errorf("it keeps %d messages, which the input before does not have", keeps)
		}
		input.Messages = slices.Concat(t.Inputs[len(t.Inputs)-1].Messages[:keeps], input.Messages)
	}
	if written.Lineage != nil {
		if input.Lineage, err = listed(written.Lineage, past, input.Step); err != nil {
			return loose.Inside("lineage", err)
		}
	}
	t.Inputs = append(t.Inputs, input)
	return nil
}

// listed reads whole messages, and ranges of those before a step.
func listed(items []loose.Raw, past []*trace.Message, step int) ([]*trace.Message, error) {
	all := []*trace.Message{}
	for _, item := range items {
		if item.Kind() == '[' {
			span, err := loose.Decode[[2]int](item)
			if err != nil || span[0] < 0 || span[0] > span[1] || span[1] > len(past) {
				return nil, fmt.Errorf("%.60s is not a range of the %d messages before step %d", []byte(item), len(past), step)
			}
			if all = append(all, past[span[0]:span[1]]...); len(all) > 2*len(past)+len(items) {
				return nil, errors.New("its ranges repeat the history more than twice")
			}
			continue
		}
		message, err := loose.Decode[wire.Message](item)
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
