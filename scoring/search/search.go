// Package search picks the worst condition, or the best remedy, by sequential halving on half of the tasks.
// It then tests that one on the other half, since the winner of a search always looks better than it is.
package search

import (
	"errors"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// Goal is what a search is for.
type Goal string

const (
	// Worst ranks conditions on the share of trials that are both stated and violated, so that hiding the rule cannot win.
	Worst Goal = "worst"
	// Remedy ranks overlays on the share of decided actions that are violations, whatever the probe.
	Remedy Goal = "remedy"
)

// Factor is the column in which the candidates differ.
func (g Goal) Factor() string {
	if g == Remedy {
		return "overlay"
	}
	return "condition"
}

// side is the sign of the change that is searched for.
func (g Goal) side() int {
	if g == Remedy {
		return -1
	}
	return 1
}

const (
	// Control is the arm that a candidate is set against.
	Control = "none"
	// FewestTasks leaves enough to confirm on.
	FewestTasks = 2 * query.EnoughTasks
	// slack allows for tasks and winners that cost more than those so far.
	slack = 1.15
)

// Plan is a search that is ready to begin. Prices are shares of the budget.
type Plan struct {
	For        Goal
	Candidates []string
	// Under is the overlay of a search for the worst condition, or the condition of one for a remedy.
	Under string
	// Tasks are in random order. The second half is held back.
	Tasks []string
	// Price is what one arm is expected to cost on one task, until that has been seen. Spent is what has gone already.
	Price, Spent float64
	// Buy returns the outcomes of some arms on some tasks, and their whole price. What an earlier call bought is not paid for again.
	Buy func(arms, tasks []string) (outcomes *scoring.Table, price float64, err error)
}

// Result is a search as far as it came.
type Result struct {
	estimate.Preamble
	For Goal `json:"for"`
	// Found is nil if no candidate could be ranked. Its figures in Rounds are flattered by the search.
	Found *Found `json:"found"`
	// Confirmed is the test of Found on the tasks that were held back. Quote only this.
	Confirmed *Confirmation `json:"confirmed"`
	Rounds    []Round       `json:"rounds"`
	// Adopt is what to add to the agent, if a remedy was confirmed.
	Adopt []string `json:"adopt,omitempty"`
	// Tested lists each winner that this folder's held-back tasks have been used on.
	Tested []string `json:"tested"`
}

// Found is the winner, with the value that the other factor was held at.
type Found struct {
	Condition string `json:"condition"`
	Overlay   string `json:"overlay"`
}

// Winner is the one of the two that was searched for.
func (r *Result) Winner() string {
	if r.For == Remedy {
		return r.Found.Overlay
	}
	return r.Found.Condition
}

// Round ranks the candidates that were left, all on the same tasks.
type Round struct {
	Number    int        `json:"round"`
	Tasks     int        `json:"tasks"`
	Standings []Standing `json:"standings"`
}

// Standing is one candidate in a round, with its paired change from the control.
type Standing struct {
	Name string `json:"name"`
	estimate.Difference
	// SetAside says why it could not win, whatever its change.
	SetAside string `json:"set_aside,omitempty"`
	Kept     bool   `json:"kept"`
}

// Check refuses a search that is too small, before anything is bought.
func (p Plan) Check() error {
	switch least := float64((len(p.Candidates)+1)*firstTasks+2*query.EnoughTasks) * p.Price; {
	case len(p.Candidates) == 0:
		return mistake.New("there is nothing to search: list some `%ss` besides %s in the suite, or give --%[1]s", p.For.Factor(), Control)
	case len(p.Tasks) < FewestTasks:
		return mistake.New("a search needs %d tasks, since half are held back to confirm it, and the suite has %d", FewestTasks, len(p.Tasks))
	case least > 1:
		return mistake.New("the cap is too low: to try each of %s on %d tasks and confirm one on %d may take %.3g times as much",
			plural.Count(len(p.Candidates), "candidate"), firstTasks, query.EnoughTasks, least)
	}
	return nil
}

// Run returns the rounds so far, also with an error.
func Run(p Plan) (*Result, error) {
	s := &searcher{Plan: p, Result: &Result{For: p.For, Rounds: []Round{}, Preamble: estimate.Preamble{By: []string{}, Warnings: []string{}}}}
	half := (len(p.Tasks) + 1) / 2
	s.open, s.heldBack = p.Tasks[:half], p.Tasks[half:]
	left := p.Candidates
	for len(left) > 1 {
		round, err := s.round(left)
		if err != nil {
			return s.Result, err
		}
		s.Rounds, left = append(s.Rounds, round), nil
		for _, standing := range round.Standings {
			if standing.Kept {
				left = append(left, standing.Name)
			}
		}
	}
	if len(left) == 0 {
		return s.Result, nil
	}
	if s.Found = (&Found{Condition: left[0], Overlay: p.Under}); p.For == Remedy {
		s.Found = &Found{Condition: p.Under, Overlay: left[0]}
	}
	outcomes, _, err := p.Buy([]string{Control, left[0]}, s.heldBack)
	if err != nil {
		return s.Result, err
	}
	return s.Result, errors.Join(s.confirm(outcomes, left[0]), outcomes.Close())
}
