package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func init() { commands = append(commands, newRunCommand) }

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run SUITE --out DIR",
		Short: "Probe and replay every opportunity, and report the rates",
		Long: "Run makes the calls that the run folder lacks, so the same command again resumes.\n" +
			"The first Ctrl-C waits for the calls in flight and saves them; the second quits at once.",
		Example: "  ruleprobe run builtin:smoke --model openai/gpt-5-mini --out run\n" +
			"  ruleprobe run suite.yaml --limit 5 --max-cost 2 --out trial-run",
		Args: cobra.ExactArgs(1),
	}
	flags, format := trialFlags(cmd), formatFlag(cmd, "text", "json")
	var options sweep.Options
	cmd.Flags().StringVar(&options.Out, "out", "", "the run folder")
	cmd.Flags().IntVar(&options.MaxCalls, "max-calls", 0, "cap on the calls in the run folder, earlier ones included")
	cmd.Flags().Float64Var(&options.MaxCost, "max-cost", 0, "cap on their cost, by the suite's prices")
	wayFlags(cmd, &options)
	cmd.Flags().BoolVar(&options.Leave, "no-wait", false, "with --batch: submit, collect what is ready, and exit 3 while jobs are running")
	cmd.Flags().StringVar(&options.Fleet, "fleet", "", "have the workers of the PostgreSQL database at this `URL` make the calls")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := flags.load(args[0])
		if err = errors.Join(err, requirePositive(cmd, "max-calls", "max-cost")); err != nil {
			return err
		}
		if cmd.Flags().Changed("fleet") && options.Fleet == "" {
			return mistake.New("--fleet is empty; it takes the URL of a PostgreSQL database")
		}
		ctx, stop := drainOnInterrupt(cmd)
		defer stop()
		var warned []string
		options.Planned = func(plan *sweep.Plan) {
			warned = plan.Warnings
			announce(cmd, plan)
		}
		line := newProgress(cmd.ErrOrStderr())
		options.Progress, options.Notice = line.show, line.interject
		result, err := sweep.Run(ctx, suite, options)
		if result != nil {
			err = errors.Join(err, printRun(cmd, result, *format, warned))
			fmt.Fprintf(cmd.ErrOrStderr(), "Made %s and reused %d. The report is %s\n", several(result.Bought, "call"), result.Reused, safetext.Line(result.Report))
		}
		switch {
		case ctx.Err() != nil && (errors.Is(err, sweep.ErrIncomplete) || errors.Is(err, context.Canceled)):
			return exitError{exitInterrupted, "interrupted; the same command again makes only the missing calls"}
		case errors.Is(err, sweep.ErrIncomplete):
			return exitError{exitIncomplete, err.Error()}
		}
		return err
	}
	return cmd
}

// wayFlags adds the flags that a plan depends on too.
func wayFlags(cmd *cobra.Command, options *sweep.Options) {
	cmd.Flags().BoolVar(&options.Batch, "batch", false, "use OpenAI's and Anthropic's batch jobs, at their lower price")
	cmd.Flags().Func("shard", "take only this share of the tasks, as `N/COUNT`; merge joins the folders", func(text string) (err error) {
		options.Shard, err = sweep.ParseShard(text)
		return err
	})
}

// drainOnInterrupt ends the context at the first signal, and the process at the second.
func drainOnInterrupt(cmd *cobra.Command) (context.Context, func()) {
	ctx, cancel := context.WithCancel(cmd.Context())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		if _, received := <-signals; received {
			cancel()
			fmt.Fprintln(cmd.ErrOrStderr(), "\nWaiting for the calls in flight. Press Ctrl-C again to quit without them.")
		}
		if _, received := <-signals; received {
			os.Exit(exitInterrupted)
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel()
	}
}

// interject writes a line of its own, in place of the one that is being redrawn.
func (p *progress) interject(notice string) {
	if p.width > 0 {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
	fmt.Fprintln(p.w, safetext.Terminal(notice))
}

func several(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func announce(cmd *cobra.Command, plan *sweep.Plan) {
	warn(cmd, plan.Warnings...)
	w := cmd.ErrOrStderr()
	fmt.Fprintf(w, "%s over %s: up to %s to make", several(plan.Trials, "trial"), several(plan.Tasks, "task"), several(plan.Calls, "call"))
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
	write := result.Summary.WriteJSON
	if format == "text" {
		write = func(w io.Writer) error { return result.Summary.WriteText(w, resultWidth(cmd)) }
	}
	err := write(cmd.OutOrStdout())
	w := cmd.ErrOrStderr()
	fmt.Fprintln(w)
	warn(cmd, slices.DeleteFunc(slices.Clone(result.Summary.Warnings), func(warning string) bool {
		// The error that follows says that a run is incomplete.
		return slices.Contains(warned, warning) || strings.HasPrefix(warning, sweep.ErrIncomplete.Error())
	})...)
	for _, m := range result.Models {
		fmt.Fprintf(w, "%s: %d calls, %d tokens in", entryLabel(m.Name, m.Judge, m.Simulated), m.Calls, m.InputTokens)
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
