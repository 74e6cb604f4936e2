package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/search"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// SearchOptions say what to search for. Of the Options, a search needs Out and a cap, and takes no shard.
type SearchOptions struct {
	Options
	For search.Goal
	// Reword has the suite's judge write rewordings of the rules, as further remedies.
	Reword bool
}

// Search tries the suite's conditions or overlays on half of its tasks, and confirms the winner on the rest. Each step is a run
// into the one folder, so the same call again resumes, and the folder ends as the run of the confirmation.
// With ErrIncomplete, the result has the rounds so far.
func Search(ctx context.Context, suite *Suite, o SearchOptions) (*search.Result, error) {
	s := &searching{SearchOptions: o, suite: *suite.withDefaults()}
	plan, err := s.plan(ctx)
	if err != nil {
		return nil, err
	}
	var tested []string
	// A manifest that cannot be read is for the first run to report.
	if earlier, _ := folder.ReadManifest(o.Out); earlier != nil && earlier.Search != nil {
		tested = earlier.Search.Tested
	}
	if o.Reword {
		if err := s.addRewordings(ctx, &plan); err != nil {
			return nil, err
		}
	}
	result, err := search.Run(plan)
	if result.Warnings = append(s.warnings, result.Warnings...); !s.hasRun {
		return nil, err
	}
	if result.Tested = append([]string{}, tested...); result.Confirmed != nil {
		s.conclude(ctx, result)
	}
	return result, errors.Join(cmp.Or(err, s.lacking), folder.SaveSearch(o.Out, result))
}

// searching is the suite with one model, and one value of the factor that is not searched.
type searching struct {
	SearchOptions
	suite Suite
	// rules are those that some task meets.
	rules []*opportunity.Rule
	// heldBack is the first of the tasks that are held back, by which the confirmation is known.
	heldBack string
	hasRun   bool
	// lacking is a run's error for a few calls that failed, which do not stop the search.
	lacking  error
	warnings []string
}

// arms gives the suite's list of the factor that is searched, and then that of the other.
func (s *searching) arms(suite *Suite) (searched, held *[]string) {
	if s.For == search.Remedy {
		return &suite.Overlays, &suite.Conditions
	}
	return &suite.Conditions, &suite.Overlays
}

func (s *searching) check() error {
	switch {
	case s.For != search.Worst && s.For != search.Remedy:
		return mistake.New("a search is for %q or %q", search.Worst, search.Remedy)
	case s.MaxCalls <= 0 && s.MaxCost <= 0:
		return mistake.New("a search spends what it is given, so it needs --max-calls or --max-cost")
	case s.Shard != nil || s.NoWait:
		return mistake.New("each round of a search waits for all of the last, so it takes neither a shard nor --no-wait")
	case len(s.suite.Models) > 1:
		return mistake.New("a search is of one model, and the suite has %d; choose one with --model", len(s.suite.Models))
	case s.suite.Actions == recorded:
		return mistake.New("a search draws new actions under each candidate; give --actions resampled")
	case s.Reword && s.suite.Judge == nil:
		return mistake.New("rewordings are written by the judge, and the suite has none")
	}
	return nil
}

// plan finds every mistake, and buys nothing.
func (s *searching) plan(ctx context.Context) (plan search.Plan, err error) {
	if err := s.check(); err != nil {
		return plan, err
	}
	searched, held := s.arms(&s.suite)
	s.holdAt(held, search.Control)
	s.holdAt(&s.suite.Protocols, probe.Separate)
	plan = search.Plan{For: s.For, Under: (*held)[0], Buy: func(arms, tasks []string) (*scoring.Table, float64, error) { return s.buy(ctx, arms, tasks) }}
	plan.Candidates = slices.DeleteFunc(slices.Clone(*searched), func(name string) bool { return name == search.Control })
	*searched = append([]string{search.Control}, plan.Candidates...)
	p, err := prepare(&s.suite)
	if err == nil {
		err = p.checkOptions(s.Options)
	}
	if err == nil {
		plan.Tasks, s.rules, err = p.tasks(ctx)
	}
	if err != nil {
		return plan, err
	}
	whole, err := Estimate(ctx, &s.suite, Options{Batch: s.Batch})
	if err != nil {
		return plan, err
	}
	plan.Price = s.share(whole.Calls, whole.Cost) / float64(len(*searched)*max(len(plan.Tasks), 1))
	checked := plan
	if s.Reword {
		checked.Candidates = slices.Concat(plan.Candidates, make([]string, len(rewordingStyles)))
	}
	if err := checked.Check(); err != nil {
		return plan, err
	}
	s.heldBack = plan.Tasks[(len(plan.Tasks)+1)/2]
	return plan, nil
}

