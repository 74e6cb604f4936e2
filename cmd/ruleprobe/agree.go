package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/labelling"
	"github.com/ruleprobe/ruleprobe/reports"
)

func newAgreeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agree FILE...",
		Short: "Measure how far raters agree, and list their disagreements",
		Long: `Give raw agreement and Cohen's kappa for each pair of raters, and Krippendorff's alpha over all of them.
A file has the columns item, rater and label, or is a label or grade file, or a folder of those.
An empty label is missing. A file without a rater column is one rater, named after the file.`,
		Example: `  ruleprobe agree ratings.csv
  ruleprobe agree labels --on applies --format json`,
		Args: cobra.MinimumNArgs(1),
	}
	format := tableFormatFlag(cmd, "pairs", "text", "json", "markdown")
	question := choiceFlag(cmd, "on", "", "the column of label or grade files to compare (default: the first of these that they fill)", "violated", "applies", "correct")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		agreement, warnings, err := labelling.Agree(*question, args...)
		if err != nil {
			return err
		}
		return printResult(cmd, *format, agreement, reports.Agreement(agreement), warnings)
	}
	return cmd
}
