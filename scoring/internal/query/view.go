package query

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Choice is a scoring.Query.
type Choice struct {
	By    []string
	Where map[string][]string
}

// A View is the rows that one query chose. It keeps its first error, after which columns read as null,
// so a computation checks err once, at its end.
type View struct {
	Table *Table
	Rows  []int32
	By    []string
	where map[string][]string
	// covers is nil unless a cap left tasks out.
	covers *estimate.Coverage
	Keys   []*column.Text
	Err    error

	Task, Probe, Violated, ProbeStatus, ActionStatus, undecidedAs, model, simulator *column.Text
}

// View resolves a query. The except columns do not split strata, since they are being compared.
func (t *Table) View(q Choice, except ...string) (*View, error) {
	v := &View{Table: t, Rows: t.allRows(), where: q.Where}
	for _, name := range slices.Sorted(maps.Keys(q.Where)) {
		var err error
		if v.Rows, err = v.Holding(v.Rows, t.name, name, q.Where[name]...); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Concat(t.Apart(), q.By) {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		name, err := t.Resolve(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(except, name) && !slices.Contains(v.By, name) {
			v.By = append(v.By, name)
		}
	}
	v.Keys = v.Texts(v.By...)
	v.Task, v.model, v.simulator = v.Text("task"), v.Text("model"), v.Text("simulated")
	v.Probe, v.ProbeStatus = v.Text("probe_correct"), v.Text("probe_status")
	v.Violated, v.ActionStatus = v.Text("violated"), v.Text("action_status")
	v.leaveOutCapped()
	var err error
	v.undecidedAs, err = t.undecidedAs()
	return v, cmp.Or(v.Err, err)
}

// Apart lists the table's columns that are never pooled. Where each load has one share of probes, the load is the better name for it.
func (t *Table) Apart() []string {
	apart := t.Present(neverPooled)
	if !t.Has(ProbeShare) {
		return apart
	}
	v := &View{Table: t}
	load, share, shareOf := v.Text("load"), v.Text(ProbeShare), map[int]int{}
	for row := range int32(t.Len()) {
		if known, seen := shareOf[load.Code(row)]; load.Code(row) == 0 || seen && known != share.Code(row) {
			return append(apart, ProbeShare)
		}
		shareOf[load.Code(row)] = share.Code(row)
	}
	return append(apart, "load")
}

// SplitBy is the query with further columns, as far as the table has them.
func (t *Table) SplitBy(q Choice, names ...string) Choice {
	q.By = slices.Concat(q.By, t.Present(names))
	return q
}

func (t *Table) Present(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !t.Has(name) })
}

// Holding keeps the rows with one of the values. A value that no row has is a mistake.
func (v *View) Holding(rows []int32, file, name string, values ...string) ([]int32, error) {
	name, err := v.Table.Resolve(name)
	if err != nil {
		return nil, err
	}
	text := v.Text(name)
	wanted := make([]bool, len(text.Values()))
	for _, value := range values {
		code := slices.Index(text.Values(), Spelt(name, value, text.Values()))
		if code < 0 || code > 0 && !slices.ContainsFunc(rows, func(row int32) bool { return text.Code(row) == code }) {
			known := text.Distinct(rows)
			if code > 0 && len(rows) < v.Table.Len() {
				return nil, cmp.Or(v.Err, mistake.At(file, 0, "no row has %s %q among those chosen; their values are %s", name, value, column.Listed(known, 40)))
			}
			return nil, cmp.Or(v.Err, mistake.At(file, 0, "no row has %s %q%s; its values are %s%s",
				name, value, mistake.Suggest(value, known), column.Listed(known, 40), v.holderOf(value)))
		}
		wanted[code] = true
	}
	return column.Filter(rows, func(row int32) bool { return wanted[text.Code(row)] }), v.Err
}

// holderOf helps whoever named a value under the wrong factor.
func (v *View) holderOf(value string) string {
	for _, name := range v.Table.Present([]string{"model", "condition", "overlay", "protocol", "scaffold"}) {
		if value != "" && slices.Contains(v.Text(name).Values(), value) {
			return fmt.Sprintf("; %q is a value of %s, so name that column (in a comparison, with --factor)", value, name)
		}
	}
	return ""
}

func (v *View) Text(name string) *column.Text {
	text, err := v.Table.Text(name)
	if err != nil {
		v.Err = cmp.Or(v.Err, err)
		return nil
	}
	return text
}

func (v *View) Texts(names ...string) []*column.Text {
	texts := make([]*column.Text, len(names))
	for i, name := range names {
		texts[i] = v.Text(name)
	}
	return texts
}

// CellsBut gives the columns that identify a cell, less some.
func (v *View) CellsBut(ignored ...string) []*column.Text {
	return v.Texts(CellColumnsBut(ignored...)...)
}

// CellColumnsBut names them.
func CellColumnsBut(ignored ...string) []string { return column.Without(cellColumns, ignored) }

// Numbers gives a measure with NaN for null, or nil if the table lacks it. It is not cached, being large.
func (v *View) Numbers(name string) []float64 {
	i := v.Table.index(name)
	if i < 0 {
		return nil
	}
	numbers, err := v.Table.columns.Numbers(i)
	if err != nil {
		v.Err = cmp.Or(v.Err, err)
		return nil
	}
	return numbers
}

// Sort orders the rows by stratum, and within a stratum by the given columns.
func (v *View) Sort(within ...*column.Text) { column.Sort(v.Rows, slices.Concat(v.Keys, within)...) }

// Strata needs the rows sorted.
func (v *View) Strata() iter.Seq2[estimate.Group, []int32] {
	return func(yield func(estimate.Group, []int32) bool) {
		for rows := range column.Runs(v.Rows, v.Keys...) {
			group := estimate.Group{}
			for i, name := range v.By {
				group[name] = v.Keys[i].At(rows[0])
			}
			if !yield(group, rows) {
				return
			}
		}
	}
}

// Trials names rows.
func (v *View) Trials() func(row int32) estimate.Trial {
	names := v.Texts("trace", "opportunity", "model", "condition", "overlay", "protocol", "sample")
	return func(row int32) estimate.Trial {
		return estimate.Trial{
			Trace: names[0].At(row), Opportunity: names[1].At(row), Model: names[2].At(row), Condition: names[3].At(row), Overlay: names[4].At(row),
			Protocol: names[5].At(row), Sample: int(store.NumberIn(cmp.Or(names[6].At(row), "0"))),
		}
	}
}
