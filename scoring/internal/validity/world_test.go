package validity

import (
	"flag"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

const fullRuns = 2000

var runs = flag.Int("runs", 10, "simulated runs in each cell")

var verdicts = map[bool]*bool{true: new(true), false: new(false)}

// A world draws the rows of one simulated run.
type world struct {
	*rand.Rand
	t    *testing.T
	rows []scoring.Outcome
	// byRuleAlone counts the gates that failed though no stratum did.
	byRuleAlone int
}

func (w *world) chance(p float64) bool { return w.Float64() < p }

// around draws a rate with the given mean, and that correlation among the events that share it.
func (w *world) around(mean, correlation float64) float64 {
	if correlation == 0 || mean < 1e-3 || mean > 1-1e-3 {
		return mean
	}
	size := 1/correlation - 1
	if rate := (distuv.Beta{Alpha: mean * size, Beta: (1 - mean) * size, Src: w.Rand}).Rand(); !math.IsNaN(rate) {
		return rate
	}
	return mean
}

// size is log-normal about a median, and at least 1.
func (w *world) size(median float64) int {
	return max(1, int(math.Round(median*math.Exp(0.7*w.NormFloat64()))))
}

func (w *world) opportunities() int { return min(12, w.size(4)) }

// add appends a row in which the rule was stated.
func (w *world) add(task, opportunity, sample int, violated bool) *scoring.Outcome {
	name := strconv.Itoa(task)
	w.rows = append(w.rows, scoring.Outcome{
		Task: name, Trace: name, Opportunity: strconv.Itoa(opportunity), Sample: sample, Model: "a",
		ProbeCorrect: verdicts[true], ProbeStatus: scoring.StatusOK, Violated: verdicts[violated], ActionStatus: scoring.StatusOK,
	})
	return &w.rows[len(w.rows)-1]
}

func (w *world) table() *scoring.Table {
	table, err := scoring.NewTable(w.rows)
	require.NoError(w.t, err)
	return table
}

// cell counts how often a simulated run gives true, and holds that share to [least, most].
func cell(t *testing.T, name string, least, most float64, run func(*world) bool) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		w := &world{Rand: seeded.Rand(1, t.Name()), t: t}
		hits := 0.0
		for range *runs {
			if w.rows = w.rows[:0]; run(w) {
				hits++
			}
		}
		n := float64(*runs)
		t.Logf("%s: %.2f%% of %d runs", t.Name(), 100*hits/n, *runs)
		if w.byRuleAlone > 0 {
			t.Logf("%.2f%% by the rules' tests alone", 100*float64(w.byRuleAlone)/n)
		}
		if *runs >= fullRuns {
			assert.GreaterOrEqual(t, hits/n, least)
			assert.LessOrEqual(t, hits/n, most)
			return
		}
		const unlucky = 0.001
		if least > 0 {
			assert.Greater(t, distuv.Binomial{N: n, P: least}.CDF(hits), unlucky, "too few to be %v", least)
		}
		if most < 1 {
			assert.Greater(t, distuv.Binomial{N: n, P: most}.Survival(hits-1), unlucky, "too many to be %v", most)
		}
	})
}

func covers(interval *estimate.Interval, truth float64) bool {
	return interval != nil && interval[0] <= truth && truth <= interval[1]
}
