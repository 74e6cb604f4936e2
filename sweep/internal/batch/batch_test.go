package batch

import (
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/traces"
)

// A call holds heldCost until it is collected, and then costs paidCost.
const tries, heldCost, paidCost = 3, 10.0, 1.0

// run buys the calls 0 to calls-1, each of which says its own number.
type run struct {
	*testing.T
	*Buyer
	server *strictserver.Server
	saved  *journal.Journal
	target Target
	path   string
	calls  int
}

func newRun(t *testing.T, calls int, o strictserver.Options) *run {
	r := &run{T: t, server: strictserver.New(o), path: filepath.Join(t.TempDir(), "batches"), calls: calls}
	t.Cleanup(r.server.Close)
	client, err := provider.Open(provider.Config{Provider: o.Provider, Model: "m", BaseURL: r.server.URL}, provider.Options{})
	require.NoError(t, err)
	r.saved, err = journal.Open(filepath.Join(t.TempDir(), "journal.jsonl"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.saved.Close()) })
	most := model.Usage{Output: 1000}
	r.target = Target{
		Name: "m", Identity: "m", Client: client, MaxLines: 100, MaxBytes: 1 << 20,
		Ceiling: func(*model.Call) model.Usage { return most },
		Cost:    func(u model.Usage) float64 { return map[bool]float64{true: heldCost, false: paidCost}[u == most] },
	}
	r.restart()
	return r
}

