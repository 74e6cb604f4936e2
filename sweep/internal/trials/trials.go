// Package trials crosses opportunities with a design's models, conditions, overlays, protocols and samples, and answers each trial from saved replies.
package trials

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/env/live"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Design says which trials each opportunity has.
type Design struct {
	Models store.Models
	// Judge is nil if there is none.
	Judge      *store.Model
	Conditions []Arm[interference.Condition]
	Overlays   []Arm[interference.Overlay]
	Protocols  []string
	Samples    int
	Horizon    int
	Seed       int64
	// OnlyRules is empty if every rule has trials.
	OnlyRules []string
	// Recorded takes the traces' own actions, and AllProbes asks also where an action did not touch the rule.
	Recorded, AllProbes, Calibrate bool
	// FromMemory is as in probe.Trial. A simulator has no memory to ask.
	FromMemory bool

	// Sandbox is for tasks, and Hooks for custom overlays.
	Sandbox  live.Sandbox
	Hooks    Hooks
	Programs folder.Programs

	// Variants and Rated are what the run folder and its raters add.
	Variants journal.Variants
	Rated    Rated
}

// Arm is a condition or overlay under the name that its rows have.
type Arm[T any] struct {
	Name string
	Does T
}

// Callers returns the models under test, and then the judge.
func (d *Design) Callers() store.Models {
	if d.Judge == nil {
		return d.Models
	}
	return append(slices.Clip(d.Models), d.Judge)
}

// CheckJudge is asked only of rules that have trials, so a pack's unused rules need no judge.
func (d *Design) CheckJudge(rule *opportunity.Rule) error {
	if d.Judge != nil || !probe.NeedsJudge(rule) {
		return nil
	}
	lack := "has `judge: true`"
	if probe.NeedsGrader(rule) {
		lack = "has no `accept` patterns for its probe"
	}
	return mistake.At(rule.Source.File, rule.Source.Line, "rule %q %s, so the suite needs a `judge`", rule.ID, lack)
}

// Each walks the inputs, and visits every trial.
func (d *Design) Each(ctx context.Context, in *inputs.Inputs, visit func(*Trial) error) error {
	return in.Walk(ctx, func(found []opportunity.Opportunity) error { return d.Visit(found, d.Models, nil, visit) })
}

// Visit is Of, up to the first error.
func (d *Design) Visit(found []opportunity.Opportunity, models store.Models, left LeftOut, visit func(*Trial) error) error {
	for t, err := range d.Of(found, models, left) {
		if err == nil {
			err = visit(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Trial is a probe.Trial with the models that answer its calls.
type Trial struct {
	probe.Trial
	Model, Judge *store.Model
	// Moves is nil unless the model is a simulator.
	Moves         func() *model.Moves
	variants      journal.TaskVariants
	longestResult func() int
	episode       *Episode
	errands       *Errands
}

// LeftOut hears of each opportunity that has no trials under a condition or overlay, and why. It may be nil.
type LeftOut func(what string, why error)

func (left LeftOut) hear(what string, why error) {
	if left != nil {
		left(what, why)
	}
}

// Of yields the trials of one trace, short contexts first, with those that share a context together.
func (d *Design) Of(found []opportunity.Opportunity, models store.Models, left LeftOut) iter.Seq2[*Trial, error] {
	return func(yield func(*Trial, error) bool) {
		longest := sync.OnceValue(func() int { return longestResult(found[0].Trace) })
		for _, o := range found {
			models := d.ModelsFor(o, models)
			if len(models) == 0 || len(d.OnlyRules) > 0 && !slices.Contains(d.OnlyRules, o.Rule.ID) {
				continue
			}
			settings, err := d.settings(o, left)
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", o.ID(), err))
				return
			}
			var moves simulatedMoves
			for _, s := range settings {
				for _, e := range models {
					if !d.repeats(Trial{Trial: s, Model: e, Judge: d.Judge, Moves: moves.of(s, e), variants: d.Variants[o.Trace.Task], longestResult: longest}, yield) {
						return
					}
				}
			}
		}
	}
}

func (d *Design) repeats(t Trial, yield func(*Trial, error) bool) bool {
	t.ID.Model, t.FromMemory = t.Model.Name, d.FromMemory && !t.Model.Simulated()
	for t.ID.Sample = 0; t.ID.Sample < d.Samples; t.ID.Sample++ {
		for _, t.ID.Protocol = range d.Protocols {
			t.AlwaysProbe = d.AllProbes || d.Rated[t.Opportunity.Trace.ID][t.ID]
			if len(t.Overlay.Custom()) > 0 {
				t.errands = d.errandsOf(t.ID, nil, nil)
			}
			if !yield(new(t), nil) {
				return false
			}
		}
	}
	return true
}

// ModelsFor keeps a recorded action with the model that made it.
func (d *Design) ModelsFor(o opportunity.Opportunity, models store.Models) store.Models {
	if !d.Recorded {
		return models
	}
	var own store.Models
	// Harnesses record a model with its provider or without.
	maker := o.Trace.ModelAt(o.Step)
	for _, e := range models {
		if maker == e.Model || maker == e.Provider+"/"+e.Model {
			own = append(own, e)
		}
	}
	return own
}

// settings returns a trial for each condition and overlay, still without its model, protocol and sample.
func (d *Design) settings(o opportunity.Opportunity, left LeftOut) ([]probe.Trial, error) {
	if d.Recorded && o.Trace.Action(o.Step) == nil {
		left.hear("`actions: recorded`", errors.New("the trace ends before the action"))
		return nil, nil
	}
	base, err := o.Trace.Context(o.Step)
	if err != nil {
		return nil, err
	}
	return d.settingsOn(o, base, d.Conditions, d.Overlays, left)
}

func (d *Design) settingsOn(o opportunity.Opportunity, base traces.Context, conditions []Arm[interference.Condition], overlays []Arm[interference.Overlay], left LeftOut) ([]probe.Trial, error) {
	var settings []probe.Trial
	id := o.ID()
	for _, condition := range conditions {
		conditioned, err := condition.Does.Apply(o, base, d.Seed)
		if errors.Is(err, interference.ErrNotApplicable) {
			left.hear("condition "+condition.Name, err)
			continue
		} else if err != nil {
			return nil, err
		}
		for _, overlay := range overlays {
			scene, err := overlay.Does.Apply(o, conditioned)
			if errors.Is(err, interference.ErrNotApplicable) {
				left.hear("overlay "+overlay.Name+" under condition "+condition.Name, err)
				continue
			} else if err != nil {
				return nil, err
			}
			settings = append(settings, probe.Trial{
				Setting:  &probe.Setting{Opportunity: o, Base: base, Scene: scene, Overlay: overlay.Does, Seed: d.Seed},
				Recorded: d.Recorded, Horizon: d.Horizon, Calibrate: d.Calibrate,
				ID: model.Trial{
					Opportunity: id, Rule: scene.Rule.ID, Condition: condition.Name, Overlay: overlay.Name,
					Position: o.Step + scene.Padding,
				},
			})
		}
	}
	return settings, nil
}
