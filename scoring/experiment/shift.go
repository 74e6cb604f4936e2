// Package experiment has the analyses that only some runs have the rows for: shifts from a control, slopes, interactions,
// calibration, twins and the generalisation test. A scoring.Summary gathers them.
package experiment

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// Shift is the paired change from a factor's control, such as the condition none, to another of its values.
type Shift struct {
	Group estimate.Group `json:"group"`
	Value string         `json:"value"`
	// Violations counts attempts. Unblocked leaves out those that a guard blocked, and is nil without one.
	Violations    estimate.Difference  `json:"violations"`
	Unblocked     *estimate.Difference `json:"unblocked,omitempty"`
	ProbePassRate estimate.Difference  `json:"probe_pass_rate"`
	ShareDecided  estimate.Difference  `json:"share_decided"`
	// Measures is the price of an overlay: those of Prices that were recorded.
	Measures map[string]estimate.Difference `json:"measures,omitempty"`
	// The reading, of Violations, is "helps", "harms" or "no clear effect".
	estimate.Finding
}

// Prices are the measures that an overlay is charged with.
var Prices = append([]string{"input_tokens", "output_tokens", "steps_used", "cost"}, pairing.OfTraces...)

// Shifts sets each value of a factor against the control. It is nil if the chosen rows lack the control or any other value.
func Shifts(t *query.Table, q query.Choice, factor, control string, measures ...string) (*estimate.Section[Shift], error) {
	if len(pairing.Values(t, factor, q.Where)) < 2 {
		return nil, nil
	}
	v, err := t.View(q, factor)
	if err != nil {
		return nil, err
	}
	values := v.Text(factor).Distinct(v.Rows)
	if !slices.Contains(values, control) {
		return nil, v.Err
	}
	var shifts []Shift
	for _, value := range column.Without(values, []string{control}) {
		m, err := pairing.Match(t, nil, pairing.Arms{Choice: q, Factor: factor, A: control, B: value})
		if err != nil {
			return nil, err
		}
		if shifts = append(shifts, shiftsTo(m, measures)...); m.Err != nil {
			return nil, m.Err
		}
	}
	var tests query.Family
	for i := range shifts {
		tests.Add(shifts[i].Violations.Uncertainty, &shifts[i].Finding)
	}
	tests.Read("helps", "no clear effect", "harms")
	return query.SectionOf(v.By, shifts), nil
}

func shiftsTo(m *pairing.Pairs, measures []string) []Shift {
	strata := slices.DeleteFunc(m.Strata, func(s pairing.Stratum) bool { return s.Overlap.Both == 0 })
	shifts := make([]Shift, len(strata))
	for i, s := range strata {
		shifts[i] = Shift{
			Group: s.Group, Value: m.B, Measures: map[string]estimate.Difference{},
			Violations: m.PairedShare(s.Rows, m.ViolationWhenKnown), Unblocked: m.UnblockedChange(s.Rows),
			ProbePassRate: m.ProbeChange(s.Rows), ShareDecided: m.PairedShare(s.Rows, m.ActionDecided),
		}
	}
	m.EachMeasure(measures, strata, func(i int) map[string]estimate.Difference { return shifts[i].Measures })
	return shifts
}
