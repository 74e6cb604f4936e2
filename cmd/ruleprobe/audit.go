package main

import (
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/audit"
)

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit RUN",
		Short: "Say of each rule whether it is needed, known, enacted, and what work it creates",
		Long: `For each rule, give how often it is known, broken when known, and broken with the rule removed, and a reading.
The run needs the conditions none and rule-removed. Each violation is put down to the first stage that failed:
the rule was not in the context, was there but not stated, or was stated but not enacted.`,
		Example: `  ruleprobe run builtin:quick --model sim/neglectful --condition none,rule-removed --out rules
  ruleprobe audit rules --violations`,
		Args: cobra.ExactArgs(1),
	}
	var query scoring.Query
	queryFlags(cmd, &query)
	tolerance := cmd.Flags().Float64("tolerance", 0.05, "the `share` of violations that is too small to act on")
	eachViolation := cmd.Flags().Bool("violations", false, "list each violation with its stage, as JSON always does")
	format := tableFormatFlag(cmd, "strata", "text", "json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withTables(args, func(tables []*scoring.Table) error {
			result, err := audit.Rules(tables[0], query, *tolerance)
			if err != nil {
				return err
			}
			if *eachViolation {
				chooseTable(cmd, "violations")
			} else if *format != "json" {
				result.Violations = nil
			}
			return printResult(cmd, *format, result, reports.Audit(result), result.Warnings)
		})
	}
	return cmd
}
