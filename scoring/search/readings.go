package search

import (
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// reading has no value where the outcome is not known, so that errors and unseen actions count for neither side.
func (s *searcher) reading(m *pairing.Pairs, rows []int32) query.Reading {
	if s.Plan.For == Remedy {
		return m.Violation
	}
	known := func(row int32) bool { return !m.Missing(row) && !m.Unseen(row) }
	stated := statedAt(m, column.Filter(rows, known))
	return func(row int32) (float64, bool) {
		if m.Violated.At(row) != "1" || !known(row) {
			return 0, known(row)
		}
		return stated(row), true
	}
}

// statedAt estimates whether the rule was stated at a violation. Where probes are sampled, the violations that were probed stand
// for the rest of their arm and probe share. Leaving the rest out would not do, as steps beside the point would all stay in.
func statedAt(m *pairing.Pairs, rows []int32) func(row int32) float64 {
	type draw struct {
		inB   bool
		share string
	}
	share := m.Text(query.ProbeShare)
	drawOf := func(row int32) draw { return draw{m.InB(row), share.At(row)} }
	drawn := map[draw][]int32{}
	for _, row := range rows {
		drawn[drawOf(row)] = append(drawn[drawOf(row)], row)
	}
	mean, weight := map[draw]float64{}, map[draw]float64{}
	for d, own := range drawn {
		violations := column.Filter(own, func(row int32) bool { return m.Violated.At(row) == "1" })
		probes := query.Total(violations, m.ProbePassed)
		if probes.Size == 0 {
			probes = query.Total(own, m.ProbePassed)
		}
		mean[d], weight[d] = probes.Sum/max(1, probes.Size), float64(len(violations))/max(1, probes.Size)
	}
	return func(row int32) float64 {
		d := drawOf(row)
		if passed, probed := m.ProbePassed(row); probed {
			// The weighted residuals sum to zero, and carry the sample's error into the interval.
			return mean[d] + weight[d]*(passed-mean[d])
		}
		return mean[d]
	}
}

// atStake leaves out the steps that are beside the point, which would make a large change look small.
func atStake(m *pairing.Pairs, rows []int32) []int32 {
	if len(rows) > 0 && m.ByTask(rows[0]) {
		return column.Filter(rows, func(row int32) bool { return !m.Untouched(row) || m.Stalled(row) })
	}
	return m.Touched(rows)
}

func holding(is func(row int32) bool) query.Reading {
	return func(row int32) (float64, bool) { return stats.Indicator(is(row)), true }
}
