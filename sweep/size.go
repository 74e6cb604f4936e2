package sweep

import (
	"context"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/sizing"
	"github.com/ruleprobe/ruleprobe/sweep/internal/plan"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// SizeOptions say what a run is to be sized for.
type SizeOptions struct {
	// Margin is the gate's, and Budget the most that one run may cost, or 0.
	Margin, Budget float64
	// Pilots are one earlier run of the suite, or two. Without any, the variation is assumed.
	Pilots []*scoring.Table
	// Batch takes the prices of batch jobs.
	Batch bool
}

// Size gives the tasks and samples that a gate on the suite needs, and their cost. It calls no model.
func Size(ctx context.Context, suite *Suite, o SizeOptions) (*sizing.Result, error) {
	whole := *suite.withDefaults()
	samples := whole.Samples
	whole.Limit, whole.Samples = 0, 1
	planned, err := Estimate(ctx, &whole, Options{Batch: o.Batch})
	if err == nil {
		err = (*plan.Plan)(planned).CheckMeasures()
	}
	if err != nil {
		return nil, err
	}
	tasks := float64(planned.Tasks)
	request := sizing.Request{Margin: o.Margin, Budget: o.Budget, Tasks: planned.Tasks, Limit: suite.Limit, Samples: samples, Calls: float64(planned.Calls) / tasks}
	if planned.Cost != nil {
		request.Cost = new(*planned.Cost / tasks)
	}
	if len(o.Pilots) == 0 {
		shape, err := shapeOf(ctx, &whole)
		if err != nil {
			return nil, err
		}
		o.Pilots = []*scoring.Table{shape}
	}
	return sizing.Size(o.Pilots, request)
}

// shapeOf has a row without verdicts for each trial.
func shapeOf(ctx context.Context, suite *Suite) (*scoring.Table, error) {
	p, err := prepare(suite)
	if err != nil {
		return nil, err
	}
	var rows []scoring.Outcome
	err = p.design.Each(ctx, p.inputs, func(t *trials.Trial) error {
		o := t.Opportunity
		rows = append(rows, scoring.Outcome{
			Task: o.Trace.Task, Trace: o.Trace.ID, Opportunity: t.ID.Opportunity, Rule: o.Rule.ID, ProbeStyle: t.Scene.Rule.Probe.Style,
			Model: t.ID.Model, Condition: t.ID.Condition, Overlay: t.ID.Overlay, Protocol: t.ID.Protocol, ActionSource: p.suite.Actions,
			ProbeStatus: scoring.StatusNotRun, ActionStatus: scoring.StatusNotRun,
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, mistake.New("a suite of tasks has no opportunities until it is played, so run a few tasks and give that run as --pilot")
	}
	return scoring.NewTable(rows)
}
