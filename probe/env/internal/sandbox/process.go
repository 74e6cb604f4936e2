package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

// watchInterval is how long a program can be past a limit that the kernel does not hold for it.
const watchInterval = 50 * time.Millisecond

// announce is the first thing that a sandbox prints. Without it, a failure is bubblewrap's and not the program's.
const announce = "printf +; "

// Process is a running sandbox.
type Process struct {
	Input  io.WriteCloser
	Output io.ReadCloser

	box *Box
	cmd *exec.Cmd
	// first is the sandbox's first process, with which all others end.
	first *os.Process
	ended chan struct{}

	mu    sync.Mutex
	limit string
}

// pipe belongs to the sandbox's user, who could not otherwise open /dev/stdout.
func pipe() (r, w *os.File, err error) {
	if r, w, err = os.Pipe(); err == nil {
		err = w.Chown(Owner(), Owner())
	}
	return r, w, err
}

// start mixes standard error with the output, unless cmd has a place for it.
func (b *Box) start(cmd *exec.Cmd) (*Process, error) {
	stdin, input, inErr := pipe()
	output, stdout, outErr := pipe()
	info, infoEnd, infoErr := os.Pipe()
	defer closeAll(info)
	if cmd.Stdin, cmd.Stdout, cmd.ExtraFiles = stdin, stdout, []*os.File{infoEnd}; cmd.Stderr == nil {
		cmd.Stderr = stdout
	}
	err := errors.Join(inErr, outErr, infoErr)
	if err == nil {
		err = cmd.Start()
	}
	if closeAll(stdin, stdout, infoEnd); err != nil {
		closeAll(input, output)
		return nil, err
	}
	p := &Process{Input: input, Output: output, box: b, cmd: cmd, ended: make(chan struct{})}
	var started struct {
		Pid int `json:"child-pid"`
	}
	mark := make([]byte, 1)
	if n, _ := output.Read(mark); n == 0 || mark[0] != '+' || json.NewDecoder(info).Decode(&started) != nil {
		closeAll(input)
		said, _ := io.ReadAll(output)
		closeAll(output)
		return nil, fmt.Errorf("the sandbox did not start (%w): %s", cmd.Wait(), strings.TrimSpace(string(mark[:n])+string(said)))
	}
	p.first, _ = os.FindProcess(started.Pid) // It cannot fail on Linux.
	go func() {
		_ = cmd.Wait() // The exit code is read from cmd.
		close(p.ended)
	}()
	return p, nil
}

func closeAll(files ...io.Closer) {
	for _, f := range files {
		_ = f.Close()
	}
}

// stop ends all processes of the sandbox. limit, if not empty, is the one that they met.
func (p *Process) stop(limit string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.first.Kill() == nil && p.limit == "" {
		p.limit = limit
	}
}

// Limit names the limit for which the process was stopped, if it was.
func (p *Process) Limit() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.limit
}

// Close ends the process, and waits for it.
func (p *Process) Close() {
	p.stop("")
	<-p.ended
	closeAll(p.Input, p.Output)
}

// watch holds the limits on the sum of all processes, until they end. overgrown may be nil.
func (p *Process) watch(overgrown func() bool) {
	for pause := watchInterval; ; {
		select {
		case <-p.ended:
			return
		case <-time.After(pause):
		}
		began := time.Now()
		switch threads, memory := p.usage(); {
		case threads >= p.box.Processes:
			p.stop(fmt.Sprintf("it met the limit of %d processes", p.box.Processes))
		case memory > int64(p.box.MemoryMB)*megabyte:
			p.stop(fmt.Sprintf("it met the memory limit of %d MB", p.box.MemoryMB))
		case overgrown != nil && overgrown():
			p.stop(p.box.TooLarge())
		}
		pause = max(watchInterval, 10*time.Since(began))
	}
}

// usage reads the sandbox's own /proc, which lists its processes alone.
func (p *Process) usage() (threads int, memory int64) {
	folder := fmt.Sprintf("/proc/%d/root/proc/", p.first.Pid)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		status, _ := os.ReadFile(folder + entry.Name() + "/status")
		for line := range strings.Lines(string(status)) {
			name, value, _ := strings.Cut(line, ":")
			number, _ := strconv.Atoi(strings.Trim(value, "\t kB\n"))
			switch name {
			case "Threads":
				threads += number
			case "RssAnon", "RssShmem":
				memory += int64(number) * 1024
			}
		}
	}
	return threads, memory
}

// Serve starts a trusted program that goes on until it is closed.
func (b *Box) Serve(command []string, env map[string]string, stderr io.Writer) (*Process, error) {
	cmd := b.command(true, env, announce+`exec "$@"`, command...)
	cmd.Stderr = stderr
	p, err := b.start(cmd)
	if err == nil {
		go p.watch(nil)
	}
	return p, err
}
