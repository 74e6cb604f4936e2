package query

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// DetailCapped goes with a verdict whose call was not made because the run had reached its cap.
const DetailCapped = "capped"

// leaveOutCapped drops, in every arm, each task that a cap left unfinished. A capped run buys tasks in seeded order,
// so the rest is a fair sample with no holes. If no task would be left, the rows stay and count as missing.
func (v *View) leaveOutCapped() {
	capped := map[int]bool{}
	for _, name := range []string{"probe_detail", "action_detail"} {
		detail := v.Text(name)
		if code := slices.Index(detail.Values(), DetailCapped); code > 0 {
			for _, row := range v.Rows {
				if detail.Code(row) == code {
					capped[v.Task.Code(row)] = true
				}
			}
		}
	}
	if len(capped) == 0 {
		return
	}
	if whole := column.Filter(v.Rows, func(row int32) bool { return !capped[v.Task.Code(row)] }); len(whole) > 0 {
		kept := len(v.Task.Distinct(whole))
		v.Rows, v.covers = whole, &estimate.Coverage{Tasks: kept, Of: kept + len(capped)}
	}
}
