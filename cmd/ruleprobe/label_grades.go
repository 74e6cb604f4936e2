package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/cmd/ruleprobe/internal/regrade"
	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func sampleFlag(cmd *cobra.Command) *int {
	return cmd.Flags().Int("sample", 100, "how many of the run's probe answers are in the seeded sample")
}

func checkSampleSize(size int) error {
	if size < 1 {
		return mistake.New("--sample must be above zero")
	}
	return nil
}

func newAccuracyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accuracy SUITE --run DIR",
		Short: "Measure each probe grader against the raters' grades of a sample",
		Long: `Give each grader's sensitivity and false-accept rate, and each rate as it would be without false accepts.
Give the same --sample and --seed as the raters had. Grades of answers outside the sample play no part.`,
		Example: "  ruleprobe label accuracy suite.yaml --run run",
		Args:    cobra.ExactArgs(1),
	}
	run := cmd.Flags().String("run", "", "the run folder")
	seed := cmd.Flags().Int64("seed", 0, "seed of the sample (default: the suite's)")
	size, format := sampleFlag(cmd), formatFlag(cmd, "text", "json", "markdown")
	cobra.CheckErr(cmd.MarkFlagRequired("run"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := sweep.LoadSuite(args[0])
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("seed") {
			suite.Seed = *seed
		}
		policy, policyErr := labelfile.ParsePolicy(suite.LabelPolicy)
		_, grades, torn, err := labelfile.ReadAll(suite.Labels...)
		if err = errors.Join(err, policyErr, checkSampleSize(*size)); err != nil {
			return err
		}
		if len(grades) == 0 {
			return mistake.New("the suite's `labels` hold no grades; make some with `ruleprobe label %s --rater NAME --run %s`", args[0], *run)
		}
		sample, err := regrade.Draw(*run, *size, suite.Seed)
		if err != nil {
			return err
		}
		audit, err := sample.Audit(grades, policy)
		if err != nil {
			return err
		}
		audit.Warnings = append(audit.Warnings, torn...)
		return printResult(cmd, *format, audit, audit.Document(), audit.Warnings)
	}
	return cmd
}

func newSheetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sheet RUN",
		Short: "Print a run's answers or actions as a grade file, to fill in with a spreadsheet",
		Long: `Print CSV with an empty column, correct or violated. Saved among the suite's labels, the cells that are filled in
overrule the run's verdicts when it is run again, which makes no new call.`,
		Example: "  ruleprobe label sheet run --sample 100 > labels/ana.grades.csv\n" +
			"  ruleprobe label sheet run --actions --where action_status=judge_unreadable > labels/ben.grades.csv",
		Args: cobra.ExactArgs(1),
	}
	where := rowFilter{}
	cmd.Flags().Var(where, "where", "keep only these rows; repeat it to allow another value or to test another column")
	actions := cmd.Flags().Bool("actions", false, "list the fresh actions, not the probe answers")
	size := cmd.Flags().Int("sample", 0, "list the seeded sample of this many answers, as `label accuracy` uses it")
	seed := cmd.Flags().Int64("seed", 1, "seed of the sample")
	cmd.MarkFlagsMutuallyExclusive("sample", "where")
	cmd.MarkFlagsMutuallyExclusive("sample", "actions")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := requirePositive(cmd, "sample"); err != nil {
			return err
		}
		sheet, err := regrade.Sheet(args[0], regrade.Selection{Where: where, Actions: *actions, Size: *size, Seed: *seed})
		if err != nil {
			return err
		}
		if len(sheet.Rows) == 0 {
			warn(cmd, "those rows hold nothing to grade; a recorded action is judged in a label file")
		}
		return sheet.WriteCSV(cmd.OutOrStdout())
	}
	return cmd
}
