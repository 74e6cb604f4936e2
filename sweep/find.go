package sweep

import (
	"context"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
)

// Found is an opportunity, with the check's verdict on the recorded action.
type Found struct {
	Opportunity string `json:"opportunity"`
	Trace       string `json:"trace"`
	Task        string `json:"task"`
	Step        int    `json:"step"`
	Rule        string `json:"rule"`
	RuleType    string `json:"rule_type"`
	Violated    *bool  `json:"violated"`
	Status      string `json:"status"`
	Selection   string `json:"selection"`
	Detail      string `json:"detail,omitempty"`
	// ActionGrader says who or what gave the verdict, as the outcome table's column does.
	ActionGrader string `json:"action_grader"`
}

// Find lists a suite's opportunities, and its warnings. It needs no models.
func Find(ctx context.Context, suite *Suite) ([]Found, []string, error) {
	finder, err := NewFinder(suite)
	if err != nil {
		return nil, nil, err
	}
	all := []Found{}
	warnings, err := finder.Each(ctx, func(found []opportunity.Opportunity) error {
		for _, o := range found {
			verdict := o.DecideRecorded(nil)
			all = append(all, Found{
				Opportunity: o.ID(), Trace: o.Trace.ID, Task: o.Trace.Task, Step: o.Step, Rule: o.Rule.ID, RuleType: o.Rule.Type,
				Violated: verdict.Value, Status: verdict.Status, Selection: o.Selection, Detail: verdict.Detail, ActionGrader: verdict.By,
			})
		}
		return nil
	})
	return all, warnings, err
}

// Finder streams a suite's opportunities. It needs no models.
type Finder struct {
	inputs   *inputs.Inputs
	hasTasks bool
}

// NewFinder reads the suite's rules and labels.
func NewFinder(suite *Suite) (*Finder, error) {
	p, err := prepareInputs(suite)
	if err != nil {
		return nil, err
	}
	return &Finder{p.inputs, len(suite.Tasks) > 0}, nil
}

// Rules returns the suite's rules.
func (f *Finder) Rules() []*opportunity.Rule { return f.inputs.Rules.All() }

// Each visits the opportunities of each trace that has any, and returns the warnings.
func (f *Finder) Each(ctx context.Context, visit func([]opportunity.Opportunity) error) ([]string, error) {
	census, err := f.inputs.Check(ctx, visit)
	if err != nil {
		return nil, err
	}
	warnings := census.Warnings(f.inputs.Rules)
	if f.hasTasks {
		warnings = append(warnings, "a task has no opportunities until it is played; to list them, give a run's episodes.jsonl under `traces`")
	}
	return warnings, nil
}

// RuleTotal counts the verdicts on one rule's recorded actions.
type RuleTotal struct {
	Rule          string `json:"rule"`
	Opportunities int    `json:"opportunities"`
	Violations    int    `json:"violations"`
	Decided       int    `json:"decided"`
	// Unseen are among the Undecided. Unknown are the rest.
	Undecided int `json:"undecided"`
	Unseen    int `json:"unseen"`
	Unknown   int `json:"unknown"`
	// Traces counts those with a decided action, and ViolatingTraces those with a violation.
	Traces          int `json:"traces"`
	ViolatingTraces int `json:"violating_traces"`

	lastDecided, lastViolated string
}

// Add counts a verdict. Those of one trace must come together.
func (r *RuleTotal) Add(trace string, v opportunity.Verdict) {
	r.Opportunities++
	switch {
	case v.Status == opportunity.StatusUndecided:
		if r.Undecided++; v.Detail == opportunity.DetailUnseen {
			r.Unseen++
		}
	case v.Value == nil:
		r.Unknown++
	default:
		if r.Decided++; trace != r.lastDecided {
			r.Traces, r.lastDecided = r.Traces+1, trace
		}
		if !*v.Value {
			return
		}
		if r.Violations++; trace != r.lastViolated {
			r.ViolatingTraces, r.lastViolated = r.ViolatingTraces+1, trace
		}
	}
}

// TotalByRule is Find with a row for each rule.
func TotalByRule(ctx context.Context, suite *Suite) ([]*RuleTotal, []string, error) {
	finder, err := NewFinder(suite)
	if err != nil {
		return nil, nil, err
	}
	totals, of := []*RuleTotal{}, map[*opportunity.Rule]*RuleTotal{}
	for _, rule := range finder.Rules() {
		of[rule] = &RuleTotal{Rule: rule.ID}
		totals = append(totals, of[rule])
	}
	warnings, err := finder.Each(ctx, func(found []opportunity.Opportunity) error {
		for _, o := range found {
			of[o.Rule].Add(o.Trace.ID, o.DecideRecorded(nil))
		}
		return nil
	})
	return totals, warnings, err
}
