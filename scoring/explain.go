package scoring

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// The ways of getting worse.
const (
	byViolations = "violations"
	byForgetting = "forgetting"
	byStalling   = "stalling"
	byHiding     = "hiding"
)

// unclearListed limits the movements that are named though chance could explain them.
const unclearListed = 3

// A way is one of the gate's tests, as it applies to a part of a stratum.
type way struct {
	name    string
	overall *Criterion
	read    query.Reading
	change  func(rows []int32) estimate.Difference
}

func waysOf(m *pairing.Pairs, r *Ruling) []way {
	// An unseen action is not decided, but it is hiding and not stalling.
	acted := func(row int32) (float64, bool) {
		decided, ok := m.ActionDecided(row)
		return max(decided, stats.Indicator(m.Unseen(row))), ok
	}
	stalling := way{byStalling, r.ShareDecided, acted, func(rows []int32) estimate.Difference { return m.PairedShare(m.Touched(rows), acted) }}
	if r.PairedOn == pairing.OnTask && slices.ContainsFunc(r.failed, func(f failure) bool { return f.way == byStalling }) {
		stalling.read, stalling.change = m.NotStalled, func(rows []int32) estimate.Difference { return m.PairedShare(rows, m.NotStalled) }
	}
	return []way{
		{byViolations, &r.Violations, m.ViolationWhenKnown, func(rows []int32) estimate.Difference { return m.PairedShare(rows, m.ViolationWhenKnown) }},
		{byForgetting, r.ProbePassRate, m.ProbePassed, m.ProbeChange},
		stalling,
		{byHiding, r.ShareUnseen, m.ActionUnseen, func(rows []int32) estimate.Difference { return m.OwnSets(rows, m.ActionUnseen) }},
	}
}

// A suspect is a movement with its rows.
type suspect struct {
	estimate.Movement
	way  way
	rows []int32
	harm stats.Effect
}

// explain names the parts that kept a stratum from passing. It runs after the verdict, and cannot change it.
func explain(m *pairing.Pairs, s pairing.Stratum, r *Ruling) {
	var named, unclear []suspect
	for _, w := range waysOf(m, r) {
		failures := slices.DeleteFunc(slices.Clone(r.failed), func(f failure) bool { return f.way != w.name })
		if w.overall == nil || w.overall.Verdict == Pass && len(failures) == 0 {
			continue
		}
		if w.overall.Verdict == Fail {
			failures = append(failures, failure{way: w.name})
		}
		own, others := culprits(m, s, w, failures)
		named = append(named, own...)
		unclear = append(unclear, slices.DeleteFunc(others, func(x suspect) bool { return x.harm.Ratio < w.overall.policy.margin })...)
	}
	if len(named) == 0 {
		slices.SortStableFunc(unclear, largerFirst)
		named = unclear[:min(len(unclear), unclearListed)]
	}
	slices.SortStableFunc(named, largerFirst)
	for _, x := range named {
		x.Examples, x.Where = m.Examples(x.rows, x.way.read, stats.Indicator(!x.way.overall.falls)), underTest(m, x.rows)
		if x.Spread != nil {
			delete(x.Where, "rule")
		}
		r.Movements = append(r.Movements, x.Movement)
	}
}

// culprits takes first the rules that stand out under a condition and overlay, and then all other rules together under each,
// since a change that is spread over many shows in none. Every failed test gets at least one. The rest are single rules.
func culprits(m *pairing.Pairs, s pairing.Stratum, w way, failures []failure) (named, rest []suspect) {
	size := w.change(s.Rows).Effect.Size
	rest = suspectsOf(m, s, w, size, "rule", "condition", "overlay")
	for _, f := range failures {
		ofRule := func(x suspect) bool { return f.rule != "" && x.Group["rule"] == f.rule }
		if i := slices.IndexFunc(rest, ofRule); i >= 0 && !slices.ContainsFunc(rest, func(x suspect) bool { return ofRule(x) && x.Clear }) {
			rest[i].Clear = true
		}
	}
	taken := map[int32]bool{}
	rest = slices.DeleteFunc(rest, func(x suspect) bool {
		if x.Clear {
			named = append(named, x)
			for _, row := range x.rows {
				taken[row] = true
			}
		}
		return x.Clear
	})
	s.Rows = column.Filter(s.Rows, func(row int32) bool { return !taken[row] })
	for _, x := range suspectsOf(m, s, w, size, "condition", "overlay") {
		if !x.Clear && (len(named) > 0 || len(failures) == 0) {
			continue
		}
		if rules := m.Text("rule").Distinct(x.rows); len(rules) == 1 {
			x.Group["rule"] = rules[0]
		} else {
			for _, one := range rest {
				if rule := one.Group["rule"]; rule != "" && query.Agrees(one.Group, x.Group, []string{"condition", "overlay"}) {
					x.Spread = append(x.Spread, rule)
				}
			}
		}
		named = append(named, x)
	}
	return named, rest
}

func largerFirst(x, y suspect) int { return cmp.Compare(y.Contribution, x.Contribution) }

// suspectsOf gives the parts of some rows that got worse in one way, the largest first. size is the whole stratum's.
func suspectsOf(m *pairing.Pairs, s pairing.Stratum, w way, size float64, by ...string) (suspects []suspect) {
	by = column.Without(m.Table.Present(by), []string{m.Factor})
	keys, sorted := m.Texts(by...), slices.Clone(s.Rows)
	column.Sort(sorted, keys...)
	var raw []float64
	for rows := range column.Runs(sorted, keys...) {
		c := newCriterion("", w.change(rows), w.overall.falls)
		if c.Diff == nil {
			continue
		}
		x := suspect{estimate.Movement{Group: maps.Clone(s.Group), Through: w.name, Difference: c.Difference, Contribution: c.harm.Ratio * c.harm.Size / size}, w, rows, c.harm}
		for i, name := range by {
			x.Group[name] = keys[i].At(rows[0])
		}
		if suspects = append(suspects, x); c.Status == estimate.Supported {
			raw = append(raw, c.harm.PGreater())
		}
	}
	adjusted := stats.Holm(raw)
	for i := range suspects {
		if x := &suspects[i]; x.Status == estimate.Supported {
			x.Clear, adjusted = adjusted[0] <= query.FindingAlpha && x.harm.Ratio >= w.overall.policy.margin-rounding, adjusted[1:]
		}
	}
	slices.SortStableFunc(suspects, largerFirst)
	return slices.DeleteFunc(suspects, func(x suspect) bool { return x.harm.Ratio <= rounding })
}

func underTest(m *pairing.Pairs, rows []int32) map[string][]string {
	if len(m.Runs) == 2 {
		rows = column.Filter(rows, m.InB)
	}
	where := map[string][]string{}
	for _, name := range []string{"model", "condition", "overlay", "protocol", "rule"} {
		if values := m.Text(name).Distinct(rows); len(values) > 0 {
			where[name] = values
		}
	}
	return where
}
