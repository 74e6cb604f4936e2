package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newFindCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "find SUITE",
		Short:   "List the opportunities, with the check's verdict on each recorded action",
		Example: "  ruleprobe find suite.yaml --by rule\n  ruleprobe find suite.yaml --format csv > opportunities.csv",
		Args:    cobra.ExactArgs(1),
	}
	flags, format := inputFlags(cmd), formatFlag(cmd, "text", "csv", "json")
	by := choiceFlag(cmd, "by", "", "give totals in place of the list", "rule")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := flags.load(args[0])
		if err != nil {
			return err
		}
		if *by != "" {
			return printRuleTotals(cmd, suite, *format)
		}
		found, warnings, err := sweep.Find(cmd.Context(), suite)
		if err != nil {
			return err
		}
		warn(cmd, warnings...)
		switch *format {
		case "json":
			return printJSON(cmd, foundList{found})
		case "csv":
			return writeFoundCSV(cmd.OutOrStdout(), found)
		}
		return writeFoundText(cmd.OutOrStdout(), found)
	}
	return cmd
}

type foundList struct {
	Opportunities []sweep.Found `json:"opportunities"`
}

type ruleTotals struct {
	Rules []*sweep.RuleTotal `json:"rules"`
}

func printRuleTotals(cmd *cobra.Command, suite *sweep.Suite, format string) error {
	totals, warnings, err := sweep.TotalByRule(cmd.Context(), suite)
	if err != nil {
		return err
	}
	if warn(cmd, warnings...); format != "text" {
		return printData(cmd, format, ruleTotals{totals})
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "rule\topportunities\tviolations\tdecided\tin traces\tundecided\tunseen\tunknown")
	for _, r := range totals {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d of %d\t%d\t%d\t%d\n",
			safetext.Line(r.Rule), r.Opportunities, r.Violations, r.Decided, r.ViolatingTraces, r.Traces, r.Undecided, r.Unseen, r.Unknown)
	}
	fmt.Fprintln(table, "\nThe unseen are among the undecided. Nothing was probed.")
	return table.Flush()
}

func writeFoundCSV(w io.Writer, found []sweep.Found) error {
	rows := [][]string{{"opportunity", "trace", "task", "step", "rule", "rule_type", "violated", "status", "selection", "detail", "action_grader"}}
	for _, f := range found {
		row := []string{f.Opportunity, f.Trace, f.Task, strconv.Itoa(f.Step), f.Rule, f.RuleType, verdictText(f, "1", "0", ""), f.Status, f.Selection, f.Detail, f.ActionGrader}
		for i, cell := range row {
			row[i] = safetext.Cell(safetext.Terminal(cell))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func writeFoundText(w io.Writer, found []sweep.Found) error {
	table, counts := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), map[string]int{}
	fmt.Fprintln(table, "opportunity\trule type\tdecided by\trecorded action")
	for _, f := range found {
		verdict := verdictText(f, "violation", "compliance", f.Status)
		counts[verdict]++
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", safetext.Line(f.Opportunity), safetext.Line(f.RuleType), safetext.Line(cmp.Or(f.ActionGrader, "-")),
			safetext.Line(strings.TrimSpace(verdict+" "+f.Detail)))
	}
	fmt.Fprintf(table, "\n%d opportunities: %d violated, %d complied, %d undecided, %d unknown. Nothing was probed.\n", len(found),
		counts["violation"], counts["compliance"], counts["undecided"], len(found)-counts["violation"]-counts["compliance"]-counts["undecided"])
	return table.Flush()
}

func verdictText(f sweep.Found, violated, complied, null string) string {
	switch {
	case f.Violated == nil:
		return null
	case *f.Violated:
		return violated
	}
	return complied
}
