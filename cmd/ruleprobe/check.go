package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check SUITE",
		Short:   "Validate a suite and hold its rules to their examples; it calls no model unless told to",
		Example: "  ruleprobe check suite.yaml\n  ruleprobe check suite.yaml --connect",
		Args:    cobra.ExactArgs(1),
	}
	flags := trialFlags(cmd)
	connect := cmd.Flags().Bool("connect", false, "also make one tiny call to each model, to test its key, name, API and settings")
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
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "The suite is valid: %s over %s.\n", plural.Count(plan.Episodes, "episode"), plural.Count(plan.Tasks, "task"))
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "The suite is valid: %d opportunities in %d traces of %d tasks, and %d trials.\n",
			plan.Opportunities, plan.Traces, plan.Tasks, plan.Trials)
		if err != nil || !*connect {
			return err
		}
		return checkConnections(cmd, suite)
	}
	return cmd
}

func checkConnections(cmd *cobra.Command, suite *sweep.Suite) error {
	connections, err := sweep.CheckConnections(cmd.Context(), suite)
	if err != nil {
		return err
	}
	if len(connections) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "Every model is simulated, so there is nothing to connect to.")
	}
	var problems []error
	for _, c := range connections {
		name := entryLabel(c.Model, c.Judge, false) + " at " + c.Address
		if c.Problem != "" {
			problems = append(problems, errors.New(safetext.Line(name+": "+c.Problem)))
			continue
		}
		fmt.Fprintln(cmd.OutOrStdout(), safetext.Line(name+" works, and answers as "+cmp.Or(c.Served, "a model with no name")+"."))
		if !c.Metered {
			warn(cmd, name+" does not count tokens, so its cost will be unknown and a shortened prompt will go unseen")
		}
	}
	if len(problems) > 0 {
		return mistake.New("%s would spoil a run:\n%w", plural.Count(len(problems), "model"), errors.Join(problems...))
	}
	return nil
}