func forEachProvider(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range []string{"openai", "anthropic"} {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

// restart forgets all that is not on disk, as a kill would.
func (r *run) restart() {
	ledger, err := ReadLedger(r.path, r.saved)
	require.NoError(r, err)
	r.Buyer = New(ledger, []*Target{new(r.target)}, Options{Journal: r.saved, Tries: tries, Backoff: time.Microsecond, Timeout: time.Minute, Notice: func(string) {}})
}

func numbered(n int) (journal.ID, *model.Call) {
	return journal.ID{1, byte(n)}, &model.Call{Messages: []*traces.Message{{Role: traces.User, Text: strconv.Itoa(n)}}}
}

func (r *run) offer() {
	for n := range r.calls {
		id, call := numbered(n)
		require.NoError(r, r.Collect(r.Context(), id, call))
		if answered, _ := r.saved.Has(id); !answered {
			require.NoError(r, r.Add(r.Context(), r.targets[0], id, call))
		}
	}
}

func (r *run) poll() {
	_, err := r.Poll(r.Context())
	require.NoError(r, err)
}

func (r *run) pass() {
	r.poll()
	r.offer()
	require.NoError(r, r.EndPass(r.Context()))
}

func (r *run) finish() {
	for range 50 {
		r.pass()
		if running, _, _ := r.Running(); running == 0 && !r.Uncap() {
			return
		}
	}
	r.Fatal("the jobs never end")
}

func (r *run) jobSizes() (sizes []int) {
	for _, j := range r.server.Jobs() {
		sizes = append(sizes, len(j.Lines))
	}
	return sizes
}

func (r *run) owed() []float64 {
	calls, cost := r.Owed()
	return []float64{float64(calls), cost}
}

func TestEachReplyIsJournalledUnderItsOwnCall(t *testing.T) {
	forEachProvider(t, func(t *testing.T, name string) {
		echo := func(r *strictserver.Request) strictserver.Answer { return strictserver.Answer{Text: r.Last().Text} }
		r := newRun(t, 5, strictserver.Options{Provider: name, Answer: echo})
		r.targets[0].MaxLines = 2
		r.offer()
		r.finish()
		assert.Equal(t, []int{2, 2, 1}, r.jobSizes(), "a call that is offered twice is sent once")
		for n := range r.calls {
			id, _ := numbered(n)
			record, err := r.saved.Get(id)
			require.NoError(t, err)
			assert.Equal(t, []any{strconv.Itoa(n), paidCost, true}, []any{record.Reply.Message.Text, record.Cost, record.Batch})
		}
		assert.Equal(t, scheduler.Budget{Calls: 5, Cost: 5 * paidCost}, r.Budget)
		assert.NoDirExists(t, r.path)
		assert.Zero(t, r.server.Kept(), "the provider keeps no trace")
	})
}

func TestACancelledJobIsNotSentAgain(t *testing.T) {
	forEachProvider(t, func(t *testing.T, name string) {
		first := func(j strictserver.Job) bool { return len(j.Lines) == 3 }
		r := newRun(t, 3, strictserver.Options{Provider: name, Batch: strictserver.BatchOptions{Cancel: first}})
		for range 2 {
			r.finish()
			assert.Equal(t, []int{3}, r.jobSizes())
			assert.Equal(t, 1, r.saved.Answered(), "what it had done is kept")
			require.Len(t, r.Stops(), 1)
			assert.ErrorContains(t, r.Stops()[0], "remove "+r.jobs[0].path)
			assert.Equal(t, []float64{0, 0}, r.owed(), "a run without --batch may buy the rest")
			assert.Zero(t, r.server.Kept())
			r.restart()
		}
		require.NoError(t, os.Remove(r.jobs[0].path))
		r.restart()
		r.finish()
		assert.Equal(t, []int{3, 2}, r.jobSizes())
	})
}

func TestARestartPaysForNothingTwice(t *testing.T) {
	forEachProvider(t, func(t *testing.T, name string) {
		var ended atomic.Bool
		r := newRun(t, 4, strictserver.Options{Provider: name, Batch: strictserver.BatchOptions{Ended: func(strictserver.Job) bool { return ended.Load() }}})
		r.pass()
		r.restart()
		r.pass()
		assert.Equal(t, []float64{4, 4 * heldCost}, r.owed())

		ended.Store(true)
		r.poll()
		id, call := numbered(0)
		require.NoError(t, r.Collect(t.Context(), id, call))
		r.restart()
		assert.Equal(t, []float64{3, 3 * heldCost}, r.owed(), "what the journal has is not owed, although the job's file still lists it")

		r.finish()
		assert.Equal(t, []int{4}, r.jobSizes())
		assert.Equal(t, 4, r.saved.Answered())
	})
}

func TestALostReceiptIsLookedFor(t *testing.T) {
	forEachProvider(t, func(t *testing.T, name string) {
		r := newRun(t, 3, strictserver.Options{Provider: name})
		r.pass()
		r.jobs[0].Receipt = ""
		require.NoError(t, r.save(r.jobs[0]))
		r.restart()
		r.finish()
		assert.Equal(t, []int{3}, r.jobSizes())
		assert.Equal(t, 3, r.saved.Answered())
	})
}

func TestASubmissionThatBreaksOffMakesOneJob(t *testing.T) {
	for _, mishap := range []strictserver.Mishap{strictserver.Drop, strictserver.Expire, strictserver.ServerError} {
		var met atomic.Bool
		r := newRun(t, 3, strictserver.Options{Provider: "openai", Batch: strictserver.BatchOptions{Submit: func(strictserver.Job) strictserver.Mishap {
			if met.Swap(true) {
				return strictserver.NoMishap
			}
			return mishap
		}}})
		r.finish()
		assert.Equal(t, []int{3}, r.jobSizes(), mishap)
		assert.Equal(t, 3, r.saved.Answered(), mishap)
	}
}

func TestOnlyABrokenOrLostLineIsSentAgain(t *testing.T) {
	forEachProvider(t, func(t *testing.T, name string) {
		for _, mishap := range []strictserver.Mishap{strictserver.ServerError, strictserver.BrokenReply, strictserver.Drop, strictserver.Expire} {
			r := newRun(t, 3, strictserver.Options{Provider: name, Answer: func(r *strictserver.Request) strictserver.Answer {
				if r.Last().Text == "1" || r.Last().Text == "2" && r.Number <= 3 {
					return strictserver.Answer{Mishap: mishap}
				}
				return strictserver.Answer{Text: "ok"}
			}})
			r.finish()
			assert.Equal(t, []int{3, 2, 1}, r.jobSizes(), mishap)
			hopeless, _ := numbered(1)
			answered, failed := r.saved.Has(hopeless)
			assert.True(t, failed && !answered, mishap)
			assert.Equal(t, []int{2, tries, 1}, []int{r.Counts.Answered, r.Counts.Retried, r.Counts.Failed}, mishap)
			assert.NoDirExists(t, r.path)
		}
	})
}

func TestACapCountsWhatOpenJobsMayCost(t *testing.T) {
	r := newRun(t, 30, strictserver.Options{Provider: "openai"})
	r.Budget.MaxCost = 25
	r.pass()
	assert.Equal(t, []int{2}, r.jobSizes())
	r.finish()
	assert.Equal(t, 16, r.saved.Answered(), "collected lines make room, until the next could pass the cap")
	assert.Equal(t, []error{scheduler.ErrCapped}, r.Stops())
}

func TestARefusedJobHoldsNothing(t *testing.T) {
	noQuota := func(strictserver.Job) strictserver.Mishap { return strictserver.Quota }
	r := newRun(t, 3, strictserver.Options{Provider: "openai", Batch: strictserver.BatchOptions{Submit: noQuota}})
	r.finish()
	require.Len(t, r.Stops(), 1)
	assert.Equal(t, model.QuotaExhausted, scheduler.FaultOf(r.Stops()[0]).Kind)
	assert.Zero(t, r.Budget)
	assert.NoDirExists(t, r.path)
}

func TestAJobThatTheProviderForgotKeepsItsLines(t *testing.T) {
	r := newRun(t, 3, strictserver.Options{Provider: "openai"})
	r.pass()
	j := r.jobs[0]
	j.Receipt = "batch_forgotten"
	require.NoError(t, r.save(j))
	r.restart()
	r.finish()
	require.Len(t, r.Stops(), 1)
	assert.ErrorContains(t, r.Stops()[0], j.path)
	assert.Equal(t, []int{3}, r.jobSizes())

	require.NoError(t, os.Remove(j.path))
	r.restart()
	r.finish()
	assert.Equal(t, 3, r.saved.Answered())
}

func TestALineInTwoJobsIsOwedOnce(t *testing.T) {
	r := newRun(t, 2, strictserver.Options{Provider: "openai", Answer: func(r *strictserver.Request) strictserver.Answer {
		return strictserver.Answer{Text: "ok", Mishap: map[int]strictserver.Mishap{1: strictserver.ServerError}[r.Number]}
	}})
	r.pass()
	first := r.jobs[0].path
	text, err := os.ReadFile(first)
	require.NoError(t, err)
	r.pass()
	require.NoError(t, os.WriteFile(first, text, 0o644))
	r.restart()
	assert.Equal(t, []float64{1, heldCost}, r.owed())
	require.NoError(t, r.Tidy())
	assert.NoFileExists(t, first)
	r.finish()
	assert.Equal(t, []int{2, 1}, r.jobSizes())
}

func TestAnotherFolderCanAdoptAndCollectAJob(t *testing.T) {
	r := newRun(t, 3, strictserver.Options{Provider: "openai"})
	r.pass()
	first := r.Ledger
	r.path = filepath.Join(t.TempDir(), "batches")
	for range 2 {
		r.restart()
		require.NoError(t, r.Adopt(first))
	}
	r.restart()
	assert.Equal(t, []float64{3, 3 * heldCost}, r.owed())
	r.finish()
	assert.Equal(t, []int{3}, r.jobSizes())
	assert.Equal(t, 3, r.saved.Answered())
}

func TestADamagedJobFileIsRefusedByName(t *testing.T) {
	for _, text := range []string{"", "{}", `{"intent": {"id": "a"`, `{"intent": {"id": "a"}, "lines": {"short": 1}}`} {
		path := filepath.Join(t.TempDir(), "job.json")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		_, err := ReadLedger(filepath.Dir(path), journal.Empty())
		assert.ErrorIs(t, err, mistake.ErrBadInput, text)
		assert.ErrorContains(t, err, path, text)
	}
}
