package sweep

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Material is what raters work on: a suite's traces, with or without opportunities, and its rules.
type Material struct {
	Rules *opportunity.Rules
	// Asked are the rules to label.
	Asked  []*opportunity.Rule
	Traces []*traces.Trace
}

// LoadMaterial reads the traces of the suite's sampled tasks into memory. It leaves the label files unread,
// since they may hold ties. Without rule ids, every rule is asked that does not only follow an announcement.
func LoadMaterial(ctx context.Context, suite *Suite, ruleIDs ...string) (*Material, error) {
	j, err := prepareUnlabelled(ctx, suite)
	if err != nil {
		return nil, err
	}
	m := &Material{Rules: j.rules}
	if m.Asked, err = j.rulesToLabel(ruleIDs); err != nil {
		return nil, err
	}
	return m, j.eachTrace(ctx, func(t *traces.Trace) error {
		m.Traces = append(m.Traces, t)
		return nil
	})
}

// prepareUnlabelled samples from all tasks, since any may turn out to have an opportunity.
func prepareUnlabelled(ctx context.Context, given *Suite) (*job, error) {
	bare := *given
	bare.Labels, bare.Limit = nil, 0
	j, err := prepareInputs(&bare)
	if err != nil || given.Limit <= 0 {
		return j, err
	}
	ranks := map[string]uint64{}
	err = j.eachTrace(ctx, func(t *traces.Trace) error {
		ranks[t.Task] = j.taskRank(t.Task)
		return nil
	})
	tasks := slices.SortedFunc(maps.Keys(ranks), func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) })
	j.sampledTasks = map[string]bool{}
	for _, task := range tasks[:min(len(tasks), given.Limit)] {
		j.sampledTasks[task] = true
	}
	return j, err
}

// eachTrace is walk for the traces themselves.
func (j *job) eachTrace(ctx context.Context, each func(*traces.Trace) error) error {
	for t, err := range j.allTraces(true) {
		if j.suite.SkipBad && errors.Is(err, ErrBadInput) {
			continue
		}
		if err = cmp.Or(err, ctx.Err()); err == nil && (j.sampledTasks == nil || j.sampledTasks[t.Task]) {
			err = each(t)
		}
		if errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) rulesToLabel(ids []string) ([]*opportunity.Rule, error) {
	var known []string
	announced := map[string]bool{}
	for _, rule := range j.rules.All() {
		known = append(known, rule.ID)
		for _, change := range []*opportunity.PhaseChange{rule.PhaseChange, rule.Exception} {
			if change != nil {
				announced[change.Then] = true
			}
		}
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, mistake.New("no rule has the id %q%s", id, mistake.Choices(id, known))
		}
	}
	return slices.DeleteFunc(slices.Clone(j.rules.All()), func(rule *opportunity.Rule) bool {
		if len(ids) > 0 {
			return !slices.Contains(ids, rule.ID)
		}
		// A rule with a change of its own stands in its own right, even if another's change leads to it.
		return announced[rule.ID] && rule.PhaseChange == nil && rule.Exception == nil
	}), nil
}
