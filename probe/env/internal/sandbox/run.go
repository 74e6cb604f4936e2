package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/env/internal/clip"
)

// readAndRun takes the script from standard input, since an argument may hold only 128 KB.
const readAndRun = announce + `IFS= read -r -d '' BASH_EXECUTION_STRING; exec </dev/null; eval "$BASH_EXECUTION_STRING"`

// Command is a bash script.
type Command struct {
	Script string
	// Trusted is for the task's own scripts, which also see State and Task.
	Trusted bool
	// Overgrown, if set, is asked now and then whether the workspace is past its limit.
	Overgrown func() bool
}

// Exit is how a command ended.
type Exit struct {
	// Output is standard output and error, with the middle left out if that is too long.
	Output string
	Code   int
	// Limit names the limit for which it was stopped, if any. Suspected names one that its output suggests it met.
	Limit, Suspected string
}

// The kernel refuses memory or a process to the program alone, so only its complaint shows that.
var (
	refusedMemory  = regexp.MustCompile(`(?i)cannot allocate|MemoryError|out of memory|memory exhausted|bad_alloc`)
	refusedProcess = regexp.MustCompile(`(?i)(fork|BlockingIOError|pthread_create).*Resource temporarily unavailable|can(no|')t (fork|start new thread)`)
)

// Run returns once every process that the command started has ended. An error is never the command's doing.
func (b *Box) Run(ctx context.Context, c Command) (Exit, error) {
	p, err := b.start(b.command(c.Trusted, nil, readAndRun))
	if err != nil {
		return Exit{}, err
	}
	defer p.Close()
	defer context.AfterFunc(ctx, func() { p.stop("") })()
	defer time.AfterFunc(b.Timeout, func() { p.stop(fmt.Sprintf("it met the time limit of %s", b.Timeout)) }).Stop()
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		p.watch(c.Overgrown)
	}()
	// A write fails only if the sandbox has been stopped.
	_, _ = io.WriteString(p.Input, strings.ReplaceAll(c.Script, "\x00", ""))
	closeAll(p.Input)
	output := clip.New(b.OutputBytes)
	_, err = io.Copy(output, p.Output)
	<-watched
	exit := Exit{Output: output.String(), Code: p.cmd.ProcessState.ExitCode(), Limit: p.Limit()}
	switch {
	case exit.Code < 0:
		err = fmt.Errorf("bubblewrap was ended from outside: %s", p.cmd.ProcessState)
	case exit.Code == 0 || exit.Limit != "":
	case refusedMemory.MatchString(exit.Output):
		exit.Suspected = fmt.Sprintf("a memory limit of %d MB", b.MemoryMB)
	case refusedProcess.MatchString(exit.Output):
		exit.Suspected = fmt.Sprintf("a limit of %d processes", b.Processes)
	}
	return exit, errors.Join(err, ctx.Err())
}

// Try starts one sandbox, and says what to do if that fails.
func Try(ctx context.Context, c Config) error {
	if runtime.GOOS != "linux" {
		return errors.New("tasks run under bubblewrap, which needs Linux; use a Linux virtual machine, or WSL 2 on Windows")
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		return errors.New("tasks run under bubblewrap, and `bwrap` is not on the PATH; install it, as with `apt install bubblewrap` or `dnf install bubblewrap`")
	}
	b, err := New(c)
	if err != nil {
		return err
	}
	if _, err = b.Run(ctx, Command{Trusted: true}); err != nil && ctx.Err() == nil {
		advice := "tasks need bubblewrap 0.8 or later (`apt install bubblewrap`) and unprivileged user namespaces, which Docker and Ubuntu restrict by default: see docs/tasks.md"
		if Owner() == nobody {
			advice += ". Under root it runs as the user nobody, who must be able to reach `bwrap`, $TMPDIR and each `read_only` path"
		}
		err = fmt.Errorf("%w; %s", err, advice)
	}
	return errors.Join(err, b.Close())
}
