package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/flatcsv"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func announce(cmd *cobra.Command, plan *sweep.Plan) {
	warn(cmd, plan.Warnings...)
	w := cmd.ErrOrStderr()
	if plan.Episodes > 0 {
		fmt.Fprintf(w, "%s over %s: about %s to make", plural.Count(plan.Episodes, "episode"), plural.Count(plan.Tasks, "task"), plural.Count(plan.Calls, "call"))
	} else {
		fmt.Fprintf(w, "%s over %s: up to %s to make", plural.Count(plan.Trials, "trial"), plural.Count(plan.Tasks, "task"), plural.Count(plan.Calls, "call"))
	}
	if plan.Reused > 0 {
		fmt.Fprintf(w, ", %d reused from the journal", plan.Reused)
	}
	if plan.Submitted > 0 {
		fmt.Fprintf(w, "; %d are in batch jobs already", plan.Submitted)
	}
	fmt.Fprintln(w, ".")
	for _, why := range slices.Sorted(maps.Keys(plan.WhyNew)) {
		fmt.Fprintf(w, "  %d because %s\n", plan.WhyNew[why], safetext.Line(why))
	}
}

func printRun(cmd *cobra.Command, result *sweep.Result, format string, warned []string) error {
	var err error
	out, w := cmd.OutOrStdout(), cmd.ErrOrStderr()
	switch format {
	case "text":
		err = reports.Summary(result.Summary).WriteText(out, terminalWidth(out))
	case "csv":
		err, out = flatcsv.Write(out, result.Summary, chosenTable(cmd)), w
	default:
		err, out = result.Summary.WriteJSON(out), w
	}
	fmt.Fprintf(out, "\nThe report is %s\n`ruleprobe score` on its folder, with `--by condition,overlay`, prints the rest.\n", safetext.Line(result.Report))
	fmt.Fprintln(w)
	warn(cmd, slices.DeleteFunc(slices.Clone(result.Summary.Warnings), func(warning string) bool {
		// The error that follows says that a run is incomplete.
		return slices.Contains(warned, warning) || strings.HasPrefix(warning, sweep.ErrIncomplete.Error())
	})...)
	for _, m := range result.Models {
		fmt.Fprintf(w, "%s: %s, %d tokens in", entryLabel(m.Name, m.Judge, m.Simulated), plural.Count(m.Calls, "call"), m.InputTokens)
		if m.InputTokens > 0 {
			fmt.Fprintf(w, " (%.0f%% cached)", 100*float64(m.CachedTokens)/float64(m.InputTokens))
		}
		fmt.Fprintf(w, ", %d out, cost %s", m.OutputTokens, money(m.Cost))
		if m.Unmetered > 0 {
			fmt.Fprintf(w, "; %d of the calls reported no tokens", m.Unmetered)
		}
		fmt.Fprintln(w)
	}
	return err
}
