package scoring

import (
	"iter"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Table is an outcome table. It reads each column when it is first needed, and is safe for concurrent use.
type Table query.Table

// Query chooses rows and splits them into strata.
type Query struct {
	// By names columns or tags. Model, protocol, action source and probe style are always added.
	By []string
	// Where keeps the rows that hold, in each named column, one of the given values.
	Where map[string][]string
}

// Load opens a run folder, or a table as Parquet, CSV or JSON. It refuses a table with a missing column,
// a verdict that is not 1, 0, true, false or empty, a trial that appears twice, or a later format.
// The caller must close it.
func Load(path string) (*Table, error) {
	t, err := query.Load(path, knownFields)
	return (*Table)(t), err
}

func (t *Table) rows() *query.Table { return (*query.Table)(t) }

// Close releases the table's file.
func (t *Table) Close() error { return t.rows().Close() }

// Len is the number of rows.
func (t *Table) Len() int { return t.rows().Len() }

// Columns lists the stored columns in order.
func (t *Table) Columns() []string { return t.rows().Columns() }

// Has reports whether results can be split by a column, stored or derived.
func (t *Table) Has(name string) bool { return t.rows().Has(name) }

// Column is one column of a table as text, coded by its distinct values. The zero Column is empty in every row.
type Column struct{ text *column.Text }

// Values lists the distinct values in order, and must not be changed. The first is always the empty one, a null.
func (c Column) Values() []string { return c.text.Values() }

// Code gives the index in Values of a row's value. Rows are counted from 0, in the order of [Table.Outcomes].
func (c Column) Code(row int) int { return c.text.Code(int32(row)) }

// Column reads a stored or derived column, without reading the others. It is empty if the table lacks it.
func (t *Table) Column(name string) (Column, error) {
	text, err := t.rows().AsWritten(name)
	return Column{text}, err
}

// RunID is the id of the run folder that wrote the table, or "" if its file does not say.
func (t *Table) RunID() string { return t.rows().Source().Fact(store.RunIDFact) }

// Outcomes streams the rows in their stored order, each the caller's to keep.
// A column that the table lacks is left at its zero value.
func (t *Table) Outcomes() iter.Seq2[*Outcome, error] {
	columns := make([]definition, len(t.rows().Fields()))
	for i, field := range t.rows().Fields() {
		if known, ok := definitions[field.Name]; ok {
			columns[i] = known
		} else if _, ofOrigin := knownFields[field.Name]; ofOrigin {
			columns[i].set = func(*Outcome, string) {}
		} else if field.Kind == store.Number || field.Kind == store.Integer {
			columns[i] = measureColumn(field.Name)
		} else {
			columns[i] = tagColumn(field.Name)
		}
	}
	return func(yield func(*Outcome, error) bool) {
		for cells, err := range t.rows().Source().Records() {
			if err != nil {
				yield(nil, err)
				return
			}
			var o Outcome
			for i, cell := range cells {
				if cell != "" {
					columns[i].set(&o, cell)
				}
			}
			if !yield(&o, nil) {
				return
			}
		}
	}
}

// measures lists the numeric columns that describe what a trial did or cost.
func measures(t *query.Table) []string {
	names := []string{pairing.TaskSuccess}
	for _, field := range t.Fields() {
		isBuiltIn := slices.ContainsFunc(builtIn, func(d definition) bool { return d.Name == field.Name })
		if !isBuiltIn && !strings.HasPrefix(field.Name, store.ReservedPrefix) && (field.Kind == store.Number || field.Kind == store.Integer) {
			names = append(names, field.Name)
		}
	}
	return names
}
