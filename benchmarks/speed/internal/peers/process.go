//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"golang.org/x/sys/unix"
)

// cost is what a command and all its descendants used.
type cost struct {
	Began time.Time
	CPU   time.Duration
	// PeakMiB is the resident size of the largest of them.
	PeakMiB  float64
	ExitCode int
}

// meterVariable makes this program a meter: it runs its arguments, and prints their cost.
const meterVariable = "PEERS_METER"

// metered runs a command under a meter, and kills them both once ctx is done. A process of its own is needed
// because Linux starts a child's peak memory at its parent's, and this one holds every request.
func metered(ctx context.Context, folder string, env, command []string, log *os.File) (cost, error) {
	self, err := os.Executable()
	if err != nil {
		return cost{}, err
	}
	cmd := exec.CommandContext(ctx, self, command...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder, append([]string{meterVariable + "=1"}, env...), log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	output, err := cmd.Output()
	if err != nil {
		return cost{}, errors.Join(context.Cause(ctx), err)
	}
	var c cost
	return c, json.Unmarshal(output, &c)
}

func meter(command []string) error {
	// As a subreaper it inherits orphans, whose CPU would otherwise go uncounted.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	began := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	for err := error(nil); err == nil || errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(-1, nil, 0, nil)
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
		return err
	}
	_, err := fmt.Println(encode(cost{
		Began: began, CPU: time.Duration(usage.Utime.Nano() + usage.Stime.Nano()),
		PeakMiB: float64(usage.Maxrss) / 1024, ExitCode: cmd.ProcessState.ExitCode(),
	}))
	return err
}
