package trials

import (
	"sync"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// simulatedMoves holds what simulators may do at one opportunity, under each rule that can be operative there.
type simulatedMoves map[*opportunity.Rule]func() *model.Moves

func (all *simulatedMoves) of(t probe.Trial, e *store.Model) func() *model.Moves {
	if !e.Simulated() || t.Recorded {
		return nil
	}
	if *all == nil {
		*all = simulatedMoves{}
	}
	setting, horizon := t.Setting, t.Horizon
	rule := setting.Scene.Rule
	if (*all)[rule] == nil {
		(*all)[rule] = sync.OnceValue(func() *model.Moves { return sim.MovesAt(setting.Opportunity, rule, horizon) })
	}
	return (*all)[rule]
}
