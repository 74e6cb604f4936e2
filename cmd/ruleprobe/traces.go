package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/cmd/ruleprobe/internal/traceview"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

func init() { commands = append(commands, newTracesCommand) }

func newTracesCommand() *cobra.Command {
	var (
		source traceSource
		list   bool
		id     string
		step   int
		format *string
	)
	cmd := &cobra.Command{
		Use:   "traces PATH...",
		Short: "Summarise traces in any format, or print one",
		Long:  "Summarise the traces in files, folders and globs. Formats are told by content.",
		Example: `  ruleprobe traces jobs/ 'logs/**/*.eval'
  ruleprobe traces runs.jsonl --list
  ruleprobe traces runs.jsonl --show run-7            # with its step numbers
  ruleprobe traces runs.jsonl --show run-7 --step 12  # what the model saw before step 12`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case id != "":
				return showOneTrace(cmd, &source, paths, id, step)
			case cmd.Flags().Changed("step"):
				return mistake.New("--step needs --show")
			}
			summary := traceview.NewSummary(list)
			if err := source.each(cmd, paths, summary.Add); err != nil {
				return err
			}
			summary.Skipped = source.skipped
			if *format == "json" {
				return printJSON(cmd, summary)
			}
			return summary.WriteText(cmd.OutOrStdout())
		},
	}
	source.addFlags(cmd)
	format = formatFlag(cmd, "text", "json")
	cmd.Flags().BoolVar(&list, "list", false, "list every trace")
	cmd.Flags().StringVar(&id, "show", "", "print the trace with this `id`, or with the only id that starts so")
	cmd.Flags().IntVar(&step, "step", 0, "with --show, print the context of this step")
	cmd.MarkFlagsMutuallyExclusive("show", "list")
	cmd.MarkFlagsMutuallyExclusive("show", "format")
	return cmd
}

func showOneTrace(cmd *cobra.Command, source *traceSource, paths []string, id string, step int) error {
	var found *traces.Trace
	var ids, started []string
	err := source.each(cmd, paths, func(t *traces.Trace) error {
		if ids = append(ids, t.ID); strings.HasPrefix(t.ID, id) {
			if started = append(started, t.ID); found == nil || t.ID == id {
				found = t
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case found == nil:
		return mistake.New("no trace has the id %q%s; --list shows them all", id, mistake.Suggest(id, ids))
	case found.ID != id && len(started) > 1:
		return mistake.New("%d ids start with %q, such as %q and %q", len(started), id, started[0], started[1])
	case !cmd.Flags().Changed("step"):
		_, err = fmt.Fprint(cmd.OutOrStdout(), traceview.History(found))
		return err
	}
	context, err := found.Context(step)
	if err != nil {
		return mistake.New("%w: it has %s", err, traceCount(found.Steps(), "step"))
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), traceview.Context(context))
	return err
}
