package scoring

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Table is an outcome table. It reads each column when it is first needed, and is safe for concurrent use.
type Table struct {
	name    string
	columns store.Columns
	// source is the same as columns, but nil in the table that joins two runs, which is never handed out.
	source store.Source
	fields []store.Field
	// file is nil for a table in memory.
	file   fs.FileInfo
	origin origin

	mutex  sync.Mutex
	loaded map[int]*column.Text
	// undecidedAs is action_detail with the errors emptied, which is small enough to keep.
	undecidedAs func() (*column.Text, error)
}

// Load opens a run folder, or a table as Parquet, CSV or JSON. It refuses a table with a missing column,
// a verdict that is not 1, 0, true, false or empty, a trial that appears twice, or a later format.
// The caller must close it.
func Load(path string) (*Table, error) {
	file := path
	var manifest *origin
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if manifest, err = manifestOrigin(path); err != nil {
			return nil, err
		}
		file = filepath.Join(path, "outcomes.parquet")
		if _, err := os.Stat(file); err != nil {
			if inside, _ := fs.Glob(os.DirFS(path), "*/outcomes.parquet"); len(inside) > 0 {
				return nil, mistake.At(path, 0, "this is not a run folder, but it holds some; name those, such as %s", filepath.Join(path, filepath.Dir(inside[0])))
			}
			return nil, mistake.At(path, 0, "the folder has no outcomes.parquet: it is not a run folder, or its run must be resumed first")
		}
	}
	source, err := store.Open(file, knownFields, requiredColumns)
	if err != nil {
		return nil, err
	}
	t, err := checkedTable(path, source)
	if err != nil {
		return nil, err
	}
	t.file, _ = os.Stat(file)
	if manifest != nil {
		t.origin.add(*manifest)
	} else if id := source.Fact(runIDFact); id != "" {
		// A table that still lies in its run folder is that run, whichever of the two is named.
		if beside, _ := manifestOrigin(filepath.Dir(file)); beside != nil && slices.Contains(beside.runIDs, id) {
			t.origin.add(*beside)
		}
	}
	return t, nil
}

func newTable(name string, columns store.Columns) *Table {
	t := &Table{name: name, columns: columns, fields: columns.Fields(), loaded: map[int]*column.Text{}}
	t.undecidedAs = sync.OnceValues(func() (*column.Text, error) {
		details, err := t.text("action_detail")
		return details.Map(t.Len(), func(detail string) string {
			if detail = strings.ToLower(strings.TrimSpace(detail)); detail == DetailUnseen || detail == DetailStalled {
				return detail
			}
			return ""
		}), err
	})
	return t
}

