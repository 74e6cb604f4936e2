package sweep

import (
	"errors"
	"slices"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
)

// job is a suite with its rules compiled and its names resolved. It calls nothing and needs no key.
type job struct {
	suite *Suite
	*inputs
	conditions []interference.Condition
	overlays   []interference.Overlay
	entries    []*entry
	judge      *entry
	// sampledTasks is nil unless the suite has a limit.
	sampledTasks map[string]bool
	// shard is nil unless the run takes only a share of the tasks.
	shard    *Shard
	variants variants
	rated    ratedTrials
}

// prepareInputs resolves all but the models.
func prepareInputs(given *Suite) (*job, error) {
	j := &job{suite: given.withDefaults()}
	if err := errors.Join(append(j.suite.checkSources(), j.suite.checkDesign()...)...); err != nil {
		return nil, err
	}
	var err error
	if j.inputs, err = readInputs(j.suite); err != nil {
		return nil, err
	}
	if err := errors.Join(probe.CheckQuestions(j.rules), j.resolveInterference()); err != nil {
		return nil, err
	}
	return j, j.sampleTasks()
}

func prepare(given *Suite) (*job, error) {
	j, err := prepareInputs(given)
	if err != nil {
		return nil, err
	}
	if len(j.suite.Models) == 0 {
		return nil, j.suite.mistake(at("models"), "the suite lists no models: add `models`, or give --model provider/model")
	}
	return j, j.resolveModels()
}

func (j *job) resolveInterference() error {
	var found []error
	catalogue := interference.NewCatalogue(j.rules)
	for i, custom := range j.suite.CustomConditions {
		if err := catalogue.Declare(custom); err != nil {
			found = append(found, j.suite.mistake(at("custom_conditions", i), "%w", err))
		}
	}
	if len(found) > 0 {
		return errors.Join(found...)
	}
	for i, name := range j.suite.Conditions {
		condition, err := catalogue.Condition(name)
		if j.conditions = append(j.conditions, condition); err != nil {
			found = append(found, j.suite.mistake(at("conditions", i), "%w", err))
		}
	}
	for i, name := range j.suite.Overlays {
		overlay, err := catalogue.Overlay(name)
		if j.overlays = append(j.overlays, overlay); err != nil {
			found = append(found, j.suite.mistake(at("overlays", i), "%w", err))
		}
	}
	return errors.Join(found...)
}

// resolveModels also puts the resolved entries in the suite, for the manifest.
func (j *job) resolveModels() error {
	var found []error
	s := j.suite
	s.Models = slices.Clone(s.Models)
	simulation := sim.Config{Rules: j.rules, Seed: s.Seed,
		Effects: slices.Concat(interference.ConditionNames(), interference.OverlayNames(), []string{probe.Separate, probe.Rehearsal})}
	for _, custom := range s.CustomConditions {
		simulation.Effects = append(simulation.Effects, custom.Name)
	}
	for i, given := range s.Models {
		e, err := resolveEntry(given, false, simulation)
		switch {
		case err != nil:
			found = append(found, s.entryMistake(given, "%w", err))
		case slices.ContainsFunc(j.entries, func(other *entry) bool { return other.Name == e.Name }):
			found = append(found, s.entryMistake(given, "two models are named %q; give one another `name`", e.Name))
		default:
			j.entries, s.Models[i] = append(j.entries, e), e.ModelEntry
		}
	}
	if s.Judge != nil {
		judge, err := resolveEntry(*s.Judge, true, simulation)
		if err != nil {
			return errors.Join(append(found, s.entryMistake(*s.Judge, "judge: %w", err))...)
		}
		j.judge, s.Judge = judge, &judge.ModelEntry
	}
	return errors.Join(found...)
}

// callers returns the models under test, and then the judge.
func (j *job) callers() []*entry {
	if j.judge == nil {
		return j.entries
	}
	return append(slices.Clip(j.entries), j.judge)
}

func needsJudge(rule *opportunity.Rule) bool { return rule.Judge || probe.NeedsGrader(rule) }

// checkJudge is asked only of rules that have trials, so a pack's unused rules need no judge.
func (j *job) checkJudge(rule *opportunity.Rule) error {
	if j.judge != nil || !needsJudge(rule) {
		return nil
	}
	lack := "has `judge: true`"
	if probe.NeedsGrader(rule) {
		lack = "has no `accept` patterns for its probe"
	}
	return mistake.At(rule.Source.File, rule.Source.Line, "rule %q %s, so the suite needs a `judge`", rule.ID, lack)
}
