package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
)

func init() { commands = append(commands, newCompareCommand) }

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare RUN [RUN]",
		Short: "Give paired differences between two models, conditions, overlays or runs",
		Long: `Give B less A in violations, probes passed, actions decided and every numeric measure.
With two runs, A comes from the first and B from the second, and no flags are needed.
Pairs that differ in their trace, rule, wording, judge, sampling settings or benchmark are named and left out.
If B combines conditions or overlays with +, the interaction of its parts is given too.`,
		Example: `  ruleprobe compare runs/last-night runs/tonight
  ruleprobe compare runs/both --factor model --a current --b candidate --by rule_type
  ruleprobe compare runs/mix --factor condition --b distractor+long-trace:40`,
		Args: cobra.RangeArgs(1, 2),
	}
	var arms scoring.Arms
	armsFlags(cmd, &arms)
	format := formatFlag(cmd, "text", "json", "markdown")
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

func armsFlags(cmd *cobra.Command, arms *scoring.Arms) {
	queryFlags(cmd, &arms.Query)
	allowFlag(cmd, arms)
	cmd.Flags().StringVar(&arms.Factor, "factor", "", "the `column` in which the arms differ (default: model, or the run if two are given)")
	cmd.Flags().StringVar(&arms.A, "a", "", "the factor's `value` in the baseline arm (default for a condition or overlay: none)")
	cmd.Flags().StringVar(&arms.B, "b", "", "the factor's `value` in the arm under test")
}

func allowFlag(cmd *cobra.Command, arms *scoring.Arms) {
	cmd.Flags().StringSliceVar(&arms.Allow, "allow", nil, "keep pairs in spite of these `differences`: traces, rules, wording, judge, settings, benchmark")
}

func secondOf(tables []*scoring.Table) *scoring.Table {
	if len(tables) < 2 {
		return nil
	}
	return tables[1]
}
