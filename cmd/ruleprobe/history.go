package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
)

func newHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history RUN...",
		Short: "Follow each stratum over many runs, and show drift from a baseline",
		Long: `Show each stratum's rate in every run, in the order given, and mark where the served model or the suite changed.
Each run is also gated against one pinned baseline, which shows a slow drift that no single night would.`,
		Example: "  ruleprobe history nights/* --baseline baseline --by rule_type",
		Args:    cobra.MinimumNArgs(1),
	}
	var arms scoring.Arms
	queryFlags(cmd, &arms.Query)
	allowFlag(cmd, &arms)
	thresholds := thresholdFlags(cmd)
	pinned := cmd.Flags().String("baseline", "", "the `run` to measure drift from (default: the first)")
	format := tableFormatFlag(cmd, "strata.points", "text", "json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkGuardFlags(cmd); err != nil {
			return err
		}
		paths := args
		if *pinned != "" {
			paths = append(slices.Clone(args), *pinned)
		}
		return withTables(paths, func(tables []*scoring.Table) error {
			baseline := tables[0]
			if *pinned != "" {
				baseline = tables[len(args)]
			}
			history, err := scoring.Follow(tables[:len(args)], baseline, arms, *thresholds)
			if err != nil {
				return err
			}
			return printResult(cmd, *format, history, reports.History(history), history.Warnings)
		})
	}
	return cmd
}
