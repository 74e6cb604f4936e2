package correction

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// Draw is a random choice of the actions that a judge decided, where the probe passed. It takes Size from each arm:
// a third from those that the judge flagged and the rest from the others, as far as they go. A larger draw holds a smaller one.
type Draw struct {
	Seed int64
	Size int
}

// Drawn is a trial to be labelled. Its ID fits only the replies of this run.
type Drawn struct {
	ID string
	estimate.Trial
}

// Trials draws from the arms that where chooses, in an order that says nothing of arms or verdicts.
func (d Draw) Trials(table *scoring.Table, where map[string][]string) ([]Drawn, error) {
	t := (*query.Table)(table)
	arm := t.Present(slices.Concat(t.Apart(), []string{"condition", "overlay"}))
	for name := range where {
		if !slices.Contains(arm, name) {
			return nil, mistake.New("a draw is of whole arms, so it cannot be chosen by %s, but only by %s", name, strings.Join(arm, ", "))
		}
	}
	v, pools, err := d.pools(t, where)
	if err != nil {
		return nil, err
	}
	var all []Drawn
	trial := v.Trials()
	for _, p := range pools {
		for _, c := range p.drawn {
			all = append(all, Drawn{c.id, trial(c.row)})
		}
	}
	slices.SortFunc(all, func(a, b Drawn) int { return cmp.Compare(a.ID, b.ID) })
	return all, v.Err
}

// A pool is one arm's judged rows with one verdict.
type pool struct {
	rows  []int32
	drawn []candidate
}

type candidate struct {
	row  int32
	id   string
	rank uint64
}

// pools gives two for each arm.
func (d Draw) pools(t *query.Table, where map[string][]string) (*query.View, []pool, error) {
	if d.Size < 3 {
		return nil, nil, mistake.New("a draw of %d is too small to hold both verdicts; 60 gives an interval about 10 points wide", d.Size)
	}
	v, err := t.View(t.SplitBy(query.Choice{Where: where}, "condition", "overlay"), "")
	if err != nil {
		return nil, nil, err
	}
	grader := v.Text("action_grader")
	// A table that does not say who decided is taken to be a judge's.
	v.Rows = column.Filter(v.Rows, func(row int32) bool { return v.Usable(row) && (grader == nil || grader.At(row) == "judge") })
	if len(v.Rows) == 0 {
		return nil, nil, cmp.Or(v.Err, mistake.At(t.Name(), 0, "no action was decided by a judge where the probe passed, so there is no judged rate to correct"))
	}
	v.Sort()
	var pools []pool
	shuffled := d.shuffler(v)
	for _, rows := range v.Strata() {
		flagged := column.Filter(rows, func(row int32) bool { return v.Violated.At(row) == "1" })
		others := column.Filter(rows, func(row int32) bool { return v.Violated.At(row) != "1" })
		fromFlagged := min(len(flagged), max((d.Size+2)/3, d.Size-len(others)))
		pools = append(pools, pool{flagged, shuffled(flagged)[:fromFlagged]}, pool{others, shuffled(others)[:min(len(others), d.Size-fromFlagged)]})
	}
	return v, pools, v.Err
}

func (d Draw) shuffler(v *query.View) func(rows []int32) []candidate {
	identity, run := append(v.CellsBut(), v.Text("sample"), v.Text("calls")), fmt.Sprint(d.Seed, v.Table.Origin().RunIDs)
	return func(rows []int32) []candidate {
		all := make([]candidate, len(rows))
		var text []byte
		for i, row := range rows {
			text = append(text[:0], run...)
			for _, name := range identity {
				text = append(append(text, 0), name.At(row)...)
			}
			sum := sha256.Sum256(text)
			// The letter keeps a spreadsheet from reading an id as a number.
			all[i] = candidate{row, fmt.Sprintf("t%x", sum[:8]), binary.BigEndian.Uint64(sum[8:])}
		}
		slices.SortFunc(all, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
		return all
	}
}
