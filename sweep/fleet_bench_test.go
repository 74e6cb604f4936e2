package sweep

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
)

// benchSuite has 16 calls a trace, with 4 KB of text that no other trace shares.
func benchSuite(b *testing.B, calls int, latency time.Duration) (*Suite, *strictserver.Server) {
	server := strictserver.New(strictserver.Options{Forget: true, CacheLifetime: 1000, Answer: slowly(latency)})
	b.Cleanup(server.Close)
	entry := ParseModel("openai/m")
	entry.BaseURL = server.URL
	s := fixture(b, 0, entry)
	s.Samples = 8
	writeTraces(b, s.Traces[0].Path, calls/16, func(trace object) {
		trace["messages"].([]object)[1]["content"] = strings.Repeat(fmt.Sprintf("%8s", trace["id"]), 500)
	})
	return s, server
}

func (f *testFleet) startWorkers(n int, endpoint string) (workers []*exec.Cmd) {
	for range n {
		workers = append(workers, childJob{Fleet: f.url, Allow: []string{endpoint}}.start(f))
	}
	require.NoError(f, Work(f.Context(), WorkerOptions{Fleet: f.url, Idle: time.Millisecond}))
	for connected := 0; connected < n; time.Sleep(10 * glance) {
		f.query(`SELECT count(*) FROM ruleprobe.workers`, &connected)
	}
	return workers
}

// BenchmarkFleetScaling times one sweep from start to report, with one worker process and with four.
// All of a fleet shares one machine here, so a low concurrency keeps its cores from being the limit.
func BenchmarkFleetScaling(b *testing.B) {
	const calls, concurrency, latency, least = 3200, 8, 200 * time.Millisecond, 3.5
	pace := map[int]float64{}
	for _, workers := range []int{1, 4} {
		f := newFleet(b)
		s, server := benchSuite(b, calls, latency)
		s.Concurrency = concurrency
		f.startWorkers(workers, server.URL)
		began := time.Now()
		require.Equal(b, calls, f.mustRun(s, outFolder(b)).Bought)
		pace[workers] = calls / time.Since(began).Seconds()
		b.ReportMetric(pace[workers], fmt.Sprintf("calls/s-with-%d", workers))
	}
	b.ReportMetric(pace[4]/pace[1], "ratio")
	require.GreaterOrEqual(b, pace[4]/pace[1], least, "calls a second by workers: %v", pace)
}

// BenchmarkFleetCost measures what one call takes of each part of a fleet, with a server that answers at once.
func BenchmarkFleetCost(b *testing.B) {
	const calls = 16_000
	f, out := newFleet(b), outFolder(b)
	s, server := benchSuite(b, calls, 0)
	workers := f.startWorkers(2, server.URL)
	var logBefore string
	f.query(`SELECT pg_current_wal_lsn()::text`, &logBefore)
	databaseBefore, began := f.serverTime(), time.Now()
	coordinator := childJob{Suite: s, Out: out, Fleet: f.url}.start(b)
	var largest int
	for ; !fileExists(filepath.Join(out, folder.OutcomesFile)); time.Sleep(time.Second) {
		var size int
		f.query(`SELECT pg_total_relation_size('ruleprobe.calls')`, &size)
		largest = max(largest, size)
	}
	require.NoError(b, coordinator.Wait())
	b.ReportMetric(calls/time.Since(began).Seconds(), "calls/s")
	perCall := func(spent time.Duration, part string) { b.ReportMetric(spent.Seconds()*1e6/calls, part+"-µs/call") }
	perCall(cpuOf(coordinator), "coordinator")
	var working time.Duration
	for _, worker := range workers {
		require.NoError(b, worker.Process.Kill())
		require.Error(b, worker.Wait())
		working += cpuOf(worker)
	}
	perCall(working, "worker")
	time.Sleep(time.Second) // A connection's time is counted once its process has ended.
	perCall(f.serverTime()-databaseBefore, "database")
	var logged float64
	f.query(fmt.Sprintf(`SELECT (pg_current_wal_lsn() - '%s')::float8`, logBefore), &logged)
	saved, err := os.Stat(filepath.Join(out, folder.JournalFile))
	require.NoError(b, err)
	b.ReportMetric(float64(largest)/calls, "table-B/call")
	b.ReportMetric(logged/calls, "wal-B/call")
	b.ReportMetric(float64(saved.Size())/calls, "journal-B/call")
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func cpuOf(ended *exec.Cmd) time.Duration {
	return ended.ProcessState.UserTime() + ended.ProcessState.SystemTime()
}

// serverTime is the CPU time of the server's ended connections, as Linux counts it in hundredths of a second.
func (f *testFleet) serverTime() time.Duration {
	var ticks int
	f.query(`SELECT fields[16]::int + fields[17]::int FROM
		string_to_array(pg_read_file('/proc/' || split_part(pg_read_file('postmaster.pid'), E'\n', 1) || '/stat'), ' ') fields`, &ticks)
	return time.Duration(ticks) * 10 * time.Millisecond
}
