package search

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// firstTasks is how many tasks are bought to learn the price by.
const firstTasks = 2

type searcher struct {
	Plan
	*Result
	open, heldBack []string
	// bought is how many of the open tasks the candidates that are left have had.
	bought int
}

// round buys as many tasks as the budget gives it, in growing steps since each corrects the price, and keeps the better half.
func (s *searcher) round(left []string) (Round, error) {
	arms := s.arms(left)
	for {
		tasks := max(s.bought, min(s.affordable(len(left)), 4*s.bought), firstTasks)
		outcomes, price, err := s.Buy(arms, s.open[:tasks])
		if err != nil {
			return Round{}, err
		}
		if price > 0 {
			s.Price = price / float64(len(arms)*tasks)
		}
		s.Spent, s.bought = s.Spent+s.Price*float64(len(arms)*(tasks-s.bought)), tasks
		if wanted := s.affordable(len(left)); 10*wanted <= 11*tasks && (wanted < len(s.open) || tasks == wanted) {
			standings, err := s.rank(outcomes, left)
			return Round{Number: len(s.Rounds) + 1, Tasks: tasks, Standings: standings}, errors.Join(err, outcomes.Close())
		}
		if err := outcomes.Close(); err != nil {
			return Round{}, err
		}
	}
}

// affordable is the most tasks for this round that leave twice as many for each later one, and enough for the confirmation.
// That is given up to half of the budget.
func (s *searcher) affordable(candidates int) int {
	price := slack * s.Price
	room := 1 - s.Spent - min(0.5, slack*price*float64(2*len(s.heldBack)))
	return sort.Search(len(s.open), func(fewer int) bool {
		cost, had := 0, s.bought
		for left, tasks := candidates, fewer+1; left > 1; left, tasks = (left+1)/2, min(2*tasks, len(s.open)) {
			cost, had = cost+len(s.arms(make([]string, left)))*max(tasks-had, 0), max(had, tasks)
		}
		return float64(cost)*price > room
	})
}

// rank keeps the suite's order among equals.
func (s *searcher) rank(outcomes *scoring.Table, candidates []string) (standings []Standing, err error) {
	table, factor := (*query.Table)(outcomes), s.Plan.For.Factor()
	v, err := table.View(s.choice(), factor)
	if err != nil {
		return nil, err
	}
	s.Simulated = v.Simulated(v.Rows)
	arm, most := v.Text(factor), 0
	v.Sort(arm, v.Task)
	var rows []int32
	for group, stratum := range v.Strata() {
		if stratum = column.Filter(stratum, func(row int32) bool { return arm.At(row) != Control }); s.holds(group) && len(stratum) > len(rows) {
			rows = stratum
		}
	}
	for _, name := range candidates {
		own := column.Filter(rows, func(row int32) bool { return arm.At(row) == name })
		standing := Standing{Name: name, Share: v.Share(own, s.reading(v))}
		if s.Plan.For == Remedy && len(own) > 0 {
			c, err := s.compare(table, name)
			if err != nil {
				return nil, err
			}
			standing.SetAside = c.harm()
		}
		standings, most = append(standings, standing), max(most, standing.Tasks)
	}
	for i, standing := range standings {
		if standing.SetAside == "" && (standing.Tasks == 0 || standing.Tasks < min(query.EnoughTasks, most/2)) {
			standings[i].SetAside = "too few of its trials count"
		}
	}
	slices.SortStableFunc(standings, func(a, b Standing) int { return cmp.Compare(s.merit(b), s.merit(a)) })
	for i := range (len(standings) + 1) / 2 {
		standings[i].Kept = standings[i].SetAside == ""
	}
	return standings, v.Err
}

func (s *searcher) merit(standing Standing) float64 {
	switch {
	case standing.SetAside != "":
		return math.Inf(-1)
	case s.Plan.For == Remedy:
		return -*standing.Rate
	}
	return *standing.Rate
}

// reading has no value where the outcome is not known, so that errors and unseen actions count for neither side.
func (s *searcher) reading(v *query.View) query.Reading {
	if s.Plan.For == Remedy {
		return v.Violation
	}
	return func(row int32) (float64, bool) {
		return stats.Indicator(v.Usable(row) && v.Violated.At(row) == "1"), !v.Missing(row) && !v.Unseen(row)
	}
}

func (s *searcher) otherFactor() string {
	if s.Plan.For == Remedy {
		return Worst.Factor()
	}
	return Remedy.Factor()
}

func (s *searcher) choice() query.Choice { return query.Choice{By: []string{s.otherFactor()}} }

func (s *searcher) holds(group estimate.Group) bool { return group[s.otherFactor()] == s.Under }
