package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/sweep"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check SUITE",
		Short:   "Validate a suite and hold its rules to their examples, without calling a model",
		Example: "  ruleprobe check suite.yaml",
		Args:    cobra.ExactArgs(1),
	}
	flags := trialFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := flags.load(args[0])
		if err != nil {
			return err
		}
		plan, err := sweep.Check(cmd.Context(), suite)
		if err != nil {
			return err
		}
		warn(cmd, plan.Warnings...)
		if len(suite.Traces) == 0 {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "The suite is valid: %s over %s.\n", several(plan.Episodes, "episode"), several(plan.Tasks, "task"))
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "The suite is valid: %d opportunities in %d traces of %d tasks, and %d trials.\n",
			plan.Opportunities, plan.Traces, plan.Tasks, plan.Trials)
		return err
	}
	return cmd
}