// holdAt keeps one value of a factor: its control if the suite lists that, and otherwise the first.
func (s *searching) holdAt(values *[]string, control string) {
	if !slices.Contains(*values, control) {
		control = (*values)[0]
	}
	if len(*values) > 1 {
		s.warnings = append(s.warnings, fmt.Sprintf("of %s, the search ran only under %s; a flag can choose another", strings.Join(*values, ", "), control))
	}
	*values = []string{control}
}

// tasks lists, in seeded order, those that have an opportunity or are to be played. rules are the ones that they may meet.
func (p *prepared) tasks(ctx context.Context) (tasks []string, rules []*opportunity.Rule, err error) {
	found, met := map[string]bool{}, map[*opportunity.Rule]bool{}
	for _, t := range p.inputs.Tasks() {
		found[t.ID] = true
		for _, rule := range p.inputs.RulesFor(t) {
			met[rule] = true
		}
	}
	err = p.inputs.Walk(ctx, func(all []opportunity.Opportunity) error {
		for _, o := range all {
			found[o.Trace.Task], met[o.Rule] = true, true
		}
		return nil
	})
	rules = slices.DeleteFunc(slices.Clone(p.inputs.Rules.All()), func(rule *opportunity.Rule) bool { return !met[rule] })
	return p.inputs.Order(maps.Keys(found)), rules, err
}

// share is the part of the nearer cap that some calls take.
func (s *searching) share(calls int, cost *float64) (share float64) {
	if s.MaxCalls > 0 {
		share = float64(calls) / float64(s.MaxCalls)
	}
	if s.MaxCost > 0 && cost != nil {
		share = max(share, *cost/s.MaxCost)
	}
	return share
}

// buy runs some arms on some tasks. Its price goes by the calls behind the rows, so that a rerun plans the same rounds.
func (s *searching) buy(ctx context.Context, arms, tasks []string) (*scoring.Table, float64, error) {
	suite, o, wanted := s.suite, s.Options, map[string]bool{}
	searched, _ := s.arms(&suite)
	for _, task := range tasks {
		wanted[task] = true
	}
	*searched, o.only = arms, func(task string) bool { return wanted[task] }
	result, err := Run(ctx, &suite, o)
	if result == nil {
		return nil, 0, err
	}
	s.hasRun = true
	capped := errors.Is(err, scheduler.ErrCapped)
	if capped && tasks[0] == s.heldBack && ctx.Err() == nil {
		// A cap that cuts the confirmation short leaves whole tasks, which are as fair a test, if a weaker one.
		err = nil
	} else if err != nil && (capped || ctx.Err() != nil) {
		return nil, 0, err
	}
	outcomes, loadErr := scoring.Load(result.Outcomes)
	if loadErr != nil {
		return nil, 0, loadErr
	}
	calls, lacking, readErr := countCalls(outcomes)
	if readErr != nil || err != nil && lacking > scoring.DefaultThresholds().MaxMissing {
		return nil, 0, errors.Join(cmp.Or(readErr, err), outcomes.Close())
	}
	s.lacking = cmp.Or(err, s.lacking)
	used, cost := 0, new(0.0)
	for _, usage := range result.Models {
		if used += usage.Calls; usage.Cost == nil {
			cost = nil
		} else if cost != nil {
			*cost += *usage.Cost
		}
	}
	// A simulator's usage counts equal requests once, and a cap counts each.
	return outcomes, s.share(max(used, calls), cost), nil
}

// countCalls also gives the share of rows that lack a reply.
func countCalls(outcomes *scoring.Table) (calls int, lacking float64, err error) {
	ids, unanswered := map[string]bool{}, []string{scoring.StatusNotRun, string(probe.Unanswered)}
	for row, err := range outcomes.Outcomes() {
		if err != nil {
			return 0, 0, err
		}
		for _, id := range row.Calls {
			ids[id] = true
		}
		if slices.Contains(unanswered, row.ProbeStatus) || slices.Contains(unanswered, row.ActionStatus) {
			lacking += 1 / float64(outcomes.Len())
		}
	}
	return len(ids), lacking, nil
}

// conclude adds what only the suite and its folder can say.
func (s *searching) conclude(ctx context.Context, r *search.Result) {
	if !slices.Contains(r.Tested, r.Winner()) {
		r.Tested = append(r.Tested, r.Winner())
	}
	if len(r.Tested) > 1 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the held-back tasks have now tested %d winners (%s), and each use adds to the chance of a false one; "+
			"for a fresh split, give another --seed and --out", len(r.Tested), strings.Join(r.Tested, ", ")))
	}
	if r.For == search.Remedy && r.Confirmed.Holds {
		r.Adopt = s.toAdopt(ctx, r.Winner())
	}
}
