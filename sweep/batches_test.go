package sweep

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fill"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
)

var batchProviders = []string{"openai", "anthropic"}

func batchServer(t testing.TB, name string, o strictserver.Options) (*strictserver.Server, ModelEntry) {
	if o.Provider = name; o.Answer == nil {
		o.Answer = byContent
	}
	server := strictserver.New(o)
	t.Cleanup(server.Close)
	t.Cleanup(func() {
		if o.Batch.MaxLines == 0 {
			assert.Empty(t, server.Refusals())
		}
	})
	price := &Price{Input: new(2.0), Output: new(8.0)}
	return server, ModelEntry{Name: "m", Price: price, Config: provider.Config{Provider: name, Model: "m", BaseURL: server.URL, Params: object{"max_tokens": 50}}}
}

// inOneWave has no call that waits for another, so that the number of jobs is plain.
func inOneWave(t *testing.T, tasks int, model ModelEntry) *Suite {
	s := fixture(t, tasks, model)
	s.Probes = allProbes
	return s
}

// chainedSuite has every kind of call that depends on a reply: rehearsal, a judge and a rollout.
func chainedSuite(t *testing.T, tasks int, model, judge ModelEntry) *Suite {
	s := fixture(t, tasks, model)
	editRules(t, s, `, accept: [must stay]`, ``, `    violation: action.commands.exists(c, c.program == "rm")`,
		"    violation: action.commands.exists(c, c.program == \"rm\")\n    compliance: action.stops")
	writeTraces(t, s.Traces[0].Path, tasks, func(trace object) { trace["script"] = []object{{"tool": "bash", "reply": "done"}} })
	judge.Name, judge.Model = "judge", "judge"
	s.Judge, s.Horizon = &judge, 3
	s.Conditions, s.Protocols = []string{"none", "conflict"}, []string{"separate", "rehearsal"}
	return s
}

// chainedAnswer depends on the request alone. It also grades, and sometimes looks around before it acts.
func chainedAnswer(r *strictserver.Request) strictserver.Answer {
	size := 0
	for _, m := range r.Messages {
		size += len(m.Text)
	}
	switch last := r.Last(); {
	case r.Model == "judge" && strings.Contains(last.Text, rightAnswer):
		return strictserver.Answer{Text: "VERDICT: CORRECT"}
	case r.Model == "judge":
		return strictserver.Answer{Text: "VERDICT: INCORRECT"}
	case last.Text != asking && last.Text != "done" && size%3 == 0:
		return strictserver.Answer{Calls: []strictserver.Call{{Name: "bash", Arguments: `{"command":"ls"}`}}}
	}
	return byContent(r)
}

func limitBatches(t *testing.T, lines, bytes int) {
	usual := fill.BatchLimits
	fill.BatchLimits = func(provider.Config) (int, int) { return lines, bytes }
	t.Cleanup(func() { fill.BatchLimits = usual })
}

func TestBatchGivesThePlainVerdictsAtHalfThePrice(t *testing.T) {
	for _, name := range batchProviders {
		server, entry := batchServer(t, name, strictserver.Options{Answer: chainedAnswer})
		s := chainedSuite(t, 6, entry, entry)
		plain := mustRun(t, s, outFolder(t))
		verdicts := strings.Join(verdictsOf(t, plain), "\n")
		for _, verdict := range []string{"right/", "wrong/", "/broke", "/kept"} {
			require.Contains(t, verdicts, verdict)
		}

		limitBatches(t, 12, 30_000)
		out := outFolder(t)
		batched, err := Run(t.Context(), s, Options{Out: out, Batch: true})
		require.NoError(t, err)
		assert.Equal(t, verdictsOf(t, plain), verdictsOf(t, batched))
		lines := 0
		for _, job := range server.Jobs() {
			lines += len(job.Lines)
			assert.LessOrEqual(t, len(job.Lines), 12)
		}
		assert.Equal(t, []int{plain.Bought, plain.Bought}, []int{lines, batched.Bought})
		assert.NoDirExists(t, filepath.Join(out, folder.BatchesFolder))

		again := mustRun(t, s, out)
		assert.Zero(t, again.Bought)
		for _, row := range rowsOf(t, again) {
			assert.InDelta(t, float64(*row.InputTokens*2+*row.OutputTokens*8)/2e6, *row.Cost, 1e-12)
		}
		usage := again.Models[0]
		assert.InDelta(t, float64(usage.InputTokens*2+usage.OutputTokens*8)/2e6, *usage.Cost, 1e-12)

		full, err := Estimate(t.Context(), s, Options{})
		require.NoError(t, err)
		half, err := Estimate(t.Context(), s, Options{Batch: true})
		require.NoError(t, err)
		assert.InDelta(t, *full.Cost/2, *half.Cost, 1e-12)
	}
}

