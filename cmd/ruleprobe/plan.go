package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newPlanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan SUITE",
		Short: "Count a run's trials, calls, tokens and cost, without making it",
		Example: `  ruleprobe plan suite.yaml --samples 5 --out run
  ruleprobe plan builtin:quick --model ` + exampleModel + `
  ruleprobe plan suite.yaml --margin 0.05 --pilot pilot --budget 20`,
		Args: cobra.ExactArgs(1),
	}
	flags, format := trialFlags(cmd), tableFormatFlag(cmd, "models", "text", "json")
	var options sweep.Options
	wayFlags(cmd, &options)
	cmd.Flags().StringVar(&options.Out, "out", "", "the run `folder` that run would be given: its replies are not counted again, and it is not changed")
	size := newSizeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := flags.load(args[0])
		if err != nil {
			return err
		}
		plan, err := sweep.Estimate(cmd.Context(), suite, options)
		if err != nil {
			return err
		}
		sized, err := size.of(suite, options.Batch)
		if err != nil {
			return err
		}
		announce(cmd, plan)
		if *format != "text" {
			return printData(cmd, *format, sizedPlan{Plan: *plan, Sizing: sized})
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		row := func(name string, trials int, s sweep.Spending) {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%s\n", name, trials, s.Calls, s.Reused, s.InputTokens, s.OutputTokens, money(s.Cost))
		}
		fmt.Fprintln(table, "model\ttrials\tcalls\treused\ttokens in\ttokens out\tcost")
		for _, m := range plan.Models {
			row(entryLabel(m.Model, m.Judge, m.Simulated), m.Trials, sweep.Spending(m.Spending))
		}
		row("total", plan.Trials, sweep.Spending(plan.Spending))
		if len(plan.Loads) > 0 {
			fmt.Fprintln(table, "\nmodel and load\tepisodes\tcalls\treused\ttokens in\ttokens out\tcost")
		}
		for _, l := range plan.Loads {
			row(safetext.Line(l.Model+" at "+l.Load), l.Episodes, sweep.Spending(l.Spending))
		}
		fmt.Fprintln(table)
		for _, m := range plan.Models {
			if m.Address != "" {
				fmt.Fprintln(table, safetext.Line(entryLabel(m.Model, m.Judge, false)+" sends the traces to "+m.Address+"; "+planBasis(m.Tokenizer, m.PriceListed)+"."))
			}
		}
		fmt.Fprintln(table, "Tokens are estimates: four bytes a token in where no tokenizer is named, and up to 300 a reply out, or its limit. Cost takes no cache discount.")
		if plan.Cost == nil {
			fmt.Fprintln(table, "For a cost, give each model that is not listed its price for a million tokens in the suite, such as price: {input: 0.25, output: 2}.")
		}
		if plan.Episodes > 0 {
			fmt.Fprintln(table, "An episode is taken to be as long as its task's solution, or else its max_steps, with an opportunity at each step or for each slip. Its trials are known once it is played.")
		}
		for _, program := range plan.Programs {
			fmt.Fprintln(table, "A run starts", safetext.Line(program))
		}
		if options.Batch {
			fmt.Fprintln(table, "Prices are those of batch jobs, for the models that have them.")
		}
		if err := table.Flush(); err != nil || sized == nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout())
		return printResult(cmd, *format, sized, reports.Sizing(sized), sized.Warnings)
	}
	return cmd
}

func planBasis(tokenizer, listed string) string {
	basis := "its tokens are estimated"
	if tokenizer != "" {
		basis = "its text is counted with " + tokenizer
	}
	if listed != "" {
		basis += ", and its price is the US dollars listed on " + listed
	}
	return basis
}
