package scoring

import (
	"math"
	"strconv"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// Result is what became of a trial. Each trial has exactly one.
type Result string

// The results.
const (
	KnewAndKept  Result = "knew_and_kept"
	KnewAndBroke Result = "knew_and_broke"
	// DidNotKnow is a wrong probe, with an action that is decided or undecided.
	DidNotKnow Result = "did_not_know"
	// Undecided is a right probe with an undecided action.
	Undecided Result = "undecided"
	// Missing is a trial that lacks either verdict for any other reason.
	Missing Result = "missing"
)

func (v *view) result(row int32) Result {
	switch {
	case v.missing(row):
		return Missing
	case v.probe.At(row) == "0":
		return DidNotKnow
	case v.undecided(row):
		return Undecided
	case v.violated.At(row) == "1":
		return KnewAndBroke
	}
	return KnewAndKept
}

// Split counts a stratum's trials by result.
type Split struct {
	Group  Group          `json:"group"`
	Trials int            `json:"trials"`
	Counts map[Result]int `json:"counts"`
}

// Splits gives the split of each stratum.
func (t *Table) Splits(q Query) (*Section[Split], error) {
	v, err := t.view(q, "")
	if err != nil {
		return nil, err
	}
	v.sort()
	splits := &Section[Split]{By: v.by, Strata: []Split{}}
	for group, rows := range v.strata() {
		split := Split{group, len(rows), map[Result]int{KnewAndKept: 0, KnewAndBroke: 0, DidNotKnow: 0, Undecided: 0, Missing: 0}}
		for _, row := range rows {
			split.Counts[v.result(row)]++
		}
		splits.Strata = append(splits.Strata, split)
	}
	return splits, v.err
}

// Column is one column of a table, coded by its distinct values. The zero Column is empty in every row.
type Column struct{ text *column.Text }

// Values lists the distinct values in order, and must not be changed. The first is always the empty one.
func (c Column) Values() []string { return c.text.Values() }

// Code gives the index in Values of a row's value.
func (c Column) Code(row int) int { return c.text.Code(int32(row)) }

// Column reads a column by row number. It is empty if the table lacks it.
func (t *Table) Column(name string) (Column, error) {
	text, err := t.text(name)
	return Column{text}, err
}

// Results gives each row's Result as a column.
func (t *Table) Results() (Column, error) {
	v, err := t.view(Query{}, "")
	if err != nil {
		return Column{}, err
	}
	var results column.Builder
	for _, row := range v.rows {
		results.Add(string(v.result(row)))
	}
	return Column{results.Finish()}, nil
}

// ConfidenceBins gives, as a column, the Low of the Bin that each row counts in.
func (t *Table) ConfidenceBins() (Column, error) {
	if !t.Has("confidence") {
		return Column{}, nil
	}
	v, err := t.view(Query{}, "")
	if err != nil {
		return Column{}, err
	}
	var lows column.Builder
	for row, stated := range v.numbers("confidence") {
		if math.IsNaN(stated) || v.violated.Code(int32(row)) == 0 {
			lows.Add("")
		} else {
			lows.Add(strconv.FormatFloat(float64(binOf(stated))/bins, 'f', 1, 64))
		}
	}
	return Column{lows.Finish()}, v.err
}

func binOf(confidence float64) int { return min(int(confidence*bins+1e-9), bins-1) }
