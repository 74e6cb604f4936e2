package scoring

import (
	"bufio"
	"encoding/csv"
	"io"
	"iter"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Outcomes streams the rows in their stored order, each the caller's to keep.
// A column that the table lacks is left at its zero value.
func (t *Table) Outcomes() iter.Seq2[*Outcome, error] {
	columns := make([]definition, len(t.fields))
	for i, field := range t.fields {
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
		for cells, err := range t.source.Records() {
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

// Simulated reports whether any row came from a simulator.
func (t *Table) Simulated() (bool, error) {
	v, err := t.view(Query{}, "")
	return err == nil && v.simulated(v.rows), err
}

// exported adds the table's origin as further columns, so that a gate treats an export as it does the run.
func (t *Table) exported() ([]store.Field, iter.Seq2[[]string, error]) {
	fields, facts := slices.Clone(t.fields), t.origin.facts()
	var more []string
	for _, fact := range originFacts {
		if name := reservedPrefix + fact.Name; facts[fact.Name] != "" && !t.Has(name) {
			fields, more = append(fields, knownFields[name]), append(more, facts[fact.Name])
		}
	}
	return fields, func(yield func([]string, error) bool) {
		var row []string
		for cells, err := range t.source.Records() {
			if row = append(append(row[:0], cells...), more...); !yield(row, err) {
				return
			}
		}
	}
}

// WriteCSV streams the table with verdicts as 1, 0 or empty. Text that a spreadsheet would run as a formula
// gets an apostrophe before it, which Load takes off again, and control codes are spelt out.
func (t *Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	write := func(cells []string) error {
		for i, cell := range cells {
			cells[i] = safetext.Cell(safetext.Terminal(cell))
		}
		return out.Write(cells)
	}
	fields, records := t.exported()
	if err := write(namesOf(fields)); err != nil {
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

// WriteJSON streams the table as an array of objects, one to a line.
func (t *Table) WriteJSON(w io.Writer) error { return t.writeObjects(w, "[\n", ",\n", "]\n") }

// WriteJSONLines streams the table as one object to a line.
func (t *Table) WriteJSONLines(w io.Writer) error { return t.writeObjects(w, "", "\n", "") }

func (t *Table) writeObjects(w io.Writer, opening, between, closing string) error {
	fields, records := t.exported()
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
		return store.Spell(numberIn(cell))
	}
	quoted, _ := json.Marshal(cell) // a string always marshals
	return safetext.Terminal(string(quoted))
}
