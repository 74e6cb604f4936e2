package query

import (
	"math"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// joinedSource is one table's rows and then another's. A column that one of them lacks is null there.
type joinedSource struct {
	parts  [2]*Table
	fields []store.Field
}

// Join leaves out a column that identifies trials if only one table has it, since no row could then be paired.
func Join(first, second *Table) (*Table, error) {
	s := &joinedSource{parts: [2]*Table{first, second}}
	for i, part := range s.parts {
		other := s.parts[1-i]
		for _, field := range part.fields {
			at := other.index(field.Name)
			if at < 0 && slices.Contains(cellColumns, field.Name) {
				text, err := part.Text(field.Name)
				if err != nil {
					return nil, err
				}
				if values := text.Values()[1:]; len(values) > 1 || len(values) == 1 && IsIntervention(field.Name) && values[0] != "none" {
					return nil, mistake.At(other.name, 0, "there is no column %q, so its rows cannot be matched with those of %s (%s)",
						field.Name, part.name, column.Listed(values, NamedAtMost))
				}
				continue
			}
			if at >= 0 && other.fields[at].Kind == store.Text {
				field.Kind = store.Text
			}
			if i == 0 || at < 0 {
				s.fields = append(s.fields, field)
			}
		}
	}
	joined := newTable(first.name+" and "+second.name, s)
	joined.origin.Absent = max(first.origin.Absent, second.origin.Absent)
	return joined, nil
}

func IsIntervention(name string) bool { return name == "condition" || name == "overlay" }

func (s *joinedSource) Fields() []store.Field { return s.fields }

func (s *joinedSource) Rows() int { return s.parts[0].Len() + s.parts[1].Len() }

func (s *joinedSource) Text(field int) (*column.Text, error) {
	var builder column.Builder
	for _, part := range s.parts {
		text, err := part.Text(s.fields[field].Name)
		if err != nil {
			return nil, err
		}
		builder.Append(text, part.Len())
	}
	return builder.Finish(), nil
}

func (s *joinedSource) Numbers(field int) ([]float64, error) {
	numbers := make([]float64, 0, s.Rows())
	for _, part := range s.parts {
		v := View{Table: part}
		own := v.Numbers(s.fields[field].Name)
		if v.Err != nil {
			return nil, v.Err
		}
		if own == nil {
			own = slices.Repeat([]float64{math.NaN()}, part.Len())
		}
		numbers = append(numbers, own...)
	}
	return numbers, nil
}
