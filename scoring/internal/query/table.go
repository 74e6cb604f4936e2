// Package query chooses the rows of an outcome table, splits them into strata and reads each row's verdicts.
package query

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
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
	origin store.Origin

	mutex  sync.Mutex
	loaded map[int]*column.Text
	// undecidedAs is action_detail with the errors emptied, which is small enough to keep.
	undecidedAs func() (*column.Text, error)
}

func newTable(name string, columns store.Columns) *Table {
	t := &Table{name: name, columns: columns, fields: columns.Fields(), loaded: map[int]*column.Text{}}
	t.undecidedAs = sync.OnceValues(func() (*column.Text, error) {
		details, err := t.Text("action_detail")
		return details.Map(t.Len(), func(detail string) string {
			if detail = strings.ToLower(strings.TrimSpace(detail)); detail == DetailUnseen || detail == DetailStalled {
				return detail
			}
			return ""
		}), err
	})
	return t
}

func New(name string, source store.Source) (*Table, error) {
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

// Name is the table's path, for messages.
func (t *Table) Name() string { return t.name }

// Fields describes the stored columns.
func (t *Table) Fields() []store.Field { return t.fields }

// Source gives the rows as they are stored.
func (t *Table) Source() store.Source { return t.source }

// Len is the number of rows.
func (t *Table) Len() int { return t.columns.Rows() }

// Columns lists the stored columns in order. The derived ones are position_band, trial_result, confidence_bin and rp_unseen.
func (t *Table) Columns() []string { return NamesOf(t.fields) }

func NamesOf(fields []store.Field) []string {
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

// Resolve gives the table's spelling of a column that the user named.
func (t *Table) Resolve(name string) (string, error) {
	if i := t.index(name); i >= 0 {
		return t.fields[i].Name, nil
	}
	if t.Has(name) {
		return name, nil
	}
	names := append(t.Columns(), t.Present(column.Without(slices.Sorted(maps.Keys(DerivedFrom)), t.Columns()))...)
	return "", mistake.At(t.name, 0, "there is no column %q%s; the columns are %s", name, mistake.Suggest(name, names), strings.Join(names, ", "))
}

// Text gives a column, or nil if the table lacks it. Each combination has one spelling in it, and sizes of context are in bands.
func (t *Table) Text(name string) (*column.Text, error) {
	text, err := t.AsWritten(name)
	if err == nil && IsIntervention(name) {
		text = oneSpelling(name, text, t.Len())
	}
	if text != nil && name == contextTokens {
		text = text.Map(t.Len(), tokenBandOf)
	}
	return text, err
}

// AsWritten lets a derived column win over a stored one, which may be stale.
func (t *Table) AsWritten(name string) (*column.Text, error) {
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

func (t *Table) allRows() []int32 {
	rows := make([]int32, t.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func (t *Table) check() error {
	v := &View{Table: t}
	rows := t.allRows()
	for _, name := range []string{"task", "opportunity", "model"} {
		text := v.Text(name)
		if i := slices.IndexFunc(rows, func(row int32) bool { return text.Code(row) == 0 }); i >= 0 && v.Err == nil {
			return t.MistakeAt(rows[i], "%s is empty", name)
		}
	}
	v.Text("probe_correct")
	v.Text("violated")
	// A run that was made with two spellings of a combination has each trial under both.
	var trial []*column.Text
	for _, name := range append(slices.Clone(cellColumns), "sample") {
		text, err := t.AsWritten(name)
		trial, v.Err = append(trial, text), cmp.Or(v.Err, err)
	}
	if v.Err != nil {
		return v.Err
	}
	column.Sort(rows, trial...)
	var earliest []int32
	for same := range column.Runs(rows, trial...) {
		if len(same) > 1 && (earliest == nil || same[1] < earliest[1]) {
			earliest = same
		}
	}
	if earliest != nil {
		return t.MistakeAt(earliest[1], "duplicate trial: %s has the same opportunity (%s), model, condition, overlay, protocol and sample",
			t.place(earliest[0]), v.Text("opportunity").At(earliest[0]))
	}
	return nil
}

func (t *Table) place(row int32) string {
	if line := t.source.Line(row); line > 0 {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("row %d", row+1)
}

func (t *Table) MistakeAt(row int32, format string, args ...any) error {
	if line := t.source.Line(row); line > 0 {
		return mistake.At(t.name, line, format, args...)
	}
	return mistake.At(t.name, 0, t.place(row)+": "+format, args...)
}

// ProbeShare is the column with the chance that a row was probed. Pooling over it would hide the tasks that are seldom probed.
const ProbeShare = "probe_share"

var (
	neverPooled = []string{"model", "protocol", "action_source", "probe_style", "instruction_file"}
	// Sampling are the columns of which one splits a table whose probes are sampled.
	Sampling = []string{"load", ProbeShare}
	// cellColumns identify the rows that are samples of one thing. The task comes first, as the cluster.
	cellColumns = []string{"task", "trace", "opportunity", "scaffold", "model", "condition", "overlay", "protocol", "action_source", "probe_style"}
	// requiredColumns must be in every table.
	requiredColumns = []string{"task", "trace", "opportunity", "model", "probe_correct", "violated"}
)

func (t *Table) SameFile(other *Table) bool {
	return t.file != nil && other.file != nil && os.SameFile(t.file, other.file)
}
