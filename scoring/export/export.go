// Package export writes an outcome table as text.
package export

import (
	"bufio"
	"encoding/csv"
	"io"
	"iter"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Simulated reports whether any row came from a simulator.
func Simulated(t *scoring.Table) (bool, error) {
	v, err := (*query.Table)(t).View(query.Choice{}, "")
	return err == nil && v.Simulated(v.Rows), err
}

// records adds the table's origin as further columns, so that a gate treats an export as it does the run.
func records(t *query.Table) ([]store.Field, iter.Seq2[[]string, error]) {
	fields, facts := slices.Clone(t.Fields()), t.Origin().Facts()
	var more []string
	for _, fact := range store.OriginFacts {
		if name := store.ReservedPrefix + fact.Name; facts[fact.Name] != "" && !t.Has(name) {
			fields, more = append(fields, store.Field{Name: name, Kind: fact.Kind}), append(more, facts[fact.Name])
		}
	}
	return fields, func(yield func([]string, error) bool) {
		var row []string
		for cells, err := range t.Source().Records() {
			if row = append(append(row[:0], cells...), more...); !yield(row, err) {
				return
			}
		}
	}
}

// CSV streams the table with verdicts as 1, 0 or empty. Text that a spreadsheet would run as a formula
// gets an apostrophe before it, which Load takes off again, and control codes are spelt out.
func CSV(t *scoring.Table, w io.Writer) error {
	out := csv.NewWriter(w)
	write := func(cells []string) error {
		for i, cell := range cells {
			cells[i] = safetext.Cell(safetext.Terminal(cell))
		}
		return out.Write(cells)
	}
	fields, records := records((*query.Table)(t))
	if err := write(query.NamesOf(fields)); err != nil {
		return err
	}
	for cells, err := range records {
		if err == nil {
			err = write(cells)
		}
		if err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// JSON streams the table as an array of objects, one to a line.
func JSON(t *scoring.Table, w io.Writer) error { return writeObjects(t, w, "[\n", ",\n", "]\n") }

// JSONLines streams the table as one object to a line.
func JSONLines(t *scoring.Table, w io.Writer) error { return writeObjects(t, w, "", "\n", "") }

func writeObjects(t *scoring.Table, w io.Writer, opening, between, closing string) error {
	fields, records := records((*query.Table)(t))
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = jsonCell(store.Text, field.Name) + ":"
	}
	out := bufio.NewWriter(w)
	line, before := []byte(opening), ""
	for cells, err := range records {
		if err != nil {
			return err
		}
		line = append(append(line, before...), '{')
		for i, cell := range cells {
			line = append(append(append(line, keys[i]...), jsonCell(fields[i].Kind, cell)...), ',')
		}
		line[len(line)-1] = '}'
		if _, err := out.Write(line); err != nil {
			return err
		}
		line, before = line[:0], between
	}
	if before != "" {
		line = append(line, '\n')
	}
	if _, err := out.Write(append(line, closing...)); err != nil {
		return err
	}
	return out.Flush()
}

func jsonCell(kind store.Kind, cell string) string {
	switch {
	case cell == "":
		return "null"
	case kind == store.Verdict && cell == "1":
		return "true"
	case kind == store.Verdict:
		return "false"
	case kind != store.Text:
		return store.Spell(store.NumberIn(cell))
	}
	quoted, _ := json.Marshal(cell) // a string always marshals
	return safetext.Terminal(string(quoted))
}
