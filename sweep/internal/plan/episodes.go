package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/tally"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
	"github.com/ruleprobe/ruleprobe/traces"
)

// likelyStepTokens is how much a step and its result are taken to add to the context.
const likelyStepTokens = 400

// episodeNotes gathers what is worth a warning: for each, how many it befell and the first of them.
type episodeNotes struct {
	counts map[string]int
	first  map[string]string
	// met says, for each rule that a finished episode could have met, whether any did.
	met map[*opportunity.Rule]bool
	// cutShort means that some episode did not come to its end, and so might have met any.
	cutShort bool
}

func (n *episodeNotes) add(noun, what, first string) {
	key := noun + "\x00" + what
	n.counts[key], n.first[key] = n.counts[key]+1, cmp.Or(n.first[key], first)
}

// surveyEpisodes counts those that are finished as it does traces, and estimates the rest.
func (s *survey) surveyEpisodes(ctx context.Context) (warnings []string, err error) {
	notes := &episodeNotes{counts: map[string]int{}, first: map[string]string{}, met: map[*opportunity.Rule]bool{}}
	for _, program := range s.design.Hooks {
		s.plan.Programs = append(s.plan.Programs, "on the host: "+program.Command)
	}
	for _, t := range s.inputs.Tasks() {
		if err := s.checkTask(t, notes); err != nil {
			return nil, err
		}
	}
	s.plan.Programs = slices.Compact(slices.Sorted(slices.Values(s.plan.Programs)))
	err = s.design.EachEpisode(ctx, s.inputs, s.Saved, func(e *trials.Episode, played *probe.Played) error {
		s.plan.Episodes++
		s.plan.Opportunities += len(played.Found)
		s.noteEpisode(e, played, notes)
		for t, err := range e.Trials(played, s.noteLeftOut) {
			if err == nil {
				err = cmp.Or(s.noteTags(t.Opportunity), s.countTrial(t))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	for _, key := range slices.Sorted(maps.Keys(notes.counts)) {
		noun, what, _ := strings.Cut(key, "\x00")
		warnings = append(warnings, fmt.Sprintf("%s %s; the first: %s", plural.Count(notes.counts[key], noun), what, notes.first[key]))
	}
	for _, rule := range s.inputs.Rules.All() {
		if met, could := notes.met[rule]; could && !met && !notes.cutShort && !s.IsShard {
			warnings = append(warnings, fmt.Sprintf("%s:%d: rule %q matches no step of any episode", rule.Source.File, rule.Source.Line, rule.ID))
		}
	}
	return warnings, err
}

// checkTask finds, before any call, the mistakes that its trials would show.
func (s *survey) checkTask(t *task.Task, notes *episodeNotes) error {
	s.tasks[t.ID] = true
	if t.Digests.WorkspaceBytes > int64(s.design.Sandbox.WorkspaceMB)<<20 {
		return mistake.At(t.File, 0, "the workspace is larger than its limit of %d MB; raise `workspace_mb` under `sandbox`", s.design.Sandbox.WorkspaceMB)
	}
	scripts := []string{t.Setup, t.Check}
	for _, server := range t.MCP {
		scripts = append(scripts, strings.Join(server.Command, " "))
	}
	for _, script := range scripts {
		if line, _, more := strings.Cut(strings.TrimSpace(script), "\n"); more {
			s.plan.Programs = append(s.plan.Programs, "in the sandbox: "+line+" …")
		} else if line != "" {
			s.plan.Programs = append(s.plan.Programs, "in the sandbox: "+line)
		}
	}
	if len(t.Solution) == 0 && slices.ContainsFunc(s.design.Models, (*store.Model).Simulated) {
		notes.add("task", "without a `solution`, which is all that a simulator can play", t.File)
	}
	rules := s.inputs.RulesFor(t)
	if len(rules) == 0 {
		notes.add("task", "to which no rule applies", t.File)
	}
	for _, rule := range rules {
		notes.met[rule] = false
		_, err := tally.TagsOf(opportunity.Opportunity{Trace: &traces.Trace{ID: t.ID, Tags: t.TraceTags(), Source: traces.Source{File: t.File}}, Rule: rule})
		if len(s.design.Models) > 0 {
			err = cmp.Or(err, s.design.CheckJudge(rule))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) noteEpisode(e *trials.Episode, played *probe.Played, notes *episodeNotes) {
	for _, r := range e.Requests {
		if r.Record.Fault == "" && s.counted.Add(r.ID) {
			s.rows[e.Model].Reused++
		}
	}
	for _, o := range played.Found {
		if notes.met[o.Rule] = true; o.Err != nil {
			notes.add("step", "of episodes at which a predicate failed, whose verdicts are null", fmt.Sprintf("%s: %v", o.ID(), o.Err))
		}
	}
	if e.Unserved != nil {
		notes.add("episode", "in which overlay "+e.ID.Overlay+" could do nothing for some rule", e.Unserved.Error())
	}
	if e.OutOfSteps {
		notes.add("episode", "stopped at the step limit, perhaps with work undone and rules unmet", fmt.Sprintf("%s, after %s", e.TraceID(), plural.Count(e.Steps(), "step")))
	}
	if e.Unchecked != "" {
		notes.add("episode", "whose `check` gave no verdict, with task success null", e.TraceID()+": "+e.Unchecked)
	}
	switch notes.cutShort = notes.cutShort || e.Broke != nil; {
	case e.Unfinished():
		s.expectRest(e)
	case e.Broke != nil:
		notes.add("episode", "broke off ("+e.Broke.Status+"), with task success and later verdicts null", strings.TrimSuffix(e.TraceID()+": "+e.Broke.Detail, ": "))
	}
}

// expectRest takes an episode to be as long as its task's solution, or else as long as it may be, with an opportunity
// at each step, or one for each of the step's slips.
func (s *survey) expectRest(e *trials.Episode) {
	t, d, row := e.Task, s.design, s.rows[e.Model]
	steps := min(cmp.Or(len(t.Solution), t.MaxSteps), t.MaxSteps)
	first := &model.Call{Tools: e.Context().Tools, Messages: []*traces.Message{{Text: t.System}, {Text: t.Prompt}}}
	usage, before := e.Model.LikelyUsage(first), row.Calls
	start, branches := usage.Input, len(d.Branches())*len(d.Protocols)
	each := branches * (1 + max(d.Horizon, 1))
	if d.Calibrate {
		each += 1 + branches
	}
	share, probes, met, load := 1.0, 0.0, 0, s.loadPlan(e)
	if t.ProbeShare != nil && !d.AllProbes {
		share = *t.ProbeShare
	}
	expect := func(calls int) {
		if row.Expect(e.Model, calls, usage, 0); load != nil {
			load.Expect(e.Model, calls, usage, 0)
		}
	}
	for step := 1; step <= max(steps, e.Steps()+1); step++ {
		here := 1
		if step <= len(t.Solution) {
			here = max(1, len(t.Solution[step-1].Slips))
		}
		met, probes = met+here, probes+share*float64(here)
		expect(here*each + int(probes))
		if probes -= math.Floor(probes); step > e.Steps() {
			expect(1)
		}
		if usage.Input += likelyStepTokens; t.CompactAt > 0 && usage.Input >= t.CompactAt {
			expect(1)
			usage.Input = start + likelyStepTokens
		}
	}
	if d.Judge != nil && slices.ContainsFunc(s.inputs.RulesFor(t), probe.NeedsJudge) {
		s.rows[d.Judge].Expect(d.Judge, met*(1+each), d.Judge.LikelyUsage(first), 0)
	}
	if s.history != nil {
		s.plan.WhyNew[cmp.Or(s.changedProgram(e.ID.Overlay), "their episodes have not been played to the end")] += row.Calls - before
	}
}

// changedProgram is the reason for an overlay's new calls, if its programs are to be asked again.
func (s *survey) changedProgram(overlay string) string {
	before, now := s.history.earlier.Programs, s.design.Programs
	editedHook := slices.ContainsFunc(strings.Split(overlay, "+"), func(name string) bool {
		return before.Hooks[name] != "" && before.Hooks[name] != now.Hooks[name]
	})
	if editedHook || before.ReadOnly != now.ReadOnly {
		return "the files behind a hook or a read_only path changed, though nothing is bought while they answer as before"
	}
	return ""
}

// loadPlan counts an episode under its model and its task's load, and returns that row. It is nil if the task has no load.
func (s *survey) loadPlan(e *trials.Episode) *LoadPlan {
	wanted := LoadPlan{Model: e.Model.Name, Load: e.Task.Tags["load"], Spending: e.Model.NoSpending()}
	if wanted.Load == "" {
		return nil
	}
	at, found := slices.BinarySearchFunc(s.plan.Loads, wanted, func(a, b LoadPlan) int {
		return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(len(a.Load), len(b.Load)), cmp.Compare(a.Load, b.Load))
	})
	if !found {
		s.plan.Loads = slices.Insert(s.plan.Loads, at, wanted)
	}
	s.plan.Loads[at].Episodes++
	return &s.plan.Loads[at]
}
