package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/labelling"
)

func newSheetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sheet RUN",
		Short: "Print a run's answers or actions as a grade file, to fill in with a spreadsheet",
		Long: `Print CSV with an empty column, correct or violated. Saved among the suite's labels, the cells that are filled in
overrule the run's verdicts when it is run again, which makes no new call.
With --on violated and --sample-size it draws that many of the judge's verdicts from each arm, for score --judge-labels.`,
		Example: `  ruleprobe label sheet run --sample-size 50 > labels/ana.grades.csv
  ruleprobe label sheet run --on violated --where action_status=undecided > actions.csv
  ruleprobe label sheet run --on violated --sample-size 60 > judged.csv`,
		Args: cobra.ExactArgs(1),
	}
	where := whereFlag(cmd)
	on := choiceFlag(cmd, "on", "correct", "the column to fill in: correct for probe answers, violated for fresh actions", "correct", "violated")
	size := sampleSizeFlag(cmd, 0)
	cmd.Flags().Lookup("sample-size").Usage += ", or judged actions from each arm (default: no sample, but every answer)"
	sampleSeedFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := requirePositive(cmd, "sample-size"); err != nil {
			return err
		}
		actions := *on == "violated"
		if !actions && *size > 0 && len(where) > 0 {
			return mistake.New("a sample of probe answers is of the whole run, so --sample-size cannot go with --where")
		}
		out := cmd.OutOrStdout()
		if !isFile(out) {
			out = &screen{to: out}
		}
		sample := labelling.Sample{Run: args[0], Size: *size, Seed: sampleSeed(cmd, args[0])}
		if actions && *size > 0 {
			return sample.WriteJudged(cmd.Context(), out, where)
		}
		rows, err := sample.WriteSheet(out, where, actions)
		if err == nil && rows == 0 {
			warn(cmd, "those rows hold nothing to grade; a recorded action is judged in a label file")
		}
		return err
	}
	return cmd
}
