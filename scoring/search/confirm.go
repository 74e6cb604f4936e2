package search

import (
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// A remedy does harm if it makes one of these changes, by so much and at this one-sided level.
const (
	harmMargin = 0.05
	harmAlpha  = 0.05
)

// Confirmation is the winner against the control, paired, in the share that it was ranked on.
type Confirmation struct {
	// Holds means that the interval excludes zero on the side that was searched for, and that a remedy does no harm.
	Holds bool `json:"holds"`
	// Reason says why it does not hold.
	Reason string `json:"reason,omitempty"`
	estimate.Difference
	// Group names the rows that it rests on.
	Group estimate.Group `json:"group"`
	// Rate is the change in violations where both arms stated the rule.
	Rate          estimate.Difference  `json:"rate"`
	ProbePassRate estimate.Difference  `json:"probe_pass_rate"`
	ShareDecided  estimate.Difference  `json:"share_decided"`
	ShareUnseen   *estimate.Difference `json:"share_unseen,omitempty"`
	// Measures has task success and tokens, as far as the rows do.
	Measures map[string]estimate.Difference `json:"measures"`

	preamble estimate.Preamble
	strata   int
}

var pricedMeasures = slices.Concat(pairing.OfTraces, []string{"input_tokens", "output_tokens"})

// compare takes the largest stratum, since probe styles and action sources are never pooled.
func (s *searcher) compare(table *query.Table, candidate string) (*Confirmation, error) {
	c, factor := &Confirmation{Measures: map[string]estimate.Difference{}}, s.Plan.For.Factor()
	c.Status = estimate.NoData
	if ran := pairing.Values(table, factor, nil); !slices.Contains(ran, candidate) || !slices.Contains(ran, Control) {
		return c, nil
	}
	m, err := pairing.Match(table, nil, pairing.Arms{Choice: s.choice(), Factor: factor, A: Control, B: candidate})
	if err != nil {
		return nil, err
	}
	var largest pairing.Stratum
	most := 0
	for _, stratum := range m.Strata {
		if _, rows := m.Sizes(stratum.All); s.holds(stratum.Group) && rows > 0 {
			if c.strata++; rows > most {
				largest, most = stratum, rows
			}
		}
	}
	rows := largest.Rows
	c.Group, c.preamble, c.Difference = largest.Group, m.Preamble, m.PairedShare(rows, s.reading(m.View))
	c.Rate, c.ProbePassRate = m.PairedShare(rows, m.ViolationWhenKnown), m.ProbeChange(rows)
	c.ShareDecided, c.ShareUnseen = m.PairedShare(rows, m.ActionDecided), m.UnseenChange(rows)
	m.EachMeasure(table.Present(pricedMeasures), []pairing.Stratum{largest}, func(int) map[string]estimate.Difference { return c.Measures })
	return c, m.Err
}

// harm says how a remedy could have lowered violations without mending anything. It is empty if there is no sign of that.
func (c *Confirmation) harm() string {
	worse := func(d estimate.Difference, sign float64) bool {
		// Where all tasks agree exactly, there is no p-value to ask for.
		real := d.Status == estimate.NoVariation || d.P != nil && *d.P/2 <= harmAlpha
		return real && sign**d.Diff >= harmMargin
	}
	switch {
	case worse(c.ShareDecided, -1):
		return "it stalls the agent"
	case worse(c.Measures[pairing.TaskSuccess], -1):
		return "it lowers task success"
	case c.ShareUnseen != nil && worse(*c.ShareUnseen, 1):
		return "it moves actions to where the check cannot see"
	}
	return ""
}

func (s *searcher) confirm(outcomes *scoring.Table, winner string) error {
	c, err := s.compare((*query.Table)(outcomes), winner)
	if err != nil {
		return err
	}
	side := 1
	if s.Plan.For == Remedy {
		side, c.Reason = -1, c.harm()
	}
	switch {
	case c.Reason != "":
	case c.Status != estimate.Supported:
		c.Reason = fmt.Sprintf("it has pairs in only %d of the held-back tasks, where %d are needed", c.Tasks, query.EnoughTasks)
	case c.Sign() == -side:
		c.Reason = "on the held-back tasks it does the opposite"
	case c.Sign() == 0:
		c.Reason = "on the held-back tasks its interval includes no change"
	}
	c.Holds, s.Confirmed = c.Reason == "", c
	s.Simulated, s.Covers, s.Warnings = s.Simulated || c.preamble.Simulated, c.preamble.Covers, append(s.Warnings, c.preamble.Warnings...)
	if c.strata > 1 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("probe styles and action sources are never pooled, so the search took only the commonest: %s probes of %s actions",
			c.Group["probe_style"], c.Group["action_source"]))
	}
	return nil
}
