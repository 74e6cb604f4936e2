package validity

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
)

var (
	correlations = []float64{0, 0.1, 0.4}
	baseRates    = []float64{0.02, 0.1, 0.4}
)

func TestRateCoverage(t *testing.T) {
	medianForMean20 := 20 / math.Exp(0.7*0.7/2)
	for _, tasks := range []int{5, 10, 30, 100} {
		for _, correlation := range correlations {
			for _, truth := range baseRates {
				cell(t, fmt.Sprintf("tasks=%d,icc=%v,rate=%v", tasks, correlation, truth), 0.9, 1, func(w *world) bool {
					for task := range tasks {
						rate := w.around(truth, correlation)
						for opportunity := range w.size(medianForMean20) {
							w.add(task, opportunity, 0, w.chance(rate))
						}
					}
					scores, err := w.table().Score(scoring.Query{})
					require.NoError(w.t, err)
					return covers(scores.Strata[0].CI, truth)
				})
			}
		}
	}
}

// Tokens are skewed, and B spends a share more that varies by task.
func TestMeasureCoverage(t *testing.T) {
	const truth = 0.2 * 1000
	skewed := func(w *world, sigma float64) float64 { return math.Exp(sigma*w.NormFloat64() - sigma*sigma/2) }
	for _, tasks := range []int{5, 10, 30} {
		cell(t, fmt.Sprint("tasks=", tasks), 0.9, 1, func(w *world) bool {
			for task := range tasks {
				level, growth := 1000*skewed(w, 0.5), 1.2+0.15*w.NormFloat64()
				for opportunity := range w.opportunities() {
					for sample := range 3 {
						w.add(task, opportunity, sample, false).Cost = new(level * skewed(w, 0.5))
						b := w.add(task, opportunity, sample, false)
						b.Model, b.Cost = "b", new(level*growth*skewed(w, 0.5))
					}
				}
			}
			c, err := scoring.Compare(w.table(), nil, scoring.Arms{A: "a", B: "b"})
			require.NoError(w.t, err)
			return covers(c.Strata[0].Measures["cost"].CI, truth)
		})
	}
}

func TestInteractionCoverage(t *testing.T) {
	for _, tasks := range []int{5, 10, 30} {
		for _, truth := range []float64{0, 0.15} {
			cell(t, fmt.Sprintf("tasks=%d,interaction=%v", tasks, truth), 0.9, 1, func(w *world) bool {
				for task := range tasks {
					base, x, y, joint := 0.2*w.around(0.5, 0.4), 0.2*w.Float64(), 0.2*w.Float64(), truth+0.2*(w.Float64()-0.5)
					x += 0.1
					rates := []float64{base, base + x, base + y, base + x + y + joint}
					for opportunity := range w.opportunities() {
						for arm, condition := range []string{"none", "x", "y", "x+y"} {
							for sample := range 3 {
								row := w.add(task, opportunity, sample, w.chance(rates[arm]))
								row.Condition, row.ProbeCorrect = condition, verdicts[w.chance(0.85)]
							}
						}
					}
				}
				c, err := scoring.Compare(w.table(), nil, scoring.Arms{Factor: "condition", B: "x+y"})
				require.NoError(w.t, err)
				return covers(c.Strata[0].Interaction.CI, truth)
			})
		}
	}
}

// One rule applies at every step and is mostly broken. The others apply now and then, in half of the tasks.
func TestRuleMeanCoverage(t *testing.T) {
	rates, truth := []float64{0.9, 0.02, 0.05, 0.1, 0.3}, 1.37/5
	for _, tasks := range []int{10, 30, 100} {
		for _, correlation := range correlations[1:] {
			cell(t, fmt.Sprintf("tasks=%d,icc=%v", tasks, correlation), 0.9, 1, func(w *world) bool {
				for task := range tasks {
					for rule, mean := range rates {
						steps, rate := w.size(15), w.around(mean, correlation)
						if rule > 0 {
							steps = w.size(2) * w.IntN(2)
						}
						for step := range steps {
							w.add(task, step*len(rates)+rule, 0, w.chance(rate)).Rule = fmt.Sprint(rule)
						}
					}
				}
				scores, err := w.table().Score(scoring.Query{})
				require.NoError(w.t, err)
				require.NoError(w.t, scores.WeighRules())
				return covers(scores.Strata[0].CI, truth)
			})
		}
	}
}
