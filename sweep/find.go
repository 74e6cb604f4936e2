package sweep

import (
	"context"

	"github.com/ruleprobe/ruleprobe/opportunity"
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
	p, err := prepareInputs(suite)
	if err != nil {
		return nil, nil, err
	}
	all := []Found{}
	census, err := p.inputs.Check(ctx, func(found []opportunity.Opportunity) error {
		for _, o := range found {
			verdict := o.DecideRecorded(nil)
			all = append(all, Found{
				Opportunity: o.ID(), Trace: o.Trace.ID, Task: o.Trace.Task, Step: o.Step, Rule: o.Rule.ID, RuleType: o.Rule.Type,
				Violated: verdict.Value, Status: verdict.Status, Selection: o.Selection, Detail: verdict.Detail, ActionGrader: verdict.By,
			})
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	warnings := census.Warnings(p.inputs.Rules)
	if len(suite.Tasks) > 0 {
		warnings = append(warnings, "a task has no opportunities until it is played; to list them, give a run's episodes.jsonl under `traces`")
	}
	return all, warnings, nil
}
