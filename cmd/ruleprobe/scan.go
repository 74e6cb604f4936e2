package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/labelling/scan"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newScanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan PATH... --out DIR",
		Short: "Count how often logs break the rules of an instruction file, or of their own prompts",
		Long: `Scan turns the plain rules into checks, which needs no key, and lists the rest as unchecked.
The folder gets report.html, and a rules.yaml and suite.yaml that are yours to edit. The same command again keeps your edits, and resumes.
--base-url, --api-key-env, --api, --param and --price describe the judge or, if there is none, --model. The suite keeps them.`,
		Example: `  ruleprobe scan logs/ --instructions AGENTS.md --out scan
  ruleprobe scan logs/ --instructions AGENTS.md --out scan --judge ` + exampleModel + ` --probe --max-cost 5`,
		Args: cobra.MinimumNArgs(1),
	}
	var o scan.Options
	var entry sweep.TraceEntry
	flags, reach, format := cmd.Flags(), modelFlagsOf(cmd, "judge"), tableFormatFlag(cmd, "rules", "text", "json", "markdown")
	flags.StringArrayVar(&o.Instructions, "instructions", nil, "an instruction `file` such as AGENTS.md; repeatable (default: each trace's own system prompt and task)")
	flags.StringVar(&o.Out, "out", "", "the `folder` to write, or to bring up to date")
	judge := flags.String("judge", "", "the `model` that drafts checks for the other rules, and judges those that no check can decide")
	flags.BoolVar(&o.Probe, "probe", false, "ask each trace's own model whether it knew the rule")
	flags.IntVar(&o.MaxCalls, "max-calls", 0, fmt.Sprintf("cap on the calls in the folder, earlier ones included (default: %d, unless cost is capped)", defaultLabelCalls))
	flags.Float64Var(&o.MaxCost, "max-cost", 0, "cap on the cost of the calls in the folder, by the models' prices")
	flags.IntVar(&o.Concurrency, "concurrency", 0, concurrencyUsage)
	flags.DurationVar(&o.Timeout, "timeout", 0, "the deadline of each try of a call")
	flags.BoolVar(&o.SkipBad, "skip-bad", false, skipBadUsage)
	model := flags.String("model", "", "the traces' own `model` as provider/model, where --probe cannot tell its provider")
	flags.StringVar(&entry.Scaffold, "scaffold", "", "the `name` of the scaffold that made the traces")
	flags.StringVar(&entry.Tools, "tools", "", "a JSON `file` of tool definitions, for traces without any")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if *model != "" {
			o.Model = new(sweep.ParseModel(*model))
		}
		described := []sweep.ModelEntry{sweep.ParseModel(cmp.Or(*judge, *model))}
		switch {
		case *judge != "":
			o.Judge = &described[0]
		case *model != "":
			o.Model, reach.naming = &described[0], "model"
		case reach.api != "" || len(reach.price)+len(reach.params) > 0:
			return mistake.New("--api, --param and --price go with --judge or --model")
		}
		if err := errors.Join(reach.apply(described), requirePositive(cmd, "max-calls", "max-cost", "concurrency", "timeout")); err != nil {
			return err
		}
		if o.MaxCalls == 0 && o.MaxCost == 0 {
			o.MaxCalls = defaultLabelCalls
		}
		for _, entry.Path = range paths {
			o.Traces = append(o.Traces, entry)
		}
		o.Planned, o.Progress = announceStage(cmd), newProgress(cmd.ErrOrStderr()).show
		ctx := cmd.Context()
		spareTime()
		patience.Store(toTidyUp)
		result, err := scan.Run(ctx, o)
		if result != nil {
			err = errors.Join(err, printResult(cmd, *format, result, result.Page(), result.Warnings))
			fmt.Fprintln(cmd.ErrOrStderr(), "The report is", safetext.Line(result.Report))
		}
		return resumable(ctx, err)
	}
	return cmd
}

func announceStage(cmd *cobra.Command) func(string, sweep.Spending) {
	return func(stage string, s sweep.Spending) {
		if s.Calls > 0 {
			patience.Store(untilCallsLand)
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: up to %s to make and %d reused; about %d tokens in and %d out, cost %s.\n",
			stage, plural.Count(s.Calls, "call"), s.Reused, s.InputTokens, s.OutputTokens, money(s.Cost))
	}
}
