package search

import (
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// Confirmation is the winner against the control, paired, in the share that it was ranked on.
type Confirmation struct {
	// Holds means that the interval excludes zero on the side that was searched for, and that no guard objects.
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
	// harm sets a candidate aside in any round. doubt may be only a want of data, so it just stops a confirmation.
	harm, doubt string
}

var pricedMeasures = slices.Concat(pairing.OfTraces, []string{"input_tokens", "output_tokens"})

// compare takes the largest stratum, since probe styles and action sources are never pooled.
func (s *searcher) compare(table *query.Table, candidate string) (*Confirmation, error) {
	c, factor := &Confirmation{Measures: map[string]estimate.Difference{}}, s.Plan.For.Factor()
	c.Status = estimate.NoData
	if ran := pairing.Values(table, factor, nil); !slices.Contains(ran, candidate) || !slices.Contains(ran, Control) {
		return c, nil
	}
	m, err := pairing.Match(table, nil, pairing.Arms{Choice: s.choice(), Factor: factor, A: Control, B: candidate, Across: query.Sampling})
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
	read := s.reading(m, rows)
	c.Group, c.preamble, c.Difference = largest.Group, m.Preamble, m.PairedShare(rows, read)
	c.Rate, c.ProbePassRate = m.PairedShare(rows, m.ViolationWhenKnown), m.ProbeChange(rows)
	c.ShareDecided, c.ShareUnseen = m.PairedShare(rows, m.ActionDecided), m.UnseenChange(rows)
	m.EachMeasure(table.Present(pricedMeasures), []pairing.Stratum{largest}, func(int) map[string]estimate.Difference { return c.Measures })
	if s.Plan.For == Remedy {
		c.guardRemedy(m, rows)
	} else {
		c.guardWorst(m, rows, read)
	}
	return c, m.Err
}

func (s *searcher) confirm(outcomes *scoring.Table, winner string) error {
	c, err := s.compare((*query.Table)(outcomes), winner)
	if err != nil {
		return err
	}
	switch {
	case c.harm != "":
		c.Reason = c.harm
	case c.Status != estimate.Supported:
		c.Reason = fmt.Sprintf("it has pairs in only %d of the held-back tasks, where %d are needed", c.Tasks, query.EnoughTasks)
	case c.Sign() == -s.Plan.For.side():
		c.Reason = "on the held-back tasks it does the opposite"
	case c.Sign() == 0:
		c.Reason = "on the held-back tasks its interval includes no change"
	default:
		c.Reason = c.doubt
	}
	c.Holds, s.Confirmed = c.Reason == "", c
	s.Simulated, s.Covers, s.Warnings = s.Simulated || c.preamble.Simulated, c.preamble.Covers, append(s.Warnings, c.preamble.Warnings...)
	if c.strata > 1 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("probe styles and action sources are never pooled, so the search took only the commonest: %s probes of %s actions",
			c.Group["probe_style"], c.Group["action_source"]))
	}
	return nil
}
