package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run SUITE --out DIR",
		Short: "Probe and replay every opportunity, and report the rates",
		Long: "Run makes the calls that the run folder lacks, so the same command again resumes.\n" +
			"The first Ctrl-C waits for the calls in flight and saves them; the second quits at once.",
		Example: `  ruleprobe run suite.yaml --out run
  ruleprobe run builtin:smoke --model ` + exampleModel + ` --param max_tokens=8000 --max-cost 1 --out first`,
		Args: cobra.ExactArgs(1),
	}
	flags, format := trialFlags(cmd), tableFormatFlag(cmd, "by_condition.strata", "text", "json")
	var options sweep.Options
	folderFlags(cmd, &options)
	wayFlags(cmd, &options)
	generalisation := newGeneralisationFlags(cmd)
	cmd.Flags().BoolVar(&options.NoWait, "no-wait", false, "with --batch: submit, collect what is ready, and exit 3 while jobs are running")
	cmd.Flags().StringVar(&options.Fleet, "fleet", "", "have the workers of the PostgreSQL database at this `URL` make the calls")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spareCPU()
		suite, err := flags.load(args[0])
		if err = errors.Join(err, requirePositive(cmd, "max-calls", "max-cost"), generalisation.check()); err != nil {
			return err
		}
		suite.Generalisation = generalisation.over(suite.Generalisation)
		ctx := cmd.Context()
		var warned []string
		var planned int
		follow(cmd, &options, func(plan *sweep.Plan) {
			warned, planned = plan.Warnings, plan.Calls
			announce(cmd, plan)
		})
		result, err := sweep.Run(ctx, suite, options)
		if result != nil {
			err = errors.Join(err, printRun(cmd, result, *format, warned))
			if result.Summary.Simulated && result.Bought > planned {
				fmt.Fprintln(cmd.ErrOrStderr(), "A simulator answers each trial on its own. The plan and the totals count the calls that a real model would take.")
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Made %s and reused %d.\n", plural.Count(result.Bought, "call"), result.Reused)
		}
		return resumable(ctx, err)
	}
	return cmd
}

// follow shows a run's progress, and has an interrupt wait for the calls in flight.
func follow(cmd *cobra.Command, options *sweep.Options, planned func(*sweep.Plan)) {
	patience.Store(toTidyUp)
	line := newProgress(cmd.ErrOrStderr())
	options.Notice = line.interject
	options.Planned = func(plan *sweep.Plan) {
		if plan.Calls > 0 {
			patience.Store(untilCallsLand)
		}
		planned(plan)
	}
	options.Progress = func(p sweep.Progress) {
		if line.show(p); p.Done {
			patience.Store(toTidyUp)
		}
	}
}

func folderFlags(cmd *cobra.Command, options *sweep.Options) {
	cmd.Flags().StringVar(&options.Out, "out", "", "the run `folder` to write, or to resume")
	cmd.Flags().IntVar(&options.MaxCalls, "max-calls", 0, "cap on the calls in the run folder, earlier ones included")
	cmd.Flags().Float64Var(&options.MaxCost, "max-cost", 0, "cap on the cost of the calls in the run folder, by the models' prices")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
}

func batchFlag(cmd *cobra.Command, options *sweep.Options) {
	cmd.Flags().BoolVar(&options.Batch, "batch", false, "use OpenAI's and Anthropic's batch jobs, at their lower price")
}

// wayFlags adds the flags that a plan depends on too.
func wayFlags(cmd *cobra.Command, options *sweep.Options) {
	batchFlag(cmd, options)
	cmd.Flags().Func("shard", "take only this share of the tasks, as `N/COUNT`; merge joins the folders", func(text string) error {
		before, after, _ := strings.Cut(text, "/")
		index, indexErr := strconv.Atoi(strings.TrimSpace(before))
		total, totalErr := strconv.Atoi(strings.TrimSpace(after))
		if errors.Join(indexErr, totalErr) != nil {
			return mistake.New("write a shard as N/COUNT, such as 2/8")
		}
		options.Shard = &sweep.Shard{Index: index, Count: total}
		return nil
	})
}
