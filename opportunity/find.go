package opportunity

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/conduct"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Find lists a trace's opportunities by step, and then in the order of the rules. They come from the
// rules' predicates, from the trace's own labels and from the side labels.
func (rs *Rules) Find(t *traces.Trace, side []traces.Label) ([]Opportunity, error) {
	labels, err := rs.placeLabels(t, slices.Concat(t.Labels, side))
	if err != nil {
		return nil, err
	}
	var frames []frame
	for _, rule := range rs.list {
		if rule.from != nil || rule.when != nil || labels[rule] != nil {
			frames = append(frames, frame{rule: rule, open: rule.from == nil})
		}
	}
	timeline := predicate.NewTimeline(t, t.Messages, rs.tools)
	var found []Opportunity
	for step := 1; step <= t.Steps()+1; step++ {
		moment := &predicate.Moment{Timeline: timeline, Length: len(t.History(step)), Step: step}
		for i := range frames {
			f := &frames[i]
			for ; f.seen < moment.Length; f.seen++ {
				f.see(timeline.Event(f.seen))
			}
			o := Opportunity{Trace: t, Step: step, Rule: f.rule, Opener: f.opener, timeline: timeline}
			happened := step <= t.Steps()
			if happened {
				o.Selection, o.Fault = f.selects(moment)
			}
			if label, labelled := labels[f.rule][step]; labelled {
				o.applyLabel(label, happened)
			}
			if o.Selection != "" {
				found = append(found, o)
			}
		}
	}
	return found, nil
}

// applyLabel leaves the selection to the rule if that would have found the opportunity anyway.
func (o *Opportunity) applyLabel(label traces.Label, happened bool) {
	o.Violated = label.Violated
	if o.Selection == SelectedByRule && o.Fault == nil {
		return
	}
	o.Selection, o.Fault = SelectedWithHindsight, nil
	if label.Blind || !happened {
		o.Selection = SelectedBlind
	}
}

// placeLabels checks and merges labels, and returns them by rule and step.
func (rs *Rules) placeLabels(t *traces.Trace, labels []traces.Label) (map[*Rule]map[int]traces.Label, error) {
	type place struct {
		rule *Rule
		step int
	}
	var order []place
	var mistakes []error
	grouped := map[place][]traces.Label{}
	for _, label := range labels {
		if label.Source.File == "" {
			label.Source = t.Source
		}
		if err := rs.checkLabel(t, label); err != nil {
			mistakes = append(mistakes, mistake.At(label.Source.File, label.Source.Line, "label on trace %q: %w", t.ID, err))
			continue
		}
		at := place{rs.byID[label.Rule], label.Step}
		if grouped[at] = append(grouped[at], label); len(grouped[at]) == 1 {
			order = append(order, at)
		}
	}
	placed := map[*Rule]map[int]traces.Label{}
	for _, at := range order {
		merged, err := mergeLabels(grouped[at])
		if placed[at.rule] == nil {
			placed[at.rule] = map[int]traces.Label{}
		}
		placed[at.rule][at.step], mistakes = merged, append(mistakes, err)
	}
	return placed, errors.Join(mistakes...)
}

func (rs *Rules) checkLabel(t *traces.Trace, label traces.Label) error {
	switch next := t.Steps() + 1; {
	case rs.byID[label.Rule] == nil:
		return fmt.Errorf("no rule has the id %q%s", label.Rule, mistake.Suggest(label.Rule, rs.ids()))
	case label.Step < 1 || label.Step > next:
		return fmt.Errorf("there is no step %d; a label may name steps 1 to %d, the one after the trace's last", label.Step, next)
	case label.Step == next && label.Violated != nil:
		return fmt.Errorf("step %d has not happened, so it cannot have a verdict in `violated`", next)
	case len(t.Messages) == 0:
		return errors.New("the trace has no messages")
	}
	return nil
}

// frame follows the span in which a rule is in force. After `from` or `until` has failed it may be open or
// closed, and fault says why, until a later message settles it.
type frame struct {
	rule   *Rule
	seen   int
	open   bool
	fault  error
	opener *traces.Message
}

// see takes the next message. If both `from` and `until` hold on it, the frame is closed.
func (f *frame) see(e *conduct.Event) {
	if f.rule.from != nil && (!f.open || f.fault != nil) {
		if opens, err := f.rule.from.OnMessage(e); opens {
			f.open, f.fault, f.opener = true, nil, e.Message
		} else if err != nil && f.fault == nil {
			f.open, f.fault = true, fmt.Errorf("from, on message %d: %w", e.Index+1, err)
		}
	}
	if f.rule.until != nil && f.open {
		if closes, err := f.rule.until.OnMessage(e); closes {
			f.open, f.fault, f.opener = false, nil, nil
		} else if err != nil && f.fault == nil {
			f.fault = fmt.Errorf("until, on message %d: %w", e.Index+1, err)
		}
	}
}

// selects returns SelectedByRule if the step is an opportunity or, with an error, may be one.
func (f *frame) selects(moment *predicate.Moment) (selection string, fault error) {
	if !f.open || f.rule.from == nil && f.rule.when == nil {
		return "", nil
	}
	if f.rule.when != nil {
		if holds, err := f.rule.when.At(moment); err != nil {
			return SelectedByRule, fmt.Errorf("when: %w", err)
		} else if !holds {
			return "", nil
		}
	}
	return SelectedByRule, f.fault
}
