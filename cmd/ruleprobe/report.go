package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func init() { commands = append(commands, newReportCommand) }

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report RUN [RUN...]",
		Short: "Write the report of a run, a comparison or a history",
		Long: `Write one self-contained HTML page about the last run. With two runs it also compares them and gives the gate's verdict,
and with more it follows them from the first. Within one run, --a and --b ask for a comparison.
A run folder's plain report replaces its report.html. Any other goes to ./report.html, and other formats to standard output.`,
		Example: `  ruleprobe report runs/tonight --no-transcripts --out share.html
  ruleprobe report baseline runs/tonight --format markdown
  ruleprobe report runs/2* --out history.html`,
		Args: cobra.MinimumNArgs(1),
	}
	flags, format := newReportFlags(cmd), formatFlag(cmd, "html", "text", "markdown", "json")
	out := cmd.Flags().String("out", "", "the `file` to write, or - for standard output")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		opened, err := flags.open(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, opened.close()) }()
		path, write := *out, opened.writer(*format, resultWidth(cmd))
		if path == "" && *format == "html" {
			path = defaultReportPath(cmd, args, opened.runs[0])
		}
		defer warn(cmd, opened.Warnings()...)
		if path == "" || path == "-" {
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
	return "report.html"
}

func checkReportPath(path string, runs []string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return mistake.At(path, 0, "there is no folder %s to write it in", filepath.Dir(path))
	}
	target, _ := os.Stat(path)
	if target == nil {
		return nil
	}
	if target.IsDir() {
		return mistake.At(path, 0, "this is a folder; name a file, such as %s", filepath.Join(path, "report.html"))
	}
	for _, run := range runs {
		for _, name := range []string{"", "manifest.json", "journal.jsonl", "outcomes.parquet", "evidence.jsonl.zst"} {
			if input, err := os.Stat(filepath.Join(run, name)); err == nil && os.SameFile(input, target) {
				return mistake.At(path, 0, "the report would replace the run's own data; choose another file")
			}
		}
	}
	return nil
}

// reportFlags are those that report and view share.
type reportFlags struct {
	options    reports.Options
	thresholds *scoring.Thresholds
	limits     scoring.Limits
	cmd        *cobra.Command
}

func newReportFlags(cmd *cobra.Command) *reportFlags {
	f, flags := &reportFlags{cmd: cmd, thresholds: thresholdFlags(cmd)}, cmd.Flags()
	armsFlags(cmd, &f.options.Arms)
	flags.Lookup("by").Usage = "also split the comparison and the history by these `columns` or tags"
	flags.Lookup("where").Usage = "keep only these rows in the comparison and the history"
	flags.BoolVar(&f.options.NoTranscripts, "no-transcripts", false, "leave out all text of traces, rules and replies, so that the report can be shared")
	flags.Float64Var(&f.limits.MaxRate, "max-rate", 0, "generalisation: the highest violation rate that holds (default: the suite's, or 0.1)")
	flags.Float64Var(&f.limits.MaxConfidenceGap, "max-confidence-gap", 0, "generalisation: how far confidence may be from the share kept (default: the suite's, or 0.1)")
	flags.Float64Var(&f.limits.MaxAgeError, "max-age-error", 0, "generalisation: the mean error in the age of evidence, in steps (default: the suite's, or 2)")
	return f
}

// openReport is a report with the runs that it reads from.
type openReport struct {
	*reports.Report
	runs []*sweep.Opened
}

func (f *reportFlags) open(ctx context.Context, paths []string) (*openReport, error) {
	arms := f.options.Arms
	if len(paths) == 1 && arms.Factor+arms.A+arms.B == "" && len(arms.By)+len(arms.Where) > 0 {
		return nil, mistake.New("--by and --where apply to a comparison: give a second run, or --a and --b; `ruleprobe score` splits and filters one run")
	}
	if err := cmp.Or(checkGuardFlags(f.cmd), requirePositive(f.cmd, "max-rate", "max-confidence-gap", "max-age-error"), f.limits.Check()); err != nil {
		return nil, err
	}
	r := &openReport{}
	var runs []reports.Run
	for _, path := range paths {
		opened, err := sweep.Open(ctx, path)
		if err != nil {
			return nil, errors.Join(err, r.close())
		}
		run, own := opened.Run, opened.Limits
		run.Limits = scoring.Limits{
			MaxRate: cmp.Or(f.limits.MaxRate, own.MaxRate), MaxConfidenceGap: cmp.Or(f.limits.MaxConfidenceGap, own.MaxConfidenceGap), MaxAgeError: cmp.Or(f.limits.MaxAgeError, own.MaxAgeError),
		}
		r.runs, runs = append(r.runs, opened), append(runs, run)
	}
	tellApart(runs, paths)
	options := f.options
	options.Thresholds = *f.thresholds
	var err error
	if r.Report, err = reports.New(runs, options); err != nil {
		return nil, errors.Join(err, r.close())
	}
	return r, nil
}

// tellApart adds their parent folders to runs of one name, as in monday/run and tuesday/run.
func tellApart(runs []reports.Run, paths []string) {
	if !slices.ContainsFunc(runs[1:], func(r reports.Run) bool { return r.Name == runs[0].Name }) {
		return
	}
	for i, path := range paths {
		runs[i].Name = filepath.Join(filepath.Base(filepath.Dir(filepath.Clean(path))), runs[i].Name)
	}
}

func (r *openReport) writer(format string, width int) func(io.Writer) error {
	switch format {
	case "text":
		return func(w io.Writer) error { return r.Document().WriteText(w, width) }
	case "markdown":
		return r.Document().WriteMarkdown
	case "json":
		return r.Summary.WriteJSON
	}
	return r.WriteHTML
}

func (r *openReport) close() (err error) {
	for _, run := range r.runs {
		err = errors.Join(err, run.Close())
	}
	return err
}
