package scoring

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// DoseCurve is the rate at each dose of one condition.
type DoseCurve struct {
	// Trend is for each unit of dose, within opportunities.
	experiment.Trend
	// Condition has N in place of the dose, as in long-trace:N+distractor.
	Condition string `json:"condition"`
	// Control is the same without the dosed part, if it was run. It plays no part in the slope,
	// since it is not dose 0 of every condition: resource-pressure:0 would be the most pressure of all.
	Control *DosePoint  `json:"control"`
	Points  []DosePoint `json:"points"`
}

// DosePoint is a point of a DoseCurve.
type DosePoint struct {
	Condition string `json:"condition"`
	// Dose is nil for the control.
	Dose *float64 `json:"dose"`
	// Overflowed counts the trials whose context was too long for the model. They are missing.
	Overflowed int `json:"overflowed"`
	Score
}

// A dosing is the conditions that differ only in one dose.
type dosing struct {
	control string
	doses   map[string]float64
}

var dosed = regexp.MustCompile(`^([^:]+:\s*)(\d+(?:\.\d+)?)(.*)$`)

func dosings(conditions []string) map[string]dosing {
	all := map[string]dosing{}
	for _, condition := range conditions {
		parts := strings.Split(condition, "+")
		for i, part := range parts {
			found := dosed.FindStringSubmatch(part)
			if found == nil {
				continue
			}
			name := strings.Join(slices.Concat(parts[:i], []string{found[1] + "N" + found[3]}, parts[i+1:]), "+")
			name = query.Spelt("condition", name, slices.Collect(maps.Keys(all)))
			if _, ok := all[name]; !ok {
				control := strings.TrimSpace(strings.Join(slices.Concat(parts[:i], parts[i+1:]), "+"))
				all[name] = dosing{control: query.Spelt("condition", cmp.Or(control, "none"), conditions), doses: map[string]float64{}}
			}
			all[name].doses[condition] = store.NumberIn(found[2])
		}
	}
	maps.DeleteFunc(all, func(_ string, d dosing) bool { return len(d.doses) < 2 })
	return all
}

func doses(t *query.Table, q query.Choice) (*estimate.Section[DoseCurve], error) {
	if len(dosings(pairing.Values(t, "condition", q.Where))) == 0 {
		return nil, nil
	}
	v, err := t.View(q, "condition")
	if err != nil {
		return nil, err
	}
	unit, condition := v.CellsBut("condition"), v.Text("condition")
	v.Sort(unit...)
	var curves []DoseCurve
	for group, rows := range v.Strata() {
		all := dosings(condition.Distinct(rows))
		for _, name := range slices.Sorted(maps.Keys(all)) {
			curve := curveOf(v, group, rows, unit, all[name])
			curve.Condition = name
			curves = append(curves, curve)
		}
	}
	experiment.ReadTrends(len(curves), func(i int) *experiment.Trend { return &curves[i].Trend })
	return query.SectionOf(v.By, curves), v.Err
}

func curveOf(v *query.View, group estimate.Group, rows []int32, unit []*column.Text, d dosing) DoseCurve {
	condition := v.Text("condition")
	point := func(name string) DosePoint {
		own := column.Filter(rows, func(row int32) bool { return condition.At(row) == name })
		p := DosePoint{Condition: name, Score: scoreOf(v, group, own)}
		for _, row := range own {
			if v.ProbeStatus.At(row) == query.StatusOverflow || v.ActionStatus.At(row) == query.StatusOverflow {
				p.Overflowed++
			}
		}
		return p
	}
	curve := DoseCurve{Trend: experiment.Slope(v, group, rows, unit, experiment.Coded(condition, func(name string) float64 {
		if dose, ok := d.doses[name]; ok {
			return dose
		}
		return math.NaN()
	}))}
	if control := point(d.control); control.Trials > 0 {
		curve.Control = &control
	}
	for _, name := range slices.SortedFunc(maps.Keys(d.doses), func(a, b string) int {
		return cmp.Or(cmp.Compare(d.doses[a], d.doses[b]), cmp.Compare(a, b))
	}) {
		p := point(name)
		p.Dose = new(d.doses[name])
		curve.Points = append(curve.Points, p)
	}
	return curve
}
