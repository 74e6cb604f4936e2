package experiment

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Interaction says whether conditions or overlays do more together than the sum of what each does alone.
// Every effect in it is a change in the rate from "none", on the opportunities that are usable in all the arms.
type Interaction struct {
	// Alone gives each part's effect.
	Alone    map[string]*float64 `json:"alone"`
	Together *float64            `json:"together"`
	// Diff is Together less the sum of Alone.
	Diff *float64 `json:"diff"`
	estimate.Uncertainty
	Opportunities int `json:"opportunities"`
	// The reading is "above the sum", "below the sum" or "no clear interaction".
	estimate.Finding
}

// Interactions has one for each stratum. It is empty unless B is a combination whose parts are in the same run.
func Interactions(m *pairing.Pairs, q query.Choice) ([]*Interaction, error) {
	parts := strings.Split(m.B, "+")
	if !query.IsIntervention(m.Factor) || len(parts) < 2 || len(m.Runs) > 1 {
		return nil, nil
	}
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	arms := slices.Concat([]string{"none"}, parts, []string{m.B})
	factor := m.Text(m.Factor)
	if absent := column.Without(arms, factor.Values()); len(absent) > 0 {
		m.Warn("the interaction cannot be given, as the run lacks the ", m.Factor, " ", strings.Join(absent, ", "))
		return nil, nil
	}
	v, err := m.Table.View(q, m.Factor)
	if err != nil {
		return nil, err
	}
	v.Sort(m.Pair...)
	var tests query.Family
	places, all := map[string]int{}, make([]*Interaction, len(m.Strata))
	for i, c := range m.Strata {
		places[query.Key(c.Group, v.By)] = i
	}
	for group, rows := range v.Strata() {
		if i, compared := places[query.Key(group, v.By)]; compared {
			found := interactionOf(m, rows, factor, arms)
			all[i] = found
			tests.Add(found.Uncertainty, &found.Finding)
		}
	}
	tests.Read("below the sum", "no clear interaction", "above the sum")
	return all, nil
}

// interactionOf takes the arms in the order none, each part, the combination.
func interactionOf(m *pairing.Pairs, rows []int32, factor *column.Text, arms []string) *Interaction {
	last := len(arms) - 1
	coefficients := slices.Repeat([]float64{-1}, len(arms))
	coefficients[0], coefficients[last] = float64(last-2), 1
	result := &Interaction{Alone: map[string]*float64{}}
	levels := make([]stats.Total, len(arms))
	var tasks []stats.Total
	for task := range column.Runs(rows, m.Task) {
		var sum stats.Total
		for unit := range column.Runs(task, m.Pair...) {
			totals := make([]stats.Total, len(arms))
			for _, row := range unit {
				if value, usable := m.ViolationWhenKnown(row); usable && slices.Contains(arms, factor.At(row)) {
					totals[slices.Index(arms, factor.At(row))].Add(value, 1)
				}
			}
			if slices.ContainsFunc(totals, func(t stats.Total) bool { return t.Size == 0 }) {
				continue
			}
			var contrast, inverse float64
			for arm, t := range totals {
				contrast += coefficients[arm] * t.Sum / t.Size
				inverse += 1 / t.Size
			}
			weight := float64(len(arms)) / inverse
			sum.Add(contrast, weight)
			for arm, t := range totals {
				levels[arm].Add(t.Sum/t.Size, weight)
			}
			result.Opportunities++
		}
		tasks = append(tasks, sum)
	}
	fromNone := func(arm int) *float64 { return stats.Ratio(levels[arm].Sum-levels[0].Sum, levels[0].Size) }
	for arm := 1; arm < last; arm++ {
		result.Alone[arms[arm]] = fromNone(arm)
	}
	result.Together = fromNone(last)
	result.Diff, result.Uncertainty = query.TestOf(stats.Contrast(tasks, coefficients[0]*coefficients[0]+float64(last)))
	return result
}
