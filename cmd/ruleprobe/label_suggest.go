package main

import (
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/labelling"
	"github.com/ruleprobe/ruleprobe/sweep"
)

var unfitForFileName = regexp.MustCompile(`[^\pL\pN._-]+`)

func newSuggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest SUITE",
		Short: "Have a model mark opportunities, from the context before each step alone",
		Long: `Make one call for each step, and add the marks to a label file as model-labelled. They count only where no person
has voted, and never remove an opportunity that a rule's predicates find. Rows already in the file are kept.`,
		Example: "  ruleprobe label suggest suite.yaml --model " + exampleModel + " --rule keep-deliverable --limit 20",
		Args:    cobra.ExactArgs(1),
	}
	flags := newLabellerFlags(cmd, "the label `file` to write (default: one named after the model, in the folder of labels)")
	rules := cmd.Flags().StringSlice("rule", nil, "ask only about these `rules`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := flags.load(args[0])
		if err != nil {
			return err
		}
		labeller, err := flags.resolve(suite)
		if err != nil {
			return err
		}
		if labeller.Out == "" {
			labeller.Out = filepath.Join(labelling.Folder(suite, args[0]), "model."+unfitForFileName.ReplaceAllString(labeller.Model.String(), "-")+".csv")
		}
		ctx, stop := drainOnInterrupt(cmd)
		defer stop()
		labeller.Planned = func(p sweep.Spending) {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s to make and %d in the journal: about %d tokens in, cost %s.\n", plural.Count(p.Calls, "call"), p.Reused, p.InputTokens, money(p.Cost))
		}
		result, err := labeller.Suggest(ctx, suite, *rules...)
		if result != nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Model-labelled rows added to %s: %d yes and %d no. Rows kept as they were: %d.\n",
				safetext.Line(labeller.Out), result.Yes, result.No, result.Kept)
			printEffort(cmd, result.Effort)
		}
		return resumable(ctx, err)
	}
	return cmd
}
