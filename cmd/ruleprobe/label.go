package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/loopback"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/labelling"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newLabelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "label SUITE --rater NAME",
		Short: "Label traces and grade answers in a browser, or have a model draft rules and labels",
		Long: `Serve one rater's page on 127.0.0.1, until Ctrl-C. It has three queues: mark opportunities with the next action
hidden and then judge that action; grade a sample of a run's probe answers; and settle ties between raters.
Each decision is saved at once to the rater's own file, and the same command again goes on from there.`,
		Example: "  ruleprobe label suite.yaml --rater ana --limit 20\n  ruleprobe label suite.yaml --rater ben --proposed --run run",
		Args:    cobra.ExactArgs(1),
	}
	flags := inputFlags(cmd)
	var rater labelling.Rater
	cmd.Flags().StringVar(&rater.Name, "rater", "", "your `name`, which is also that of your label file")
	cmd.Flags().StringVar(&rater.Folder, "out", "", "the `folder` of label files (default: the suite's, or labels beside it)")
	cmd.Flags().BoolVar(&rater.Proposed, "proposed", false, "ask only about steps that a rule's predicates or a model's labels propose")
	cmd.Flags().StringSliceVar(&rater.Rules, "rule", nil, "ask only about these `rules`")
	run := cmd.Flags().String("run", "", "a run `folder` whose probe answers to grade")
	size := sampleSizeFlag(cmd, defaultSampleSize)
	port := portFlag(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("rater"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := flags.load(args[0])
		if err = errors.Join(err, requirePositive(cmd, "sample-size")); err != nil {
			return err
		}
		rater.Folder = cmp.Or(rater.Folder, labelling.Folder(suite, args[0]))
		rater.Sample = labelling.Sample{Run: *run, Size: *size, Seed: sampleSeed(cmd, *run)}
		return servePage(cmd, suite, rater, *port)
	}
	cmd.AddCommand(newDraftCommand(), newSuggestCommand(), newAccuracyCommand(), newSheetCommand())
	return cmd
}

func servePage(cmd *cobra.Command, suite *sweep.Suite, rater labelling.Rater, port int) error {
	server, err := loopback.Listen(port)
	if err != nil {
		return err
	}
	page, err := rater.Open(cmd.Context(), suite)
	if err != nil {
		return errors.Join(err, server.Close())
	}
	patience.Store(toTidyUp)
	ctx := cmd.Context()
	warn(cmd, page.Warnings...)
	fmt.Fprintln(cmd.OutOrStdout(), server.URL())
	fmt.Fprintf(cmd.ErrOrStderr(), "Open that address in a browser. Decisions are saved in %s. Ctrl-C stops the server.\n", safetext.Line(page.File))
	return errors.Join(server.Serve(ctx, page), page.Close())
}
