package scoring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// factorRun compares one whole table with another.
const factorRun = "run"

// Arms says what to set side by side. Differences are B less A.
//
// With two tables, A's rows come from the first and B's from the second, and all of Arms may be empty:
// the runs are then compared model by model or, if each has one model under a different name, with each other.
type Arms struct {
	Query
	// Factor is the column in which the arms differ. It is "model" if only A and B are given.
	Factor string
	// A and B are values of Factor. For a condition or overlay, A is "none" unless it is given.
	A, B string
	// AllowDifferent names the differences to compare across in spite of them: traces, rules, wording, judge, settings, benchmark.
	AllowDifferent []string
}

// Pairing says how the two arms of a result were matched.
type Pairing struct {
	Factor string `json:"factor"`
	A      string `json:"a"`
	B      string `json:"b"`
	// CreatedA and CreatedB are when each arm's run folder was made, in RFC 3339, if that is recorded.
	CreatedA string `json:"created_a,omitempty"`
	CreatedB string `json:"created_b,omitempty"`
	// PairedOn is "opportunity", or "task" where the arms have different traces, as scaffolds do.
	PairedOn string `json:"paired_on"`
	// Discrepancies is every other way in which the arms are known to differ.
	Discrepancies []Discrepancy `json:"discrepancies"`
}

// Overlap counts a stratum's opportunities, once for each condition, overlay and so on, by where they were run.
// It counts tasks instead if the arms are paired on tasks.
type Overlap struct {
	Both          int `json:"both"`
	OnlyA         int `json:"only_a"`
	OnlyB         int `json:"only_b"`
	NotComparable int `json:"not_comparable"`
}

// Unpaired is the number that could not be compared.
func (o Overlap) Unpaired() int { return o.OnlyA + o.OnlyB + o.NotComparable }

// Total is the number in either arm.
func (o Overlap) Total() int { return o.Both + o.Unpaired() }

// A matching is two arms, sorted so that the rows of a pair are adjacent.
type matching struct {
	*view
	Pairing
	preamble Preamble
	// runs has one table or two.
	runs   []*Table
	inB    func(row int32) bool
	pair   []*column.Text
	strata []matchedStratum
}

type matchedStratum struct {
	group   Group
	overlap Overlap
	// rows leaves out what is not comparable, and all does not.
	rows, all []int32
	// reused is the share of B's rows with replies that rest on the very ones that a row of A does.
	reused float64
}

func match(first, second *Table, arms Arms) (*matching, error) {
	m, table := &matching{runs: []*Table{first}}, first
	var err error
	if second != nil {
		m.runs = append(m.runs, second)
		if table, err = join(first, second); err != nil {
			return nil, err
		}
	}
	if err := m.name(table, arms); err != nil {
		return nil, err
	}
	m.CreatedA, m.CreatedB = first.origin.date(), cmp.Or(second, first).origin.date()
	if m.view, err = table.view(arms.Query, m.Factor); err != nil {
		return nil, err
	}
	if err := m.chooseRows(); err != nil {
		return nil, err
	}
	m.choosePairs()
	m.preamble = m.view.preamble(m.Factor)
	if err := m.screen(arms.AllowDifferent); err != nil {
		return nil, err
	}
	m.countReused()
	return m, m.err
}

