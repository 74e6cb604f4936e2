package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newDraftCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "draft POLICY|SUITE --out FILE",
		Short: "Have a model propose rules from a policy, or from the system prompt of a suite's traces",
		Long: `Each proposal must quote the policy and pass its own examples. One that fails is sent back for repair, twice at most,
and is then left out with its reason. With a suite, the model is also told the tools, and its rules are tried on the traces.
The rules are marked as model-labelled, and a file that a person has edited is never replaced.`,
		Example: `  ruleprobe label draft policy.md --model ` + exampleModel + ` --out drafted.yaml
  ruleprobe label draft suite.yaml --model ` + exampleModel + ` --param max_tokens=16000 --max-cost 1 --out drafted.yaml`,
		Args: cobra.ExactArgs(1),
	}
	flags := newLabellerFlags(cmd, "the rule `file` to write")
	policy := cmd.Flags().String("policy", "", "with a suite, a `file` to draft from in place of the system prompt")
	mostRules := cmd.Flags().Int("max-rules", 0, "the most rules to ask for (default: 10)")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, text, err := flags.draftSource(args[0], *policy)
		if err != nil {
			return err
		}
		labeller, err := flags.resolve(suite)
		if err = errors.Join(err, requirePositive(cmd, "max-rules")); err != nil {
			return err
		}
		ctx, stop := drainOnInterrupt(cmd)
		defer stop()
		result, err := labeller.Draft(ctx, suite, text, *mostRules)
		if result != nil {
			fmt.Fprint(cmd.OutOrStdout(), result)
			printEffort(cmd, result.Effort)
			if err == nil && !result.Written {
				err = errors.New("no rule passed its checks, so nothing was written; try a stronger model, or a shorter policy")
			}
		}
		return resumable(ctx, err)
	}
	return cmd
}

func (l *labellerFlags) draftSource(source, policyPath string) (suite *sweep.Suite, policy string, err error) {
	isSuite := isYAML(source) || strings.HasPrefix(source, builtinPrefix)
	switch {
	case isSuite:
		suite, err = l.load(source)
	case policyPath != "":
		err = mistake.New("--policy goes with a suite, and %s is taken for a policy itself", source)
	default:
		suite, policyPath = &sweep.Suite{}, source
		err = l.apply(suite)
	}
	if err != nil || policyPath == "" {
		return suite, "", err
	}
	text, err := textfile.Read(policyPath)
	if err == nil && (strings.TrimSpace(string(text)) == "" || slices.Contains(text, 0) || strings.HasPrefix(string(text), "%PDF")) {
		err = mistake.At(policyPath, 0, "a policy must be plain text, and not empty")
	}
	return suite, string(text), err
}
