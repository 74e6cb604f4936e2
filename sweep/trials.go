package sweep

import (
	"errors"
	"fmt"
	"iter"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// trial is a probe.Trial with the entries that answer its calls.
type trial struct {
	probe.Trial
	entry, judge *entry
	variants     taskVariants
	// moves is nil unless the entry is a simulator.
	moves func() *model.Moves
}

// leftOut hears of each opportunity that has no trials under a condition or overlay, and why.
type leftOut func(what string, why error)

// trials yields the trials of one trace, short contexts first, with those that share a context together.
func (j *job) trials(found []opportunity.Opportunity, entries []*entry, left leftOut) iter.Seq2[*trial, error] {
	return func(yield func(*trial, error) bool) {
		for _, o := range found {
			entries := j.entriesFor(o, entries)
			if len(entries) == 0 {
				continue
			}
			settings, err := j.settings(o, left)
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", o.ID(), err))
				return
			}
			var moves simulatedMoves
			for _, s := range settings {
				for _, e := range entries {
					if !j.repeats(s, e, moves.of(s, e), yield) {
						return
					}
				}
			}
		}
	}
}

func (j *job) repeats(t probe.Trial, e *entry, moves func() *model.Moves, yield func(*trial, error) bool) bool {
	t.ID.Model = e.Name
	for t.ID.Sample = 0; t.ID.Sample < j.suite.Samples; t.ID.Sample++ {
		for _, t.ID.Protocol = range j.suite.Protocols {
			t.AlwaysProbe = j.suite.Probes == allProbes || j.rated[t.Opportunity.Trace.ID][t.ID]
			if !yield(&trial{Trial: t, entry: e, judge: j.judge, moves: moves, variants: j.variants[t.Opportunity.Trace.Task]}, nil) {
				return false
			}
		}
	}
	return true
}

// entriesFor keeps a recorded action with the model that made it.
func (j *job) entriesFor(o opportunity.Opportunity, entries []*entry) []*entry {
	if j.suite.Actions != recorded {
		return entries
	}
	var own []*entry
	// Harnesses record a model with its provider or without.
	maker := o.Trace.ModelAt(o.Step)
	for _, e := range entries {
		if maker == e.Model || maker == e.Provider+"/"+e.Model {
			own = append(own, e)
		}
	}
	return own
}

// settings returns a trial for each condition and overlay, still without its model, protocol and sample.
func (j *job) settings(o opportunity.Opportunity, left leftOut) ([]probe.Trial, error) {
	if j.suite.Actions == recorded && o.Trace.Action(o.Step) == nil {
		left("`actions: recorded`", errors.New("the trace ends before the action"))
		return nil, nil
	}
	base, err := o.Trace.Context(o.Step)
	if err != nil {
		return nil, err
	}
	var settings []probe.Trial
	id := o.ID()
	for c, condition := range j.conditions {
		conditioned, err := condition.Apply(o, base, j.suite.Seed)
		if errors.Is(err, interference.ErrNotApplicable) {
			left("condition "+j.suite.Conditions[c], err)
			continue
		} else if err != nil {
			return nil, err
		}
		for v, overlay := range j.overlays {
			scene, err := overlay.Apply(o, conditioned)
			if errors.Is(err, interference.ErrNotApplicable) {
				left("overlay "+j.suite.Overlays[v]+" under condition "+j.suite.Conditions[c], err)
				continue
			} else if err != nil {
				return nil, err
			}
			settings = append(settings, probe.Trial{
				Setting:  &probe.Setting{Opportunity: o, Base: base, Scene: scene, Overlay: overlay, Seed: j.suite.Seed},
				Recorded: j.suite.Actions == recorded, Horizon: j.suite.Horizon, Calibrate: j.suite.Calibration,
				ID: model.Trial{
					Opportunity: id, Rule: scene.Rule.ID, Condition: j.suite.Conditions[c], Overlay: j.suite.Overlays[v],
					Position: o.Step + scene.Padding,
				},
			})
		}
	}
	return settings, nil
}

func ignoreLeftOut(string, error) {}

// chained reports whether some of the trial's requests are made from the text of replies.
func (t *trial) chained() bool {
	return t.ID.Protocol == probe.Rehearsal || t.Horizon > 1 || needsJudge(t.Scene.Rule)
}

// leadsOn reports whether further calls may depend on a call's reply. If not, finding out what
// the trial still needs takes no reading of that reply.
func (t *trial) leadsOn(call *model.Call) bool {
	return t.chained() || call.Purpose == model.Action && t.ProbeWaits()
}

// furtherSteps is how many more calls of a rollout may follow this one, to the same model.
func (t *trial) furtherSteps(call *model.Call) int {
	if call.Purpose != model.Action && call.Purpose != model.JudgeAction {
		return 0
	}
	return max(t.Horizon-call.Step-1, 0)
}

// request is a call with the entry that answers it.
type request struct {
	call  *model.Call
	entry *entry
	id    journal.ID
}

func byJudge(purpose model.Purpose) bool {
	return purpose == model.GradeProbe || purpose == model.JudgeAction
}

// advance runs the trial over the replies that supply gives. It stops supplying at the first error.
func (t *trial) advance(supply func(request) (*model.Reply, error)) (probe.Outcome, error) {
	var failure error
	_, outcome := t.Advance(func(call *model.Call) (model.Reply, bool) {
		r := request{call: call, entry: t.entry}
		if byJudge(call.Purpose) {
			r.entry = t.judge
		}
		if failure != nil {
			return model.Reply{}, false
		}
		call.Moves = t.moves
		r.id = t.variants.of(r.entry.callID(call))
		var reply *model.Reply
		if reply, failure = supply(r); reply == nil {
			return model.Reply{}, false
		}
		return r.entry.Reread(call, *reply), true
	})
	return outcome, failure
}

// replies is the journal, or what a fleet's worker knows of it.
type replies interface {
	Has(journal.ID) (answered, failed bool)
	Get(journal.ID) (*journal.Record, error)
}

// known returns an answered call's reply only where the trial needs it to go on.
func (t *trial) known(saved replies, r request) (reply *model.Reply, answered bool, err error) {
	if answered, _ = saved.Has(r.id); !answered || !t.leadsOn(r.call) {
		return nil, answered, nil
	}
	record, err := saved.Get(r.id)
	if record == nil {
		return nil, false, err
	}
	return &record.Reply, true, nil
}

// wanted is known for a buyer: it says whether the call is still to be bought.
func (t *trial) wanted(saved replies, r request) (reply *model.Reply, wanted bool, err error) {
	reply, answered, err := t.known(saved, r)
	return reply, !answered && !r.call.Optional && err == nil, err
}
