package sweep

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/traces"
)

func slowly(latency time.Duration) func(*strictserver.Request) strictserver.Answer {
	return func(r *strictserver.Request) strictserver.Answer {
		time.Sleep(latency)
		return byContent(r)
	}
}

func TestFleetBatchShardsAndPlainRunAgree(t *testing.T) {
	f := newFleet(t)
	server, entry := batchServer(t, "openai", strictserver.Options{Answer: chainedAnswer})
	entry.Params["seed"] = 9007199254740993
	s := chainedSuite(t, 8, entry, entry)
	s.Models, s.Samples, s.Calibration = append(s.Models, simulator("neglectful", object{})), 2, true
	s.Labels = []string{writeFile(t, filepath.Join(t.TempDir(), "labels.csv"), "trace,step,rule,applies\nT3,1,keep,yes\nT4,2,keep,no\n")}
	plain := mustRun(t, s, outFolder(t))
	want, requests := verdictsOf(t, plain), server.Totals().Requests

	f.worker(server.URL)
	f.worker(server.URL)
	out := outFolder(t)
	byFleet := f.mustRun(s, out)
	assert.Equal(t, want, verdictsOf(t, byFleet))
	assert.Equal(t, plain.Bought, byFleet.Bought)
	assert.Equal(t, 2*requests, server.Totals().Requests, "the judge's identical requests are made once for the whole sweep")
	assert.Zero(t, mustRun(t, s, out).Bought)
	f.requireEmpty()

	batched, err := Run(t.Context(), s, Options{Out: outFolder(t), Batch: true})
	require.NoError(t, err)
	assert.Equal(t, want, verdictsOf(t, batched))
	merged, err := Merge(t.Context(), []string{runShard(t, s, 1, 2), runShard(t, s, 2, 2)}, outFolder(t))
	require.NoError(t, err)
	assert.ElementsMatch(t, want, verdictsOf(t, merged))
}

func TestFleetLosesNothingToKills(t *testing.T) {
	const concurrency = 4
	f, usual := newFleet(t), fleet.Lease
	fleet.Lease = 4 * time.Second
	t.Cleanup(func() { fleet.Lease = usual })
	server, entry := served(t, slowly(100*time.Millisecond))
	s, out := fixture(t, 100, entry), outFolder(t)
	s.Conditions, s.Protocols, s.Concurrency = []string{"none", "conflict"}, []string{"separate", "rehearsal"}, concurrency
	var workers []*exec.Cmd
	for range 3 {
		workers = append(workers, childJob{Fleet: f.url, Allow: []string{server.URL}}.start(t))
	}
	goOn := func(calls int) {
		reached := server.Totals().Requests + calls
		require.Eventually(t, func() bool { return server.Totals().Requests >= reached }, patience, glance)
	}
	coordinator := childJob{Suite: s, Out: out, Fleet: f.url}.start(t)
	goOn(80)
	require.NoError(t, workers[0].Process.Kill())
	goOn(40)
	require.NoError(t, coordinator.Process.Kill())
	require.Error(t, coordinator.Wait())
	goOn(40)
	_, err := Run(t.Context(), s, Options{Out: out})
	require.ErrorIs(t, err, ErrBadInput, "a plain run would buy again what the fleet holds")

	wait := f.begin(t.Context(), s, out)
	f.await("that the fleet made in the meantime", 1)
	goOn(40)
	said, err := exec.Command(os.Getenv("RULEPROBE_TEST_POSTGRES_CRASH")).CombinedOutput()
	require.NoError(t, err, string(said))
	result, err := wait()
	require.NoError(t, err)
	assert.Contains(t, f.heard(), "The database is back.")

	clean, entry := served(t, byContent)
	s.Models = []ModelEntry{entry}
	assert.Equal(t, verdictsOf(t, mustRun(t, s, outFolder(t))), verdictsOf(t, result))
	assert.LessOrEqual(t, server.Totals().Requests-clean.Totals().Requests, concurrency, "only the killed worker's calls in flight are repeated")
	f.requireEmpty()
}

