package sweep

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
)

// childJob is what a child process does, so that a test can kill it: a run, or without a suite, a worker's job.
type childJob struct {
	Suite   *Suite
	Out     string
	Batch   bool
	MaxCost float64
	Fleet   string
	Allow   []string
	Lease   time.Duration
}

func (e childJob) start(t testing.TB) *exec.Cmd {
	e.Lease = fleet.Lease
	text, err := json.Marshal(e)
	require.NoError(t, err)
	program, err := os.Executable()
	require.NoError(t, err)
	child := exec.Command(program, "-test.run=^TestAsChildProcess$")
	child.Env, child.Stderr, child.Dir = append(os.Environ(), "SWEEP_CHILD_JOB="+string(text)), os.Stderr, t.TempDir()
	require.NoError(t, child.Start())
	t.Cleanup(func() {
		_ = child.Process.Kill()
		_ = child.Wait()
	})
	return child
}

func TestAsChildProcess(t *testing.T) {
	var e childJob
	err := json.Unmarshal([]byte(os.Getenv("SWEEP_CHILD_JOB")), &e)
	if err != nil {
		t.Skip("this is the body of other tests' child processes")
	}
	if fleet.Lease = e.Lease; e.Suite == nil {
		err = Work(t.Context(), WorkerOptions{Fleet: e.Fleet, Allow: e.Allow})
	} else {
		_, err = Run(t.Context(), e.Suite, Options{Out: e.Out, Batch: e.Batch, Fleet: e.Fleet, MaxCost: e.MaxCost})
	}
	if err != nil {
		if !errors.Is(err, ErrIncomplete) {
			panic(err)
		}
		os.Exit(1)
	}
}
