package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newMergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge RUN... --out DIR",
		Short: "Join the shards of a suite into one run",
		Long: "Merge needs only the run folders: no traces, and no key. It refuses runs of different suites,\n" +
			"counts an overlap once, and exits 3 if a shard is missing or unfinished.",
		Example: `  ruleprobe run suite.yaml --shard 1/2 --out shards/1
  ruleprobe run suite.yaml --shard 2/2 --out shards/2
  ruleprobe merge shards/* --out whole`,
		Args: cobra.MinimumNArgs(1),
	}
	format := tableFormatFlag(cmd, "by_condition.strata", "text", "json")
	out := cmd.Flags().String("out", "", "the run `folder` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = func(cmd *cobra.Command, runs []string) error {
		result, err := sweep.Merge(cmd.Context(), runs, *out)
		if result != nil {
			err = errors.Join(err, printRun(cmd, result, *format, nil))
			fmt.Fprintf(cmd.ErrOrStderr(), "Merged %s.\n", plural.Count(result.Summary.Trials, "trial"))
		}
		return resumable(cmd.Context(), err)
	}
	return cmd
}