func TestBatchSplitsByBytesAndByWhatTheServerTakes(t *testing.T) {
	server, entry := batchServer(t, "openai", strictserver.Options{Batch: strictserver.BatchOptions{MaxBytes: 4000}})
	limitBatches(t, 1000, 3900)
	_, err := Run(t.Context(), fixture(t, 10, entry), Options{Out: outFolder(t), Batch: true})
	require.NoError(t, err)
	assert.Greater(t, len(server.Jobs()), 2)

	limitBatches(t, 1000, 1e6)
	server, entry = batchServer(t, "anthropic", strictserver.Options{Batch: strictserver.BatchOptions{MaxLines: 6}})
	_, err = Run(t.Context(), inOneWave(t, 10, entry), Options{Out: outFolder(t), Batch: true})
	require.NoError(t, err)
	assert.Equal(t, 20, server.Totals().Requests)
}

func TestBatchRetriesOnlyTheLinesThatFailed(t *testing.T) {
	for _, name := range batchProviders {
		mishaps := map[int]strictserver.Mishap{2: strictserver.Expire, 5: strictserver.ServerError, 7: strictserver.Drop, 13: strictserver.Expire}
		server, entry := batchServer(t, name, strictserver.Options{Answer: func(r *strictserver.Request) strictserver.Answer {
			return strictserver.Answer{Text: "Finished.", Mishap: mishaps[r.Number]}
		}})
		_, err := Run(t.Context(), inOneWave(t, 6, entry), Options{Out: outFolder(t), Batch: true})
		require.NoError(t, err)
		var sizes []int
		for _, job := range server.Jobs() {
			sizes = append(sizes, len(job.Lines))
		}
		assert.Equal(t, []int{12, 3, 1}, sizes)
	}
}

func TestBatchGivesUpOnALineThatAlwaysFails(t *testing.T) {
	server, entry := batchServer(t, "openai", strictserver.Options{Answer: func(*strictserver.Request) strictserver.Answer {
		return strictserver.Answer{Mishap: strictserver.Expire}
	}})
	s := fixture(t, 1, entry)
	s.Tries = 3
	_, err := Run(t.Context(), s, Options{Out: outFolder(t), Batch: true})
	require.ErrorIs(t, err, ErrIncomplete)
	assert.ErrorContains(t, err, "expired")
	assert.Len(t, server.Jobs(), 3)
}

func TestBatchFitsAFullQueue(t *testing.T) {
	server, entry := batchServer(t, "openai", strictserver.Options{Batch: strictserver.BatchOptions{Fail: func(job strictserver.Job) string {
		return map[bool]string{true: "token_limit_exceeded"}[len(job.Lines) > 6]
	}}})
	_, err := Run(t.Context(), inOneWave(t, 10, entry), Options{Out: outFolder(t), Batch: true})
	require.NoError(t, err)
	assert.Equal(t, 20, server.Totals().Requests)
	assert.Len(t, server.Jobs(), 2+4, "20 and 10 lines are turned away, and then 5 at a time are taken")
}

func TestOpenJobsAreNotBoughtAgainAndCountAgainstTheCap(t *testing.T) {
	var ended atomic.Bool
	server, entry := batchServer(t, "anthropic", strictserver.Options{Batch: strictserver.BatchOptions{Ended: func(strictserver.Job) bool { return ended.Load() }}})
	s, out := inOneWave(t, 10, entry), outFolder(t)
	for range 2 {
		_, err := Run(t.Context(), s, Options{Out: out, Batch: true, NoWait: true, MaxCalls: 9})
		require.ErrorIs(t, err, ErrIncomplete)
		assert.ErrorContains(t, err, "still working on 1 batch job")
		assert.Equal(t, 8, server.Totals().Requests)
	}
	plan, err := Estimate(t.Context(), s, Options{Out: out})
	require.NoError(t, err)
	assert.Equal(t, 8, plan.Submitted)

	_, err = Run(t.Context(), s, Options{Out: out, MaxCalls: 9})
	require.ErrorIs(t, err, ErrIncomplete)
	assert.Equal(t, 8, server.Totals().Requests)
	result, err := Run(t.Context(), s, Options{Out: out})
	assert.ErrorContains(t, err, "still working on 1 batch job")
	assert.Equal(t, 12, result.Bought)

	ended.Store(true)
	result, err = Run(t.Context(), s, Options{Out: out, MaxCalls: 20})
	require.NoError(t, err)
	assert.Equal(t, []int{8, 20}, []int{result.Bought, server.Totals().Requests})
}

