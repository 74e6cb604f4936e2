package query

import (
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Origin describes the run behind the table.
func (t *Table) Origin() store.Origin { return t.origin }

// readOrigin takes the latest creation and the largest absence, where a table gives several.
func (t *Table) readOrigin() error {
	v := &View{Table: t}
	values := func(fact string) []string {
		return column.Without(append([]string{t.source.Fact(fact)}, v.Text(store.ReservedPrefix+fact).Values()...), []string{""})
	}
	t.origin.RunIDs = values(store.RunIDFact)
	for _, text := range values(store.CreatedFact) {
		// Programs that read a time and write it back put a space for the T.
		created, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
		if err == nil && created.After(t.origin.Created) {
			t.origin.Created = created
		}
	}
	for _, text := range values(store.AbsentFact) {
		share := store.NumberIn(text)
		if CheckShare(store.AbsentFact, share) != nil {
			return mistake.At(t.name, 0, "%s is %q, but must be a share from 0 to 1", store.ReservedPrefix+store.AbsentFact, text)
		}
		t.origin.Absent = max(t.origin.Absent, share)
	}
	return v.Err
}
