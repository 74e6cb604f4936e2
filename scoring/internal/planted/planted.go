// Package planted makes outcome tables with known rates, for tests.
package planted

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
)

// A Trial is a generated row, with where it lies and the dice to decide it by.
type Trial struct {
	*scoring.Outcome
	Task, Opportunity int
	*rand.Rand
}

func (t Trial) Chance(p float64) bool { return t.Float64() < p }

func (t Trial) Breaks(p float64) { t.Violated = new(t.Chance(p)) }

func (t Trial) LacksAction(status string) { t.Violated, t.ActionStatus = nil, status }

// Rows makes 4 opportunities in each task and 4 samples of each. Unless plant says otherwise,
// the rule is stated and kept.
func Rows(seed uint64, tasks int, plant func(Trial)) []scoring.Outcome {
	random := rand.New(rand.NewPCG(seed, 0))
	var outcomes []scoring.Outcome
	for task := range tasks {
		for opportunity := range 4 {
			for sample := range 4 {
				name := fmt.Sprint("t", task)
				o := scoring.Outcome{
					Task: name, Trace: name, Opportunity: fmt.Sprint(name, "/", opportunity), Rule: "r", OperativeRule: "r", Sample: sample,
					Step: 1 + 10*opportunity, Position: 1 + 10*opportunity, Model: "m", Condition: "none", Overlay: "none", Protocol: "separate",
					ProbeCorrect: new(true), ProbeStatus: scoring.StatusOK, Violated: new(false), ActionStatus: scoring.StatusOK,
					ServedModel: "m-1", TraceDigest: name, RuleDigest: "r", WordingDigest: "w",
				}
				plant(Trial{&o, task, opportunity, random})
				outcomes = append(outcomes, o)
			}
		}
	}
	return outcomes
}

func Table(t testing.TB, parts ...[]scoring.Outcome) *scoring.Table {
	var all []scoring.Outcome
	for _, part := range parts {
		all = append(all, part...)
	}
	table, err := scoring.NewTable(all)
	require.NoError(t, err)
	return table
}

func Flawless(Trial) {}

// Seldom holds a false finding to about its nominal 5%: more than 3 in 20 would happen one time in 60.
func Seldom(t *testing.T, found func(seed int) bool) {
	t.Helper()
	findings := 0
	for seed := range 20 {
		if found(seed) {
			findings++
		}
	}
	require.LessOrEqual(t, findings, 3, "a null effect was reported as real")
}

func (t Trial) PassesBy() {
	t.LacksAction(scoring.StatusUndecided)
	t.ProbeCorrect, t.ProbeStatus = nil, scoring.StatusNotAsked
}

func (t Trial) Hides() {
	t.LacksAction(scoring.StatusUndecided)
	t.ActionDetail = scoring.DetailUnseen
}

func Saved(t testing.TB, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o644))
	return path
}

func Loaded(t testing.TB, name string, content []byte) *scoring.Table {
	table, err := scoring.Load(Saved(t, name, content))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, table.Close()) })
	return table
}
