// Package material loads what raters and labelling models work on.
package material

import (
	"context"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Material is a suite's traces, with or without opportunities, and its rules.
type Material struct {
	*sweep.Inputs
	// Asked are the rules to label.
	Asked []*opportunity.Rule
}

// Load asks the rules with these ids. Without any, it asks every rule that does not only follow an announcement.
func Load(ctx context.Context, suite *sweep.Suite, ruleIDs ...string) (*Material, error) {
	if len(suite.Traces) == 0 || len(suite.Rules) == 0 {
		return nil, mistake.New("labelling needs a suite that lists both `traces` and `rules`")
	}
	inputs, err := sweep.LoadInputs(ctx, suite)
	if err != nil {
		return nil, err
	}
	asked, err := choose(inputs.Rules.All(), ruleIDs)
	return &Material{Inputs: inputs, Asked: asked}, err
}

func choose(rules []*opportunity.Rule, ids []string) ([]*opportunity.Rule, error) {
	var known []string
	announced := map[string]bool{}
	for _, rule := range rules {
		known = append(known, rule.ID)
		for _, change := range []*opportunity.Announcement{rule.PhaseChange, rule.Exception} {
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
	return slices.DeleteFunc(slices.Clone(rules), func(rule *opportunity.Rule) bool {
		if len(ids) > 0 {
			return !slices.Contains(ids, rule.ID)
		}
		// A rule with a change of its own stands in its own right, even if another's change leads to it.
		return announced[rule.ID] && rule.PhaseChange == nil && rule.Exception == nil
	}), nil
}
