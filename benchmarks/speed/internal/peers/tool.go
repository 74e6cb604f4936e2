//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/benchmarks/speed/internal/workload"
)

// concurrency is where Inspect starts, and what promptfoo's manual gives for large runs.
const concurrency = 20

// tool is one of the programs compared.
type tool struct {
	name    string
	program string
	env     []string
	// start makes the calls, resume finishes a killed run, and retry asks again for what failed.
	start, resume, retry []string
	// finished are the exit codes of a run that reached its end.
	finished []int
	write    func(*run) error
	read     func(*run) ([]outcome, error)
}

// job is a workload in both its forms: ruleprobe's traces, and the calls that it makes of them.
type job struct {
	traces, logs int
	script       []line
}

func (j job) calls() int { return j.traces * workload.CallsPerTrace }

func (j job) trials() int { return j.calls() / 2 }

// violation finds the action that breaks the rule, for peers that do not parse shell text.
const violation = `\brm\b`

func (l line) pattern() string {
	if l.isProbe() {
		return workload.Accepted
	}
	return violation
}

// run is one tool's work on one job, in a folder of its own.
type run struct {
	tool
	job
	server *server
	ledger *ledger
	folder string
}

func (r *run) path(name string) string { return filepath.Join(r.folder, name) }

// environment has nothing of the user's: no key, no setting and no cache.
func (r *run) environment() []string {
	return append([]string{
		"HOME=" + r.folder, "TMPDIR=" + r.folder, "LANG=C.UTF-8", workload.KeyVariable + "=" + r.ledger.key,
		"HTTP_PROXY=" + r.server.proxy.URL, "HTTPS_PROXY=" + r.server.proxy.URL, "NO_PROXY=127.0.0.1",
	}, r.env...)
}

// execute runs the tool to its end.
func (r *run) execute(ctx context.Context, args []string) (cost, error) {
	log, err := os.OpenFile(r.path("output.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return cost{}, err
	}
	spent, err := metered(ctx, r.folder, r.environment(), append([]string{r.program}, args...), log)
	if err == nil && !slices.Contains(r.finished, spent.ExitCode) {
		err = fmt.Errorf("exit code %d", spent.ExitCode)
	}
	return spent, r.blame(errors.Join(err, log.Close()))
}

// output runs a command that is not measured.
func (r *run) output(env []string, program string, args ...string) ([]byte, error) {
	cmd := exec.Command(program, args...)
	var problems bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = r.folder, append(r.environment(), env...), &problems
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, &problems)
	}
	return output, nil
}

func (r *run) verify() (traffic, error) {
	t, err := r.ledger.verify(r.script)
	return t, r.blame(err)
}

func (r *run) judge() (tally, error) {
	outcomes, err := r.read(r)
	if err != nil {
		return tally{}, r.blame(err)
	}
	t, err := judge(outcomes, r.trials())
	return t, r.blame(err)
}

func (r *run) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s, in %s: %w", r.name, r.folder, err)
}

func decodeLines[T any](text []byte) ([]T, error) {
	var values []T
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}
