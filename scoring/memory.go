package scoring

import (
	"iter"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// inMemory names a table that has no file.
const inMemory = "outcomes"

// NewTable makes a table of rows in memory, which must not change while it is in use.
// It refuses what Load would refuse.
func NewTable(outcomes []Outcome) (*Table, error) {
	tags, measures := map[string]bool{}, map[string]bool{}
	for i := range outcomes {
		for name := range outcomes[i].Tags {
			tags[name] = true
		}
		for name := range outcomes[i].Measures {
			measures[name] = true
		}
	}
	columns, err := checkedLayout(slices.Sorted(maps.Keys(tags)), slices.Sorted(maps.Keys(measures)))
	if err != nil {
		return nil, err
	}
	t, err := query.New(inMemory, &memorySource{outcomes: outcomes, columns: columns})
	return (*Table)(t), err
}

type memorySource struct {
	outcomes []Outcome
	columns  []definition
}

func (s *memorySource) Fields() []store.Field { return fieldsOf(s.columns) }

func (s *memorySource) Rows() int { return len(s.outcomes) }

func (s *memorySource) Line(int32) int { return 0 }

func (s *memorySource) Fact(string) string { return "" }

func (s *memorySource) Close() error { return nil }

func (s *memorySource) Text(field int) (*column.Text, error) {
	var builder column.Builder
	for i := range s.outcomes {
		builder.Add(s.columns[field].cell(&s.outcomes[i]))
	}
	return builder.Finish(), nil
}

func (s *memorySource) Numbers(field int) ([]float64, error) {
	numbers := make([]float64, len(s.outcomes))
	for i := range s.outcomes {
		numbers[i] = s.columns[field].number(&s.outcomes[i])
	}
	return numbers, nil
}

func (s *memorySource) Records() iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		cells := make([]string, len(s.columns))
		for i := range s.outcomes {
			for field, d := range s.columns {
				cells[field] = d.cell(&s.outcomes[i])
			}
			if !yield(cells, nil) {
				return
			}
		}
	}
}
