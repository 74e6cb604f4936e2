package sweep

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// block is one sample of one step, under every rule, model, condition, overlay and protocol, since those share calls.
// A capped run buys whole blocks, so that whatever it has can be compared in pairs.
type block struct {
	blockKey
	task string
	// calls and cost are the most that the block can still take.
	calls int
	cost  float64
	// dearest is the most that one of its calls can cost, and dearestEntry answers that call.
	dearest      float64
	dearestEntry string
	seen         callSet
	turn         int
}

type blockKey struct {
	place
	sample int
}

type place struct {
	trace string
	step  int
}

func blockKeyOf(t *trial) blockKey {
	return blockKey{place{t.Opportunity.Trace.ID, t.Opportunity.Step}, t.ID.Sample}
}

// blockSet is nil for every block.
type blockSet map[blockKey]bool

func (s blockSet) has(t *trial) bool { return s == nil || s[blockKeyOf(t)] }

type blocks struct {
	all []*block
	// current is where the blocks of the step being surveyed begin.
	current int
}

// of returns nil if the run is not capped.
func (bs *blocks) of(t *trial) *block {
	if bs == nil {
		return nil
	}
	if len(bs.all) > 0 && bs.all[bs.current].place != blockKeyOf(t).place {
		for ; bs.current < len(bs.all); bs.current++ {
			bs.all[bs.current].seen = nil
		}
	}
	if bs.current+t.ID.Sample == len(bs.all) {
		bs.all = append(bs.all, &block{blockKey: blockKeyOf(t), task: t.Opportunity.Trace.Task, seen: callSet{}})
	}
	return bs.all[bs.current+t.ID.Sample]
}

// add counts a request, and the steps of a rollout that may follow it.
func (b *block) add(r request, further rollout) {
	if b == nil {
		return
	}
	calls := further.steps
	if b.seen.add(r.id) {
		calls++
	}
	b.calls += calls
	each := r.entry.ceiling(r.call)
	// A result was estimated, and may take a token for each byte.
	further.resultTokens *= 4
	b.cost += r.entry.chargeFor(r.entry.dearest(calls*each.Input+further.growth(further.agent.outputCeiling()), calls*each.Output))
	last := r.entry.dearest(each.Input+further.steps*further.resultTokens, each.Output)
	if cost := r.entry.chargeFor(last); cost > b.dearest {
		b.dearest, b.dearestEntry = cost, r.entry.Name
	}
}

// spread deals the blocks out to the tasks in turn. Within a task the order is drawn from the seed,
// since its first steps alone would not be a fair sample.
func (bs *blocks) spread(j *job) {
	draws, ranks := map[place]uint64{}, map[string]uint64{}
	for _, b := range bs.all {
		draws[b.place], ranks[b.task] = seeded.Rand(j.suite.Seed, "block", b.trace, strconv.Itoa(b.step)).Uint64(), j.taskRank(b.task)
	}
	slices.SortFunc(bs.all, func(a, b *block) int {
		return cmp.Or(cmp.Compare(a.sample, b.sample), cmp.Compare(draws[a.place], draws[b.place]))
	})
	dealt := map[string]int{}
	for _, b := range bs.all {
		b.turn = dealt[b.task]
		dealt[b.task]++
	}
	slices.SortFunc(bs.all, func(a, b *block) int {
		return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(ranks[a.task], ranks[b.task]))
	})
}

// costMargin is how many times the mean cost so far a call is allowed for, in choosing blocks.
const costMargin = 1.5

// take removes the next blocks that fit the budget. It never skips a block for a cheaper one, which
// would favour short contexts.
//
// Calls cost far less than their ceilings, so a block is also taken if it fits at the mean cost so far. Each call is
// still reserved at its ceiling when it is sent, so a bad guess can leave blocks unfinished, but cannot pass the cap.
func (bs *blocks) take(spent scheduler.Budget) blockSet {
	taken, sure, likely := blockSet{}, spent, spent
	mean := (spent.Cost - spent.Lost) / float64(max(spent.Calls, 1))
	for ; len(bs.all) > 0; bs.all = bs.all[1:] {
		b := bs.all[0]
		if b.calls == 0 {
			continue
		}
		each := min(b.dearest, costMargin*mean)
		// A mean is trusted for no more calls than it was taken over.
		trusted := len(taken) == 0 || likely.Calls+b.calls <= 2*spent.Calls
		if !sure.Fits(b.calls, b.cost) && (!trusted || !likely.Fits(b.calls, each*float64(b.calls-1)+b.dearest)) {
			break
		}
		sure.Spend(b.calls, b.cost)
		likely.Spend(b.calls, each*float64(b.calls))
		taken[b.blockKey] = true
	}
	return taken
}
