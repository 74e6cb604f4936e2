package labelling

import (
	"context"
	"iter"
	"slices"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Labeller is the model that drafts rules or suggests labels, and where its work goes.
type Labeller struct {
	sweep.AskOptions
	// Out is the file to write. The replies are kept beside it, and are never bought twice.
	Out string
}

// Effort is what a Labeller's work took.
type Effort struct {
	// Usage totals the calls that the work rests on. Bought counts those that were not in the journal already.
	Usage    sweep.ModelUsage
	Bought   int
	Warnings []string
}

// ask returns answers unless it fails outright. calls must hold all that the work rests on, also those asked before.
func (l Labeller) ask(ctx context.Context, suite *sweep.Suite, calls iter.Seq2[*model.Call, error], effort *Effort) (*sweep.Answers, error) {
	l.Journal = l.Out + ".journal"
	l.Concurrency, l.Tries, l.Timeout = suite.Concurrency, suite.Tries, suite.Timeout
	answers, err := sweep.Ask(ctx, calls, l.AskOptions)
	if answers == nil {
		return nil, err
	}
	effort.Usage, effort.Bought = answers.Usage, effort.Bought+answers.Bought
	for _, warning := range answers.Warnings {
		if !slices.Contains(effort.Warnings, warning) {
			effort.Warnings = append(effort.Warnings, warning)
		}
	}
	return answers, err
}
