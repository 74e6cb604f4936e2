// Package stats holds the estimators. Each works on totals by task, and knows nothing of tables.
// docs/statistics.md gives the formulas.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Total is one task's sum and size.
type Total struct{ Sum, Size float64 }

// Add counts a value with a weight.
func (t *Total) Add(value, weight float64) {
	t.Sum += value * weight
	t.Size += weight
}

// Fit is a ratio of totals with its task-clustered (CR2) variance and Satterthwaite's degrees of freedom.
// Ratio is undefined without tasks, and Variance and DF with fewer than two.
type Fit struct {
	Tasks    int
	Size     float64
	Ratio    float64
	Variance float64
	DF       float64
	// Concentration is one over the effective number of tasks.
	Concentration float64
}

// Core fits the ratio of the totals. It skips empty tasks.
func Core(tasks []Total) Fit {
	var fit Fit
	var sum float64
	for _, task := range tasks {
		if task.Size > 0 {
			fit.Tasks++
			fit.Size += task.Size
			sum += task.Sum
		}
	}
	if fit.Tasks == 0 {
		return fit
	}
	fit.Ratio = sum / fit.Size
	if fit.Tasks == 1 {
		fit.Concentration = 1
		return fit
	}
	// Summing the cross terms directly avoids cancellation when one task dominates.
	var leverage, cross float64
	for _, task := range tasks {
		share := task.Size / fit.Size
		residual := fit.residual(task)
		fit.Variance += residual * residual
		fit.Concentration += share * share
		a := share * share / (1 - share)
		cross += 2 * a * leverage
		leverage += a
	}
	fit.DF = 1 / (fit.Concentration + cross)
	return fit
}

func (f Fit) residual(task Total) float64 {
	return (task.Sum - f.Ratio*task.Size) / (f.Size * math.Sqrt(1-task.Size/f.Size))
}

func normalQuantile(p float64) float64 { return distuv.UnitNormal.Quantile(p) }

func student(df float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: df} }