func checkedTable(name string, source store.Source) (*Table, error) {
	t := newTable(name, source)
	t.source = source
	if err := cmp.Or(t.check(), t.readOrigin()); err != nil {
		_ = t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the table's file.
func (t *Table) Close() error { return t.source.Close() }

// Len is the number of rows.
func (t *Table) Len() int { return t.columns.Rows() }

// Columns lists the stored columns in order. The derived ones are position_band, trial_result, confidence_bin and rp_unseen.
func (t *Table) Columns() []string { return namesOf(t.fields) }

func namesOf(fields []store.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// Has reports whether results can be split by a column, stored or derived.
func (t *Table) Has(name string) bool {
	return t.index(name) >= 0 || t.derives(name)
}

// index falls back on the spelling in which CSV headers are read: lower case, with underscores for spaces.
func (t *Table) index(name string) int {
	if i := slices.IndexFunc(t.fields, func(f store.Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.fields, func(f store.Field) bool {
		return strings.EqualFold(f.Name, name) || f.Name == strings.ReplaceAll(strings.ToLower(name), " ", "_")
	})
}

// resolve gives the table's spelling of a column that the user named.
func (t *Table) resolve(name string) (string, error) {
	if i := t.index(name); i >= 0 {
		return t.fields[i].Name, nil
	}
	if t.Has(name) {
		return name, nil
	}
	names := append(t.Columns(), t.present(without(slices.Sorted(maps.Keys(derivedFrom)), t.Columns()))...)
	return "", mistake.At(t.name, 0, "there is no column %q%s; the columns are %s", name, mistake.Suggest(name, names), strings.Join(names, ", "))
}

// Column is one column of a table as text, coded by its distinct values. The zero Column is empty in every row.
type Column struct{ text *column.Text }

// Values lists the distinct values in order, and must not be changed. The first is always the empty one, a null.
func (c Column) Values() []string { return c.text.Values() }

// Code gives the index in Values of a row's value. Rows are counted from 0, in the order of [Table.Outcomes].
func (c Column) Code(row int) int { return c.text.Code(int32(row)) }

// Column reads a stored or derived column, without reading the others. It is empty if the table lacks it.
func (t *Table) Column(name string) (Column, error) {
	text, err := t.asWritten(name)
	return Column{text}, err
}

// text gives a column, or nil if the table lacks it. Each combination has one spelling in it.
func (t *Table) text(name string) (*column.Text, error) {
	text, err := t.asWritten(name)
	if err == nil && isIntervention(name) {
		text = oneSpelling(name, text, t.Len())
	}
	return text, err
}

// asWritten lets a derived column win over a stored one, which may be stale.
func (t *Table) asWritten(name string) (*column.Text, error) {
	if t.derives(name) {
		return t.derive(name)
	}
	i := t.index(name)
	if i < 0 {
		return nil, nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if text, ok := t.loaded[i]; ok {
		return text, nil
	}
	text, err := t.columns.Text(i)
	if err == nil && !t.fields[i].Bulky {
		t.loaded[i] = text
	}
	return text, err
}

// measures lists the numeric columns that describe what a trial did or cost.
func (t *Table) measures() []string {
	var names []string
	for _, field := range t.fields {
		isBuiltIn := slices.ContainsFunc(builtIn, func(d definition) bool { return d.Name == field.Name })
		if !isBuiltIn && !strings.HasPrefix(field.Name, reservedPrefix) && (field.Kind == store.Number || field.Kind == store.Integer) {
			names = append(names, field.Name)
		}
	}
	return names
}

func (t *Table) allRows() []int32 {
	rows := make([]int32, t.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func (t *Table) check() error {
	v := &view{table: t}
	rows := t.allRows()
	for _, name := range []string{"task", "opportunity", "model"} {
		text := v.text(name)
		if i := slices.IndexFunc(rows, func(row int32) bool { return text.Code(row) == 0 }); i >= 0 && v.err == nil {
			return t.mistakeAt(rows[i], "%s is empty", name)
		}
	}
	v.text("probe_correct")
	v.text("violated")
	// A run that was made with two spellings of a combination has each trial under both.
	var trial []*column.Text
	for _, name := range append(slices.Clone(cellColumns), "sample") {
		text, err := t.asWritten(name)
		trial, v.err = append(trial, text), cmp.Or(v.err, err)
	}
	if v.err != nil {
		return v.err
	}
	column.Sort(rows, trial...)
	var earliest []int32
	for same := range column.Runs(rows, trial...) {
		if len(same) > 1 && (earliest == nil || same[1] < earliest[1]) {
			earliest = same
		}
	}
	if earliest != nil {
		return t.mistakeAt(earliest[1], "duplicate trial: %s has the same opportunity (%s), model, condition, overlay, protocol and sample",
			t.place(earliest[0]), v.text("opportunity").At(earliest[0]))
	}
	return nil
}

func (t *Table) place(row int32) string {
	if line := t.source.Line(row); line > 0 {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("row %d", row+1)
}

func (t *Table) mistakeAt(row int32, format string, args ...any) error {
	if line := t.source.Line(row); line > 0 {
		return mistake.At(t.name, line, format, args...)
	}
	return mistake.At(t.name, 0, t.place(row)+": "+format, args...)
}
