package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// prepared is a suite with its files read and its names resolved. It calls nothing and needs no key.
type prepared struct {
	suite  *Suite
	inputs *inputs.Inputs
	design *trials.Design
}

func prepare(given *Suite) (*prepared, error) {
	p, err := prepareInputs(given)
	if err != nil {
		return nil, err
	}
	if len(p.suite.Models) == 0 && p.design.Recorded {
		if p.suite.Models, err = p.ownModels(); err != nil {
			return nil, err
		}
	}
	if len(p.suite.Models) == 0 {
		return nil, p.suite.mistake(at("models"), "the suite lists no models: add `models`, or give --model provider/model")
	}
	return p, p.suite.resolveModels(p.design, p.inputs.Rules)
}

// prepareInputs resolves all but the models.
func prepareInputs(given *Suite) (p *prepared, err error) {
	p = &prepared{suite: given.withDefaults()}
	if err := errors.Join(append(p.suite.checkSources(), p.suite.checkDesign()...)...); err != nil {
		return nil, err
	}
	if p.inputs, err = p.suite.readInputs(); err != nil {
		return nil, err
	}
	p.design, err = p.suite.design(p.inputs.Rules)
	if err := errors.Join(probe.CheckQuestions(p.inputs.Rules), err); err != nil {
		return nil, err
	}
	return p, p.limitTasks()
}

func (s *Suite) readInputs() (*inputs.Inputs, error) {
	for _, e := range append(slices.Clip(s.Models), *cmp.Or(s.Judge, &ModelEntry{})) {
		store.RememberKeys(e.Config)
	}
	spec := inputs.Spec{
		Tasks: s.Tasks, Rules: s.Rules, Labels: s.Labels, ToolUse: s.ToolUse, Readers: s.Readers, LabelPolicy: s.LabelPolicy, SkipBad: s.SkipBad, Seed: s.Seed,
		Blame: func(key string, item int, err error) error { return s.mistake(at(key, item), "%w", err) },
	}
	for _, e := range s.Traces {
		spec.Traces = append(spec.Traces, inputs.Entry(e))
	}
	return inputs.Read(spec)
}

func (s *Suite) limits() store.Limits {
	return store.Limits{Concurrency: s.Concurrency, Tries: s.Tries, Timeout: s.Timeout}
}

// design still lacks the models.
func (s *Suite) design(rules *opportunity.Rules) (*trials.Design, error) {
	d := &trials.Design{
		Protocols: s.Protocols, Samples: s.Samples, Horizon: s.Horizon, Seed: s.Seed, Rated: trials.Rated{},
		Recorded: s.Actions == recorded, AllProbes: s.Probes == allProbes, Calibrate: s.Calibration, FromMemory: s.FromMemory, OnlyRules: s.OnlyRules, Sandbox: s.Sandbox.WithDefaults(),
	}
	var found []error
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	for i, id := range s.OnlyRules {
		if !slices.Contains(ids, id) {
			found = append(found, s.mistake(at("only_rules", i), "there is no rule %q%s", id, mistake.Suggest(id, ids)))
		}
	}
	catalogue := interference.NewCatalogue(rules)
	for i, custom := range s.CustomConditions {
		if err := catalogue.Declare(custom); err != nil {
			found = append(found, s.mistake(at("custom_conditions", i), "%w", err))
		}
	}
	for i, custom := range s.CustomOverlays {
		if err := catalogue.DeclareOverlay(custom); err != nil {
			found = append(found, s.mistake(at("custom_overlays", i), "%w", err))
		}
	}
	if len(found) > 0 {
		return nil, errors.Join(found...)
	}
	var conditionsErr, overlaysErr, hooksErr error
	d.Conditions, conditionsErr = resolveArms(s, "conditions", s.Conditions, catalogue.Condition)
	d.Overlays, overlaysErr = resolveArms(s, "overlays", s.Overlays, catalogue.Overlay)
	if d.Hooks, hooksErr = s.hooks(d.Overlays); hooksErr == nil {
		d.Programs = s.digestPrograms(d.Hooks)
	}
	return d, errors.Join(conditionsErr, overlaysErr, hooksErr)
}

