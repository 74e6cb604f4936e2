package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/labelling"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newAccuracyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accuracy SUITE --run DIR",
		Short: "Measure each probe grader against the raters' grades of a sample",
		Long: `Give each grader's sensitivity and false-accept rate, and each rate as it would be without false accepts.
Give the same --sample-size and --seed as the raters had. Grades of answers outside the sample play no part.`,
		Example: "  ruleprobe label accuracy suite.yaml --run run --sample-size 50",
		Args:    cobra.ExactArgs(1),
	}
	run := cmd.Flags().String("run", "", "the run `folder` whose answers were graded")
	sampleSeedFlag(cmd)
	size, format := sampleSizeFlag(cmd, defaultSampleSize), tableFormatFlag(cmd, "graders", "text", "json", "markdown")
	cobra.CheckErr(cmd.MarkFlagRequired("run"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := sweep.LoadSuite(args[0])
		if err = errors.Join(err, requirePositive(cmd, "sample-size")); err != nil {
			return err
		}
		audit, err := labelling.Sample{Run: *run, Size: *size, Seed: sampleSeed(cmd, *run)}.Audit(suite)
		if err != nil {
			return err
		}
		return printResult(cmd, *format, audit, audit.Document(), audit.Warnings)
	}
	return cmd
}
