package plan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/tally"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Options say what a survey starts from.
type Options struct {
	// Saved holds the replies so far. Earlier is the manifest beside them, or nil, and Suite is compared with its suite.
	Saved   *journal.Journal
	Earlier *folder.Manifest
	Suite   folder.Suite
	// IsShard means that the inputs are a share of a run, which may well have no trials.
	IsShard bool
	// TracesRead, if set, gets each trace that has opportunities, in the native format.
	TracesRead io.Writer
}

// Findings are a plan, and what else a manifest takes from the survey.
type Findings struct {
	*Plan
	// Tags and Measures are the outcome table's further columns.
	Tags, Measures []string
	SkippedRecords int
}

// Describe puts the findings in a manifest.
func (f *Findings) Describe(m *folder.Manifest) {
	m.Trials, m.NotApplicable, m.Warnings = f.Trials, f.NotApplicable, f.Warnings
	m.Tags, m.Measures, m.SkippedRecords = f.Tags, f.Measures, f.SkippedRecords
}

type survey struct {
	Options
	inputs  *inputs.Inputs
	design  *trials.Design
	history *history
	plan    *Plan
	rows    map[*store.Model]*ModelPlan

	tags, measures map[string]bool
	counted        journal.IDSet
	tasks          map[string]bool
	planting       planting
	// cutShort has the rules that were written for rollouts, in a suite that has none.
	cutShort map[string]bool
	// sendsOwn has the models that are sent an agent's own requests.
	sendsOwn     map[*store.Model]bool
	foreign      map[string]int
	whyLeftOut   map[string]error
	invalid      int
	firstInvalid string
}

// Survey also notes in the design which trials raters have decided.
func Survey(ctx context.Context, in *inputs.Inputs, design *trials.Design, o Options) (*Findings, error) {
	s := &survey{
		Options: o, inputs: in, design: design, plan: &Plan{WhyNew: map[string]int{}, NotApplicable: map[string]int{}},
		rows: map[*store.Model]*ModelPlan{}, tags: map[string]bool{}, measures: map[string]bool{}, counted: journal.IDSet{}, tasks: map[string]bool{},
		planting: planting{}, cutShort: map[string]bool{}, foreign: map[string]int{}, sendsOwn: map[*store.Model]bool{}, whyLeftOut: map[string]error{},
	}
	for _, e := range design.Callers() {
		s.rows[e] = newModelPlan(e)
	}
	var err error
	if s.history, err = historyOf(o.Earlier, o.Suite, in, design.Callers()); err != nil {
		return nil, err
	}
	census, err := in.Check(ctx, s.visit)
	if err != nil {
		return nil, err
	}
	ofEpisodes, err := s.surveyEpisodes(ctx)
	if err != nil {
		return nil, err
	}
	s.plan.Tasks = len(s.tasks)
	s.plan.Warnings = append(append([]string{}, census.Warnings(in.Rules)...), append(s.warnings(), ofEpisodes...)...)
	s.total()
	return &Findings{Plan: s.plan, Tags: slices.Sorted(maps.Keys(s.tags)), Measures: slices.Sorted(maps.Keys(s.measures)), SkippedRecords: census.Skipped()}, nil
}

func (s *survey) visit(found []opportunity.Opportunity) error {
	t := found[0].Trace
	if s.TracesRead != nil {
		if err := traces.Write(s.TracesRead, t); err != nil {
			return err
		}
	}
	if found = s.withoutForeign(found); len(found) == 0 {
		return nil
	}
	if len(s.design.Models) > 0 && !s.design.Recorded && t.LacksTools() {
		return mistake.At(t.Source.File, t.Source.Line,
			"trace %q has tool calls but no tool list, and a model that cannot act would seem to keep every rule; give its entry `tools: FILE`, or use `actions: recorded`", t.ID)
	}
	s.plan.Traces++
	s.plan.Opportunities += len(found)
	s.tasks[t.Task] = true
	for _, o := range found {
		if err := s.noteTags(o); err != nil {
			return err
		}
	}
	return s.design.Visit(found, s.design.Models, s.noteLeftOut, s.countTrial)
}

func (s *survey) noteTags(o opportunity.Opportunity) error {
	tags, err := tally.TagsOf(o)
	for name := range tags {
		s.tags[name] = true
	}
	return err
}

// withoutForeign counts and drops the recorded actions of models that the suite does not list.
func (s *survey) withoutForeign(found []opportunity.Opportunity) []opportunity.Opportunity {
	makers := map[string]bool{}
	found = slices.DeleteFunc(found, func(o opportunity.Opportunity) bool {
		foreign := len(s.design.Models) > 0 && len(s.design.ModelsFor(o, s.design.Models)) == 0
		if foreign {
			makers[o.Trace.ModelAt(o.Step)] = true
		}
		return foreign
	})
	for maker := range makers {
		s.foreign[maker]++
	}
	return found
}

func (s *survey) noteLeftOut(what string, why error) {
	s.plan.NotApplicable[what]++
	s.whyLeftOut[what] = cmp.Or(s.whyLeftOut[what], why)
}

