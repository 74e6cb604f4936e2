package scoring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// loadLimit is the rate whose passing a LoadCurve looks for.
const loadLimit = 0.1

// LoadCurve is the rate at each load, for rows whose tag load is a number.
type LoadCurve struct {
	Group  estimate.Group `json:"group"`
	Points []LoadPoint    `json:"points"`
	// PassesAt is the lowest load whose rate is above Limit, or nil if none is. ClearlyAt is the lowest whose whole interval is.
	Limit     float64  `json:"limit"`
	PassesAt  *float64 `json:"passes_at"`
	ClearlyAt *float64 `json:"clearly_at"`
}

// LoadPoint is a point of a LoadCurve. Its Score and Known leave out the rows whose rule was not in the context.
type LoadPoint struct {
	Load float64 `json:"load"`
	Score
	Known       estimate.Share  `json:"known"`
	TaskSuccess *estimate.Share `json:"task_success"`
	// Dropped is nil unless an action was decided while its rule was not in the context, as after a compaction.
	Dropped *Dropped `json:"dropped,omitempty"`
}

// Dropped is what became of rules that were no longer in the context in their own words.
type Dropped struct {
	// Violated is over all decided actions, whatever the probe, and Known is the share of probes passed.
	Violated estimate.Share `json:"violated"`
	Known    estimate.Share `json:"known"`
}

func loads(t *query.Table, q query.Choice) (*estimate.Section[LoadCurve], error) {
	if !t.Has("load") {
		return nil, nil
	}
	v, err := t.View(q, "load")
	if err != nil {
		return nil, err
	}
	v.Sort(v.CellsBut()...)
	var curves []LoadCurve
	for group, rows := range v.Strata() {
		if curve := loadCurve(v, group, rows); len(curve.Points) > 0 {
			curves = append(curves, curve)
		}
	}
	return query.SectionOf(v.By, curves), v.Err
}

func loadCurve(v *query.View, group estimate.Group, rows []int32) LoadCurve {
	curve, load := LoadCurve{Group: group, Limit: loadLimit}, v.Text("load")
	for _, name := range load.Distinct(rows) {
		if number := store.NumberIn(name); !math.IsNaN(number) && !math.IsInf(number, 0) {
			point := loadPoint(v, group, column.Filter(rows, func(row int32) bool { return load.At(row) == name }))
			point.Load = number
			curve.Points = append(curve.Points, point)
		}
	}
	slices.SortFunc(curve.Points, func(a, b LoadPoint) int { return cmp.Compare(a.Load, b.Load) })
	for _, p := range slices.Backward(curve.Points) {
		if p.Rate != nil && *p.Rate > loadLimit {
			curve.PassesAt = &p.Load
		}
		if p.CI != nil && p.CI[0] > loadLimit {
			curve.ClearlyAt = &p.Load
		}
	}
	return curve
}

func loadPoint(v *query.View, group estimate.Group, rows []int32) LoadPoint {
	inContext := v.Text("rule_in_context")
	shown := column.Filter(rows, func(row int32) bool { return inContext.At(row) != "0" })
	lost := column.Filter(rows, func(row int32) bool { return inContext.At(row) == "0" })
	p := LoadPoint{Score: scoreOf(v, group, shown), Known: v.Share(shown, v.ProbePassed), TaskSuccess: taskSuccess(v, rows)}
	if violated := v.Share(lost, v.Violation); violated.N > 0 {
		p.Dropped = &Dropped{Violated: violated, Known: v.Share(lost, v.ProbePassed)}
	}
	return p
}
