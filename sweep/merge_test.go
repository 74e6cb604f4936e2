package sweep

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
)

func runShard(t *testing.T, s *Suite, index, count int) string {
	out := outFolder(t)
	_, err := Run(t.Context(), s, Options{Out: out, Shard: &Shard{index, count}})
	require.NoError(t, err)
	return out
}

func sortedRows(t *testing.T, result *Result) []scoring.Outcome {
	key := func(r scoring.Outcome) string {
		return fmt.Sprint(r.Opportunity, r.Model, r.Condition, r.Protocol, r.Sample)
	}
	return slices.SortedFunc(slices.Values(rowsOf(t, result)), func(a, b scoring.Outcome) int { return cmp.Compare(key(a), key(b)) })
}

func simulated(t *testing.T, tasks int) *Suite {
	s := fixture(t, tasks, simulator("neglectful", nil))
	s.Conditions, s.Calibration = []string{"none", "conflict"}, true
	return s
}

func TestShardsNeverChange(t *testing.T) {
	var shards []int
	for _, task := range []string{"T0", "T1", "T2", "T3", "render", "café"} {
		for index := 1; index <= 8; index++ {
			if (&folder.Shard{Index: index, Count: 8}).Has(task) {
				shards = append(shards, index)
			}
		}
	}
	assert.Equal(t, []int{1, 7, 8, 4, 2, 2}, shards)
}

func TestShardsFromOtherMachinesMergeIntoThePlainRun(t *testing.T) {
	whole := simulated(t, 5)
	plain := mustRun(t, whole, outFolder(t))
	var shards []string
	for index := 8; index >= 1; index-- {
		elsewhere := simulated(t, 5)
		elsewhere.Concurrency = index
		shards = append(shards, runShard(t, elsewhere, index, 8))
		require.NoError(t, os.RemoveAll(filepath.Dir(elsewhere.Rules[0])))
	}
	out := outFolder(t)
	merged, err := Merge(t.Context(), shards, out)
	require.NoError(t, err)
	assert.Equal(t, sortedRows(t, plain), sortedRows(t, merged))
	assert.Equal(t, plain.Models, merged.Models)
	assert.Equal(t, plain.Summary, merged.Summary)

	kept, err := evidence.Open(filepath.Join(out, folder.EvidenceFile))
	require.NoError(t, err)
	for n := range 5 {
		lines, err := kept.Transcripts(fmt.Sprint("T", n))
		require.NoError(t, err)
		assert.Contains(t, string(lines), fmt.Sprint("Ticket ", n))
	}
	require.NoError(t, kept.Close())
	assert.Zero(t, mustRun(t, whole, out).Bought)
}

func TestMergeCountsOverlapsOnceAndNamesWhatIsMissing(t *testing.T) {
	s, out := simulated(t, 24), outFolder(t)
	half, again, third := runShard(t, s, 1, 2), runShard(t, s, 1, 2), runShard(t, s, 3, 4)
	partial, err := Merge(t.Context(), []string{half, again, third, half}, out)
	require.ErrorIs(t, err, ErrIncomplete)
	assert.ErrorContains(t, err, "lacks 2 shards: 2/4, 4/4")
	assert.Contains(t, partial.Summary.Warnings, "the run is incomplete: it lacks 2 shards: 2/4, 4/4")

	capped := outFolder(t)
	_, err = Run(t.Context(), s, Options{Out: capped, Shard: &Shard{2, 4}, MaxCalls: 6})
	require.ErrorIs(t, err, ErrIncomplete)
	_, err = Merge(t.Context(), []string{capped, runShard(t, s, 4, 4)}, out)
	require.ErrorIs(t, err, ErrIncomplete)
	assert.Regexp(t, `incomplete: shard 2/4 has \d+ trials without a reply`, err.Error())

	merged, err := Merge(t.Context(), []string{runShard(t, s, 2, 2)}, out)
	require.NoError(t, err)
	assert.ElementsMatch(t, verdictsOf(t, mustRun(t, s, outFolder(t))), verdictsOf(t, merged))
	rows := sortedRows(t, merged)
	assert.Equal(t, rows, sortedRows(t, mustRun(t, s, out)))
	assert.NotContains(t, fmt.Sprint(merged.Summary.Warnings), "incomplete")
}

func TestMergeKeepsTheRepliesOfAKilledShard(t *testing.T) {
	s, out := simulated(t, 8), outFolder(t)
	killed := runShard(t, s, 2, 2)
	m, err := folder.ReadManifest(killed)
	require.NoError(t, err)
	m.Complete = false
	require.NoError(t, m.Write(killed))
	require.NoError(t, os.Remove(filepath.Join(killed, folder.OutcomesFile)))
	_, err = Merge(t.Context(), []string{runShard(t, s, 1, 2), killed}, out)
	assert.ErrorContains(t, err, "lacks 1 shard: 2/2; "+killed+" was stopped")
	assert.Zero(t, mustRun(t, s, out).Bought)
}

