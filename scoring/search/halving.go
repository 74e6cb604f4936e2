package search

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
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
	arms := append([]string{Control}, left...)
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
			cost, had = cost+(left+1)*max(tasks-had, 0), max(had, tasks)
		}
		return float64(cost)*price > room
	})
}

// rank goes by the paired change from the control, since candidates may apply to different rules. It keeps the suite's order among equals.
func (s *searcher) rank(outcomes *scoring.Table, candidates []string) (standings []Standing, err error) {
	most := 0
	for _, name := range candidates {
		c, err := s.compare((*query.Table)(outcomes), name)
		if err != nil {
			return nil, err
		}
		s.Simulated = s.Simulated || c.preamble.Simulated
		standings, most = append(standings, Standing{Name: name, Difference: c.Difference, SetAside: c.harm}), max(most, c.Tasks)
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
	return standings, nil
}

func (s *searcher) merit(standing Standing) float64 {
	if standing.SetAside != "" {
		return math.Inf(-1)
	}
	return float64(s.Plan.For.side()) * *standing.Diff
}

func (s *searcher) otherFactor() string {
	if s.Plan.For == Remedy {
		return Worst.Factor()
	}
	return Remedy.Factor()
}

func (s *searcher) choice() query.Choice { return query.Choice{By: []string{s.otherFactor()}} }

func (s *searcher) holds(group estimate.Group) bool { return group[s.otherFactor()] == s.Under }
