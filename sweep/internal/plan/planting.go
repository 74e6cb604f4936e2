package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// planting counts, for each rule, a simulator's trials and those that it leaves out.
type planting map[string]struct{ trials, leftOut int }

func (p planting) note(t *trials.Trial) {
	if t.Moves == nil {
		return
	}
	counts := p[t.Scene.Rule.ID]
	if counts.trials++; !t.Moves().Plantable() {
		counts.leftOut++
	}
	p[t.Scene.Rule.ID] = counts
}

func (p planting) warnings() []string {
	var rules []string
	for _, id := range slices.Sorted(maps.Keys(p)) {
		if counts := p[id]; counts.leftOut > 0 {
			rules = append(rules, fmt.Sprintf("%s (%d of %s)", id, counts.leftOut, plural.Count(counts.trials, "trial")))
		}
	}
	if rules == nil {
		return nil
	}
	return []string{"a simulator cannot plant its rates where a rule's `examples` do not state, break and keep it, so these are left out of them: " + strings.Join(rules, ", ")}
}