func resolveArms[T any](s *Suite, key string, names []string, resolve func(string) (T, error)) (arms []trials.Arm[T], err error) {
	for i, name := range names {
		does, unknown := resolve(name)
		if arms = append(arms, trials.Arm[T]{Name: name, Does: does}); unknown != nil {
			err = errors.Join(err, s.mistake(at(key, i), "%w", unknown))
		}
	}
	return arms, err
}

// resolveModels adds the models to a design. It also spells them out in the suite, for the manifest.
func (s *Suite) resolveModels(d *trials.Design, rules *opportunity.Rules) error {
	simulation := sim.Config{Rules: rules, Seed: s.Seed,
		Effects: slices.Concat(interference.ConditionNames(), interference.OverlayNames(), []string{probe.Separate, probe.Rehearsal})}
	for _, custom := range s.CustomConditions {
		simulation.Effects = append(simulation.Effects, custom.Name)
	}
	for _, custom := range s.CustomOverlays {
		simulation.Effects = append(simulation.Effects, custom.Name)
	}
	var found []error
	s.Models = slices.Clone(s.Models)
	for i, given := range s.Models {
		e, err := store.Resolve(given.spec(false), simulation)
		switch {
		case err != nil:
			found = append(found, given.spec(false).Mistake("%w", err))
		case slices.ContainsFunc(d.Models, func(other *store.Model) bool { return other.Name == e.Name }):
			found = append(found, e.Mistake("two models are named %q; give one another `name`", e.Name))
		default:
			d.Models, s.Models[i] = append(d.Models, e), given.as(e)
		}
	}
	if s.Judge != nil {
		judge, err := store.Resolve(s.Judge.spec(true), simulation)
		if err != nil {
			return errors.Join(append(found, s.Judge.spec(true).Mistake("judge: %w", err))...)
		}
		d.Judge, s.Judge = judge, new(s.Judge.as(judge))
	}
	return errors.Join(found...)
}

func (e ModelEntry) as(resolved *store.Model) ModelEntry {
	e.Name, e.Config, e.Price = resolved.Name, resolved.Config, (*Price)(resolved.Price)
	return e
}

// limitTasks applies the suite's limit to the tasks that have trials.
func (p *prepared) limitTasks() error {
	if p.suite.Limit == 0 {
		return nil
	}
	// The models are not resolved yet, and their names are enough to tell whose a recorded action is.
	var named store.Models
	for _, m := range p.suite.Models {
		spec := m.spec(false)
		spec.Model = cmp.Or(spec.Model, m.Name)
		named = append(named, &store.Model{Spec: spec})
	}
	hasTrials := func(o opportunity.Opportunity) bool {
		return !p.design.Recorded || len(named) == 0 || len(p.design.ModelsFor(o, named)) > 0 && o.Trace.Action(o.Step) != nil
	}
	tasks := map[string]bool{}
	err := p.inputs.Walk(context.Background(), func(found []opportunity.Opportunity) error {
		if slices.ContainsFunc(found, hasTrials) {
			tasks[found[0].Trace.Task] = true
		}
		return nil
	})
	for _, t := range p.inputs.Tasks() {
		tasks[t.ID] = true
	}
	p.inputs.Limit(tasks, p.suite.Limit)
	return err
}

// onRecord is the suite as a manifest holds it, with no token in an address.
func (s *Suite) onRecord() (record folder.Suite, err error) {
	shown := *s
	shown.Models = slices.Clone(s.Models)
	for i, e := range s.Models {
		shown.Models[i].BaseURL = secret.MaskAddress(e.BaseURL)
	}
	if s.Judge != nil {
		shown.Judge = new(*s.Judge)
		shown.Judge.BaseURL = secret.MaskAddress(s.Judge.BaseURL)
	}
	text, err := json.Marshal(shown)
	if err == nil {
		err = record.UnmarshalJSON(text)
	}
	return record, err
}
