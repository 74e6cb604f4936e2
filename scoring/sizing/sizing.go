// Package sizing says how many tasks and samples a gate needs, before they are paid for.
//
// Power is the chance that the gate passes a model which has not got worse. A rise as large as the margin passes
// at most one time in twenty, whatever the design. docs/statistics.md has the method.
package sizing

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// Wanted is the power that a design is sized for.
const Wanted = 0.8

const (
	// mostTasks is where the search for enough tasks gives up.
	mostTasks = 1_000_000
	// fewestSeen is how many tasks must have a rule for it to be sized. With fewer, other tasks may not have it at all.
	fewestSeen = 3
)

// Request says what is to be sized.
type Request struct {
	Margin float64
	// Tasks is how many the suite has. Limit, unless it is 0, and Samples are what it now takes of them.
	Tasks, Limit, Samples int
	// Calls and Cost are those of one sample of one task. Cost is nil if it is not known.
	Calls float64
	Cost  *float64
	// Budget is the most that one run may cost, or 0.
	Budget float64
}

// Design is a size of run.
type Design struct {
	Tasks   int     `json:"tasks"`
	Samples int     `json:"samples"`
	Power   float64 `json:"power"`
	// Calls and Cost are those of one run over average tasks. Cost is nil if a price is not known.
	Calls int      `json:"calls"`
	Cost  *float64 `json:"cost"`
}

// Need is what the whole gate takes, or the test of one rule.
type Need struct {
	Rule string `json:"rule,omitempty"`
	// Design is the cheapest with enough power on the suite's tasks, or else one with nearly the fewest tasks. It is nil if none would do.
	Design *Design `json:"design"`
	// TooFewTasks means that no number of samples brings the suite's tasks there, and MostPower is what they can reach.
	TooFewTasks bool    `json:"too_few_tasks"`
	MostPower   float64 `json:"most_power"`
}

// Result is a suite's size for one margin.
type Result struct {
	estimate.Preamble
	Margin float64 `json:"margin"`
	// Basis says what the variation was taken from.
	Basis Basis `json:"basis"`
	// Tasks is how many the suite has, and Present the run that it now makes.
	Tasks   int    `json:"tasks"`
	Present Design `json:"present"`
	Overall Need   `json:"overall"`
	// Choices are the tasks that the whole gate needs at each number of samples.
	Choices []Design `json:"choices"`
	Rules   []Need   `json:"rules"`
	// RareRules count in too few tasks to be sized.
	RareRules []string `json:"rare_rules"`
	Budget    float64  `json:"budget,omitempty"`
	// Affordable is the design with the most power within the budget. It is nil without one, or if too few tasks fit.
	Affordable *Design `json:"affordable,omitempty"`
}

// Size takes one pilot or two. A pilot whose rows have no verdicts gives only the suite's shape, and the rest is assumed.
func Size(pilots []*scoring.Table, r Request) (*Result, error) {
	if !(r.Margin > 0 && r.Margin < 1) {
		return nil, mistake.New("the margin is %v, but must be above 0 and below 1, such as 0.05 for five points", r.Margin)
	}
	if r.Budget > 0 && r.Cost == nil {
		return nil, mistake.New("a budget needs a `price` for every model")
	}
	p, err := study(pilots)
	if err != nil {
		return nil, err
	}
	s := sizer{Request: r, samples: []int{1, 2, 3, 5, 10, 20, 50}}
	if p.ownTraces {
		s.samples = []int{r.Samples}
	}
	result := &Result{
		Preamble: p.preamble, Margin: r.Margin, Basis: p.basis, Budget: r.Budget, Rules: []Need{}, RareRules: []string{},
		Present: s.design(p.gate, min(r.Tasks, cmp.Or(r.Limit, r.Tasks)), r.Samples), Tasks: r.Tasks, Affordable: s.affordable(p.gate),
	}
	result.Overall, result.Choices = s.need(p.gate)
	for _, rule := range slices.Sorted(maps.Keys(p.rules)) {
		if slices.ContainsFunc(p.rules[rule], func(t *test) bool { return math.Round(t.reach*float64(p.tasks)) < fewestSeen }) {
			result.RareRules = append(result.RareRules, rule)
			continue
		}
		need, _ := s.need(p.rules[rule])
		need.Rule = rule
		result.Rules = append(result.Rules, need)
	}
	return result, nil
}

type sizer struct {
	Request
	samples []int
}

// design takes the tests to be independent, and all of them must pass.
func (s sizer) design(tests []*test, tasks, samples int) Design {
	size := float64(tasks * samples)
	d := Design{Tasks: tasks, Samples: samples, Power: 1, Calls: int(math.Ceil(size * s.Calls))}
	if s.Cost != nil {
		d.Cost = new(size * *s.Cost)
	}
	for _, t := range tests {
		d.Power *= t.power(tasks, samples, s.Margin)
	}
	return d
}

func (s sizer) need(tests []*test) (n Need, choices []Design) {
	choices = []Design{}
	for _, samples := range s.samples {
		n.MostPower = max(n.MostPower, s.design(tests, s.Tasks, samples).Power)
		tasks := sort.Search(mostTasks, func(tasks int) bool { return s.design(tests, tasks, samples).Power >= Wanted })
		// Samples that save hardly any task are no choice.
		if last := len(choices) - 1; tasks < mostTasks && (last < 0 || float64(tasks) < 0.9*float64(choices[last].Tasks) || tasks <= s.Tasks && choices[last].Tasks > s.Tasks) {
			choices = append(choices, s.design(tests, tasks, samples))
		}
	}
	within := slices.DeleteFunc(slices.Clone(choices), func(d Design) bool { return d.Tasks > s.Tasks })
	if n.TooFewTasks = len(within) == 0; !n.TooFewTasks {
		n.Design = new(slices.MinFunc(within, func(a, b Design) int { return a.Tasks*a.Samples - b.Tasks*b.Samples }))
	} else if len(choices) > 0 {
		fewest := choices[len(choices)-1].Tasks
		n.Design = &choices[slices.IndexFunc(choices, func(d Design) bool { return 2*d.Tasks <= 3*fewest })]
	}
	return n, choices
}

// affordable spends no more for under a point of power.
func (s sizer) affordable(tests []*test) (best *Design) {
	if s.Budget == 0 {
		return nil
	}
	for _, samples := range s.samples {
		tasks := int(min(float64(s.Tasks), s.Budget/(float64(samples)**s.Cost)))
		if d := s.design(tests, tasks, samples); tasks >= query.EnoughTasks && (best == nil || d.Power > best.Power+0.01) {
			best = &d
		}
	}
	return best
}
