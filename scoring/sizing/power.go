package sizing

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// test is one criterion of a gate, as a pilot shows it: a share that is compared within pairs.
type test struct {
	// pairs is how many pairs a task has, on average. reach is the share of tasks that have any,
	// and evenness their degrees of freedom for each task, which is 1 if all weigh the same.
	pairs, reach, evenness float64
	// counted is the chance that a row counts, and alike its correlation within a pair.
	counted, alike float64
	// noise is the share's variance between the samples of a pair, which more of them average out.
	noise float64
	// spread is the variance between tasks of the arms' true difference, which only more tasks average out.
	spread float64
	// fixed means that further samples would be other traces, so that pairs is a task's whole weight.
	fixed bool

	weights map[int]float64
}

// weight is a task's expected part of the paired estimate's size.
func (t *test) weight(samples int) float64 {
	if t.fixed {
		return t.pairs
	}
	if t.weights == nil {
		t.weights = map[int]float64{}
	}
	if _, known := t.weights[samples]; !known {
		t.weights[samples] = t.pairs * pairWeight(samples, t.counted, t.alike)
	}
	return t.weights[samples]
}

// pairWeight is the expected harmonic mean of the rows that count in each arm. Both arms share the pair's own chance, which follows a beta distribution.
func pairWeight(samples int, counted, alike float64) float64 {
	const manySamples, nodes = 50, 24
	if samples > manySamples {
		return pairWeight(manySamples, counted, alike) * float64(samples) / manySamples
	}
	if counted > 1-1e-9 || alike > 0.99 {
		return float64(samples) * counted
	}
	size := 1/max(alike, 0.01) - 1
	var sum float64
	for node := range nodes {
		chance := distuv.Beta{Alpha: counted * size, Beta: (1 - counted) * size}.Quantile((float64(node) + 0.5) / nodes)
		rows := make([]float64, samples+1)
		for n := range rows {
			rows[n] = distuv.Binomial{N: float64(samples), P: min(max(chance, 1e-9), 1-1e-9)}.Prob(float64(n))
		}
		for a := 1; a <= samples; a++ {
			for b := 1; b <= samples; b++ {
				sum += rows[a] * rows[b] * 2 * float64(a*b) / float64(a+b)
			}
		}
	}
	return sum / nodes
}

// power is the chance that the test rules out a change of the margin, where there is none.
func (t *test) power(tasks, samples int, margin float64) float64 {
	n := float64(tasks)
	size := n * t.weight(samples)
	if n*t.reach < query.EnoughTasks-1e-9 || size == 0 {
		return 0
	}
	e := stats.Contrast([]stats.Total{{Size: size}}, 2)
	e.Variance, e.DF = 2*t.noise/size+t.spread/n, max(n*t.evenness-1, 1)
	// The limit varies with the estimate, and with its standard error.
	halfWidth := e.Upper(scoring.DefaultThresholds().AlphaPass)
	wobble := halfWidth * e.Variance / (e.Variance + e.Floor) / math.Sqrt(2*e.DF)
	return distuv.UnitNormal.CDF((margin - halfWidth) / math.Sqrt(e.Variance+wobble*wobble+1e-18))
}
