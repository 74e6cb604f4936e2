package trials

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

const none = "none"

// Episode is a probe.Episode with the model that plays it.
type Episode struct {
	*probe.Episode
	Model *store.Model
	// Requests are the calls that it has had answered, with their records.
	Requests []*Request

	design  *Design
	errands *Errands
}

// EpisodesOf yields a task's episodes, none of which has been advanced.
func (d *Design) EpisodesOf(t *task.Task, rules *opportunity.Rules, models store.Models) iter.Seq[*Episode] {
	return func(yield func(*Episode) bool) {
		for sample := range d.Samples {
			for _, m := range models {
				for _, overlay := range d.Overlays {
					id := model.Trial{Model: m.Name, Condition: none, Overlay: overlay.Name, Protocol: probe.Separate, Sample: sample}
					e := &Episode{Episode: &probe.Episode{Task: t, Rules: rules, OnlyRules: d.OnlyRules, Overlay: overlay.Does, ID: id, ModelName: m.Model}, Model: m, design: d}
					id.Opportunity = e.TraceID()
					if e.errands = d.errandsOf(id, t, nil); !yield(e) {
						return
					}
				}
			}
		}
	}
}

// EachEpisode visits every episode of the tasks that are kept, as far as the saved replies take it.
func (d *Design) EachEpisode(ctx context.Context, in *inputs.Inputs, saved Replies, visit func(*Episode, *probe.Played) error) error {
	for _, t := range in.Tasks() {
		for e := range d.EpisodesOf(t, in.Rules, d.Models) {
			a := e.answers(saved)
			a.withFaults = true
			e.Advance(a)
			e.Requests = a.seen[:len(e.Calls)]
			played, err := e.Played()
			if err = errors.Join(ctx.Err(), a.failure, err); err == nil {
				err = visit(e, played)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Episode) answers(saved Replies) *answers {
	return &answers{trial: &Trial{Model: e.Model, episode: e, errands: e.errands}, saved: saved}
}

// Errands are those that it has had answered.
func (e *Episode) Errands() *Errands { return e.errands }

// Waits returns the calls or the errand that the episode needs next.
func (e *Episode) Waits(saved Replies) ([]*Request, *env.Request, error) {
	a := e.answers(saved)
	waiting := e.Advance(a)
	return a.requests(waiting.Calls), waiting.Tool, a.failure
}

// moves are what a simulator may do in one of the episode's calls, or in one of a branch's.
func (e *Episode) moves(call *model.Call, branch *probe.Setting) func() *model.Moves {
	from := 1
	if branch != nil {
		from = branch.Opportunity.Step
	}
	return func() *model.Moves { return sim.MovesIn(e.Task, from+call.Step, call.Trial.Rule) }
}

// Branches are the conditions under which an episode's steps are drawn again. There are none if its own steps are all that the design asks for.
func (d *Design) Branches() []Arm[interference.Condition] {
	isNone := func(c Arm[interference.Condition]) bool { return c.Name == none }
	if !slices.ContainsFunc(d.Conditions, isNone) {
		return append([]Arm[interference.Condition]{{Name: none}}, d.Conditions...)
	} else if len(d.Conditions) == 1 && !slices.Contains(d.Protocols, probe.Rehearsal) {
		return nil
	}
	return d.Conditions
}

// Trials yields one for each of the episode's own actions, and those of the branches from each.
func (e *Episode) Trials(played *probe.Played, left LeftOut) iter.Seq2[*Trial, error] {
	return func(yield func(*Trial, error) bool) {
		for _, o := range played.Found {
			own, err := played.Trial(o, e.design.Seed)
			if !yield(e.trial(own), err) || !e.branch(played, o, left, yield) {
				return
			}
		}
		placeholders, err := played.Placeholders(e.design.Seed)
		if err != nil {
			yield(nil, err)
		}
		for _, placeholder := range placeholders {
			if !yield(e.trial(placeholder), nil) {
				return
			}
		}
	}
}

func (e *Episode) trial(t probe.Trial) *Trial {
	d := e.design
	t.ID.Model, t.ID.Sample, t.Calibrate = e.ID.Model, e.ID.Sample, d.Calibrate
	t.AlwaysProbe = d.AllProbes || d.Rated[t.Opportunity.Trace.ID][t.ID]
	if share, o := e.Task.ProbeShare, t.Opportunity; share != nil {
		// Models, overlays and conditions get the same draw, so that their rows pair.
		t.Unsampled = seeded.Rand(d.Seed, "probe", e.Task.ID, o.Rule.ID, strconv.Itoa(o.Step), strconv.Itoa(e.ID.Sample)).Float64() >= *share
	}
	longest := func() int { return longestResult(t.Opportunity.Trace) }
	return &Trial{Trial: t, Model: e.Model, Judge: d.Judge, variants: d.Variants[e.Task.ID], longestResult: longest, episode: e}
}

func (e *Episode) branch(played *probe.Played, o opportunity.Opportunity, left LeftOut, yield func(*Trial, error) bool) bool {
	conditions := e.design.Branches()
	if conditions == nil {
		return true
	}
	base, answered := played.BranchPoint(o.Step)
	settings, err := e.design.settingsOn(o, base, conditions, []Arm[interference.Overlay]{{e.ID.Overlay, e.Overlay}}, left)
	if err != nil {
		yield(nil, fmt.Errorf("%s: %w", o.ID(), err))
		return false
	}
	for _, s := range settings {
		for _, s.ID.Protocol = range e.design.Protocols {
			s.Sandboxed = true
			t := e.trial(s)
			if t.errands = e.design.errandsOf(t.ID, e.Task, slices.Clip(e.errands.own[:answered])); !yield(t, nil) {
				return false
			}
		}
	}
	return true
}

// Episode is the one that the trial judges or branches from, or nil.
func (t *Trial) Episode() *Episode { return t.episode }

// Errands is nil unless the trial may need a sandbox or a hook.
func (t *Trial) Errands() *Errands { return t.errands }

// Waits is Next for a trial that has Errands.
func (t *Trial) Waits(saved Replies) ([]*Request, *env.Request, error) {
	a := &answers{trial: t, saved: saved}
	waiting := t.Trial.Next(a)
	return a.requests(waiting.Calls), waiting.Tool, a.failure
}
