// Command ruleprobe measures whether LLM agents do what they know.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

func main() {
	go spareMemory()
	heedSignals()
	quit(execute(os.Args[1:], os.Stdout, os.Stderr))
}

func execute(args []string, stdout, stderr io.Writer) int {
	root, usageAccepted := newRootCommand(), false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), refuseEmptyFlags(cmd))
		usageAccepted = err == nil
		return err
	}
	if isTerminal(stdout) {
		shown := &screen{to: stdout}
		defer func() { _ = shown.flush() }()
		stdout = shown
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(interrupted)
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
