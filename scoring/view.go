package scoring

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// Query chooses rows and splits them into strata.
type Query struct {
	// By names columns or tags. Model, protocol, action source and probe style are always added.
	By []string
	// Where keeps the rows that hold, in each named column, one of the given values.
	Where map[string][]string
}

// Group maps the columns that define a stratum to its values.
type Group map[string]string

// Preamble is what every result says about itself.
type Preamble struct {
	// By lists the columns of each stratum's Group, in the order that sorts the strata.
	By []string `json:"by"`
	// Where is the query's filter. The result says nothing of the rows that it left out.
	Where map[string][]string `json:"where,omitempty"`
	// Simulated is set if any row came from a simulator.
	Simulated bool     `json:"simulated"`
	Warnings  []string `json:"warnings"`
}

// A view is the rows that one query chose. It keeps its first error, after which columns read as null,
// so a computation checks err once, at its end.
type view struct {
	table *Table
	rows  []int32
	by    []string
	where map[string][]string
	keys  []*column.Text
	err   error

	task, probe, violated, probeStatus, actionStatus, undecidedAs, model, simulator *column.Text
}

// view resolves a query. The except column does not split strata, since it is being compared.
func (t *Table) view(q Query, except string) (*view, error) {
	v := &view{table: t, rows: t.allRows(), where: q.Where}
	for _, name := range slices.Sorted(maps.Keys(q.Where)) {
		var err error
		if v.rows, err = v.holding(v.rows, t.name, name, q.Where[name]...); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Concat(t.present(neverPooled), q.By) {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		name, err := t.resolve(name)
		if err != nil {
			return nil, err
		}
		if name != except && !slices.Contains(v.by, name) {
			v.by = append(v.by, name)
		}
	}
	v.keys = v.texts(v.by...)
	v.task, v.model, v.simulator = v.text("task"), v.text("model"), v.text("simulated")
	v.probe, v.probeStatus = v.text("probe_correct"), v.text("probe_status")
	v.violated, v.actionStatus = v.text("violated"), v.text("action_status")
	var err error
	v.undecidedAs, err = t.undecidedAs()
	return v, cmp.Or(v.err, err)
}

// splitBy is the query with further columns, as far as the table has them.
func (t *Table) splitBy(q Query, names ...string) Query {
	q.By = slices.Concat(q.By, t.present(names))
	return q
}

func (t *Table) present(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !t.Has(name) })
}

// holding keeps the rows with one of the values. A value that no row has is a mistake.
func (v *view) holding(rows []int32, file, name string, values ...string) ([]int32, error) {
	name, err := v.table.resolve(name)
	if err != nil {
		return nil, err
	}
	text := v.text(name)
	wanted := make([]bool, len(text.Values()))
	for _, value := range values {
		code := slices.Index(text.Values(), spelt(name, value, text.Values()))
		if code < 0 || code > 0 && !slices.ContainsFunc(rows, func(row int32) bool { return text.Code(row) == code }) {
			known := text.Distinct(rows)
			if code > 0 && len(rows) < v.table.Len() {
				return nil, cmp.Or(v.err, mistake.At(file, 0, "no row has %s %q among those chosen; their values are %s", name, value, listed(known, 40)))
			}
			return nil, cmp.Or(v.err, mistake.At(file, 0, "no row has %s %q%s; its values are %s%s",
				name, value, mistake.Suggest(value, known), listed(known, 40), v.holderOf(value)))
		}
		wanted[code] = true
	}
	return column.Filter(rows, func(row int32) bool { return wanted[text.Code(row)] }), v.err
}

// holderOf helps whoever named a value under the wrong factor.
func (v *view) holderOf(value string) string {
	for _, name := range v.table.present([]string{"model", "condition", "overlay", "protocol", "scaffold"}) {
		if value != "" && slices.Contains(v.text(name).Values(), value) {
			return fmt.Sprintf("; %q is a value of %s, so name that column (in a comparison, with --factor)", value, name)
		}
	}
	return ""
}

func (v *view) text(name string) *column.Text {
	text, err := v.table.text(name)
	if err != nil {
		v.err = cmp.Or(v.err, err)
		return nil
	}
	return text
}

func (v *view) texts(names ...string) []*column.Text {
	texts := make([]*column.Text, len(names))
	for i, name := range names {
		texts[i] = v.text(name)
	}
	return texts
}

// cellsBut gives the columns that identify a cell, less some.
func (v *view) cellsBut(ignored ...string) []*column.Text {
	return v.texts(without(cellColumns, ignored)...)
}

// numbers gives a measure with NaN for null, or nil if the table lacks it. It is not cached, being large.
func (v *view) numbers(name string) []float64 {
	i := v.table.index(name)
	if i < 0 {
		return nil
	}
	numbers, err := v.table.columns.Numbers(i)
	if err != nil {
		v.err = cmp.Or(v.err, err)
		return nil
	}
	return numbers
}

// sort orders the rows by stratum, and within a stratum by the given columns.
func (v *view) sort(within ...*column.Text) { column.Sort(v.rows, slices.Concat(v.keys, within)...) }

// strata needs the rows sorted.
func (v *view) strata() iter.Seq2[Group, []int32] {
	return func(yield func(Group, []int32) bool) {
		for rows := range column.Runs(v.rows, v.keys...) {
			group := Group{}
			for i, name := range v.by {
				group[name] = v.keys[i].At(rows[0])
			}
			if !yield(group, rows) {
				return
			}
		}
	}
}
