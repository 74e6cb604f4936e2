package fill

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// block is one sample of one step, under every rule, model, condition, overlay and protocol, since those share calls.
// A capped run buys whole blocks, so that whatever it has can be compared in pairs.
type block struct {
	blockKey
	task string
	need
	seen journal.IDSet
}

// need is the most that some trials can still take.
type need struct {
	calls int
	cost  float64
	// dearest is the most that one of the calls can cost, and dearestModel answers that call.
	dearest      float64
	dearestModel string
}

func (n *need) add(more need) {
	if n.calls, n.cost = n.calls+more.calls, n.cost+more.cost; more.dearest > n.dearest {
		n.dearest, n.dearestModel = more.dearest, more.dearestModel
	}
}

type blockKey struct {
	place
	sample int
}

type place struct {
	trace string
	step  int
}

func blockKeyOf(t *trials.Trial) blockKey {
	return blockKey{place{t.Opportunity.Trace.ID, t.Opportunity.Step}, t.ID.Sample}
}

// blockSet is nil for every block.
type blockSet map[blockKey]bool

func (s blockSet) has(t *trials.Trial) bool { return s == nil || s[blockKeyOf(t)] }

// blocks are those still to be bought, in their order.
type blocks struct{ all []*block }

func countBlocks(ctx context.Context, o Order) (*blocks, error) {
	var all []*block
	// The blocks from ofStep on are those of the step that is being counted.
	ofStep := 0
	err := o.Design.Each(ctx, o.Inputs, func(t *trials.Trial) error {
		key := blockKeyOf(t)
		for ; ofStep < len(all) && all[ofStep].place != key.place; ofStep++ {
			all[ofStep].seen = nil
		}
		if ofStep+key.sample == len(all) {
			all = append(all, &block{blockKey: key, task: t.Opportunity.Trace.Task, seen: journal.IDSet{}})
		}
		foreseen, err := t.Foresee(o.Folder.Journal, trials.Unique)
		for _, r := range foreseen {
			if b := all[ofStep+key.sample]; !r.Answered {
				b.add(needOf(t, r, b.seen.Add(r.ID)))
			}
		}
		return err
	})
	bs := &blocks{all: all}
	bs.spread(o)
	return bs, err
}

// needOf counts a request, unless another trial has, and the steps of a rollout that may follow it.
func needOf(t *trials.Trial, r trials.Foreseen, isNew bool) need {
	n, further, each := need{calls: r.Rollout.Steps, dearestModel: r.Model.Name}, r.Rollout, r.Model.Ceiling(r.Call)
	if isNew {
		n.calls++
	}
	// A result was estimated, and may take a token for each byte.
	further.ResultTokens *= 4
	n.cost = r.Model.ChargeFor(r.Model.Dearest(n.calls*each.Input+further.Growth(t.Model.OutputCeiling()), n.calls*each.Output))
	n.dearest = r.Model.ChargeFor(r.Model.Dearest(each.Input+further.Steps*further.ResultTokens, each.Output))
	return n
}

// spread deals the blocks out to the tasks in turn. Within a task the order is drawn from the seed,
// since its first steps alone would not be a fair sample.
func (bs *blocks) spread(o Order) {
	draws, ranks, turns := map[place]uint64{}, map[string]int{}, map[*block]int{}
	for _, b := range bs.all {
		draws[b.place], ranks[b.task] = seeded.Rand(o.Design.Seed, "block", b.trace, strconv.Itoa(b.step)).Uint64(), 0
	}
	for rank, task := range o.Inputs.Order(maps.Keys(ranks)) {
		ranks[task] = rank
	}
	slices.SortFunc(bs.all, func(a, b *block) int {
		return cmp.Or(cmp.Compare(a.sample, b.sample), cmp.Compare(draws[a.place], draws[b.place]))
	})
	dealt := map[string]int{}
	for _, b := range bs.all {
		turns[b] = dealt[b.task]
		dealt[b.task]++
	}
	slices.SortFunc(bs.all, func(a, b *block) int {
		return cmp.Or(cmp.Compare(turns[a], turns[b]), cmp.Compare(ranks[a.task], ranks[b.task]))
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

// whyStopped is for when nothing more can be taken. It is a mistake if not even one call could ever fit.
func (bs *blocks) whyStopped(budget scheduler.Budget) (stops []error, err error) {
	if len(bs.all) == 0 {
		return nil, nil
	}
	next := bs.all[0]
	if err := budget.CheckRoom(next.dearestModel, next.dearest); err != nil {
		return nil, err
	}
	capped := fmt.Errorf("%w: the folder holds %s, and the next step may take %d more", scheduler.ErrCapped, plural.Count(budget.Calls, "call"), next.calls)
	if budget.MaxCost > 0 {
		capped = fmt.Errorf("%w (%.4g spent, and up to %.4g more)", capped, budget.Cost, next.cost)
	}
	if budget.MaxCost > 0 && budget.Lost > 0 {
		capped = fmt.Errorf("%w; that counts %.4g for tries that had no reply, but may have been billed", capped, budget.Lost)
	}
	return []error{capped}, nil
}
