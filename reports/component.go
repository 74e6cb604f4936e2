package reports

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// A price is a measure, as it is named beside what it pays for.
type price struct{ measure, name string }

var (
	episodePrices = []price{{"episode_tokens", "tokens an episode"}, {"episode_steps", "steps an episode"}}
	trialPrices   = []price{{"input_tokens", "tokens in a trial"}, {"output_tokens", "tokens out a trial"}, {"steps_used", "steps a trial"}}
)

// addPurchase sets what an overlay or a scaffold changes beside what it costs.
func (d *Document) addPurchase(c *scoring.Comparison) {
	g := page.Grid{By: c.By, Header: slices.Concat([]string{"figure"}, differenceHeader, []string{"tasks"}), Labels: 1}
	note := "Paired; shares change in percentage points. attempts: violations where both arms stated the rule. effects: those that no guard blocked."
	var withSuccess bool
	for _, s := range c.Strata {
		share := func(name string, d estimate.Difference) {
			if d.Diff != nil {
				g.Add(s.Group, slices.Concat([]string{name}, shareCells(d), []string{tasks(d.Tasks)})...)
			}
		}
		success := s.Measures["task_success"]
		share("attempts", s.Common)
		share("effects", *cmp.Or(s.Unblocked, &s.Common))
		share("task success", success)
		withSuccess = withSuccess || success.Diff != nil
		prices := trialPrices
		// The tokens of a recorded action's row are those of its probe, which the scaffold never spent.
		if source := s.Group["action_source"]; source == "live" || source == "recorded" {
			prices = episodePrices
		}
		for _, p := range prices {
			if m, measured := s.Measures[p.measure]; measured {
				g.Add(s.Group, slices.Concat([]string{p.name}, amountCells(m), []string{tasks(m.Tasks)})...)
			}
		}
	}
	if withSuccess {
		note += " task success: each trace counts once."
	} else {
		note += " Task success is not known: it takes episodes, or traces that record it."
	}
	g.AddTo(d.page, "What the "+c.Factor+" buys, and its price", note)
}
