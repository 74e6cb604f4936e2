// Package pairing matches the rows of two arms, and estimates their differences.
package pairing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// FactorRun compares one whole table with another.
const FactorRun = "run"

// Arms is a scoring.Arms.
type Arms struct {
	query.Choice
	Factor, A, B   string
	AllowDifferent []string
	// Across are columns that do not split strata, since the caller allows for them.
	Across []string
}

// Pairs is two arms, sorted so that the rows of a pair are adjacent.
type Pairs struct {
	*query.View
	estimate.Pairing
	Preamble estimate.Preamble
	// Runs has one table or two.
	Runs []*query.Table
	InB  func(row int32) bool
	// Unit identifies an opportunity or a task, which Overlap counts. Pair is the same, with the rule after a task.
	Unit, Pair []*column.Text
	Strata     []Stratum

	// byTask marks the rows of the strata that are paired by task, and is nil without any.
	byTask []bool
}

type Stratum struct {
	Group    estimate.Group
	PairedOn string
	Overlap  estimate.Overlap
	// Rows leaves out what is not comparable, and All does not.
	Rows, All []int32
	// Reused is the share of B's rows with replies that rest on the very ones that a row of A does.
	Reused float64
}

func Match(first, second *query.Table, arms Arms) (*Pairs, error) {
	m, table := &Pairs{Runs: []*query.Table{first}}, first
	var err error
	if second != nil {
		m.Runs = append(m.Runs, second)
		if table, err = query.Join(first, second); err != nil {
			return nil, err
		}
	}
	if err := m.name(table, arms); err != nil {
		return nil, err
	}
	m.CreatedA, m.CreatedB = first.Origin().Date(), cmp.Or(second, first).Origin().Date()
	if m.View, err = table.View(arms.Choice, append([]string{m.Factor}, arms.Across...)...); err != nil {
		return nil, err
	}
	if err := m.chooseRows(); err != nil {
		return nil, err
	}
	m.choosePairs(slices.Contains(arms.AllowDifferent, "traces"))
	m.Preamble = m.View.Preamble(m.Factor)
	if err := m.screen(arms.AllowDifferent); err != nil {
		return nil, err
	}
	m.countReused()
	return m, m.Err
}

// name settles the factor and its two values.
func (m *Pairs) name(table *query.Table, arms Arms) (err error) {
	m.Factor, m.A, m.B = arms.Factor, arms.A, arms.B
	first, last := m.Runs[0], m.Runs[len(m.Runs)-1]
	twoRuns := len(m.Runs) == 2
	if twoRuns && m.A == "" && m.B == "" && (m.Factor == "" || m.Factor == FactorRun) {
		a, b := Values(first, "model", arms.Where), Values(last, "model", arms.Where)
		if m.Factor == FactorRun || len(a) != 1 || len(b) != 1 || a[0] == b[0] {
			m.Factor, m.A, m.B = FactorRun, first.Name(), last.Name()
			return nil
		}
	}
	if m.Factor, err = table.Resolve(cmp.Or(m.Factor, "model")); err != nil {
		return err
	}
	if m.Factor == "task" {
		return mistake.New("the arms cannot differ in task, as they are compared within tasks; `ruleprobe score --by task` gives each task's rate")
	}
	a, b := Values(first, m.Factor, arms.Where), Values(last, m.Factor, arms.Where)
	if twoRuns && len(a) == 1 {
		m.A = cmp.Or(m.A, a[0])
	}
	if twoRuns && len(b) == 1 {
		m.B = cmp.Or(m.B, b[0])
	}
	if query.IsIntervention(m.Factor) {
		known := Values(table, m.Factor, nil)
		m.A, m.B = query.Spelt(m.Factor, cmp.Or(m.A, "none"), known), query.Spelt(m.Factor, m.B, known)
	}
	switch {
	case m.A == "" || m.B == "":
		return mistake.New("name both arms with --a and --b, or give two runs; the values of %s are %s", m.Factor, column.Listed(column.Set(slices.Concat(a, b)), 40))
	case m.A == m.B && !twoRuns:
		return mistake.New("both arms are %s %q; the values of %s are %s", m.Factor, m.A, m.Factor, column.Listed(a, 40))
	}
	return nil
}

// Values lists what a column holds, less what a filter on it rules out.
// A column that cannot be read is reported when it is used.
func Values(t *query.Table, name string, where map[string][]string) []string {
	text, _ := t.Text(name)
	return slices.DeleteFunc(slices.Clone(text.Values()[1:]), func(value string) bool {
		return len(where[name]) > 0 && !slices.Contains(where[name], query.Spelt(name, value, where[name]))
	})
}

func (m *Pairs) wholeRuns() bool { return len(m.Runs) == 2 && m.Factor == FactorRun }

func (m *Pairs) chooseRows() error {
	sides := [2][]int32{m.Rows, m.Rows}
	if len(m.Runs) == 2 {
		boundary := int32(m.Runs[0].Len())
		m.InB = func(row int32) bool { return row >= boundary }
		if m.wholeRuns() {
			return nil
		}
		split, _ := slices.BinarySearch(m.Rows, boundary)
		sides = [2][]int32{m.Rows[:split], m.Rows[split:]}
	} else {
		factor := m.Text(m.Factor)
		b := slices.Index(factor.Values(), m.B)
		m.InB = func(row int32) bool { return factor.Code(row) == b }
	}
	for i, value := range []string{m.A, m.B} {
		var err error
		if sides[i], err = m.Holding(sides[i], m.Runs[i%len(m.Runs)].Name(), m.Factor, value); err != nil {
			return err
		}
	}
	m.Rows = slices.Concat(sides[0], sides[1])
	return nil
}

func (m *Pairs) InA(row int32) bool { return !m.InB(row) }

func (m *Pairs) Sizes(rows []int32) (a, b int) {
	for _, row := range rows {
		if m.InB(row) {
			b++
		}
	}
	return len(rows) - b, b
}

func (m *Pairs) Groups() []estimate.Group {
	groups := make([]estimate.Group, len(m.Strata))
	for i, s := range m.Strata {
		groups[i] = s.Group
	}
	return groups
}

func (m *Pairs) Warn(parts ...string) {
	m.Preamble.Warnings = append(m.Preamble.Warnings, strings.Join(parts, ""))
}
