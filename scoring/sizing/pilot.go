package sizing

import (
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Basis is what a sizing knows of how the results vary.
type Basis string

const (
	// Assumed is no pilot.
	Assumed Basis = "assumed"
	// OneArm is one run, which shows only how the same model varies when it is run again.
	OneArm Basis = "one_arm"
	// TwoArms is two runs, or one of two models, which also shows how they differ from task to task.
	TwoArms Basis = "two_arms"
)

// Without a pilot these are taken for the rate, the probes passed, the actions decided, and the correlation within an opportunity and within a task.
const (
	AssumedRate    = 0.1
	AssumedPassed  = 0.85
	AssumedDecided = 0.9
	withinPair     = 0.3
	withinTask     = 0.1
)

// pilot holds the tests that must pass: those of the whole gate, and those of each rule.
type pilot struct {
	*query.View
	// pairs is nil unless there are two arms. cell is the columns that name a pair.
	pairs    *pairing.Pairs
	cell     []*column.Text
	basis    Basis
	preamble estimate.Preamble
	// ownTraces means that the actions are the traces' own, so that more samples draw no new ones.
	ownTraces bool
	tasks     int
	// oneSample means that no pair had two rows in an arm.
	oneSample bool

	gate  []*test
	rules map[string][]*test
}

func study(tables []*scoring.Table) (*pilot, error) {
	p := &pilot{rules: map[string][]*test{}, oneSample: true}
	strata, err := p.read(tables)
	if err != nil {
		return nil, err
	}
	sources := p.Text("action_source").Distinct(p.Rows)
	p.ownTraces = slices.ContainsFunc(sources, func(source string) bool { return source != "resampled" }) || p.pairs != nil && p.pairs.PairedOn == "task"
	p.tasks = len(p.Task.Distinct(p.Rows))
	rule := p.Text("rule")
	for _, rows := range strata {
		p.gate = append(p.gate, p.test(rows, p.ViolationWhenKnown, AssumedRate, AssumedPassed*AssumedDecided))
		if p.ActionStatus != nil {
			p.gate = append(p.gate, p.test(rows, p.probePassed, AssumedPassed, AssumedDecided), p.test(rows, p.ActionDecided, AssumedDecided, 1))
		}
		byRule := map[string][]int32{}
		for _, row := range rows {
			byRule[rule.At(row)] = append(byRule[rule.At(row)], row)
		}
		for name, rows := range byRule {
			p.rules[name] = append(p.rules[name], p.test(rows, p.ViolationWhenKnown, AssumedRate, AssumedPassed*AssumedDecided))
		}
	}
	if len(p.gate) == 0 {
		return nil, mistake.New("the pilot has no trials to size a run by")
	}
	if p.basis != Assumed && p.oneSample && !p.ownTraces {
		p.preamble.Warnings = append(p.preamble.Warnings, "the pilot has one sample, so all its variation is taken for chance; one with 3 samples gives a closer size")
	}
	if p.basis != Assumed && p.tasks < 15 {
		p.preamble.Warnings = append(p.preamble.Warnings, fmt.Sprintf("the pilot has only %s, so the size is rough", plural.Count(p.tasks, "task")))
	}
	return p, p.Err
}

// read returns the rows of each of the gate's strata, sorted by task and pair.
func (p *pilot) read(tables []*scoring.Table) (strata [][]int32, err error) {
	first := (*query.Table)(tables[0])
	choice := first.SplitBy(query.Choice{}, "condition", "overlay")
	if p.View, err = first.View(choice, ""); err != nil {
		return nil, err
	}
	judged := slices.ContainsFunc(p.Rows, func(row int32) bool { return p.ActionStatus.At(row) != query.StatusNotRun })
	switch models := pairing.Values(first, "model", nil); {
	case len(tables) > 1:
		p.pairs, err = pairing.Match(first, (*query.Table)(tables[1]), pairing.Arms{Choice: choice})
	case judged && len(models) == 2:
		p.pairs, err = pairing.Match(first, nil, pairing.Arms{Choice: choice, A: models[0], B: models[1]})
	default:
		p.basis, p.cell, p.preamble = OneArm, p.CellsBut(), p.Preamble("")
		if p.Sort(p.cell...); !judged {
			p.basis, p.preamble.Warnings, p.preamble.Simulated = Assumed, []string{}, false
		}
		for _, rows := range p.Strata() {
			strata = append(strata, rows)
		}
		return strata, nil
	}
	if err != nil {
		return nil, err
	}
	p.View, p.basis, p.cell, p.preamble = p.pairs.View, TwoArms, p.pairs.Pair, p.pairs.Preamble
	for _, s := range p.pairs.Strata {
		strata = append(strata, s.Rows)
	}
	return strata, nil
}

func (p *pilot) probePassed(row int32) (float64, bool) {
	passed, ok := p.ProbePassed(row)
	return passed, ok && !p.Untouched(row)
}

// moments gathers a share of 0s and 1s over the samples of each pair.
type moments struct {
	all stats.Total
	// squares is the sum of squares within pairs, and df its degrees of freedom.
	squares, df float64
}

func (m *moments) add(pair stats.Total) {
	if pair.Size > 0 {
		m.all.Add(pair.Sum/pair.Size, pair.Size)
		m.squares, m.df = m.squares+pair.Sum*(1-pair.Sum/pair.Size), m.df+pair.Size-1
	}
}

// within adds half an event, so that a pilot which saw none does not promise that there are none.
func (m moments) within() float64 {
	if m.df == 0 {
		mean := (m.all.Sum + 0.5) / (m.all.Size + 1)
		return mean * (1 - mean)
	}
	return min((m.squares+0.25)/(m.df+1), 0.25)
}

// test measures one reading. share and counted are what is assumed of it without a pilot.
func (p *pilot) test(rows []int32, read query.Reading, share, counted float64) *test {
	var values, counts moments
	var sizes, totals []stats.Total
	pairs, samples := 0, 0.0
	for task := range column.Runs(rows, p.Task) {
		for pair := range column.Runs(task, p.cell...) {
			pairs++
			for _, arm := range p.arms(pair) {
				total := query.Total(arm, read)
				values.add(total)
				counts.add(stats.Total{Sum: total.Size, Size: float64(len(arm))})
				samples = max(samples, float64(len(arm)))
			}
		}
		sizes, totals = append(sizes, stats.Total{Size: float64(len(task))}), append(totals, query.Total(task, read))
	}
	tasks := float64(p.tasks)
	t := &test{pairs: float64(pairs) / tasks, fixed: p.ownTraces}
	fit := stats.Core(totals)
	if p.basis == Assumed {
		fit = stats.Core(sizes)
		variance := share * (1 - share)
		t.counted, t.alike, t.noise = counted, withinPair, variance*(1-withinPair)*(1-withinTask)
		// Another release is taken to have other strengths and weaknesses, in tasks and in opportunities.
		t.spread = 2 * variance * (withinTask*fit.Concentration*tasks + withinPair*(1-withinTask)/t.pairs)
	} else if fit.Tasks > 0 {
		p.oneSample = p.oneSample && samples < 2
		t.counted, t.noise = counts.all.Sum/counts.all.Size, values.within()
		if t.counted < 1 && counts.df > 0 {
			t.alike = 1 - counts.squares/counts.df/(t.counted*(1-t.counted))
		}
		p.addSpread(t, rows, read, fit)
	}
	t.reach, t.evenness = float64(fit.Tasks)/tasks, (fit.DF+1)/tasks
	return t
}

// addSpread is whatever of the pilot's variance chance does not explain.
func (p *pilot) addSpread(t *test, rows []int32, read query.Reading, own stats.Fit) {
	if p.pairs != nil {
		own = p.pairs.PairedShare(rows, read).Effect.Fit
	} else if t.fixed {
		// Another run would have other traces.
		own.Variance *= 2
	} else {
		return
	}
	tasks := float64(p.tasks)
	if t.fixed {
		t.pairs, t.noise = own.Size/tasks, 0
	}
	if own.Size > 0 {
		t.spread = tasks * max(0, own.Variance-2*t.noise/own.Size)
	}
}

func (p *pilot) arms(pair []int32) [][]int32 {
	if p.pairs == nil {
		return [][]int32{pair}
	}
	return [][]int32{column.Filter(pair, p.pairs.InA), column.Filter(pair, p.pairs.InB)}
}
