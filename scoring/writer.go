package scoring

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Writer streams outcomes to Parquet in bounded memory. It is not safe for concurrent use.
type Writer struct {
	file           *store.Writer
	columns        []definition
	tags, measures []string
	err            error
}

// WriterOptions describe the table that a [Writer] starts.
type WriterOptions struct {
	// Tags and Measures each get a column.
	Tags, Measures []string
	// RunID names the run folder whose replies the rows rest on, and may be empty.
	// By it [Gate] knows a table that is set against a copy of itself.
	RunID string
	// Created is when that folder was made, by which Gate knows a baseline that is the newer run. It may be zero.
	Created time.Time
	// AbsentShare is the share of the suite that is in shards which the table lacks. No gate passes with any.
	AbsentShare float64
}

// NewWriter starts a table. If the names of its tags and measures clash with each other,
// or are reserved, Write and Close say so.
func NewWriter(w io.Writer, o WriterOptions) *Writer {
	writer := &Writer{tags: column.Set(o.Tags), measures: column.Set(o.Measures)}
	if writer.columns, writer.err = checkedLayout(writer.tags, writer.measures); writer.err == nil {
		writer.file = store.NewWriter(w, fieldsOf(writer.columns), store.Origin{RunIDs: []string{o.RunID}, Created: o.Created, Absent: o.AbsentShare}.Facts())
	}
	return writer
}

func checkedLayout(tags, measures []string) ([]definition, error) {
	for _, name := range slices.Concat(tags, measures) {
		isTag, isMeasure := slices.Contains(tags, name), slices.Contains(measures, name)
		switch {
		case name == "":
			return nil, mistake.New("a tag or measure has no name")
		case isTag && isMeasure:
			return nil, mistake.New("%q is both a tag and a measure", name)
		case IsReserved(name) && (isTag || !slices.Contains(knownMeasures, name)):
			return nil, mistake.New("%q is kept for a built-in column, so a tag or measure needs another name", name)
		}
	}
	return layout(tags, measures), nil
}

func fieldsOf(columns []definition) []store.Field {
	fields := make([]store.Field, len(columns))
	for i, d := range columns {
		fields[i] = d.Field
	}
	return fields
}

// Write adds a row, and keeps nothing of it. A tag or measure that NewWriter was not given is an error.
func (w *Writer) Write(o *Outcome) error {
	if w.err != nil {
		return w.err
	}
	if err := declared("tag", o.Tags, w.tags); err != nil {
		return err
	}
	if err := declared("measure", o.Measures, w.measures); err != nil {
		return err
	}
	for i := range w.columns {
		if d := &w.columns[i]; d.text != nil {
			w.file.Text(d.text(o))
		} else {
			w.file.Number(d.Kind, d.number(o))
		}
	}
	w.err = w.file.EndRow()
	return w.err
}

func declared[T any](what string, values map[string]T, names []string) error {
	for name := range values {
		if _, found := slices.BinarySearch(names, name); !found {
			return fmt.Errorf("the outcome table has no column for the %s %q", what, name)
		}
	}
	return nil
}

// Close finishes the table. It leaves the underlying writer open.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	return w.file.Close()
}
