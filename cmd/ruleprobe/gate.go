package main

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
)

func newGateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate RUN [RUN]",
		Short: "Decide whether a release got worse: pass (exit 0), fail (4) or inconclusive (5)",
		Long: `Test B against A, as chosen for compare, in each stratum. Fix the strata beforehand, and keep them few and large.
Fail is a real rise in violations that reaches the margin, or such a fall in probes passed or actions decided,
in a stratum or for any one rule. Pass rules all three out in each stratum, on this suite, with few outcomes missing and few
opportunities unpaired. Of two runs, the first is the baseline, and is refused if it is the newer.
Anything else is inconclusive, and so is having nothing to compare.
Unless it passes, it names the rules and conditions that moved, with examples and the command that reruns them.`,
		Example: `  ruleprobe gate baseline run --junit gate.xml --markdown gate.md
  ruleprobe gate run --a sim/careful --b sim/neglectful --by rule_type --margin 0.03`,
		Args: cobra.RangeArgs(1, 2),
	}
	var arms scoring.Arms
	armsFlags(cmd, &arms)
	thresholds := thresholdFlags(cmd)
	format := tableFormatFlag(cmd, "strata", "text", "json", "junit", "markdown")
	junitPath := cmd.Flags().String("junit", "", "also write JUnit XML to this `file`")
	markdownPath := cmd.Flags().String("markdown", "", "also write Markdown to this `file`")
	noQuotes := cmd.Flags().Bool("no-transcripts", false, "do not quote the replies in the examples of what moved")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(checkGuardFlags(cmd), checkReportPath(*junitPath, args), checkReportPath(*markdownPath, args)); err != nil {
			return err
		}
		return withTables(args, func(tables []*scoring.Table) error {
			decision, err := scoring.Gate(tables[0], secondOf(tables), arms, *thresholds)
			if err != nil {
				return err
			}
			// The verdict rests on the tables alone, so damaged transcripts must not change the exit code.
			if err := explain(cmd.Context(), decision, args, !*noQuotes); err != nil {
				decision.Warnings = append(decision.Warnings, "the examples lack their replies: "+err.Error())
			}
			document := reports.Gate(decision)
			junit := func(w io.Writer) error { return reports.WriteJUnit(w, decision) }
			if *format == "junit" {
				err = junit(cmd.OutOrStdout())
				warn(cmd, decision.Warnings...)
			} else {
				err = printResult(cmd, *format, decision, document, decision.Warnings)
			}
			if err := errors.Join(err, saveIfNamed(*junitPath, junit), saveIfNamed(*markdownPath, document.WriteMarkdown)); err != nil {
				return err
			}
			switch decision.Verdict {
			case scoring.Pass:
				return nil
			case scoring.Fail:
				return exitError{code: exitGateFailed}
			}
			return exitError{code: exitGateInconclusive}
		})
	}
	return cmd
}
