// Package plan is the first pass over the traces. It counts the trials and their calls, and finds the mistakes that depend on the traces.
package plan

import (
	"fmt"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// Plan is what a run would do. Calls that depend on replies are counted as if every one were needed.
type Plan struct {
	Traces int `json:"traces"`
	Tasks  int `json:"tasks"`
	// Episodes counts the plays of task folders. Their opportunities and trials are known only once they are played.
	Episodes      int `json:"episodes,omitempty"`
	Opportunities int `json:"opportunities"`
	Trials        int `json:"trials"`
	store.Spending
	// Submitted is how many calls are in batch jobs that have not been collected. Calls counts them too.
	Submitted int `json:"submitted,omitempty"`
	// Models has a row for each model, and then one for the judge.
	Models []ModelPlan `json:"models"`
	// Loads has what the episodes still to be played come to, by model and by their task's tag load.
	Loads []LoadPlan `json:"loads,omitempty"`
	// WhyNew counts the calls to be made in an existing run folder, by the reason that it lacks them.
	WhyNew map[string]int `json:"why_new,omitempty"`
	// NotApplicable counts the opportunities that have no trials under a condition or overlay.
	NotApplicable map[string]int `json:"not_applicable,omitempty"`
	// Programs lists the hooks, and the tasks' own commands, that a run would start.
	Programs []string `json:"programs,omitempty"`
	Warnings []string `json:"warnings"`
}

// LoadPlan is one model's episodes at one load.
type LoadPlan struct {
	Model    string `json:"model"`
	Load     string `json:"load"`
	Episodes int    `json:"episodes"`
	store.Spending
}

// ModelPlan is one model's part of a plan.
type ModelPlan struct {
	Model     string `json:"model"`
	Judge     bool   `json:"judge,omitempty"`
	Simulated bool   `json:"simulated,omitempty"`
	Trials    int    `json:"trials"`
	store.Spending
	// Address is where its requests go.
	Address string `json:"address,omitempty"`
	// Tokenizer counted the input tokens. If it is empty, they are estimated from the length of the text.
	Tokenizer string `json:"tokenizer,omitempty"`
	// PriceListed is the date of the built-in table, if the price is from there.
	PriceListed string `json:"price_listed,omitempty"`

	overlong int
}

func newModelPlan(e *store.Model) *ModelPlan {
	row := &ModelPlan{Model: e.Name, Judge: e.Judge, Simulated: e.Simulated(), Spending: e.NoSpending(), Address: e.Address(), Tokenizer: e.Tokenizer}
	if e.Price != nil {
		row.PriceListed = e.Price.Listed
	}
	return row
}

// warnings are what the built-in table has against the calls.
func (row *ModelPlan) warnings(e *store.Model) (warnings []string) {
	if last := e.Listed.Retires; row.Calls > 0 && last != "" && last < time.Now().Format(time.DateOnly) {
		warnings = append(warnings, fmt.Sprintf("%s is listed as retired since %s", e.Model, last))
	}
	if row.overlong > 0 {
		warnings = append(warnings, fmt.Sprintf("%s of %s may not fit its listed window of %d tokens, which would leave them null",
			plural.Count(row.overlong, "call"), e.Name, e.Listed.Window))
	}
	return warnings
}

// NoteSubmitted counts the calls in a run folder's open batch jobs.
func (p *Plan) NoteSubmitted(path string, saved *journal.Journal) error {
	ledger, err := folder.ReadLedger(path, saved)
	if err == nil {
		p.Submitted, _ = ledger.Owed()
	}
	return err
}
