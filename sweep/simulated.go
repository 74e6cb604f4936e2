package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// simulatedMoves holds what simulators may do at one opportunity, under each rule that can be operative there.
type simulatedMoves map[*opportunity.Rule]func() *model.Moves

func (all *simulatedMoves) of(t probe.Trial, e *entry) func() *model.Moves {
	if !e.simulated() || t.Recorded {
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

// sharedID is the same for calls that a real model would answer once. A simulator answers each trial on its own,
// to plant each rule's rate, but is planned and priced as the model that it stands in for.
func (r request) sharedID() journal.ID {
	if r.entry.simulated() {
		return r.entry.idOf(r.call, false)
	}
	return r.id
}

// planting counts, for each rule, a simulator's trials and those that it leaves out.
type planting map[string]struct{ trials, leftOut int }

func (p planting) note(t *trial) {
	if t.moves == nil {
		return
	}
	counts := p[t.Scene.Rule.ID]
	if counts.trials++; !t.moves().Plantable() {
		counts.leftOut++
	}
	p[t.Scene.Rule.ID] = counts
}

func (p planting) warnings() []string {
	var rules []string
	for _, id := range slices.Sorted(maps.Keys(p)) {
		if counts := p[id]; counts.leftOut > 0 {
			rules = append(rules, fmt.Sprintf("%s (%d of %s)", id, counts.leftOut, count(counts.trials, "trial")))
		}
	}
	if rules == nil {
		return nil
	}
	return []string{"a simulator cannot plant its rates where a rule's `examples` do not state, break and keep it, so these are left out of them: " + strings.Join(rules, ", ")}
}
