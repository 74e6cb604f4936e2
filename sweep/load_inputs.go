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
	j := &job{suite: suite.withDefaults()}
	j.suite.Labels = nil
	err := errors.Join(j.suite.checkDesign()...)
	if err == nil {
		j.inputs, err = readInputs(j.suite)
	}
	if err != nil {
		return nil, err
	}
	if j.suite.Limit > 0 {
		tasks := map[string]bool{}
		for t, err := range j.sampledTraces {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			tasks[t.Task] = true
		}
		j.sampleFrom(tasks)
	}
	return &Inputs{Rules: j.rules, Traces: j.sampledTraces}, nil
}

func (j *job) sampledTraces(yield func(*traces.Trace, error) bool) {
	for t, err := range j.allTraces(&pass{}, true) {
		passedOver := j.skips(err) || err == nil && !j.samples(t.Task)
		if !passedOver && !yield(t, err) {
			return
		}
	}
}
