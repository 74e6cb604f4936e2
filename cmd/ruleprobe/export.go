package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/export"
)

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export RUN",
		Short: "Print a run's outcome rows",
		Long:  "Print one row for each trial. RUN is a run folder or an outcome table.\nIn CSV a verdict is 1, 0 or empty; empty means unknown or undecided, and the status beside it says which.",
		Example: `  ruleprobe export run > outcomes.csv
  ruleprobe export run --format jsonl`,
		Args: cobra.ExactArgs(1),
	}
	format := formatFlag(cmd, "csv", "json", "jsonl")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withTables(args, func(tables []*scoring.Table) error {
			table := tables[0]
			simulated, err := export.Simulated(table)
			if err != nil {
				return err
			}
			if simulated {
				warn(cmd, "the table holds simulated rows, which say nothing about a real model")
			}
			switch *format {
			case "json":
				return export.JSON(table, cmd.OutOrStdout())
			case "jsonl":
				return export.JSONLines(table, cmd.OutOrStdout())
			}
			return export.CSV(table, cmd.OutOrStdout())
		})
	}
	return cmd
}
