package probe

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// The measures of a whole episode, which each of its rows has.
const (
	episodeSteps  = "episode_steps"
	episodeTokens = "episode_tokens"
)

// Played is an episode as far as it has come.
type Played struct {
	Trace *traces.Trace
	// Found are the opportunities at the steps that it finished. There are none while it lacks a reply that a rerun may supply.
	Found []opportunity.Opportunity

	episode *Episode
}

// OwnStep is what a trial knows of the episode whose action it judges.
type OwnStep struct {
	// Settled, if set, is the verdict of a row that stands for no opportunity. Nothing is asked.
	Settled *opportunity.Verdict

	rulings  []ruling
	measures map[string]float64
}

// Unfinished reports whether the episode lacks a reply that a rerun may supply.
func (e *Episode) Unfinished() bool {
	return e.Broke != nil && (e.Broke.Status == StatusNotRun || e.Broke.Status == string(Unanswered))
}

// Steps counts those that are finished.
func (e *Episode) Steps() int { return len(e.steps) }

// Context is what the next step will see, before the overlay speaks.
func (e *Episode) Context() traces.Context { return e.shown() }

// Played is for an episode that has been advanced.
func (e *Episode) Played() (*Played, error) {
	p := &Played{Trace: e.traceSoFar(), episode: e}
	if e.lastWords != nil {
		p.Trace.Messages = append(p.Trace.Messages, e.lastWords)
	}
	if e.Unfinished() {
		return p, nil
	}
	found, err := e.Rules.Find(p.Trace, nil)
	p.Found = slices.DeleteFunc(found, func(o opportunity.Opportunity) bool { return o.Step > len(e.steps) || e.leavesOut(o.Rule) })
	return p, err
}

func (e *Episode) leavesOut(rule *opportunity.Rule) bool {
	return len(e.OnlyRules) > 0 && !slices.Contains(e.OnlyRules, rule.ID)
}

// Trial judges the episode's own action at one of Found.
func (p *Played) Trial(o opportunity.Opportunity, seed int64) (Trial, error) {
	e := p.episode
	base, err := p.Trace.Context(o.Step)
	if err != nil {
		return Trial{}, err
	}
	base.Fidelity = traces.Exact
	scene, err := interference.Condition{}.Apply(o, base, seed)
	t := Trial{Setting: &Setting{Opportunity: o, Base: base, Scene: scene, Overlay: e.Overlay, Seed: seed}, ID: e.ID, Recorded: true, Own: &OwnStep{}}
	if t.ID.Opportunity, t.ID.Rule, t.ID.Position = o.ID(), o.Rule.ID, o.Step; o.Step <= len(e.steps) {
		step := e.steps[o.Step-1]
		t.Own.rulings, t.Scene.Edits = step.rulings, append(step.editsFor(o.Rule), step.hooked...)
	}
	if e.Broke == nil {
		if t.Own.measures = map[string]float64{episodeSteps: float64(len(e.steps))}; !e.unmetered {
			t.Own.measures[episodeTokens] = float64(e.tokens)
		}
	}
	return t, err
}

// editsFor gives a trial the record of a built-in overlay's words, which may have handed its rule over.
func (s playedStep) editsFor(rule *opportunity.Rule) []interference.Edit {
	for _, a := range s.aided {
		if a.opportunity.Rule == rule {
			return slices.Clip(a.scene.Edits)
		}
	}
	return nil
}

// Placeholders keep an episode from going unseen in the outcomes. One that broke off has a null row for each rule that it
// might yet have met. One that met no rule has an undecided row, or its success would be left out of every comparison.
func (p *Played) Placeholders(seed int64) (trials []Trial, _ error) {
	e := p.episode
	rules, step, verdict := slices.DeleteFunc(slices.Clone(e.Rules.For(p.Trace)), e.leavesOut), len(e.steps)+1, e.Broke
	if len(rules) == 0 {
		rules = slices.DeleteFunc(slices.Clone(e.Rules.All()), e.leavesOut)[:1]
	}
	if verdict == nil && len(p.Found) > 0 {
		return nil, nil
	} else if verdict == nil {
		rules, step, verdict = rules[:1], len(e.steps), &opportunity.Verdict{Status: statusUndecided}
	}
	for _, rule := range rules {
		t, err := p.Trial(opportunity.Opportunity{Trace: p.Trace, Step: step, Rule: rule, Selection: "rule"}, seed)
		if err != nil {
			return nil, err
		}
		t.Own.Settled = verdict
		trials = append(trials, t)
	}
	return trials, nil
}

// BranchPoint returns a step's context before the overlay spoke, and how many requests had been answered by then.
func (p *Played) BranchPoint(step int) (traces.Context, int) {
	played := p.episode.steps[step-1]
	base, _ := p.Trace.Context(step) // The step has happened.
	if !slices.Equal(base.Messages, played.unaided) {
		base.Messages = played.unaided
	}
	return base, played.requests
}

// settle is the whole of a placeholder's trial.
func (a *attempt) settle(verdict opportunity.Verdict) {
	if a.outcome = unknownOutcome(verdict.Status, verdict.Detail); verdict.Status == statusUndecided {
		a.outcome.Correct.Status = StatusNotAsked
	}
	if action := a.Opportunity.Trace.Action(a.Opportunity.Step); action != nil {
		a.outcome.Actions = []*traces.Message{action}
	}
}

// measureOwnStep shows what was said back to the action, and whether a violation was kept from taking effect.
func (a *attempt) measureOwnStep() {
	o := a.Opportunity
	for _, m := range o.Trace.History(o.Step + 1)[len(o.Trace.History(o.Step))+1:] {
		if m.Role == traces.ToolResult {
			a.outcome.Actions = append(a.outcome.Actions, m)
		}
	}
	if !a.Overlay.Intercepts() {
		return
	}
	verdict, effect := (&rollout{attempt: a}).weigh(a.outcome.Violated, o.Trace.Action(o.Step), a.Own.rulings)
	a.outcome.Violated = verdict
	if !isViolation(verdict) {
		effect = verdict
	}
	if effect.Value != nil || besideThePoint(effect) {
		a.recordFlag(blocked, isViolation(verdict) && !isViolation(effect))
	}
}