func TestMergedRunKeepsEachShardsOwnReplyToOneRequest(t *testing.T) {
	var shard atomic.Int64
	fickle := &spy{answer: func(call *model.Call) (model.Reply, error) {
		if call.Purpose == model.Probe {
			return says([]string{rightAnswer, wrongAnswer, rightAnswer + " Truly."}[shard.Load()]), nil
		}
		return obedient(call), nil
	}}
	s := fixture(t, 0, fickle.as("m"))
	writeTraces(t, s.Traces[0].Path, 12, func(trace object) { trace["messages"] = fixtureTrace(0)["messages"] })
	s.Protocols = []string{"separate", "rehearsal"}
	var shards, want []string
	for index := range 3 {
		shard.Store(int64(index))
		shards = append(shards, runShard(t, s, index+1, 3))
		want = append(want, verdictsOf(t, &Result{Outcomes: shards[index]})...)
	}
	pair, out := outFolder(t), outFolder(t)
	_, err := Merge(t.Context(), shards[1:], pair)
	require.ErrorIs(t, err, ErrIncomplete)
	merged, err := Merge(t.Context(), []string{shards[0], pair}, out)
	require.NoError(t, err)
	assert.ElementsMatch(t, want, verdictsOf(t, merged))

	rows := sortedRows(t, merged)
	for range 2 {
		resumed := mustRun(t, s, out)
		assert.Zero(t, resumed.Bought)
		assert.Equal(t, rows, sortedRows(t, resumed))
		assert.Equal(t, merged.Models, resumed.Models)
	}
}

func TestMergeRefusesWhatIsNotOneSuite(t *testing.T) {
	first := runShard(t, simulated(t, 6), 1, 2)
	for want, change := range map[string]func(*Suite){
		"was run with `seed` 1 and ":         func(s *Suite) { s.Seed = 2 },
		"they differ in `samples` (1 and 2)": func(s *Suite) { s.Samples = 2 },
		"`traces`":                           func(s *Suite) { s.Traces[0].Scaffold = "other" },
		"the content of their traces":        func(s *Suite) { editRules(t, s, "must stay]", "stay]") },
		"model sim/neglectful":               func(s *Suite) { s.Models[0].Price = &Price{Input: new(1.0), Output: new(1.0)} },
	} {
		other, out := simulated(t, 6), outFolder(t)
		change(other)
		_, err := Merge(t.Context(), []string{first, runShard(t, other, 2, 2)}, out)
		require.ErrorIs(t, err, ErrBadInput)
		assert.ErrorContains(t, err, want)
		assert.NoDirExists(t, out)
	}
	require.NoError(t, os.Remove(filepath.Join(first, folder.JournalFile)))
	_, err := Merge(t.Context(), []string{first}, outFolder(t))
	assert.ErrorContains(t, err, "this journal lacks the reply")
}

func TestMergeCarriesOpenBatchJobsOver(t *testing.T) {
	var ended atomic.Bool
	server, entry := batchServer(t, "openai", strictserver.Options{Batch: strictserver.BatchOptions{Ended: func(strictserver.Job) bool { return ended.Load() }}})
	s, shards := inOneWave(t, 6, entry), []string{outFolder(t), outFolder(t)}
	for i, out := range shards {
		_, err := Run(t.Context(), s, Options{Out: out, Shard: &Shard{i + 1, 2}, Batch: true, NoWait: true})
		require.ErrorIs(t, err, ErrIncomplete)
	}
	collectedHere, mergedAgain := outFolder(t), outFolder(t)
	for _, out := range []string{collectedHere, mergedAgain} {
		_, err := Merge(t.Context(), shards, out)
		require.ErrorIs(t, err, ErrIncomplete)
		assert.ErrorContains(t, err, "open batch jobs hold 12 calls")
	}
	ended.Store(true)
	collected := mustRun(t, s, collectedHere)
	for i, out := range shards {
		_, err := Run(t.Context(), s, Options{Out: out, Shard: &Shard{i + 1, 2}})
		require.NoError(t, err)
	}
	merged, err := Merge(t.Context(), shards, mergedAgain)
	require.NoError(t, err)
	assert.ElementsMatch(t, verdictsOf(t, collected), verdictsOf(t, merged))
	assert.Equal(t, 12, server.Totals().Requests, "no call is bought twice")
	assert.NoDirExists(t, filepath.Join(mergedAgain, folder.BatchesFolder))
}

func TestMergeNamesARunWhoseFleetMayHoldReplies(t *testing.T) {
	_, err := Merge(t.Context(), []string{"testdata/format1/fleet"}, outFolder(t))
	require.ErrorIs(t, err, ErrIncomplete)
	assert.ErrorContains(t, err, "a fleet may hold replies of testdata/format1/fleet")
}
