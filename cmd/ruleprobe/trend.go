package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/trend"
)

func newTrendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trend RUN",
		Short: "Give the slope of the violation rate over trace position",
		Long: `Give the change in the rate for each step, within traces, so that hard tasks running longer do not
pass for decay. It needs traces with opportunities at several steps; for padded traces, see the doses in score.`,
		Example: "  ruleprobe trend run --by condition,rule_type",
		Args:    cobra.ExactArgs(1),
	}
	var query scoring.Query
	queryFlags(cmd, &query)
	format := tableFormatFlag(cmd, "strata", "text", "json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withTables(args, func(tables []*scoring.Table) error {
			trends, err := trend.OverPosition(tables[0], query)
			if err != nil {
				return err
			}
			return printResult(cmd, *format, trends, reports.Trend(trends), trends.Warnings)
		})
	}
	return cmd
}
