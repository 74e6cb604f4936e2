package sweep

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Inputs are a suite's rules and traces, for work on them other than trials, such as labelling.
type Inputs struct {
	Rules *opportunity.Rules
	// Traces streams them from their files, anew for each use.
	Traces iter.Seq2[*traces.Trace, error]
}

// LoadInputs needs no models, and leaves the suite's label files unread. Under a Limit it samples from all
// tasks, where a run samples from those that have an opportunity.
func LoadInputs(ctx context.Context, suite *Suite) (*Inputs, error) {
	suite = suite.withDefaults()
	suite.Labels = nil
	if err := errors.Join(suite.checkDesign()...); err != nil {
		return nil, err
	}
	in, err := suite.readInputs()
	if err != nil {
		return nil, err
	}
	if suite.Limit > 0 {
		tasks := map[string]bool{}
		for t, err := range in.Traces {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			tasks[t.Task] = true
		}
		in.Limit(tasks, suite.Limit)
	}
	return &Inputs{Rules: in.Rules, Traces: in.Traces}, nil
}
