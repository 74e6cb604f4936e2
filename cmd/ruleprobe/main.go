// Command ruleprobe measures whether LLM agents do what they know.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// Exit codes.
const (
	exitFailed           = 1
	exitBadInput         = 2
	exitIncomplete       = 3
	exitGateFailed       = 4
	exitGateInconclusive = 5
	exitInterrupted      = 130
)

// exitError ends a command with a code of its own. An empty message prints nothing.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

// commands is filled by each command's file.
var commands []func() *cobra.Command

func main() {
	go spareMemory()
	os.Exit(execute(os.Args[1:], os.Stdout, os.Stderr))
}

func execute(args []string, stdout, stderr io.Writer) int {
	usageAccepted := false
	root := &cobra.Command{
		Use:           "ruleprobe",
		Short:         "Measure how often an agent breaks a rule that it can state",
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			usageAccepted = err == nil
			return err
		},
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if !usageAccepted {
		err = mistake.New("%w\nSee '%s --help'.", err, cmd.CommandPath())
	}
	if err.Error() != "" {
		fmt.Fprintln(stderr, "ruleprobe:", safetext.Terminal(err.Error()))
	}
	return exitCode(err)
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if errors.Is(err, mistake.ErrBadInput) {
		return exitBadInput
	}
	return exitFailed
}
