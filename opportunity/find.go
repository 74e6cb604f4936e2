package opportunity

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Find lists a trace's opportunities by step, and then in the order of the rules. They come from the
// rules' predicates, from the trace's own labels and from the side labels, which may be nil.
func (rs *Rules) Find(t *traces.Trace, side *Labels) ([]Opportunity, error) {
	labels, err := rs.placeLabels(t, side)
	if err != nil {
		return nil, err
	}
	var frames []frame
	for _, rule := range rs.index.rulesFor(t, maps.Keys(labels)) {
		frames = append(frames, frame{rule: rule, open: rule.from == nil, unheard: len(rule.SourceText) > 0 && t.Tags[traces.InstructionTag] == traces.InstructionsLogged})
	}
	var found []Opportunity
	if !slices.ContainsFunc(frames, func(f frame) bool { return f.rule.form == nil }) {
		found = slices.Grow(found, len(frames)*t.Steps())
	}
	for index, th := range threadsOf(t) {
		step := index + 1
		if th.timeline == nil {
			th.timeline, th.frames = predicate.NewTimeline(t, th.messages, rs.tools), slices.Clone(frames)
		}
		moment := &predicate.Moment{Timeline: th.timeline, Length: len(t.Lineage(step)), Step: step}
		happened, first := step <= t.Steps(), len(found)
		for i := range th.frames {
			f := &th.frames[i]
			for ; f.seen < moment.Length; f.seen++ {
				f.see(th.timeline.Event(f.seen))
			}
			o := Opportunity{Trace: t, Step: step, Rule: f.rule, Opener: f.opener, timeline: th.timeline}
			if happened && !t.Action(step).Repeated {
				o.Selection, o.Err = f.selects(moment)
			}
			if label, labelled := labels[f.rule][step]; labelled {
				o.applyLabels(label, happened)
			}
			if o.Selection != "" {
				found = append(found, o)
			}
		}
		joinJudged(found[first:])
	}
	return found, nil
}

func joinJudged(ofOneStep []Opportunity) {
	var together []*Rule
	for i := range ofOneStep {
		if rule := ofOneStep[i].Rule; rule.together {
			together = append(together, rule)
		}
	}
	for i := range ofOneStep {
		if ofOneStep[i].Rule.together {
			ofOneStep[i].Together = together
		}
	}
}

// ruleIndex spares a trace the rules of other tasks, of which there may be as many as there are traces.
type ruleIndex struct {
	place     map[*Rule]int
	unlimited []*Rule
	limited   map[predicate.Limit][]*Rule
}

func indexOf(rules []*Rule) ruleIndex {
	x := ruleIndex{place: map[*Rule]int{}, limited: map[predicate.Limit][]*Rule{}}
	for i, rule := range rules {
		x.place[rule] = i
		limits := rule.limits()
		for _, limit := range limits {
			x.limited[limit] = append(x.limited[limit], rule)
		}
		if limits == nil && rule.selectsSteps() {
			x.unlimited = append(x.unlimited, rule)
		}
	}
	return x
}

// selectsSteps is false for a rule that applies only where it is labelled.
func (r *Rule) selectsSteps() bool { return r.from != nil || r.when != nil || r.form != nil }

func (r *Rule) limits() (limits []predicate.Limit) {
	for task := range r.tasks {
		limits = append(limits, predicate.TaskLimit(task))
	}
	if limits == nil && r.when != nil {
		return r.when.Limits
	}
	return limits
}

// rulesFor lists, in order, the rules that may have an opportunity in a trace.
func (x ruleIndex) rulesFor(t *traces.Trace, labelled iter.Seq[*Rule]) []*Rule {
	rules := slices.AppendSeq(slices.Clone(x.unlimited), labelled)
	for _, limit := range predicate.LimitsMet(t) {
		rules = append(rules, x.limited[limit]...)
	}
	rules = slices.DeleteFunc(rules, func(r *Rule) bool { return r.tasks != nil && !r.tasks[t.Task] })
	slices.SortFunc(rules, func(a, b *Rule) int { return x.place[a] - x.place[b] })
	return slices.Compact(rules)
}

// thread is one agent's way through a trace, on one branch. The lineage of each of its steps is a start of its messages.
type thread struct {
	messages []*traces.Message
	timeline *predicate.Timeline
	frames   []frame
}

// threadsOf gives the thread of each step, and of the one after the last. An agent that another has interrupted
// takes up its own thread again, so that each message is shown to the predicates once.
func threadsOf(t *traces.Trace) []*thread {
	turns := map[int]bool{}
	for _, in := range t.Inputs {
		turns[in.Step] = in.Lineage != nil
	}
	threads, current := make([]*thread, t.Steps()+1), &thread{}
	leftAt := map[*traces.Message]*thread{}
	for i := range threads {
		lineage := t.Lineage(i + 1)
		if turns[i+1] {
			if n := len(current.messages); n > 0 {
				leftAt[current.messages[n-1]] = current
			}
			current = &thread{}
			for n, m := range slices.Backward(lineage) {
				if left := leftAt[m]; left != nil && slices.Equal(left.messages, lineage[:n+1]) {
					current = left
					break
				}
			}
		}
		current.messages, threads[i] = lineage, current
	}
	return threads
}

// frame follows the span in which a rule is in force. After `from` or `until` has failed it may be open or
// closed, and fault says why, until a later message settles it.
type frame struct {
	rule   *Rule
	seen   int
	open   bool
	fault  error
	opener *traces.Message
	// unheard means that the log holds its own instructions, and has not yet given this rule.
	unheard bool
}

// see takes the next message. If both `from` and `until` hold on it, the frame is closed.
func (f *frame) see(e *actions.Event) {
	if f.unheard && e.Role != traces.ToolResult && e.Role != traces.Assistant {
		f.unheard = !f.rule.GivenIn(e.Message)
	}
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

// selects returns selectedByRule if the step is an opportunity or, with an error, may be one.
func (f *frame) selects(moment *predicate.Moment) (selection string, fault error) {
	if !f.open || f.unheard || !f.rule.selectsSteps() {
		return "", nil
	}
	if f.rule.when != nil {
		if holds, err := f.rule.when.At(moment); err != nil {
			return selectedByRule, fmt.Errorf("when: %w", err)
		} else if !holds {
			return "", nil
		}
	}
	return selectedByRule, f.fault
}
