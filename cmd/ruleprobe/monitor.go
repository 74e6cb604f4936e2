package main

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/cmd/ruleprobe/internal/monitorview"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

func newMonitorCommand() *cobra.Command {
	var (
		source    traceSource
		id, suite string
		cadences  []time.Duration
		format    *string
	)
	cmd := &cobra.Command{
		Use:   "monitor PATH...",
		Short: "Show where monitors fire on traces, and which depend on the clock",
		Long: `Show the steps at which each monitor fires. Then replay the steps at fixed cadences, and at their
recorded times, to show which monitors depend on the clock.`,
		Example: `  ruleprobe monitor traces.jsonl
  ruleprobe monitor traces.jsonl --trace render --cadence 1s,30s,5m`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if slices.ContainsFunc(cadences, func(gap time.Duration) bool { return gap < 0 }) {
				return mistake.New("--cadence cannot be negative")
			}
			var options opportunity.Options
			if suite != "" {
				s, err := sweep.LoadSuite(suite)
				if err != nil {
					return err
				}
				options.Tools = s.ToolUse
			}
			report := monitorview.NewReport(cadences)
			observe := func(t *traces.Trace) error {
				steps, err := opportunity.Observe(t, options)
				if err == nil {
					report.Add(t, steps)
				}
				return err
			}
			if err := source.chosen(cmd, paths, id, observe); err != nil {
				return err
			}
			if *format != "text" {
				return printData(cmd, *format, report)
			}
			return report.WriteText(cmd.OutOrStdout())
		},
	}
	source.addFlags(cmd)
	format = tableFormatFlag(cmd, "monitors.replays", "text", "json")
	traceFlag(cmd, &id)
	cmd.Flags().StringVar(&suite, "suite", "", "take tool_use from this suite `file`")
	cmd.Flags().DurationSliceVar(&cadences, "cadence", []time.Duration{time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 10 * time.Minute},
		"the `gaps` between steps to replay at")
	return cmd
}
