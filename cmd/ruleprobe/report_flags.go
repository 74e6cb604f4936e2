package main

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/flatcsv"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// reportFlags are those that report and view share.
type reportFlags struct {
	options        reports.Options
	thresholds     *scoring.Thresholds
	generalisation *generalisationFlags
	cmd            *cobra.Command
}

func newReportFlags(cmd *cobra.Command) *reportFlags {
	f, flags := &reportFlags{cmd: cmd, thresholds: thresholdFlags(cmd), generalisation: newGeneralisationFlags(cmd)}, cmd.Flags()
	armsFlags(cmd, &f.options.Arms)
	flags.Lookup("by").Usage = "also split the comparison and the history by these `columns` or tags"
	flags.Lookup("where").Usage = "keep only these rows in the comparison and the history"
	flags.BoolVar(&f.options.NoTranscripts, "no-transcripts", false, "leave out all text of traces, rules and replies, so that the report can be shared")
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
	if err := cmp.Or(checkGuardFlags(f.cmd), f.generalisation.check()); err != nil {
		return nil, err
	}
	r := &openReport{}
	var runs []reports.Run
	for _, path := range paths {
		opened, err := sweep.Open(ctx, path)
		if err != nil {
			return nil, errors.Join(err, r.close())
		}
		run := opened.Run
		run.Generalisation = f.generalisation.over(run.Generalisation)
		r.runs, runs = append(r.runs, opened), append(runs, run)
	}
	if err := tellApart(runs, paths); err != nil {
		return nil, errors.Join(err, r.close())
	}
	options := f.options
	options.Thresholds = *f.thresholds
	var err error
	if r.Report, err = reports.New(runs, options); err != nil {
		return nil, errors.Join(err, r.close())
	}
	return r, nil
}

func (r *openReport) writer(cmd *cobra.Command, format string) func(io.Writer) error {
	switch format {
	case "text":
		return func(w io.Writer) error { return r.Document().WriteText(w, terminalWidth(cmd.OutOrStdout())) }
	case "markdown":
		return r.Document().WriteMarkdown
	case "csv":
		return func(w io.Writer) error { return flatcsv.Write(w, r.Summary, chosenTable(cmd)) }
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
