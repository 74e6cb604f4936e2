package store

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/table"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// textSource is a CSV or JSON table. One pass checks every cell and keeps all but the bulky columns.
type textSource struct {
	path     string
	required []string
	fields   []Field
	columns  []*column.Text
	lines    []int32
}

func openText(path string, known map[string]Field, required []string) (Source, error) {
	s := &textSource{path: path, required: required}
	var builders []*column.Builder
	var header []string
	for row, err := range table.Read(path, required...) {
		if err != nil {
			return nil, err
		}
		// In JSON a column may first appear in any row.
		if !slices.Equal(header, row.Columns()) {
			header = slices.Clone(row.Columns())
			for _, name := range header {
				if name == "" || slices.ContainsFunc(s.fields, func(f Field) bool { return f.Name == name }) {
					continue
				}
				field := known[name]
				field.Name = name
				builder := &column.Builder{}
				builder.Pad(len(s.lines))
				s.fields, builders = append(s.fields, field), append(builders, builder)
			}
		}
		for i, field := range s.fields {
			cell, err := s.cell(row, field)
			if err != nil {
				return nil, err
			}
			if !field.Bulky {
				builders[i].Add(cell)
			}
		}
		s.lines = append(s.lines, int32(row.Line))
	}
	for i, builder := range builders {
		s.columns = append(s.columns, builder.Finish())
		if _, fixed := known[s.fields[i].Name]; !fixed && holdsNumbers(s.columns[i]) {
			s.fields[i].Kind = Number
		}
	}
	if len(s.lines) == 0 {
		return nil, mistake.At(path, 0, "the table has no rows")
	}
	return s, nil
}

// holdsNumbers tells a measure from a tag, which a text file does not say.
// A tag such as 007 or 1.10 would not survive being read as a number, and so stays text.
func holdsNumbers(text *column.Text) bool {
	values := text.Values()[1:]
	seen := map[float64]bool{}
	for _, value := range values {
		number, err := Field{}.Parse(value)
		if err != nil || seen[number] || len(value) > 1 && value[0] == '0' && value[1] != '.' {
			return false
		}
		seen[number] = true
	}
	return len(values) > 0
}

func (s *textSource) cell(row table.Row, field Field) (string, error) {
	cell := row.Text(field.Name)
	if (field.Kind == Integer || field.Kind == Number) && strings.Trim(cell, "0123456789.") != "" {
		number, err := row.Float(field.Name)
		if err != nil || number == nil {
			return "", err
		}
		cell = Spell(*number)
	}
	cell, err := field.Canonical(cell)
	if err != nil {
		return "", mistake.At(s.path, row.Line, "%w", err)
	}
	return cell, nil
}

func (s *textSource) Fields() []Field    { return s.fields }
func (s *textSource) Rows() int          { return len(s.lines) }
func (s *textSource) Line(row int32) int { return int(s.lines[row]) }
func (s *textSource) Fact(string) string { return "" }
func (s *textSource) Close() error       { return nil }

var errChanged = errors.New("the file changed while it was being read")

// reread visits the rows again, until visit returns false.
func (s *textSource) reread(visit func(index int32, row table.Row) (bool, error)) error {
	var index int32
	for row, err := range table.Read(s.path, s.required...) {
		if err != nil {
			return err
		}
		if int(index) == len(s.lines) || row.Line != s.Line(index) {
			return mistake.At(s.path, row.Line, "%w", errChanged)
		}
		if more, err := visit(index, row); err != nil || !more {
			return err
		}
		index++
	}
	if int(index) != len(s.lines) {
		return mistake.At(s.path, 0, "%w", errChanged)
	}
	return nil
}

func (s *textSource) Text(field int) (*column.Text, error) {
	if !s.fields[field].Bulky {
		return s.columns[field], nil
	}
	var builder column.Builder
	err := s.reread(func(_ int32, row table.Row) (bool, error) {
		cell, err := s.cell(row, s.fields[field])
		builder.Add(cell)
		return true, err
	})
	return builder.Finish(), err
}

func (s *textSource) Numbers(field int) ([]float64, error) {
	text, err := s.Text(field)
	if err != nil {
		return nil, err
	}
	return s.fields[field].Decode(text, s.Rows())
}

func (s *textSource) Records() iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		cells := make([]string, len(s.fields))
		err := s.reread(func(index int32, row table.Row) (more bool, err error) {
			for i, field := range s.fields {
				if !field.Bulky {
					cells[i] = s.columns[i].At(index)
				} else if cells[i], err = s.cell(row, field); err != nil {
					return false, err
				}
			}
			return yield(cells, nil), nil
		})
		if err != nil {
			yield(nil, err)
		}
	}
}
