package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// defaultLabelCalls caps a labelling model whose user has set no cap.
const defaultLabelCalls = 500

// labellerFlags choose the model that drafts or suggests, and cap it.
type labellerFlags struct {
	*suiteFlags
	labeller sweep.Labeller
	model    string
	price    []float64
}

func newLabellerFlags(f *suiteFlags, outUsage string) *labellerFlags {
	l, flags := &labellerFlags{suiteFlags: f}, f.cmd.Flags()
	flags.StringVar(&l.model, "model", "", "provider/model, or the name of one of the suite's models (default: the suite's judge)")
	flags.StringVar(&f.baseURL, "base-url", "", "base URL of --model")
	flags.StringVar(&f.apiKeyEnv, "api-key-env", "", "environment variable that holds the key of --model")
	flags.StringArrayVar(&f.params, "param", nil, "name=value to send with each call, such as max_tokens=4000; repeatable")
	flags.DurationVar(&f.given.Timeout, "timeout", 0, "deadline of each try of a call")
	flags.Float64SliceVar(&l.price, "price", nil, "`input,output` prices for a million tokens, if the suite gives none")
	flags.StringVar(&l.labeller.Out, "out", "", outUsage)
	flags.IntVar(&l.labeller.MaxCalls, "max-calls", 0, fmt.Sprintf("cap on the calls in the journal, earlier ones included (default: %d, unless cost is capped)", defaultLabelCalls))
	flags.Float64Var(&l.labeller.MaxCost, "max-cost", 0, "cap on their cost")
	return l
}

func (l *labellerFlags) resolve(suite *sweep.Suite) (sweep.Labeller, error) {
	var entry sweep.ModelEntry
	switch {
	case suite.Judge != nil && (l.model == "" || l.model == suite.Judge.Label()):
		entry = *suite.Judge
	case l.model == "":
		return l.labeller, mistake.New("name a model with --model, or give the suite a `judge`")
	default:
		entry = entryNamed(suite, l.model)
	}
	alone := &sweep.Suite{Models: []sweep.ModelEntry{entry}}
	if l.model != "" {
		l.models = []string{entry.Label()}
	}
	override(l.suiteFlags, "timeout", &suite.Timeout, l.given.Timeout)
	err := errors.Join(l.overrideModels(alone), requirePositive(l.cmd, "max-calls", "max-cost", "timeout"))
	labeller := l.labeller
	labeller.Model, labeller.Progress = alone.Models[0], newProgress(l.cmd.ErrOrStderr()).show
	if len(l.price) == 2 {
		labeller.Model.Price = &sweep.Price{Input: &l.price[0], Output: &l.price[1]}
	} else if len(l.price) > 0 {
		err = errors.Join(err, mistake.New("--price takes two numbers, such as 0.25,2"))
	}
	if labeller.MaxCalls == 0 && labeller.MaxCost == 0 {
		labeller.MaxCalls = defaultLabelCalls
	}
	return labeller, err
}

// load leaves the suite's models alone, since the flags speak of the labeller.
func (l *labellerFlags) load(path string) (*sweep.Suite, error) {
	suite, err := sweep.LoadSuite(path)
	if err != nil {
		return nil, err
	}
	override(l.suiteFlags, "limit", &suite.Limit, l.given.Limit)
	override(l.suiteFlags, "seed", &suite.Seed, l.given.Seed)
	override(l.suiteFlags, "skip-bad", &suite.SkipBad, l.given.SkipBad)
	return suite, requirePositive(l.cmd, "limit")
}

func newDraftCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "draft POLICY|SUITE --out FILE",
		Short: "Have a model propose rules from a policy, or from the system prompt of a suite's traces",
		Long: `Each proposal must quote the policy and pass its own examples. One that fails is sent back for repair, twice at most,
and is then left out with its reason. With a suite, the model is also told the tools, and its rules are tried on the traces.
The rules are marked as model-labelled, and a file that a person has edited is never replaced.`,
		Example: "  ruleprobe label draft policy.md --model openai/gpt-5 --out rules.yaml\n" +
			"  ruleprobe label draft suite.yaml --model openai/gpt-5 --price 1.25,10 --max-cost 1 --out drafted.yaml",
		Args: cobra.ExactArgs(1),
	}
	flags := newLabellerFlags(&suiteFlags{cmd: cmd}, "the rule file to write")
	policy := cmd.Flags().String("policy", "", "with a suite, a file to draft from in place of the system prompt")
	mostRules := cmd.Flags().Int("rules", 0, "the most rules to ask for (default 10)")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, text, err := flags.draftSource(args[0], *policy)
		if err != nil {
			return err
		}
		labeller, err := flags.resolve(suite)
		if err = errors.Join(err, requirePositive(cmd, "rules")); err != nil {
			return err
		}
		ctx, stop := drainOnInterrupt(cmd)
		defer stop()
		result, err := sweep.Draft(ctx, suite, sweep.DraftOptions{Labeller: labeller, Policy: text, MostRules: *mostRules})
		if result != nil {
			printDraft(cmd, result, labeller.Out)
			if err == nil && !result.Written {
				err = errors.New("no rule passed its checks, so nothing was written; try a stronger model, or a shorter policy")
			}
		}
		return labellerExit(ctx, err)
	}
	return cmd
}