// name settles the factor and its two values.
func (m *matching) name(table *Table, arms Arms) (err error) {
	m.Factor, m.A, m.B = arms.Factor, arms.A, arms.B
	first, last := m.runs[0], m.runs[len(m.runs)-1]
	twoRuns := len(m.runs) == 2
	if twoRuns && m.A == "" && m.B == "" && (m.Factor == "" || m.Factor == factorRun) {
		a, b := first.values("model", arms.Where), last.values("model", arms.Where)
		if m.Factor == factorRun || len(a) != 1 || len(b) != 1 || a[0] == b[0] {
			m.Factor, m.A, m.B = factorRun, first.name, last.name
			return nil
		}
	}
	if m.Factor, err = table.resolve(cmp.Or(m.Factor, "model")); err != nil {
		return err
	}
	if m.Factor == "task" {
		return mistake.New("the arms cannot differ in task, as they are compared within tasks; `ruleprobe score --by task` gives each task's rate")
	}
	a, b := first.values(m.Factor, arms.Where), last.values(m.Factor, arms.Where)
	if twoRuns && len(a) == 1 {
		m.A = cmp.Or(m.A, a[0])
	}
	if twoRuns && len(b) == 1 {
		m.B = cmp.Or(m.B, b[0])
	}
	if isIntervention(m.Factor) {
		known := table.values(m.Factor, nil)
		m.A, m.B = spelt(m.Factor, cmp.Or(m.A, "none"), known), spelt(m.Factor, m.B, known)
	}
	switch {
	case m.A == "" || m.B == "":
		return mistake.New("name both arms with --a and --b, or give two runs; the values of %s are %s", m.Factor, listed(sortedSet(slices.Concat(a, b)), 40))
	case m.A == m.B && !twoRuns:
		return mistake.New("both arms are %s %q; the values of %s are %s", m.Factor, m.A, m.Factor, listed(a, 40))
	}
	return nil
}

// values lists what a column holds, less what a filter on it rules out.
// A column that cannot be read is reported when it is used.
func (t *Table) values(name string, where map[string][]string) []string {
	text, _ := t.text(name)
	return slices.DeleteFunc(slices.Clone(text.Values()[1:]), func(value string) bool {
		return len(where[name]) > 0 && !slices.Contains(where[name], spelt(name, value, where[name]))
	})
}

func (m *matching) wholeRuns() bool { return len(m.runs) == 2 && m.Factor == factorRun }

func (m *matching) chooseRows() error {
	sides := [2][]int32{m.rows, m.rows}
	if len(m.runs) == 2 {
		boundary := int32(m.runs[0].Len())
		m.inB = func(row int32) bool { return row >= boundary }
		if m.wholeRuns() {
			return nil
		}
		split, _ := slices.BinarySearch(m.rows, boundary)
		sides = [2][]int32{m.rows[:split], m.rows[split:]}
	} else {
		factor := m.text(m.Factor)
		b := slices.Index(factor.Values(), m.B)
		m.inB = func(row int32) bool { return factor.Code(row) == b }
	}
	for i, value := range []string{m.A, m.B} {
		var err error
		if sides[i], err = m.holding(sides[i], m.runs[i%len(m.runs)].name, m.Factor, value); err != nil {
			return err
		}
	}
	m.rows = slices.Concat(sides[0], sides[1])
	return nil
}

// choosePairs pairs by opportunity, unless the factor is a property of the trace, so that none can be shared.
func (m *matching) choosePairs() {
	pairOn := func(unit string, ignored ...string) {
		m.PairedOn = unit
		m.pair = m.cellsBut(append(ignored, m.Factor)...)
		m.sort(m.pair...)
	}
	pairOn("opportunity")
	if m.wholeRuns() || isIntervention(m.Factor) || slices.Contains(neverPooled, m.Factor) {
		return
	}
	for rows := range column.Runs(m.rows, slices.Concat(m.keys, m.pair)...) {
		if a, b := m.sizes(rows); a > 0 && b > 0 {
			return
		}
	}
	pairOn("task", "trace", "opportunity")
}

func (m *matching) inA(row int32) bool { return !m.inB(row) }

func (m *matching) sizes(rows []int32) (a, b int) {
	for _, row := range rows {
		if m.inB(row) {
			b++
		}
	}
	return len(rows) - b, b
}

func (m *matching) groups() []Group {
	groups := make([]Group, len(m.strata))
	for i, s := range m.strata {
		groups[i] = s.group
	}
	return groups
}

func (m *matching) warn(parts ...string) {
	m.preamble.Warnings = append(m.preamble.Warnings, strings.Join(parts, ""))
}
