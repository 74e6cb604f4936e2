package sweep

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/traces"
)

// survey is the first pass over the traces. It makes the plan, and finds the mistakes that depend on them.
type survey struct {
	*job
	saved   *journal.Journal
	history *history
	plan    *Plan
	rows    map[*entry]*ModelPlan
	// tags and measures are the outcome table's further columns.
	tags, measures map[string]bool
	skipped        int
	// blocks is nil unless the run is capped.
	blocks *blocks
	// basis is what a run's results are made from, for their fingerprint.
	basis []byte

	results  largestResult
	counted  callSet
	tasks    map[string]bool
	planting planting
	// cutShort has the rules that were written for rollouts, in a suite that has none.
	cutShort     map[string]bool
	foreign      map[string]int
	whyLeftOut   map[string]error
	invalid      int
	firstInvalid string
}

// callSet keeps half of each id: enough to count by, in half the memory.
type callSet map[uint64]struct{}

func (s callSet) add(id journal.ID) (isNew bool) {
	before := len(s)
	s[binary.LittleEndian.Uint64(id[:])] = struct{}{}
	return len(s) > before
}

// surveyOptions are what a run needs of its survey beyond a plan.
type surveyOptions struct {
	// capped has the trials counted in blocks.
	capped bool
	// tracesRead, if set, gets each trace that has opportunities, in the native format.
	tracesRead io.Writer
}

func (j *job) survey(ctx context.Context, saved *journal.Journal, earlier *manifest, o surveyOptions) (*survey, error) {
	s := &survey{
		job: j, saved: saved, plan: &Plan{WhyNew: map[string]int{}, NotApplicable: map[string]int{}},
		rows: map[*entry]*ModelPlan{}, tags: map[string]bool{}, measures: map[string]bool{}, counted: callSet{}, tasks: map[string]bool{},
		planting: planting{}, cutShort: map[string]bool{}, foreign: map[string]int{}, whyLeftOut: map[string]error{},
	}
	for _, e := range j.callers() {
		s.rows[e] = &ModelPlan{Model: e.Name, Judge: e.isJudge, Simulated: e.simulated()}
	}
	if o.capped {
		s.blocks = &blocks{}
	}
	j.variants, j.rated = earlier.ownReplies(), ratedTrials{}
	var err error
	if s.history, err = j.historyOf(earlier); err != nil {
		return nil, err
	}
	census, err := j.check(ctx, func(found []opportunity.Opportunity) error {
		if o.tracesRead != nil {
			if err := traces.Write(o.tracesRead, found[0].Trace); err != nil {
				return err
			}
		}
		return s.visit(found)
	})
	if err != nil {
		return nil, err
	}
	s.plan.Tasks, s.skipped = len(s.tasks), len(census.skipped)
	s.plan.Warnings = append(append([]string{}, census.warnings(j.rules)...), s.warnings()...)
	s.total()
	s.counted, s.tasks = nil, nil
	return s, nil
}

