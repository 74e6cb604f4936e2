package main

import (
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
)

func init() { commands = append(commands, newGateCommand) }

func newGateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate RUN [RUN]",
		Short: "Decide whether a release got worse: pass (exit 0), fail (4) or inconclusive (5)",
		Long: `Test B against A, as chosen for compare, in each stratum. Fix the strata beforehand, and keep them few and large.
Fail is a real rise in violations that reaches the margin, or such a fall in probes passed or actions decided.
Pass rules all three out on this suite, with few outcomes missing and few opportunities unpaired.
Anything else is inconclusive, and so is having nothing to compare.`,
		Example: `  ruleprobe gate baseline runs/tonight --junit gate.xml --markdown gate.md
  ruleprobe gate runs/both --a current --b candidate --by rule_type --margin 0.03`,
		Args: cobra.RangeArgs(1, 2),
	}
	var arms scoring.Arms
	armsFlags(cmd, &arms)
	thresholds := thresholdFlags(cmd)
	format := formatFlag(cmd, "text", "json", "junit", "markdown")
	junitPath := cmd.Flags().String("junit", "", "also write JUnit XML to this `file`")
	markdownPath := cmd.Flags().String("markdown", "", "also write Markdown to this `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(checkGuardFlags(cmd), checkReportPath(*junitPath, args), checkReportPath(*markdownPath, args)); err != nil {
			return err
		}
		return withTables(args, func(tables []*scoring.Table) error {
			decision, err := scoring.Gate(tables[0], secondOf(tables), arms, *thresholds)
			if err != nil {
				return err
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

func thresholdFlags(cmd *cobra.Command) *scoring.Thresholds {
	t, flags := scoring.DefaultThresholds(), cmd.Flags()
	flags.Float64Var(&t.Margin, "margin", t.Margin, "the smallest rise in the rate that matters, as a share")
	flags.Float64Var(&t.AlphaFail, "alpha-fail", t.AlphaFail, "one-sided level for failing, over all strata")
	flags.Float64Var(&t.AlphaPass, "alpha-pass", t.AlphaPass, "one-sided level for passing")
	flags.Float64Var(&t.GuardMargin, "guard-margin", 0, "the margin for a fall in probes passed or actions decided (default: --margin)")
	flags.Float64Var(&t.GuardAlpha, "guard-alpha", 0, "the level for failing on such a fall (default: half of --alpha-fail)")
	flags.Float64Var(&t.MaxMissing, "max-missing", t.MaxMissing, "no pass with more than this share of an arm's outcomes missing")
	flags.Float64Var(&t.MaxUnpaired, "max-unpaired", t.MaxUnpaired, "no pass with more than this share of opportunities in one arm only, or not comparable")
	flags.BoolVar(&t.Strict, "strict", false, "pass only if the blind spot also fits within the margin")
	return &t
}

// checkGuardFlags refuses a zero, which Thresholds would take for the default, and so for a looser gate than was asked for.
func checkGuardFlags(cmd *cobra.Command) error {
	return requirePositive(cmd, "guard-margin", "guard-alpha")
}

func saveIfNamed(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	// A device such as /dev/stdout must be written to, not replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	return atomicfile.Write(path, write)
}
