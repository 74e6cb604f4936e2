package pairing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// An aspect is something that must be equal within a pair for a difference to be the factor's doing.
type aspect struct {
	name, column, subject string
	// digest marks values that mean nothing to a reader. The examples then come from the shownBy column.
	digest  bool
	shownBy string
}

var aspects = []aspect{
	{name: "traces", column: "trace_digest", subject: "the traces differ", digest: true, shownBy: "trace"},
	{name: "rules", column: "rule_digest", subject: "the rules' checks or graders differ", digest: true, shownBy: "rule"},
	{name: "wording", column: "wording_digest", subject: "the wording of probes, conditions or overlays differs", digest: true, shownBy: "rule"},
	{name: "judge", column: "judge", subject: "the judge differs"},
	{name: "settings", column: "settings", subject: "the sampling settings differ"},
	{name: "benchmark", column: "benchmark", subject: "the benchmark or its version differs"},
	{name: "scaffold", column: "scaffold", subject: "the scaffold differs"},
	{name: "served_model", column: "served_model", subject: "the served model differs"},
	{name: "operative_rule", column: "operative_rule", subject: "two rules are being compared, as the operative rule differs"},
}

// A check is an aspect as it applies to one comparison.
type check struct {
	aspect
	values  *column.Text
	leftOut bool
	// examples has a row of each pair that differs.
	examples []int32
}

func (m *Pairs) checks(allow []string) ([]*check, error) {
	allowable := []string{"traces", "rules", "wording", "judge", "settings", "benchmark"}
	for _, name := range allow {
		if !slices.Contains(allowable, name) {
			return nil, mistake.New("%q is not a difference that can be allowed%s", name, mistake.Choices(name, allowable))
		}
	}
	var checks []*check
	var unrecorded []string
	for _, a := range aspects {
		switch {
		case m.byDesign(a):
		case m.recorded(a.column) || a.name == "benchmark" && m.Table.Has(a.column):
			// Another model comes with settings of its own, and they are part of what is being compared.
			ownSettings := a.name == "settings" && (m.Factor == "model" && m.A != m.B || m.Factor == "served_model")
			// Likewise a scaffold comes with its tools, and what those do is part of each rule's check.
			ownChecks := m.Factor == "scaffold" && m.byTask != nil && (a.name == "rules" || a.name == "judge")
			leftOut := slices.Contains(allowable, a.name) && !slices.Contains(allow, a.name) && !ownSettings && !ownChecks
			checks = append(checks, &check{aspect: a, values: m.Text(a.column), leftOut: leftOut})
		case slices.Contains(allowable, a.name) && a.name != "benchmark":
			unrecorded = append(unrecorded, a.name)
		}
	}
	if len(m.Runs) == 2 && unrecorded != nil {
		m.Warn("a table does not record its ", strings.Join(unrecorded, ", "), ", so the runs are taken to agree in them")
	}
	if len(m.Runs) == 2 && m.changesWording() {
		m.Warn("the wording differs with the ", m.Factor, ", so a change to the probes' questions between the runs cannot be seen")
	}
	return checks, nil
}

func (m *Pairs) changesWording() bool {
	return m.A != m.B && (query.IsIntervention(m.Factor) || m.Factor == "probe_style")
}

// byDesign reports that the factor itself changes an aspect.
func (m *Pairs) byDesign(a aspect) bool {
	switch {
	case a.column == m.Factor:
		return true
	case a.name == "scaffold":
		return m.byTask == nil
	case a.name == "wording":
		return m.changesWording() || m.Factor == "protocol" && len(m.Runs) == 1
	case a.name == "traces":
		return m.Factor == "scaffold"
	case a.name == "rules" || a.name == "judge":
		return m.Factor == "probe_style" && m.A != m.B
	}
	return false
}

// screen divides the rows into strata, drops the pairs that are not comparable, and names every difference.
func (m *Pairs) screen(allow []string) error {
	checks, err := m.checks(allow)
	if err != nil {
		return err
	}
	operative := m.Text("operative_rule")
	var all estimate.Overlap
	var compared int
	for group, rows := range m.View.Strata() {
		s := Stratum{Group: group, PairedOn: OnOpportunity, All: rows, Rows: make([]int32, 0, len(rows))}
		if m.ByTask(rows[0]) {
			s.PairedOn = OnTask
		}
		for unit := range column.Runs(rows, m.Unit...) {
			if !m.inBoth(unit) {
				m.addLone(&s, unit)
				continue
			}
			whole := true
			for pair := range column.Runs(unit, m.Pair...) {
				if m.inBoth(pair) {
					if compared++; !m.comparable(pair, checks, operative) {
						whole = false
						continue
					}
				}
				s.Rows = append(s.Rows, pair...)
			}
			if whole {
				s.Overlap.Both++
			} else {
				s.Overlap.NotComparable++
			}
		}
		all = estimate.Overlap{Both: all.Both + s.Overlap.Both, OnlyA: all.OnlyA + s.Overlap.OnlyA, OnlyB: all.OnlyB + s.Overlap.OnlyB, NotComparable: all.NotComparable + s.Overlap.NotComparable}
		m.Strata = append(m.Strata, s)
	}
	m.describe(checks, all, compared)
	return nil
}

