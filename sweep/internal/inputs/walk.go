package inputs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Visit receives the opportunities of one trace, of which there is at least one.
type Visit func([]opportunity.Opportunity) error

// ErrEnough ends a walk early without a failure.
var ErrEnough = errors.New("the walk has gone far enough")

// Census is what a checking walk learns of the inputs as a whole.
type Census struct {
	ids        []string
	matched    map[string]int
	skipped    []error
	faults     int
	firstFault error
	ofLabels   []string
	pass       pass
}

func (in *Inputs) allTraces(p *pass, checkIDs bool) iter.Seq2[*traces.Trace, error] {
	return func(yield func(*traces.Trace, error) bool) {
		var ids traces.IDs
		for t, err := range in.stream(p) {
			if err == nil && checkIDs {
				err = ids.Add(t)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

func (in *Inputs) skips(err error) bool {
	return in.spec.SkipBad && errors.Is(err, mistake.ErrBadInput)
}

// Walk streams the opportunities of the tasks that are kept.
func (in *Inputs) Walk(ctx context.Context, each Visit) error { return in.walkInto(ctx, nil, each) }

// Check is Walk, and also finds the mistakes that show only across traces.
func (in *Inputs) Check(ctx context.Context, each Visit) (*Census, error) {
	c := &Census{matched: map[string]int{}, ofLabels: in.labelWarnings}
	in.noteTasks(c)
	if err := in.walkInto(ctx, c, each); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.pass.unusedSystem, in.noteSideFiles(&c.pass)); err != nil {
		return nil, err
	}
	// A label's trace may be among the skipped ones.
	err := in.Labels.Unmatched(c.ids)
	if err != nil && len(c.skipped) == 0 {
		return nil, err
	}
	return c, nil
}

func (in *Inputs) walkInto(ctx context.Context, c *Census, each Visit) error {
	p := &pass{}
	if c != nil {
		p = &c.pass
	}
	// Every pass must skip the same duplicates; without SkipBad, the checking pass has ruled them out.
	for t, err := range in.allTraces(p, c != nil || in.spec.SkipBad) {
		if in.skips(err) {
			if c != nil {
				c.skipped = append(c.skipped, err)
			}
			continue
		}
		if err == nil {
			err = cmp.Or(ctx.Err(), in.walkTrace(t, c, each))
		}
		if errors.Is(err, ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (in *Inputs) walkTrace(t *traces.Trace, c *Census, each Visit) error {
	wanted := in.Keeps(t.Task)
	if c == nil && !wanted {
		return nil
	}
	found, err := in.Rules.Find(t, in.Labels)
	if c != nil {
		c.note(t, found)
	}
	if err != nil || !wanted || len(found) == 0 {
		return err
	}
	return each(found)
}

func (c *Census) note(t *traces.Trace, found []opportunity.Opportunity) {
	c.ids = append(c.ids, t.ID)
	for _, o := range found {
		if c.matched[o.Rule.ID]++; o.Err != nil {
			c.faults++
			c.firstFault = cmp.Or(c.firstFault, fmt.Errorf("%s: %w", o.ID(), o.Err))
		}
	}
}

// Skipped counts the trace records that were passed over as damaged.
func (c *Census) Skipped() int { return len(c.skipped) }

func (c *Census) Warnings(rules *opportunity.Rules) (warnings []string) {
	warnings = slices.Concat(c.ofLabels, c.pass.Warnings())
	if len(c.skipped) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s skipped as damaged, with any labels on them; the first: %v", plural.Count(len(c.skipped), "trace record"), c.skipped[0]))
	}
	if c.faults > 0 {
		warnings = append(warnings, fmt.Sprintf("a predicate failed at %s, whose verdicts are null; the first: %v", plural.Count(c.faults, "step"), c.firstFault))
	}
	successors := map[string]bool{}
	for _, rule := range rules.All() {
		for _, change := range []*opportunity.Announcement{rule.PhaseChange, rule.Exception} {
			if change != nil {
				successors[change.Then] = true
			}
		}
	}
	for _, rule := range rules.All() {
		if c.matched[rule.ID] == 0 && !successors[rule.ID] {
			warnings = append(warnings, fmt.Sprintf("%s:%d: rule %q matches no step of any trace", rule.Source.File, rule.Source.Line, rule.ID))
		}
	}
	return warnings
}

// Traces streams those of the tasks that are kept.
func (in *Inputs) Traces(yield func(*traces.Trace, error) bool) {
	for t, err := range in.allTraces(&pass{}, true) {
		passedOver := in.skips(err) || err == nil && !in.Keeps(t.Task)
		if !passedOver && !yield(t, err) {
			return
		}
	}
}
