package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
)

// takeSignals keeps the signals that would end this process, and its proxy, from under an agent.
func takeSignals() chan os.Signal {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // As under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Stop(heeded)
	return signals
}

// runInForeground gives a program the terminal, and returns its exit code as a shell would.
// It was stopped if a signal ended it, or if this process was told to end.
func runInForeground(program *exec.Cmd, signals <-chan os.Signal) (code int, stopped bool, _ error) {
	if program.Stdin, program.Stderr = os.Stdin, os.Stderr; program.Stdout == nil {
		program.Stdout = os.Stdout
	}
	if err := program.Start(); err != nil {
		return 0, false, err
	}
	ended := make(chan struct{})
	go func() { _ = program.Wait(); close(ended) }() // Its state says how.
	for {
		select {
		case received := <-signals:
			// A terminal has sent its keys' signals to the program too, and to an agent a second one means quit.
			if typed := received == os.Interrupt || received == syscall.SIGQUIT; !typed || !hasTerminal() {
				stopped = true
				_ = program.Process.Signal(received) // It may have just ended.
			}
		case <-ended:
			if status, ok := program.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return 128 + int(status.Signal()), true, nil
			}
			code = program.ProcessState.ExitCode()
			return code, stopped || code == exitInterrupted, nil
		}
	}
}

func hasTerminal() bool {
	return isTerminal(os.Stdin) || isTerminal(os.Stdout) || isTerminal(os.Stderr)
}

// runCheck leaves standard output to the agent.
func runCheck(command string, signals <-chan os.Signal) (*bool, error) {
	shell := []string{"sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/C"}
	}
	check := exec.Command(shell[0], shell[1], command) //nolint:noctx // It gets the signals.
	check.Stdout = os.Stderr
	const notExecutable, notFound = 126, 127
	switch code, stopped, err := runInForeground(check, signals); {
	case err != nil:
		return nil, fmt.Errorf("could not be started: %w", err)
	case stopped:
		return nil, errors.New("was interrupted")
	case code == notExecutable, code == notFound:
		return nil, errors.New("names a command that cannot be run")
	default:
		return new(code == 0), nil
	}
}