func (m *Pairs) addLone(s *Stratum, unit []int32) {
	if m.InB(unit[0]) {
		s.Overlap.OnlyB++
	} else {
		s.Overlap.OnlyA++
	}
	// Within one run an arm's own set is all of its rows. Two runs may hold different suites.
	if len(m.Runs) == 1 && s.PairedOn == OnOpportunity {
		s.Rows = append(s.Rows, unit...)
	}
}

func (m *Pairs) comparable(pair []int32, checks []*check, operative *column.Text) bool {
	twoRules := m.changesWording() && m.differs(pair, operative, false)
	comparable := true
	for _, c := range checks {
		if twoRules && (c.name == "rules" || c.name == "judge") || m.ByTask(pair[0]) && m.goesWithTheTrace(c.name) {
			continue
		}
		// No settings is a choice like any other. Elsewhere an empty value is only unknown.
		if m.differs(pair, c.values, c.name == "settings") {
			c.examples = append(c.examples, pair[0])
			comparable = comparable && !c.leftOut
		}
	}
	return comparable
}

// goesWithTheTrace reports an aspect that cannot be expected to agree between two traces of a task.
func (m *Pairs) goesWithTheTrace(name string) bool {
	ofTheRule := name == "rules" || name == "judge"
	return name == "traces" || name == "wording" || name == "operative_rule" || ofTheRule && len(m.Pair) == len(m.Unit)
}

func (m *Pairs) differs(rows []int32, values *column.Text, emptyCounts bool) bool {
	if !slices.ContainsFunc(rows, func(row int32) bool { return values.Code(row) != values.Code(rows[0]) }) {
		return false
	}
	a, b := m.valuesByArm(rows, values)
	return !slices.Equal(a, b) && (emptyCounts || len(a) > 0 && len(b) > 0)
}

func (m *Pairs) valuesByArm(rows []int32, values *column.Text) (a, b []string) {
	return values.Distinct(column.Filter(rows, m.InA)), values.Distinct(column.Filter(rows, m.InB))
}

func (m *Pairs) describe(checks []*check, all estimate.Overlap, compared int) {
	m.Discrepancies = []estimate.Discrepancy{}
	for _, c := range checks {
		d := estimate.Discrepancy{In: c.name, Pairs: len(c.examples), LeftOut: c.leftOut && len(c.examples) > 0}
		// A benchmark's versions may share no opportunity, so that no pair shows the difference.
		if d.Pairs == 0 && (c.name != "benchmark" || !m.differs(m.Rows, c.values, true)) {
			continue
		}
		if c.digest {
			d.Message = fmt.Sprintf("%s (%s %s)", c.subject, c.shownBy, column.Listed(m.Text(c.shownBy).Distinct(c.examples), query.NamedAtMost))
		} else {
			d.A, d.B = m.valuesByArm(m.Rows, c.values)
			onlyA, onlyB := column.Without(d.A, d.B), column.Without(d.B, d.A)
			if len(onlyA) == 0 || len(onlyB) == 0 {
				onlyA, onlyB = d.A, d.B
			}
			d.Message = fmt.Sprintf("%s (A: %s; B: %s)", c.subject, column.Listed(onlyA, query.NamedAtMost), column.Listed(onlyB, query.NamedAtMost))
		}
		if d.LeftOut {
			d.Message += fmt.Sprintf(": %d of %d pairs are left out; --allow-different %s keeps them", d.Pairs, compared, c.name)
		} else if d.Pairs > 0 {
			d.Message += fmt.Sprintf(" in %d of %d pairs", d.Pairs, compared)
		}
		m.Discrepancies = append(m.Discrepancies, d)
	}
	if lone := all.OnlyA + all.OnlyB; lone > 0 {
		m.Discrepancies = append(m.Discrepancies, estimate.Discrepancy{In: "opportunities", Pairs: lone, LeftOut: true, Message: fmt.Sprintf(
			"the arms cover different traces, opportunities or conditions: %d only in A and %d only in B have no pair", all.OnlyA, all.OnlyB)})
	}
	if all.Unpaired() > 0 {
		var causes []string
		for _, d := range m.Discrepancies {
			if d.LeftOut {
				causes = append(causes, d.In)
			}
		}
		m.Warn(fmt.Sprintf("only %d of %d pairs can be compared, as the arms differ in %s", all.Both, all.Total(), strings.Join(causes, ", ")))
	}
	if m.PairedOn == OnTask && len(m.Pair) == len(m.Unit) && m.Factor != "rule" {
		m.Warn("a table has no column rule, so a change in which rules the arms met is part of the difference")
	}
	if m.PairedOn == OnTask && !query.IsIntervention(m.Factor) {
		m.Warn("the arms share no opportunity, so they are compared on shared tasks; whatever else differs between their traces is part of the difference")
	}
}
