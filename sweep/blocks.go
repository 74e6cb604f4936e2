package sweep

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// block is one sample of one opportunity, under every model, condition, overlay and protocol.
// A capped run buys whole blocks, so that whatever it has can be compared in pairs.
type block struct {
	blockKey
	task string
	// calls and cost are the most that the block can still take.
	calls int
	cost  float64
	seen  callSet
	turn  int
}

type blockKey struct {
	opportunity string
	sample      int
}

// blockSet is nil for every block.
type blockSet map[blockKey]bool

func (s blockSet) has(t *trial) bool { return s == nil || s[blockKey{t.ID.Opportunity, t.ID.Sample}] }

type blocks struct {
	all []*block
	// current is where the blocks of the opportunity being surveyed begin.
	current int
}

// of returns nil if the run is not capped.
func (bs *blocks) of(t *trial) *block {
	if bs == nil {
		return nil
	}
	if len(bs.all) > 0 && bs.all[bs.current].opportunity != t.ID.Opportunity {
		for ; bs.current < len(bs.all); bs.current++ {
			bs.all[bs.current].seen = nil
		}
	}
	if bs.current+t.ID.Sample == len(bs.all) {
		bs.all = append(bs.all, &block{blockKey: blockKey{t.ID.Opportunity, t.ID.Sample}, task: t.Opportunity.Trace.Task, seen: callSet{}})
	}
	return bs.all[bs.current+t.ID.Sample]
}

// add counts a request, and further calls like it.
func (b *block) add(r request, further int) {
	if b == nil {
		return
	}
	calls := further
	if b.seen.add(r.id) {
		calls++
	}
	b.calls += calls
	b.cost += float64(calls) * r.entry.chargeFor(r.entry.ceiling(r.call))
}

// spread deals the blocks out to the tasks in turn. Within a task the order is drawn from the seed,
// since its first steps alone would not be a fair sample.
func (bs *blocks) spread(j *job) {
	draws, ranks := map[string]uint64{}, map[string]uint64{}
	for _, b := range bs.all {
		draws[b.opportunity], ranks[b.task] = seeded.Rand(j.suite.Seed, "block", b.opportunity).Uint64(), j.taskRank(b.task)
	}
	slices.SortFunc(bs.all, func(a, b *block) int {
		return cmp.Or(cmp.Compare(a.sample, b.sample), cmp.Compare(draws[a.opportunity], draws[b.opportunity]))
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

// take removes the next blocks that fit the budget. It never skips a block for a cheaper one, which
// would favour short contexts.
func (bs *blocks) take(budget scheduler.Budget) blockSet {
	taken := blockSet{}
	for len(bs.all) > 0 {
		b := bs.all[0]
		if b.calls > 0 {
			if !budget.Reserve(b.calls, b.cost) {
				break
			}
			taken[b.blockKey] = true
		}
		bs.all = bs.all[1:]
	}
	return taken
}
