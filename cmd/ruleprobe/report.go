package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report RUN...",
		Short: "Write the report of a run, a comparison or a history",
		Long: `Write one self-contained HTML page about the last run. With two runs it also compares them and gives the gate's verdict,
and with more it follows them from the first. Within one run, --a and --b ask for a comparison.
A run folder's plain report replaces its report.html. Any other goes to ./report.html, or inside a run folder to ./other-report.html,
and other formats to standard output.`,
		Example: `  ruleprobe report run --no-transcripts --out share.html
  ruleprobe report baseline run --format markdown
  ruleprobe report nights/* --out history.html`,
		Args: cobra.MinimumNArgs(1),
	}
	flags, format := newReportFlags(cmd), tableFormatFlag(cmd, "by_condition.strata", "html", "text", "markdown", "json")
	out := cmd.Flags().String("out", "", "the `file` to write, or - for standard output")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		opened, err := flags.open(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, opened.close()) }()
		path, write := *out, opened.writer(cmd, *format)
		if path == "" && *format == "html" {
			path = defaultReportPath(cmd, args, opened.runs[0])
		}
		defer warn(cmd, opened.Warnings()...)
		if path == "" || isStandardOutput(path) {
			return write(cmd.OutOrStdout())
		}
		if err := checkReportPath(path, args); err != nil {
			return err
		}
		if err := saveIfNamed(path, write); err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "Wrote", safetext.Line(path))
		return err
	}
	return cmd
}

// defaultReportPath keeps a comparison, or a report that is meant for sharing, from replacing a run's own.
func defaultReportPath(cmd *cobra.Command, args []string, first *sweep.Opened) string {
	plain := cmd.Flags().NFlag() == 0 || cmd.Flags().NFlag() == 1 && cmd.Flags().Changed("format")
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() && len(args) == 1 && plain && !first.InProgress {
		return filepath.Join(args[0], "report.html")
	}
	_, noManifest := os.Stat("manifest.json")
	if _, noTable := os.Stat("outcomes.parquet"); noManifest == nil && noTable == nil {
		return "other-report.html"
	}
	return "report.html"
}
