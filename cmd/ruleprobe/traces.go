package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/cmd/ruleprobe/internal/traceview"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
)

func newTracesCommand() *cobra.Command {
	var (
		source traceSource
		list   bool
		id     string
		step   int
		format *string
	)
	cmd := &cobra.Command{
		Use:   "traces [PATH...]",
		Short: "Summarise traces in any format, or print one",
		Long:  "Summarise the traces in files, folders and globs. Formats are told by content.\nWith no path, list the logs that agents have left in their usual folders.",
		Example: `  ruleprobe traces traces.jsonl --list
  ruleprobe traces traces.jsonl --trace render            # with its step numbers
  ruleprobe traces traces.jsonl --trace render --step 3   # what the model saw before step 3`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case len(paths) == 0 && (id != "" || list || cmd.Flags().Changed("step")):
				return mistake.New("name a path; `ruleprobe traces` alone lists the agents' logs that it finds")
			case len(paths) == 0:
				return listLogs(cmd, *format)
			case id != "":
				return showOneTrace(cmd, &source, paths, id, step)
			case cmd.Flags().Changed("step"):
				return mistake.New("--step needs --trace")
			}
			summary := traceview.NewSummary(list)
			if err := source.each(cmd, paths, summary.Add); err != nil {
				return err
			}
			summary.Skipped = source.skipped
			if list {
				chooseTable(cmd, "list")
			}
			if *format != "text" {
				return printData(cmd, *format, summary)
			}
			return summary.WriteText(cmd.OutOrStdout())
		},
	}
	source.addFlags(cmd)
	source.addContextFlags(cmd)
	format = tableFormatFlag(cmd, "groups", "text", "json")
	cmd.Flags().BoolVar(&list, "list", false, "list every trace")
	traceFlag(cmd, &id)
	cmd.Flags().IntVar(&step, "step", 0, "with --trace, print the context of this step")
	cmd.MarkFlagsMutuallyExclusive("trace", "list")
	cmd.MarkFlagsMutuallyExclusive("trace", "format")
	return cmd
}

func listLogs(cmd *cobra.Command, format string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return mistake.New("name a path, since there is no home folder to look in: %w", err)
	}
	found := traceview.FindLogs(home)
	if format != "text" {
		chooseTable(cmd, "logs")
		return printData(cmd, format, found)
	}
	return found.WriteText(cmd.OutOrStdout())
}

func showOneTrace(cmd *cobra.Command, source *traceSource, paths []string, id string, step int) error {
	found, err := source.one(cmd, paths, id)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("step") {
		_, err = fmt.Fprint(cmd.OutOrStdout(), traceview.History(found))
		return err
	}
	context, err := found.Context(step)
	if err != nil {
		return mistake.New("%w: it has %s", err, plural.Count(found.Steps(), "step"))
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), traceview.Context(context))
	return err
}
