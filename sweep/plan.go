package sweep

import (
	"context"
	"errors"
	"slices"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/batch"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// Plan is what a run would do. Calls that depend on replies are counted as if every one were needed,
// and tokens are estimated from the length of the text.
type Plan struct {
	Traces        int `json:"traces"`
	Tasks         int `json:"tasks"`
	Opportunities int `json:"opportunities"`
	Trials        int `json:"trials"`
	Spending
	// Submitted is how many calls are in batch jobs that have not been collected. Calls counts them too.
	Submitted int `json:"submitted,omitempty"`
	// Models has a row for each model, and then one for the judge.
	Models []ModelPlan `json:"models"`
	// WhyNew counts the calls to be made in an existing run folder, by the reason that it lacks them.
	WhyNew map[string]int `json:"why_new,omitempty"`
	// NotApplicable counts the opportunities that have no trials under a condition or overlay.
	NotApplicable map[string]int `json:"not_applicable,omitempty"`
	Warnings      []string       `json:"warnings"`
}

// ModelPlan is one model's part of a plan.
type ModelPlan struct {
	Model     string `json:"model"`
	Judge     bool   `json:"judge,omitempty"`
	Simulated bool   `json:"simulated,omitempty"`
	Trials    int    `json:"trials"`
	Spending
}

// Spending counts the calls still to be made. Reused ones are in the journal already.
type Spending struct {
	Calls        int `json:"calls"`
	Reused       int `json:"reused"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Cost takes no discount for caching. It is nil if a price is not known.
	Cost *float64 `json:"cost"`
}

func (s *Spending) expect(calls int, each model.Usage) {
	s.Calls, s.InputTokens, s.OutputTokens = s.Calls+calls, s.InputTokens+calls*each.Input, s.OutputTokens+calls*each.Output
}

func (s *Spending) price(e *entry) {
	s.Cost = e.priceNow().of(model.Usage{Input: s.InputTokens, Output: s.OutputTokens})
}

// Estimate plans a run without calling a model or needing a key. If o.Out is not empty, the plan
// leaves out what that run folder has already bought. Of the other options, only Shard and Batch play a part.
func Estimate(ctx context.Context, suite *Suite, o Options) (*Plan, error) {
	j, err := prepare(suite)
	if err != nil {
		return nil, err
	}
	if err := j.follow(o); err != nil {
		return nil, err
	}
	if err := j.checkSize(ctx); err != nil {
		return nil, err
	}
	earlier, saved, err := peek(o.Out)
	if err != nil {
		return nil, err
	}
	if err := earlier.checkShard(j.shard, o.Out); err != nil {
		return nil, errors.Join(err, saved.Close())
	}
	s, err := j.survey(ctx, saved, earlier, surveyOptions{})
	if err == nil && earlier != nil {
		_, err = s.noteSubmitted(o.Out)
	}
	if err = errors.Join(err, saved.Close()); err != nil {
		return nil, err
	}
	s.plan.Warnings = slices.Concat(s.plan.Warnings, saved.Damage, j.batchWarnings(o))
	return s.plan, nil
}

func (s *survey) noteSubmitted(folder string) (*batch.Ledger, error) {
	ledger, err := readLedger(folder, s.saved)
	if err == nil {
		s.plan.Submitted, _ = ledger.Owed()
	}
	return ledger, err
}

// Check finds every mistake that Run would, but for a missing key, and holds each rule to its examples. It calls no model.
// A suite without models is checked as far as its opportunities.
func Check(ctx context.Context, suite *Suite) (*Plan, error) {
	j, err := prepareInputs(suite)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(j.rules.CheckExamples(), j.resolveModels()); err != nil {
		return nil, err
	}
	if err := j.checkSize(ctx); err != nil {
		return nil, err
	}
	s, err := j.survey(ctx, journal.Empty(), nil, surveyOptions{})
	if err != nil {
		return nil, err
	}
	return s.plan, nil
}