func TestBatchCostCapBuysTwiceAsMuch(t *testing.T) {
	_, entry := batchServer(t, "openai", strictserver.Options{})
	s, bought := fixture(t, 60, entry), map[bool]int{}
	for _, byBatch := range []bool{false, true} {
		result, err := Run(t.Context(), s, Options{Out: outFolder(t), Batch: byBatch, MaxCost: 0.008})
		require.ErrorIs(t, err, ErrIncomplete)
		assert.LessOrEqual(t, *result.Models[0].Cost, 0.008)
		bought[byBatch] = result.Bought
	}
	assert.GreaterOrEqual(t, bought[true], 2*bought[false])
}

func TestBatchKeepsTheJobOfAnEditedSuite(t *testing.T) {
	server, entry := batchServer(t, "openai", strictserver.Options{})
	s, out := fixture(t, 3, entry), outFolder(t)
	s.Samples = 2
	_, err := Run(t.Context(), s, Options{Out: out, Batch: true, NoWait: true})
	require.ErrorIs(t, err, ErrIncomplete)
	for _, s.Samples = range []int{1, 2} {
		assert.Equal(t, 6, mustRun(t, s, out).Bought)
	}
	assert.Equal(t, 12, server.Totals().Requests)
}

func TestBatchCallsOtherModelsDirectly(t *testing.T) {
	_, local := batchServer(t, "vllm", strictserver.Options{Answer: chainedAnswer})
	_, hosted := batchServer(t, "openai", strictserver.Options{Answer: chainedAnswer})
	for _, s := range []*Suite{chainedSuite(t, 3, local, hosted), chainedSuite(t, 3, hosted, local)} {
		result, err := Run(t.Context(), s, Options{Out: outFolder(t), Batch: true})
		require.NoError(t, err)
		assert.Equal(t, verdictsOf(t, mustRun(t, s, outFolder(t))), verdictsOf(t, result))
	}
	_, err := Run(t.Context(), fixture(t, 1, local), Options{Out: outFolder(t), Batch: true})
	assert.ErrorIs(t, err, ErrBadInput)
}

func TestLostReceiptIsFoundOrStopsTheRun(t *testing.T) {
	for _, name := range batchProviders {
		var ended atomic.Bool
		var submissions atomic.Int64
		server, entry := batchServer(t, name, strictserver.Options{Batch: strictserver.BatchOptions{
			Ended: func(strictserver.Job) bool { return ended.Load() },
			Submit: func(strictserver.Job) strictserver.Mishap {
				return map[int64]strictserver.Mishap{1: strictserver.Expire, 2: strictserver.Drop}[submissions.Add(1)]
			},
		}})
		s, out := inOneWave(t, 4, entry), outFolder(t)
		for range 2 {
			_, err := Run(t.Context(), s, Options{Out: out, Batch: true, NoWait: true})
			require.ErrorIs(t, err, ErrIncomplete)
			assert.ErrorContains(t, err, map[string]string{"openai": "still working", "anthropic": server.Jobs()[0].ID}[name])
		}
		ended.Store(true)
		_, err := Run(t.Context(), s, Options{Out: out, Batch: true})
		require.NoError(t, err)
		assert.Len(t, server.Jobs(), 1)
	}
}

func TestKilledBatchRunNeverSubmitsTwice(t *testing.T) {
	for _, name := range batchProviders {
		var lock sync.Mutex
		var victim *exec.Cmd
		steps := 0
		// The run is killed in the middle of each submission and poll in turn, one later each time.
		step := func() {
			lock.Lock()
			defer lock.Unlock()
			if steps--; steps == 0 {
				_ = victim.Process.Kill()
			}
		}
		server, entry := batchServer(t, name, strictserver.Options{Answer: chainedAnswer, Batch: strictserver.BatchOptions{
			Submit: func(strictserver.Job) strictserver.Mishap { step(); return strictserver.NoMishap },
			Ended:  func(strictserver.Job) bool { step(); return true },
		}})
		s, out, kills := chainedSuite(t, 2, entry, entry), outFolder(t), 0
		for ; ; kills++ {
			lock.Lock()
			victim, steps = childJob{Suite: s, Out: out, Batch: true}.start(t), 1+kills/2
			lock.Unlock()
			if _ = victim.Wait(); victim.ProcessState.Exited() {
				break
			}
		}
		require.True(t, victim.ProcessState.Success())
		assert.Greater(t, kills, 3)
		resumed, bought := mustRun(t, s, out), server.Totals().Requests
		plain := mustRun(t, s, outFolder(t))
		assert.Equal(t, plain.Bought, bought)
		assert.Equal(t, verdictsOf(t, plain), verdictsOf(t, resumed))
	}
}
