package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/labelling"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/correction"
)

func newScoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score RUN",
		Short: "Give violation rates by any columns or tags",
		Long: `Give the share of violations among the trials in which the model stated the rule, with intervals
clustered by task. RUN is a run folder or an outcome table (Parquet or CSV).
Models, protocols, action sources and probe styles are always kept apart.
If the run has doses, overlays, stated confidence or twins, their results follow.`,
		Example: `  ruleprobe score run --by condition
  ruleprobe score run --by rule_type,position_band --where condition=none --format json`,
		Args: cobra.ExactArgs(1),
	}
	var query scoring.Query
	queryFlags(cmd, &query)
	falseAccept := cmd.Flags().Float64("false-accept", 0, "also give each rate corrected for a probe grader that accepts this `share` of wrong answers")
	labels := cmd.Flags().String("judge-labels", "", "also give each rate corrected for the judge's errors, by this `file` from label sheet --on violated --sample-size")
	weight := choiceFlag(cmd, "weight", "trial", "what counts alike in a rate; rule gives the mean over rules", "trial", "rule")
	format := tableFormatFlag(cmd, "strata", "text", "json", "markdown")
	cmd.MarkFlagsMutuallyExclusive("judge-labels", "weight")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withTables(args, func(tables []*scoring.Table) error {
			scores, err := tables[0].Score(query)
			if err == nil && cmd.Flags().Changed("false-accept") {
				err = correction.ForFalseAccepts(scores, *falseAccept)
			}
			if err == nil && *labels != "" {
				err = correctForJudge(scores, tables[0], query, *labels)
			}
			if err == nil && *weight == "rule" {
				err = scores.WeighRules()
			}
			if err != nil {
				return err
			}
			return printResult(cmd, *format, scores, reports.Score(scores), scores.Warnings)
		})
	}
	return cmd
}

func correctForJudge(scores *scoring.Scores, table *scoring.Table, query scoring.Query, path string) error {
	labels, err := labelling.ReadJudged(path)
	if err != nil {
		return err
	}
	return correction.ForJudge(scores, table, query, labels)
}
