package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
)

func init() { commands = append(commands, newAgreeCommand) }

func newAgreeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agree FILE...",
		Short: "Measure how far raters agree, and list their disagreements",
		Long: `Give raw agreement and Cohen's kappa for each pair of raters, and Krippendorff's alpha over all of them.
A file has the columns item, rater and label, or is a label file with trace, step, rule, violated and rater.
An empty label is missing. A file without a rater column is one rater, named after the file.`,
		Example: "  ruleprobe agree ratings.csv\n  ruleprobe agree labels/*.csv --format json",
		Args:    cobra.MinimumNArgs(1),
	}
	format := formatFlag(cmd, "text", "json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ratings, warnings, err := scoring.ReadRatings(args...)
		if err != nil {
			return err
		}
		agreement, err := scoring.Agree(ratings)
		if err != nil {
			return err
		}
		if agreement.Items == 0 {
			warnings = append(warnings, "no item has labels from two raters, so there is no agreement to measure; check the rater and the label or violated columns")
		}
		return printResult(cmd, *format, agreement, reports.Agreement(agreement), warnings)
	}
	return cmd
}