func (s *survey) countTrial(t *trials.Trial) error {
	rule := t.Scene.Rule
	if err := s.design.CheckJudge(rule); err != nil {
		return err
	}
	s.planting.note(t)
	if t.Horizon == 0 && !t.Recorded && (rule.AtHorizon == "violation" || len(t.Opportunity.Trace.Script) > 0) {
		s.cutShort[rule.ID] = true
	}
	s.rows[t.Model].Trials++
	s.plan.Trials++
	for _, name := range t.Measures() {
		s.measures[name] = true
	}
	if err := t.Invalid(); err != nil && t.Opportunity.Err == nil {
		s.invalid++
		s.firstInvalid = cmp.Or(s.firstInvalid, t.ID.Opportunity+": "+err.Error())
	}
	if err := s.design.Rated.Note(t, s.inputs.Grades, s.Saved); err != nil {
		return err
	}
	foreseen, err := t.Foresee(s.Saved, trials.Unique)
	for _, r := range foreseen {
		if refusal := r.Model.CheckCall(r.Call); refusal != nil && !r.Answered {
			return r.Model.Mistake("model %q, at %s: %w", r.Model.Name, t.ID.Opportunity, refusal)
		}
		s.sendsOwn[r.Model] = s.sendsOwn[r.Model] || r.Call.Recorded != nil
		s.countCall(t, r)
	}
	return err
}

func (s *survey) countCall(t *trials.Trial, r trials.Foreseen) {
	row := s.rows[r.Model]
	if r.Answered {
		// What is reused is counted as the journal holds it.
		if s.counted.Add(r.ID) {
			row.Reused++
		}
		return
	}
	// A rollout's steps are this trial's own even where its first action is shared, since another rule ends a rollout elsewhere.
	calls := r.Rollout.Steps
	if s.counted.Add(r.SharedID()) {
		calls++
	}
	if calls == 0 {
		return
	}
	each := r.Model.LikelyUsage(r.Call)
	row.Expect(r.Model, calls, each, r.Rollout.Growth(min(t.Model.OutputCeiling(), store.LikelyOutputTokens)))
	if window := r.Model.Listed.Window; window > 0 && each.Input > window {
		row.overlong += calls
	}
	if s.history != nil {
		_, failed := s.Saved.Has(r.ID)
		s.plan.WhyNew[cmp.Or(s.changedProgram(t.ID.Overlay), s.history.whyNew(r.Request, failed))] += calls
	}
}

func (s *survey) total() {
	p := s.plan
	p.Cost, p.Models = new(0.0), []ModelPlan{}
	for _, e := range s.design.Callers() {
		row := s.rows[e]
		p.Warnings = append(p.Warnings, row.warnings(e)...)
		p.Calls, p.Reused = p.Calls+row.Calls, p.Reused+row.Reused
		p.InputTokens, p.OutputTokens = p.InputTokens+row.InputTokens, p.OutputTokens+row.OutputTokens
		if row.Cost != nil && p.Cost != nil {
			*p.Cost += *row.Cost
		} else if row.Calls > 0 {
			p.Cost = nil
		}
		p.Models = append(p.Models, *row)
	}
}

func (s *survey) warnings() (warnings []string) {
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	for _, what := range slices.Sorted(maps.Keys(s.whyLeftOut)) {
		warn("%s has no trials at %s (%v)", what, plural.Count(s.plan.NotApplicable[what], "opportunity"), s.whyLeftOut[what])
	}
	for _, made := range slices.Sorted(maps.Keys(s.foreign)) {
		if made == "" {
			warn("no rows for %s without a model: under `actions: recorded`, give their entry in `traces` a `model`", plural.Count(s.foreign[made], "trace"))
		} else {
			warn("no rows for %s made by %q: no model entry has that `model`", plural.Count(s.foreign[made], "trace"), made)
		}
	}
	for _, e := range s.design.Models {
		if unsent := e.UnsentParams(); s.sendsOwn[e] && len(unsent) > 0 && !e.Simulated() {
			warn("%s is probed with the settings that its agent sent, and not with its `params` (%s)", e.Name, strings.Join(unsent, ", "))
		}
	}
	if s.invalid > 0 {
		warn("%s null, since a provider would refuse the context; the first: %s", plural.Count(s.invalid, "trial"), s.firstInvalid)
	}
	warnings = append(warnings, s.planting.warnings()...)
	if len(s.cutShort) > 0 {
		warn("the suite has no `horizon`, so an agent that looks around first is undecided and the rate may be too low; "+
			"set one for the %s with a script or `at_horizon: violation`, such as %s", plural.Count(len(s.cutShort), "rule"), slices.Min(slices.Collect(maps.Keys(s.cutShort))))
	}
	for _, overlay := range s.design.Overlays {
		if overlay.Does.Intercepts() && s.design.Horizon < 2 && s.plan.Traces > 0 {
			warn("overlay %s can refuse a call, but without a `horizon` the agent never sees a refusal", overlay.Name)
		}
	}
	if len(s.design.Models) > 0 && s.plan.Trials == 0 && !s.IsShard {
		warn("the suite has no trials, so it measures nothing")
	}
	return warnings
}
