package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
)

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare RUN [RUN]",
		Short: "Give paired differences between two models, conditions, overlays or runs",
		Long: `Give B less A in violations, probes passed, actions decided and every numeric measure.
With two runs, A comes from the first and B from the second, and no flags are needed.
Pairs that differ in their trace, rule, wording, judge, sampling settings or benchmark are named and left out.
If B combines conditions or overlays with +, the interaction of its parts is given too.`,
		Example: `  ruleprobe compare baseline run
  ruleprobe compare run --a sim/careful --b sim/neglectful --by rule_type
  ruleprobe compare run --factor condition --b conflict`,
		Args: cobra.RangeArgs(1, 2),
	}
	var arms scoring.Arms
	armsFlags(cmd, &arms)
	format := tableFormatFlag(cmd, "strata", "text", "json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withTables(args, func(tables []*scoring.Table) error {
			comparison, err := scoring.Compare(tables[0], secondOf(tables), arms)
			if err != nil {
				return err
			}
			return printResult(cmd, *format, comparison, reports.Compare(comparison), comparison.Warnings)
		})
	}
	return cmd
}
