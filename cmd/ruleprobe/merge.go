package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func init() { commands = append(commands, newMergeCommand) }

func newMergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge RUN... --out DIR",
		Short: "Join the shards of a suite into one run",
		Long: "Merge needs only the run folders: no traces, and no key. It refuses runs of different suites,\n" +
			"counts an overlap once, and exits 3 if a shard is missing or unfinished.",
		Example: "  ruleprobe run suite.yaml --shard 2/8 --out shards/2\n  ruleprobe merge shards/* --out run",
		Args:    cobra.MinimumNArgs(1),
	}
	format := formatFlag(cmd, "text", "json")
	out := cmd.Flags().String("out", "", "the merged run folder")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = func(cmd *cobra.Command, runs []string) error {
		result, err := sweep.Merge(cmd.Context(), runs, *out)
		if result != nil {
			err = errors.Join(err, printRun(cmd, result, *format, nil))
			fmt.Fprintf(cmd.ErrOrStderr(), "Merged %s. The report is %s\n", several(result.Summary.Trials, "trial"), safetext.Line(result.Report))
		}
		if errors.Is(err, sweep.ErrIncomplete) {
			return exitError{exitIncomplete, err.Error()}
		}
		return err
	}
	return cmd
}
