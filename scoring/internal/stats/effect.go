package stats

import (
	"cmp"
	"math"
	"slices"
)

// Effect is an estimate that is tested against zero with Student's t. Its methods need two tasks or more.
type Effect struct {
	Fit
	// Floor is added to the variance. For shares it is about one event in each arm,
	// so that having seen no events does not pass for certainty.
	Floor float64
}

// Mean estimates a mean or a slope, with no floor.
func Mean(tasks []Total) Effect { return Effect{Fit: Core(tasks)} }

// Contrast estimates a signed sum of shares within pairs. For a difference of two arms, arms is 2;
// in general it is the sum of the squared coefficients.
func Contrast(tasks []Total, arms float64) Effect {
	fit := Core(tasks)
	return Effect{Fit: fit, Floor: arms * oneEvent(fit.Size)}
}

// Difference estimates b's share less a's, each on its own rows. Both list the same tasks in the same order.
// Size is b's.
func Difference(a, b []Total) Effect {
	fitA, fitB := Core(a), Core(b)
	effect := Effect{Floor: oneEvent(fitA.Size) + oneEvent(fitB.Size), Fit: Fit{
		Tasks:         min(fitA.Tasks, fitB.Tasks),
		Size:          fitB.Size,
		Ratio:         fitB.Ratio - fitA.Ratio,
		DF:            min(fitA.DF, fitB.DF),
		Concentration: max(fitA.Concentration, fitB.Concentration),
	}}
	if effect.Tasks > 1 {
		for i := range a {
			residual := fitB.residual(b[i]) - fitA.residual(a[i])
			effect.Variance += residual * residual
		}
	}
	return effect
}

func oneEvent(size float64) float64 { return 1 / ((size + 2) * (size + 2)) }

// Negated is the effect seen from the other side, so that a fall is tested as a rise.
func (e Effect) Negated() Effect {
	e.Ratio = 0 - e.Ratio
	return e
}

// SE is the standard error.
func (e Effect) SE() float64 { return math.Sqrt(e.Variance + e.Floor) }

// Flat reports that the tasks do not vary beyond rounding, so that no interval can be given.
func (e Effect) Flat() bool { return e.SE() < 1e-12*max(1, math.Abs(e.Ratio)) }

// Interval is the two-sided 95% interval.
func (e Effect) Interval() (low, high float64) {
	half := student(e.DF).Quantile(upperTail) * e.SE()
	return e.Ratio - half, e.Ratio + half
}

// P is the two-sided p-value.
func (e Effect) P() float64 { return 2 * student(e.DF).Survival(math.Abs(e.Ratio)/e.SE()) }

// PGreater is the one-sided p-value for a rise.
func (e Effect) PGreater() float64 { return student(e.DF).Survival(e.Ratio / e.SE()) }

// Upper is the one-sided upper limit of a difference of shares.
func (e Effect) Upper(alpha float64) float64 {
	return min(1, e.Ratio+student(e.DF).Quantile(1-alpha)*e.SE())
}

// BlindSpot is roughly the share of tasks that could break without one of them being in the suite.
func (e Effect) BlindSpot(alpha float64) float64 {
	z := normalQuantile(1 - alpha)
	return z * z / (1/e.Concentration + z*z)
}

// Detectable is the smallest rise that a one-sided test at alpha finds 80% of the time.
// It allows for the variance growing with the rate.
func (e Effect) Detectable(alpha float64) float64 {
	t := student(e.DF)
	c := t.Quantile(1-alpha) + t.Quantile(0.8)
	b := c * c / e.Size
	return b/2 + math.Hypot(b/2, c*e.SE())
}

// Grown is the effect as it would look with more tasks of the same kind.
func (e Effect) Grown(tasks int) Effect {
	factor := float64(tasks) / float64(e.Tasks)
	e.Tasks = tasks
	e.Size *= factor
	e.Variance /= factor
	e.Floor /= factor * factor
	e.Concentration /= factor
	e.DF = (e.DF+1)*factor - 1
	return e
}

// Holm adjusts p-values for being tested together, and keeps their order.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted, highest := make([]float64, len(p)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = highest
	}
	return adjusted
}
