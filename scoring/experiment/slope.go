package experiment

import (
	"math"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Trend is a linear change in the rate, fitted within units so that differences between them play no part.
// In [Trends] it is for each step of position, within traces.
type Trend struct {
	Group estimate.Group `json:"group"`
	Slope *float64       `json:"slope"`
	estimate.Uncertainty
	// N counts the usable rows in the units that have more than one value to fit over.
	N int `json:"n"`
	// The reading is "rises", "falls" or "no clear trend". It is "same in every task" for a slope other than 0
	// on which all tasks agree exactly, so that there is nothing to test it by.
	estimate.Finding
}

func ReadTrends(count int, trend func(i int) *Trend) {
	var tests query.Family
	for i := range count {
		tests.Add(trend(i).Uncertainty, &trend(i).Finding)
	}
	tests.Read("falls", "no clear trend", "rises")
	for i := range count {
		if t := trend(i); t.Status == estimate.NoVariation && t.Tasks >= query.EnoughTasks && math.Abs(*t.Slope) > 1e-12 {
			t.Reading = "same in every task"
		}
	}
}

// Coded reads a number out of a text column, converting each distinct value once. NaN is no value.
func Coded(text *column.Text, convert func(string) float64) query.Reading {
	byCode := make([]float64, len(text.Values()))
	for code, value := range text.Values() {
		byCode[code] = convert(value)
	}
	return func(row int32) (float64, bool) {
		value := byCode[text.Code(row)]
		return value, !math.IsNaN(value)
	}
}

// Slope needs the rows sorted by unit, whose first column is the task.
func Slope(v *query.View, group estimate.Group, rows []int32, unit []*column.Text, over query.Reading) Trend {
	usable := func(row int32) (float64, bool) {
		x, ok := over(row)
		return x, ok && v.Usable(row)
	}
	s := Trend{Group: group}
	var tasks []stats.Total
	for task := range column.Runs(rows, v.Task) {
		var sum stats.Total
		for rows := range column.Runs(task, unit...) {
			xs := query.Total(rows, usable)
			var own stats.Total
			for _, row := range rows {
				if x, ok := usable(row); ok {
					centred := x - xs.Sum/xs.Size
					violated, _ := v.Violation(row)
					own.Sum, own.Size = own.Sum+centred*violated, own.Size+centred*centred
				}
			}
			if own.Size > 1e-9 {
				sum.Sum, sum.Size, s.N = sum.Sum+own.Sum, sum.Size+own.Size, s.N+int(xs.Size)
			}
		}
		tasks = append(tasks, sum)
	}
	s.Slope, s.Uncertainty = query.TestOf(stats.Mean(tasks))
	return s
}
