package labelfile

import (
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// Keep sets a cell in a column that ruleprobe does not read.
func (r *Row) Keep(column, text string) {
	own := map[string]string{}
	maps.Copy(own, r.own)
	own[column], r.own = text, own
}

// Kept returns the cell in such a column.
func (r *Row) Kept(column string) string { return r.own[column] }

// Reload takes the rows that are on disk now, so that a Save loses no edit made elsewhere. An absent file has none.
func (f *File) Reload() error {
	if _, err := os.Stat(f.Path); errors.Is(err, fs.ErrNotExist) {
		f.Rows, f.Torn = nil, ""
		return nil
	}
	read, err := Read(f.Path)
	if err != nil {
		return err
	}
	if read.Grades != f.Grades {
		return mistake.At(f.Path, 0, "this file has the columns of another kind of table; it needs %s", strings.Join(f.columns(), ", "))
	}
	*f = *read
	return nil
}

// Save replaces the file, so that a crash leaves the old one or the new one, whole.
func (f *File) Save() error { return atomicfile.Write(f.Path, f.WriteCSV) }

// WriteCSV writes the rows, with the user's own columns just before the last.
func (f *File) WriteCSV(w io.Writer) error {
	own := map[string]string{}
	for _, row := range f.Rows {
		maps.Copy(own, row.own)
	}
	columns := slices.Insert(slices.Clone(f.columns()), len(f.columns())-1, slices.Sorted(maps.Keys(own))...)
	out, cells := csv.NewWriter(w), make([]string, len(columns))
	write := func(text func(column string) string) {
		for i, column := range columns {
			cells[i] = safetext.Cell(text(column))
		}
		_ = out.Write(cells) // Error reports it.
	}
	write(func(column string) string { return column })
	for _, row := range f.Rows {
		write(row.text)
	}
	out.Flush()
	return out.Error()
}

func (r *Row) text(column string) string {
	if text, isOwn := r.own[column]; isOwn {
		return text
	}
	switch column {
	case "trace":
		return r.Trace
	case "step":
		if r.Step != 0 {
			return strconv.Itoa(r.Step)
		}
	case "reply":
		return r.Reply
	case "rule":
		return r.Rule
	case string(Applies), string(Violated), string(Correct):
		return string(r.Answer(Question(column)))
	case "blind":
		return string(AnswerOf(&r.Blind))
	case "rater":
		return r.Rater
	case "origin":
		return string(r.Origin)
	case "note":
		// A row stays on one line, so that damage to the file's end reaches no other.
		return strings.Join(strings.Fields(r.Note), " ")
	case "digest":
		return strings.TrimSuffix(r.Context+"-"+r.Action, "-")
	}
	return ""
}
