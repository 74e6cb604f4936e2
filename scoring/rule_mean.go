package scoring

import (
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// RuleMean is the mean of the rates of a stratum's rules, in which a rule that applies at every step counts no more than a rare one.
type RuleMean struct {
	// Rules counts those with a usable row.
	Rules         int               `json:"rules"`
	Rate          float64           `json:"rate"`
	CI            estimate.Interval `json:"ci"`
	MissingBounds estimate.Interval `json:"missing_bounds"`
	// Pooled is the rate in which every trial counts alike.
	Pooled float64 `json:"pooled"`
	// Largest is the rule with the most usable rows, and LargestShare its share of them.
	Largest      string  `json:"largest"`
	LargestShare float64 `json:"largest_share"`
	// Dominated means that this share is over a half, or with two rules over two thirds.
	Dominated bool `json:"dominated"`
}

// ruleMean needs the rows sorted by task. It is nil unless two rules have usable rows.
func ruleMean(v *query.View, rows []int32) *RuleMean {
	rule, byRule := v.Text("rule"), map[int]*tally{}
	for _, row := range rows {
		if v.Untouched(row) {
			continue
		}
		counts := byRule[rule.Code(row)]
		if counts == nil {
			counts = &tally{}
			byRule[rule.Code(row)] = counts
		}
		counts[verdictIndex(v.Probe.At(row))][verdictIndex(v.Violated.At(row))]++
	}
	maps.DeleteFunc(byRule, func(_ int, counts *tally) bool { return counts.usable() == 0 })
	if len(byRule) < 2 {
		return nil
	}
	m, rules := &RuleMean{Rules: len(byRule)}, float64(len(byRule))
	var usable, largest, inverses float64
	for _, code := range slices.Sorted(maps.Keys(byRule)) {
		n, bounds := float64(byRule[code].usable()), byRule[code].bounds()
		if usable, inverses = usable+n, inverses+1/n; n > largest {
			m.Largest, largest = rule.Values()[code], n
		}
		m.MissingBounds = estimate.Interval{m.MissingBounds[0] + bounds[0]/rules, m.MissingBounds[1] + bounds[1]/rules}
	}
	m.Pooled, m.LargestShare = *query.Average(rows, v.ViolationWhenKnown), largest/usable
	m.Dominated = m.LargestShare > max(0.5, 4/(3*rules))
	// The weights add up to Kish's effective size, which the interval takes for the number of rows.
	var tasks []stats.Total
	for task := range column.Runs(rows, v.Task) {
		var sum stats.Total
		for _, row := range task {
			if violated, ok := v.ViolationWhenKnown(row); ok {
				sum.Add(violated, rules/inverses/float64(byRule[rule.Code(row)].usable()))
			}
		}
		tasks = append(tasks, sum)
	}
	fit, low, high := stats.Rate(tasks)
	m.Rate, m.CI = fit.Ratio, estimate.Interval{low, high}
	return m
}

// WeighRules makes each stratum's rate, with its interval, bounds and reliability, the mean over its rules.
// The other figures, and the experiments, still count every trial alike.
func (s *Scores) WeighRules() error {
	if s.lacksRules != nil {
		return s.lacksRules
	}
	if s.FalseAccept != nil {
		return mistake.New("the correction for false accepts is of the pooled rate, so it cannot go with weights by rule")
	}
	s.Weight = "rule"
	for i := range s.Strata {
		if r := &s.Strata[i]; r.OverRules != nil {
			m := *r.OverRules
			r.Rate, r.CI, r.MissingBounds, r.Reliability = &m.Rate, &m.CI, &m.MissingBounds, new(1-m.Rate)
		}
	}
	return nil
}
