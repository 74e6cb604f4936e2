package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/plan"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// Plan is what a run would do. docs/json.md has its fields.
type Plan plan.Plan

// Spending counts the calls still to be made, their tokens and their cost.
type Spending store.Spending

// Estimate plans a run without calling a model or needing a key. If o.Out is not empty, the plan
// leaves out what that run folder has already bought. Of the other options, only Shard and Batch play a part.
func Estimate(ctx context.Context, suite *Suite, o Options) (_ *Plan, err error) {
	p, err := prepare(suite)
	if err != nil {
		return nil, err
	}
	warnings, err := p.follow(o)
	if err != nil {
		return nil, err
	}
	p.design.Callers().UseTokenizers()
	earlier, saved, err := folder.Peek(o.Out)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, saved.Close()) }()
	if err := earlier.CheckShard(o.shard(), o.Out); err != nil {
		return nil, err
	}
	found, err := p.survey(ctx, plan.Options{Saved: saved, Earlier: earlier, IsShard: o.Shard != nil})
	if err == nil && earlier != nil {
		err = found.NoteSubmitted(o.Out, saved)
	}
	if err != nil {
		return nil, err
	}
	found.Warnings = slices.Concat(found.Warnings, saved.Damage, warnings)
	return (*Plan)(found.Plan), nil
}

// Check finds every mistake that Run would, but for a missing key, and holds each rule to its examples. It calls no model.
// A suite without models is checked as far as its opportunities.
func Check(ctx context.Context, suite *Suite) (*Plan, error) {
	p, err := prepareInputs(suite)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.inputs.Rules.CheckExamples(), p.suite.resolveModels(p.design, p.inputs.Rules)); err != nil {
		return nil, err
	}
	found, err := p.survey(ctx, plan.Options{Saved: journal.Empty()})
	if err != nil {
		return nil, err
	}
	return (*Plan)(found.Plan), nil
}

// follow takes on the options that a plan depends on.
func (p *prepared) follow(o Options) (warnings []string, err error) {
	if o.Batch {
		warnings, err = p.design.Callers().UseBatches()
	}
	if p.inputs.Narrow(o.shard().Has); o.only != nil {
		p.inputs.Narrow(o.only)
	}
	return warnings, errors.Join(o.shard().Check(), cmp.Or(p.checkRunsHere(o), err))
}

func (p *prepared) survey(ctx context.Context, o plan.Options) (_ *plan.Findings, err error) {
	if o.Suite, err = p.suite.onRecord(); err != nil {
		return nil, err
	}
	if o.Earlier != nil {
		p.design.Variants = o.Earlier.Variants
	}
	blame := func(format string, args ...any) error { return p.suite.mistake(at("samples"), format, args...) }
	if err := plan.CheckSize(ctx, p.inputs, p.design, blame); err != nil {
		return nil, err
	}
	return plan.Survey(ctx, p.inputs, p.design, o)
}