func TestFleetWorkersComeAndGoAndAnInterruptLosesNothing(t *testing.T) {
	f := newFleet(t)
	server, entry := served(t, slowly(50*time.Millisecond))
	s, out := fixture(t, 60, entry), outFolder(t)
	s.Concurrency = 2
	reach := func(calls int) {
		require.Eventually(t, func() bool { return server.Totals().Requests >= calls }, patience, glance)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	wait := f.begin(ctx, s, out)
	f.await("No worker is connected", 1)
	stop := f.worker(server.URL)
	reach(10)
	stop()
	f.worker(server.URL)
	reach(40)
	interrupt()
	result, err := wait()
	require.ErrorIs(t, err, ErrIncomplete)
	assert.Equal(t, server.Totals().Requests, result.Bought)
	assert.NoFileExists(t, filepath.Join(out, folder.FleetFile))

	f.mustRun(s, out)
	assert.Equal(t, 120, server.Totals().Requests)
}

func TestFleetKeepsToCaps(t *testing.T) {
	f := newFleet(t)
	var verbose atomic.Bool
	server, entry := batchServer(t, "openai", strictserver.Options{Answer: func(r *strictserver.Request) strictserver.Answer {
		if verbose.Load() {
			return strictserver.Answer{Text: strings.Repeat("word ", 800)}
		}
		return byContent(r)
	}})
	for range 3 {
		f.worker(server.URL)
	}
	s, out := fixture(t, 60, entry), outFolder(t)
	s.Concurrency = 1
	_, err := f.run(t.Context(), s, Options{Out: out, MaxCalls: 11})
	require.ErrorIs(t, err, ErrIncomplete)
	assert.Equal(t, 10, server.Totals().Requests)
	result, err := f.run(t.Context(), s, Options{Out: out, MaxCost: 0.01})
	assert.ErrorContains(t, err, "the cap was reached")
	assert.InDelta(t, 0.008, *result.Models[0].Cost, 0.002, "the last call's ceiling is left over")

	// Replies that cost ten times their ceiling are stopped by the database's count, not by the coordinator's plan.
	verbose.Store(true)
	result, err = f.run(t.Context(), s, Options{Out: outFolder(t), MaxCost: 0.05})
	assert.ErrorContains(t, err, "the cap was reached")
	assert.Less(t, *result.Models[0].Cost, 0.05+3*0.0085, "only the three calls in flight can pass the cap")
}

func TestFleetCountsLostTriesOfEarlierRuns(t *testing.T) {
	f := newFleet(t)
	server, entry := served(t, func(*strictserver.Request) strictserver.Answer { return strictserver.Answer{Mishap: strictserver.Drop} })
	entry = priced(entry)
	entry.Params = object{"max_tokens": 10_000}
	f.worker(server.URL)
	s, out := fixture(t, 20, entry), outFolder(t)
	for range 3 {
		_, err := f.run(t.Context(), s, Options{Out: out, MaxCost: 100})
		require.ErrorIs(t, err, ErrIncomplete)
	}
	assert.Equal(t, 4, server.Totals().Requests, "each try can cost a little over 20")
}

func TestFleetSharesRateLimits(t *testing.T) {
	f := newFleet(t)
	var lock sync.Mutex
	var times []time.Time
	server, entry := served(t, func(r *strictserver.Request) strictserver.Answer {
		lock.Lock()
		defer lock.Unlock()
		times = append(times, time.Now())
		return byContent(r)
	})
	for range 3 {
		f.worker(server.URL)
	}
	for _, limits := range [][2]float64{{1200, 0}, {0, 100_000}} {
		entry.RequestsPerMinute, entry.TokensPerMinute, times = limits[0], limits[1], nil
		s := fixture(t, 20, entry)
		s.Concurrency = 1
		usage := f.mustRun(s, outFolder(t)).Models[0]
		least := 40.0 / 1200
		if limits[1] > 0 {
			least = float64(usage.InputTokens+usage.OutputTokens) / limits[1]
		}
		lock.Lock()
		assert.Greater(t, times[len(times)-1].Sub(times[0]).Minutes(), 0.7*least, "limits of each worker's own would take a third as long")
		lock.Unlock()
	}
}

func TestFleetGoesOnPastABadKeyAndEndsOnAnExhaustedQuota(t *testing.T) {
	f := newFleet(t)
	t.Setenv("GOOD_KEY", "sk-good-0123456789")
	t.Setenv("BAD_KEY", "sk-bad-0123456789")
	live, entry := batchServer(t, "openai", strictserver.Options{Key: os.Getenv("GOOD_KEY"), Answer: slowly(20 * time.Millisecond)})
	broke, other := served(t, func(*strictserver.Request) strictserver.Answer {
		return strictserver.Answer{Mishap: strictserver.Quota}
	})
	entry.APIKeyEnv, other.Name = "NOT_SET_ANYWHERE", "broke"
	f.worker("BAD_KEY="+live.URL, broke.URL)
	f.worker("GOOD_KEY="+live.URL, broke.URL)
	s, out := fixture(t, 40, entry, other), outFolder(t)
	s.Concurrency = 2
	result, err := f.run(t.Context(), s, Options{Out: out})
	require.ErrorIs(t, err, ErrIncomplete)
	assert.ErrorContains(t, err, "quota exhausted")
	assert.ErrorContains(t, err, "check the key in BAD_KEY")
	assert.Equal(t, []int{80, 0}, []int{result.Models[0].Calls, result.Models[1].Calls})
	assert.LessOrEqual(t, broke.Totals().Requests, 4)

	address, _ := url.Parse(f.url)
	password, _ := address.User.Password()
	written := f.heard() + err.Error()
	for _, name := range []string{folder.ManifestFile, folder.JournalFile, folder.SummaryFile, folder.ReportFile} {
		text, err := os.ReadFile(filepath.Join(out, name))
		require.NoError(t, err)
		written += string(text)
	}
	for _, secret := range []string{password, os.Getenv("GOOD_KEY"), os.Getenv("BAD_KEY")} {
		assert.NotContains(t, written, secret)
	}
}

func TestFleetWorkerRefusesOtherEndpointsAndVersions(t *testing.T) {
	f := newFleet(t)
	server, entry := served(t, byContent)
	t.Setenv("SOME_KEY", "sk-some-0123456789")
	entry.BaseURL, entry.APIKeyEnv = entry.BaseURL+"?token=0123456789", "SOME_KEY"
	s := fixture(t, 2, entry)
	ctx, interrupt := context.WithCancel(t.Context())
	wait := f.begin(ctx, s, outFolder(t))
	f.worker(server.URL + "/other")
	f.await("refuses work: model m is at "+server.URL+", which is not among this worker's --allow", 1)
	f.worker(server.URL)
	f.await("refuses work: model m takes a key", 1)
	var spec string
	f.query(`SELECT convert_from(spec, 'UTF8') FROM ruleprobe.sweeps`, &spec)
	assert.NotContains(t, spec, "0123456789")

	f.query(`UPDATE ruleprobe.sweeps SET program = 'v0.0.1'`)
	f.worker("SOME_KEY=" + server.URL)
	f.await("refuses work: its coordinator is ruleprobe v0.0.1", 1)
	interrupt()
	_, err := wait()
	require.ErrorIs(t, err, ErrIncomplete)
	assert.Zero(t, server.Totals().Requests)

	newer := newFleet(t)
	require.NoError(t, Work(t.Context(), WorkerOptions{Fleet: newer.url, Idle: time.Millisecond}))
	newer.query(`UPDATE ruleprobe.version SET version = 99`)
	err = Work(t.Context(), WorkerOptions{Fleet: newer.url})
	require.ErrorIs(t, err, ErrBadInput)
	assert.ErrorContains(t, err, "its schema has format version 99")
}

func TestGoCodeCannotGoToWorkers(t *testing.T) {
	s := fixture(t, 1, new(spy).as("own"))
	s.CustomConditions = []interference.Custom{{Name: "mine", Rewrite: func(in interference.RewriteInput) (traces.Context, error) {
		c := in.Context
		return c, nil
	}}}
	_, err := Run(t.Context(), s, Options{Out: outFolder(t), Fleet: "never parsed"})
	require.ErrorIs(t, err, ErrBadInput)
	assert.ErrorContains(t, err, `model "own" is Go code`)
	assert.ErrorContains(t, err, `condition "mine" is Go code`)
}
