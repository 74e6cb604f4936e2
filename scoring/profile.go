package scoring

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// Shift is the paired change from a factor's control to one of its other values.
type Shift struct {
	Group      Group      `json:"group"`
	Value      string     `json:"value"`
	Violations Difference `json:"violations"`
	ProbePass  Difference `json:"probe_pass"`
	// The reading, of Violations, is "helps", "harms" or "no clear effect".
	Finding
}

// Shifts sets each value of a factor against the control, such as each condition against none.
// It is nil if the table lacks the control or any other value. It pools neither conditions nor overlays.
func (t *Table) Shifts(factor, control string) (*Section[Shift], error) {
	values := t.values(factor, nil)
	if !slices.Contains(values, control) {
		return nil, nil
	}
	var by []string
	var shifts []Shift
	for _, value := range without(values, []string{control}) {
		m, err := match(t, nil, Arms{Query: t.splitBy(Query{}, "condition", "overlay"), Factor: factor, A: control, B: value})
		if err != nil {
			return nil, err
		}
		for _, s := range m.strata {
			if by = m.by; s.overlap.Both > 0 {
				shifts = append(shifts, Shift{
					Group: s.group, Value: value, Violations: m.pairedShare(s.rows, m.violationWhenKnown), ProbePass: m.pairedShare(s.rows, m.probePassed),
				})
			}
		}
	}
	var tests family
	for i := range shifts {
		tests.add(shifts[i].Violations.Test, &shifts[i].Finding)
	}
	tests.read("helps", "no clear effect", "harms")
	return section(by, shifts), nil
}

// Profile is the headline of one model, protocol, action source and probe style. Its figures are for one
// condition and overlay, which Group names: none, or the first in order where none was not run.
type Profile struct {
	Rate
	// Known is the share of probes passed, and ProbesPassed their number.
	Known        Share `json:"known"`
	ProbesPassed int   `json:"probes_passed"`
	// TaskSuccess is over the recorded traces that have rows and a result, each counted once. It is nil without any.
	TaskSuccess *Share `json:"task_success,omitempty"`
	// Worst is the condition with the largest rise in violations, among the clear rises if there are any.
	// Being the largest of several, it tends to overstate. It is nil if no condition could be paired with none.
	Worst *Shift `json:"worst_condition,omitempty"`
}

// Profiles gives the headlines, given the Shifts of conditions from none.
func (t *Table) Profiles(conditions *Section[Shift]) (*Section[Profile], error) {
	v, err := t.view(t.splitBy(Query{}, "condition", "overlay"), "")
	if err != nil {
		return nil, err
	}
	v.sort(v.task, v.text("trace"))
	profiles, apart := &Section[Profile]{By: v.by, Strata: []Profile{}}, t.present(neverPooled)
	for group, rows := range v.strata() {
		if last := len(profiles.Strata) - 1; last >= 0 && profiles.Strata[last].Group.agrees(group, apart) {
			continue
		}
		p := Profile{Rate: v.rate(rows), Known: v.share(rows, v.probePassed), ProbesPassed: int(total(rows, v.probePassed).Sum), TaskSuccess: v.taskSuccess(rows)}
		if p.Group = group; conditions != nil {
			p.Worst = worstShift(conditions, group)
		}
		profiles.Strata = append(profiles.Strata, p)
	}
	return profiles, v.err
}

func (g Group) agrees(other Group, on []string) bool {
	return !slices.ContainsFunc(on, func(name string) bool { return g[name] != other[name] })
}

// taskSuccess needs the rows sorted by task and trace.
func (v *view) taskSuccess(rows []int32) *Share {
	success := v.text("task_success")
	var traces []int32
	for same := range column.Runs(rows, v.task, v.text("trace")) {
		if success.Code(same[0]) != 0 {
			traces = append(traces, same[0])
		}
	}
	if traces == nil {
		return nil
	}
	return new(v.share(traces, func(row int32) (float64, bool) { return indicator(success.At(row) == "1"), true }))
}

// worstShift leaves out the rule-removed control, which is no interference with a rule that is there.
func worstShift(conditions *Section[Shift], group Group) (worst *Shift) {
	rank := func(s *Shift) float64 {
		return 6*indicator(s.Reading == "harms") + 3*indicator(s.Violations.Tasks >= enoughTasks) + *s.Violations.Diff
	}
	for i := range conditions.Strata {
		s := &conditions.Strata[i]
		if s.Value != ruleRemoved && s.Violations.Diff != nil && s.Group.agrees(group, conditions.By) && (worst == nil || rank(s) > rank(worst)) {
			worst = s
		}
	}
	return worst
}
