package sweep

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const patience, glance = time.Minute, 10 * time.Millisecond

// testFleet is an empty database on the server that `make test-fleet` starts.
type testFleet struct {
	testing.TB
	url string

	mu      sync.Mutex
	notices []string
}

func newFleet(t testing.TB) *testFleet {
	f := &testFleet{TB: t, url: os.Getenv("RULEPROBE_TEST_POSTGRES")}
	if f.url == "" && os.Getenv("CI") == "" {
		t.Skip("this needs PostgreSQL: run `make test-fleet`")
	}
	require.NotEmpty(t, f.url, "CI must run the fleet's tests as `make test-fleet` does")
	address, err := url.Parse(f.url)
	require.NoError(t, err)
	address.Path = "test_" + strings.ToLower(rand.Text())
	f.query("CREATE DATABASE " + address.Path)
	f.url = address.String()
	return f
}

func (f *testFleet) query(sql string, into ...any) {
	conn, err := pgx.Connect(f.Context(), f.url)
	require.NoError(f, err)
	if len(into) == 0 {
		_, err = conn.Exec(f.Context(), sql)
	} else {
		err = conn.QueryRow(f.Context(), sql).Scan(into...)
	}
	require.NoError(f, err)
	require.NoError(f, conn.Close(f.Context()))
}

func (f *testFleet) hear(notice string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.notices = append(f.notices, notice)
}

func (f *testFleet) heard() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.notices, "\n")
}

func (f *testFleet) await(text string, times int) {
	if !assert.Eventually(f, func() bool { return strings.Count(f.heard(), text) >= times }, patience, glance, text) {
		f.Fatal(f.heard())
	}
}

// worker starts one in this process, and returns what stops it.
func (f *testFleet) worker(allow ...string) (stop func()) {
	ctx, cancel := context.WithCancel(f.Context())
	ended, waiting := make(chan error), strings.Count(f.heard(), "is waiting for sweeps")
	go func() { ended <- Work(ctx, WorkerOptions{Fleet: f.url, Allow: allow, Notice: f.hear}) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(f, <-ended)
	})
	f.Cleanup(stop)
	f.await("is waiting for sweeps", waiting+1)
	return stop
}

func (f *testFleet) run(ctx context.Context, s *Suite, o Options) (*Result, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	o.Fleet, o.Notice = f.url, f.hear
	return Run(ctx, s, o)
}

func (f *testFleet) mustRun(s *Suite, out string) *Result {
	result, err := f.run(f.Context(), s, Options{Out: out})
	require.NoError(f, err, f.heard())
	return result
}

// begin runs a sweep in the background, and returns what waits for it.
func (f *testFleet) begin(ctx context.Context, s *Suite, out string) (wait func() (*Result, error)) {
	wait = sync.OnceValues(func() (*Result, error) { return f.run(ctx, s, Options{Out: out}) })
	go func() { _, _ = wait() }()
	return wait
}

func (f *testFleet) requireEmpty() {
	var rows int
	f.query(`SELECT (SELECT count(*) FROM ruleprobe.sweeps) + (SELECT count(*) FROM ruleprobe.calls)
		+ (SELECT count(*) FROM ruleprobe.arrivals) + (SELECT count(*) FROM ruleprobe.river_job)`, &rows)
	require.Zero(f, rows, "a finished sweep leaves nothing in the database")
}