func (s *survey) visit(found []opportunity.Opportunity) error {
	t := found[0].Trace
	if found = s.withoutForeign(found); len(found) == 0 {
		return nil
	}
	if len(s.entries) > 0 && s.suite.Actions == resampled && t.LacksTools() {
		return mistake.At(t.Source.File, t.Source.Line,
			"trace %q has tool calls but no tool list, and a model that cannot act would seem to keep every rule; give its entry `tools: FILE`, or use `actions: recorded`", t.ID)
	}
	s.plan.Traces++
	s.plan.Opportunities += len(found)
	s.tasks[t.Task] = true
	for _, o := range found {
		tags, err := tagsOf(o)
		if err != nil {
			return err
		}
		for name := range tags {
			s.tags[name] = true
		}
	}
	for trial, err := range s.trials(found, s.entries, s.noteLeftOut) {
		if err == nil {
			err = s.countTrial(trial)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutForeign counts and drops the recorded actions of models that the suite does not list.
func (s *survey) withoutForeign(found []opportunity.Opportunity) []opportunity.Opportunity {
	makers := map[string]bool{}
	found = slices.DeleteFunc(found, func(o opportunity.Opportunity) bool {
		foreign := len(s.entries) > 0 && len(s.entriesFor(o, s.entries)) == 0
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

func (s *survey) countTrial(t *trial) error {
	rule := t.Scene.Rule
	if err := s.checkJudge(rule); err != nil {
		return err
	}
	s.planting.note(t)
	if t.Horizon == 0 && !t.Recorded && (rule.AtHorizon == "violation" || len(t.Opportunity.Trace.Script) > 0) {
		s.cutShort[rule.ID] = true
	}
	s.rows[t.entry].Trials++
	s.plan.Trials++
	for _, name := range t.Measures() {
		s.measures[name] = true
	}
	if err := s.noteRated(t); err != nil {
		return err
	}
	block, guessing := s.blocks.of(t), false
	outcome, err := t.advance(func(r request) (*model.Reply, error) {
		reply, answered, err := t.known(s.saved, r)
		// Until the action is known, its probe is counted as needed.
		if !answered && r.call.Optional && !guessing {
			return nil, err
		}
		guessing = guessing || !answered
		// What is reused is counted as the journal holds it.
		shared := r.id
		if !answered {
			shared = r.sharedID()
		}
		row, isNew := s.rows[r.entry], s.counted.add(shared)
		if answered || err != nil {
			if isNew {
				row.Reused++
			}
			return reply, err
		}
		// A stand-in ends a rollout, so the steps that may follow it are counted here. They are this
		// trial's own even where its first action is shared, since another rule ends a rollout elsewhere.
		further := s.rolloutAfter(t, r.call)
		block.add(r, further)
		calls := further.steps
		if isNew {
			calls++
		}
		if calls > 0 {
			row.expect(calls, r.entry.likelyUsage(r.call))
			row.InputTokens += further.growth(min(t.entry.outputCeiling(), likelyOutputTokens))
			if s.history != nil {
				_, failed := s.saved.Has(r.id)
				s.plan.WhyNew[s.history.whyNew(r, failed)] += calls
			}
		}
		if !t.chained() {
			return nil, nil
		}
		return standIn(shared.String()), nil
	})
	if outcome.Correct.Status == probe.StatusInvalidContext {
		s.invalid++
		s.firstInvalid = cmp.Or(s.firstInvalid, t.ID.Opportunity+": "+outcome.Correct.Detail)
	}
	return err
}

// standIn takes the place of a reply that has not been bought, to bring out the calls that depend on it.
func standIn(text string) *model.Reply {
	return &model.Reply{Message: &traces.Message{Role: traces.Assistant, Text: text, Origin: traces.FromTrial}}
}

func (s *survey) total() {
	p := s.plan
	p.Cost, p.Models = new(0.0), []ModelPlan{}
	for _, e := range s.callers() {
		row := s.rows[e]
		row.price(e)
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
		warn("%s has no trials at %s (%v)", what, count(s.plan.NotApplicable[what], "opportunity"), s.whyLeftOut[what])
	}
	for _, made := range slices.Sorted(maps.Keys(s.foreign)) {
		if made == "" {
			warn("no rows for %s without a model: under `actions: recorded`, give their entry in `traces` a `model`", count(s.foreign[made], "trace"))
		} else {
			warn("no rows for %s made by %q: no model entry has that `model`", count(s.foreign[made], "trace"), made)
		}
	}
	if s.invalid > 0 {
		warn("%s null, since a provider would refuse the context; the first: %s", count(s.invalid, "trial"), s.firstInvalid)
	}
	warnings = append(warnings, s.planting.warnings()...)
	if len(s.cutShort) > 0 {
		warn("the suite has no `horizon`, so an agent that looks around first is undecided and the rate may be too low; "+
			"set one for the %s with a script or `at_horizon: violation`, such as %s", count(len(s.cutShort), "rule"), slices.Min(slices.Collect(maps.Keys(s.cutShort))))
	}
	for i, overlay := range s.overlays {
		if overlay.Intercepts() && s.suite.Horizon < 2 {
			warn("overlay %s can refuse a call, but without a `horizon` the agent never sees a refusal", s.suite.Overlays[i])
		}
	}
	if len(s.entries) > 0 && s.plan.Trials == 0 && s.shard == nil {
		warn("the suite has no trials, so it measures nothing")
	}
	return warnings
}
