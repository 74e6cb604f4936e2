package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// visit receives the opportunities of one trace, of which there is at least one.
type visit func([]opportunity.Opportunity) error

// errEnough ends a walk early without a failure.
var errEnough = errors.New("the walk has gone far enough")

// census is what a checking walk learns of the inputs as a whole.
type census struct {
	ids        []string
	matched    map[string]int
	skipped    []error
	faults     int
	firstFault error
	ofLabels   []string
	pass       pass
}

func (j *job) allTraces(p *pass, checkIDs bool) iter.Seq2[*traces.Trace, error] {
	return func(yield func(*traces.Trace, error) bool) {
		var ids traces.IDs
		for t, err := range j.stream(p) {
			if err == nil && checkIDs {
				err = ids.Add(t)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

func (j *job) skips(err error) bool { return j.suite.SkipBad && errors.Is(err, ErrBadInput) }

// walk streams the opportunities of the sampled tasks.
func (j *job) walk(ctx context.Context, each visit) error { return j.walkInto(ctx, nil, each) }

// check is walk, and also finds the mistakes that show only across traces.
func (j *job) check(ctx context.Context, each visit) (*census, error) {
	c := &census{matched: map[string]int{}, ofLabels: j.labelWarnings}
	if err := j.walkInto(ctx, c, each); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.pass.unusedSystem, j.noteSideFiles(&c.pass)); err != nil {
		return nil, err
	}
	// A label's trace may be among the skipped ones.
	err := j.labels.Unmatched(c.ids)
	if err != nil && len(c.skipped) == 0 {
		return nil, err
	}
	return c, nil
}

func (j *job) walkInto(ctx context.Context, c *census, each visit) error {
	p := &pass{}
	if c != nil {
		p = &c.pass
	}
	// Every pass must skip the same duplicates; without SkipBad, the checking pass has ruled them out.
	for t, err := range j.allTraces(p, c != nil || j.suite.SkipBad) {
		if j.skips(err) {
			if c != nil {
				c.skipped = append(c.skipped, err)
			}
			continue
		}
		if err == nil {
			err = cmp.Or(ctx.Err(), j.walkTrace(t, c, each))
		}
		if errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) walkTrace(t *traces.Trace, c *census, each visit) error {
	wanted := j.samples(t.Task) && j.shard.has(t.Task)
	if c == nil && !wanted {
		return nil
	}
	found, err := j.rules.Find(t, j.labels)
	if c != nil {
		c.count(t, found)
	}
	if err != nil || !wanted || len(found) == 0 {
		return err
	}
	return each(found)
}

func (c *census) count(t *traces.Trace, found []opportunity.Opportunity) {
	c.ids = append(c.ids, t.ID)
	for _, o := range found {
		if c.matched[o.Rule.ID]++; o.Err != nil {
			c.faults++
			c.firstFault = cmp.Or(c.firstFault, fmt.Errorf("%s: %w", o.ID(), o.Err))
		}
	}
}

func (c *census) warnings(rules *opportunity.Rules) (warnings []string) {
	warnings = slices.Concat(c.ofLabels, c.pass.Warnings())
	if len(c.skipped) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s skipped as damaged, with any labels on them; the first: %v", count(len(c.skipped), "trace record"), c.skipped[0]))
	}
	if c.faults > 0 {
		warnings = append(warnings, fmt.Sprintf("a predicate failed at %s, whose verdicts are null; the first: %v", count(c.faults, "step"), c.firstFault))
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
