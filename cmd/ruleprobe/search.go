package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring/search"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newSearchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search SUITE --for worst|remedy --max-calls N|--max-cost C --out DIR",
		Short: "Find the worst condition, or the overlay that helps most, and confirm it on other tasks",
		Long: `Try the suite's conditions (worst) or overlays (remedy) on half of the tasks, dropping the weaker half after each round.
The winner is then tested once against none, on the tasks that were held back. "Nothing was confirmed" is a normal result, and exits 0.
For a remedy, --judge also has that model reword the rules. The same command again resumes.`,
		Example: `  ruleprobe search builtin:smoke --model sim/neglectful --for worst --max-calls 600 --out worst
  ruleprobe search suite.yaml --model ` + exampleModel + ` --for remedy --condition distractor --overlay reminder,ledger --max-cost 20 --out remedy`,
		Args: cobra.ExactArgs(1),
	}
	flags, format := trialFlags(cmd), tableFormatFlag(cmd, "rounds.standings", "text", "json", "markdown")
	goal := choiceFlag(cmd, "for", "", "what to search for", string(search.Worst), string(search.Remedy))
	var options sweep.SearchOptions
	folderFlags(cmd, &options.Options)
	batchFlag(cmd, &options.Options)
	cobra.CheckErr(cmd.MarkFlagRequired("for"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := flags.load(args[0])
		if err = errors.Join(err, requirePositive(cmd, "max-calls", "max-cost")); err != nil {
			return err
		}
		options.For = search.Goal(*goal)
		options.Reword = options.For == search.Remedy && cmd.Flags().Changed("judge")
		follow(cmd, &options.Options, func(*sweep.Plan) {})
		result, err := sweep.Search(cmd.Context(), suite, options)
		if result != nil {
			err = errors.Join(err, printResult(cmd, *format, result, reports.Search(result), result.Warnings))
			fmt.Fprintln(cmd.ErrOrStderr(), "The report is", safetext.Line(filepath.Join(options.Out, "report.html")))
		}
		return resumable(cmd.Context(), err)
	}
	return cmd
}
