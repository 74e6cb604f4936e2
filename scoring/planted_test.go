package scoring

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// A trial is a generated row, with where it lies and the dice to decide it by.
type trial struct {
	*Outcome
	task, opportunity int
	*rand.Rand
}

func (t trial) chance(p float64) bool { return t.Float64() < p }

func (t trial) breaks(p float64) { t.Violated = new(t.chance(p)) }

func (t trial) lacksAction(status string) { t.Violated, t.ActionStatus = nil, status }

// planted makes 4 opportunities in each task and 4 samples of each. Unless plant says otherwise,
// the rule is stated and kept.
func planted(seed uint64, tasks int, plant func(trial)) []Outcome {
	random := rand.New(rand.NewPCG(seed, 0))
	var outcomes []Outcome
	for task := range tasks {
		for opportunity := range 4 {
			for sample := range 4 {
				name := fmt.Sprint("t", task)
				o := Outcome{
					Task: name, Trace: name, Opportunity: fmt.Sprint(name, "/", opportunity), Rule: "r", OperativeRule: "r", Sample: sample,
					Step: 1 + 10*opportunity, Position: 1 + 10*opportunity, Model: "m", Condition: "none", Overlay: "none", Protocol: "separate",
					ProbeCorrect: new(true), ProbeStatus: StatusOK, Violated: new(false), ActionStatus: StatusOK,
					ServedModel: "m-1", TraceDigest: name, RuleDigest: "r", WordingDigest: "w",
				}
				plant(trial{&o, task, opportunity, random})
				outcomes = append(outcomes, o)
			}
		}
	}
	return outcomes
}

func tableOf(t testing.TB, parts ...[]Outcome) *Table {
	var all []Outcome
	for _, part := range parts {
		all = append(all, part...)
	}
	table, err := NewTable(all)
	require.NoError(t, err)
	return table
}

func flawless(trial) {}

// seldom holds a false finding to about its nominal 5%: more than 3 in 20 would happen one time in 60.
func seldom(t *testing.T, found func(seed int) bool) {
	t.Helper()
	findings := 0
	for seed := range 20 {
		if found(seed) {
			findings++
		}
	}
	require.LessOrEqual(t, findings, 3, "a null effect was reported as real")
}