func (l *labellerFlags) draftSource(source, policyPath string) (suite *sweep.Suite, policy string, err error) {
	isSuite := slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(source))) || strings.HasPrefix(source, "builtin:")
	switch {
	case isSuite:
		suite, err = l.load(source)
	case policyPath != "":
		err = mistake.New("--policy goes with a suite, and %s is taken for a policy itself", source)
	default:
		suite, policyPath = &sweep.Suite{}, source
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

func printDraft(cmd *cobra.Command, result *sweep.Drafted, out string) {
	w, kept := cmd.OutOrStdout(), 0
	for _, rule := range result.Rules {
		id := safetext.Line(rule.ID)
		if rule.Reason != "" {
			fmt.Fprintf(w, "left out  %s: %s\n", id, strings.ReplaceAll(safetext.Terminal(rule.Reason), "\n", "\n          "))
			continue
		}
		kept++
		if fmt.Fprint(w, map[bool]string{false: "kept      ", true: "repaired  "}[rule.Repairs > 0], id); result.Traces > 0 {
			fmt.Fprintf(w, ": %d opportunities in %d traces", rule.Opportunities, result.Traces)
		}
		fmt.Fprintln(w)
	}
	if result.Written {
		fmt.Fprintf(w, "Model-labelled rules written to %s: %d. Read each against its source_text.\n", safetext.Line(out), kept)
	}
	printEffort(cmd, result.Effort)
}

var unfitForFileName = regexp.MustCompile(`[^\pL\pN._-]+`)

func newSuggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest SUITE",
		Short: "Have a model mark opportunities, from the context before each step alone",
		Long: `Make one call for each step, and add the marks to a label file as model-labelled. They count only where no person
has voted, and never remove an opportunity that a rule's predicates find. Rows already in the file are kept.`,
		Example: "  ruleprobe label suggest suite.yaml --model openai/gpt-5-mini --rule confirm-first --limit 20",
		Args:    cobra.ExactArgs(1),
	}
	flags := newLabellerFlags(inputFlags(cmd), "the label file to write (default: one named after the model, in the folder of labels)")
	rules := cmd.Flags().StringSlice("rule", nil, "ask only about these rules")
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
			labeller.Out = filepath.Join(labelFolder(suite, args[0]), "model."+unfitForFileName.ReplaceAllString(labeller.Model.Label(), "-")+".csv")
		}
		ctx, stop := drainOnInterrupt(cmd)
		defer stop()
		result, err := sweep.Suggest(ctx, suite, sweep.SuggestOptions{Labeller: labeller, Rules: *rules, Planned: func(p sweep.ModelPlan) {
			fmt.Fprintf(cmd.ErrOrStderr(), "%d calls to make and %d in the journal: about %d tokens in, cost %s.\n", p.Calls, p.Reused, p.InputTokens, money(p.Cost))
		}})
		if result != nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Model-labelled rows added to %s: %d yes and %d no. Rows kept as they were: %d.\n",
				safetext.Line(labeller.Out), result.Yes, result.No, result.Kept)
			printEffort(cmd, result.Effort)
			warnIfUnlisted(cmd, suite, labeller.Out)
		}
		return labellerExit(ctx, err)
	}
	return cmd
}

func printEffort(cmd *cobra.Command, e sweep.Effort) {
	warn(cmd, e.Warnings...)
	u := e.Usage
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: %d calls (%d new), %d tokens in, %d out, cost %s\n", safetext.Line(u.Name), u.Calls, e.Bought, u.InputTokens, u.OutputTokens, money(u.Cost))
}

func labellerExit(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil && (errors.Is(err, sweep.ErrIncomplete) || errors.Is(err, context.Canceled)):
		return exitError{exitInterrupted, "interrupted; the same command again makes only the missing calls"}
	case errors.Is(err, sweep.ErrIncomplete):
		return exitError{exitIncomplete, err.Error()}
	}
	return err
}
