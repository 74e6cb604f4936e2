package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/labelling"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// defaultLabelCalls caps a labelling model whose user has set no cap.
const defaultLabelCalls = 500

// labellerFlags choose the model that drafts or suggests, and cap it.
type labellerFlags struct {
	*suiteFlags
	labeller labelling.Labeller
	name     string
	model    *modelFlags
}

func newLabellerFlags(cmd *cobra.Command, outUsage string) *labellerFlags {
	l, flags := &labellerFlags{suiteFlags: inputFlags(cmd), model: newModelFlags(cmd)}, cmd.Flags()
	l.addTimeout()
	flags.StringVar(&l.name, "model", "", "the `model` to ask: provider/model, or the name of one of the suite's (default: the suite's judge)")
	flags.StringVar(&l.labeller.Out, "out", "", outUsage)
	flags.IntVar(&l.labeller.MaxCalls, "max-calls", 0, fmt.Sprintf("cap on the calls in the journal, earlier ones included (default: %d, unless cost is capped)", defaultLabelCalls))
	flags.Float64Var(&l.labeller.MaxCost, "max-cost", 0, "cap on the cost of the calls in the journal, by the model's price")
	return l
}

func (l *labellerFlags) resolve(suite *sweep.Suite) (labelling.Labeller, error) {
	entries := make([]sweep.ModelEntry, 1)
	switch {
	case suite.Judge != nil && (l.name == "" || l.name == suite.Judge.String()):
		entries[0] = *suite.Judge
	case l.name == "":
		return l.labeller, mistake.New("name a model with --model, or give the suite a `judge`")
	default:
		entries[0] = entryNamed(suite, l.name)
	}
	err := errors.Join(l.model.apply(entries), requirePositive(l.cmd, "max-calls", "max-cost"))
	labeller := l.labeller
	labeller.Model, labeller.Progress = entries[0], newProgress(l.cmd.ErrOrStderr()).show
	if labeller.MaxCalls == 0 && labeller.MaxCost == 0 {
		labeller.MaxCalls = defaultLabelCalls
	}
	return labeller, err
}

func printEffort(cmd *cobra.Command, e labelling.Effort) {
	warn(cmd, e.Warnings...)
	u := e.Usage
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s (%d new), %d tokens in, %d out, cost %s\n", safetext.Line(u.Name), plural.Count(u.Calls, "call"), e.Bought, u.InputTokens, u.OutputTokens, money(u.Cost))
}
