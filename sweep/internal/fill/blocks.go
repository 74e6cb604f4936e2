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

// queue holds the tasks that are still to be bought, in their order, so that a cap leaves fewer tasks and not holes in all of them.
type queue struct {
	tasks  []*taskBlocks
	passed int
}

// taskBlocks has the blocks that lack a reply.
type taskBlocks struct{ blocks []*block }

func countBlocks(ctx context.Context, o Order) (*queue, error) {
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
	return inTasks(all, o), err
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

// inTasks puts the tasks in seeded order. Within one the order is drawn too, since its first steps alone would not be a fair sample.
func inTasks(all []*block, o Order) *queue {
	draws, byTask := map[place]uint64{}, map[string]*taskBlocks{}
	for _, b := range all {
		draws[b.place] = seeded.Rand(o.Design.Seed, "block", b.trace, strconv.Itoa(b.step)).Uint64()
	}
	slices.SortFunc(all, func(a, b *block) int {
		return cmp.Or(cmp.Compare(a.sample, b.sample), cmp.Compare(draws[a.place], draws[b.place]))
	})
	for _, b := range all {
		t := cmp.Or(byTask[b.task], &taskBlocks{})
		if byTask[b.task] = t; b.calls > 0 {
			t.blocks = append(t.blocks, b)
		}
	}
	q := &queue{}
	for _, name := range o.Inputs.Order(maps.Keys(byTask)) {
		q.tasks = append(q.tasks, byTask[name])
	}
	return q
}

// costMargin is how many times the mean cost so far a call is allowed for, in choosing tasks.
const costMargin = 1.5

// take removes what is to be bought next: whole tasks, as far as they fit the budget. It never skips a task for a cheaper one,
// which would favour short contexts. Only the very first is begun though it may not fit, block by block, so that a small cap still shows something.
//
// Calls cost far less than their ceilings, so a task is also taken if it fits at the mean cost so far. Each call is
// still reserved at its ceiling when it is sent, so a bad guess can leave a task unfinished, but cannot pass the cap.
func (q *queue) take(spent scheduler.Budget) blockSet {
	taken, sure, likely := blockSet{}, spent, spent
	mean := (spent.Cost - spent.Lost) / float64(max(spent.Calls, 1))
	takeIfTheyFit := func(blocks ...*block) bool {
		n := needOfAll(blocks)
		each := min(n.dearest, costMargin*mean)
		// A mean is trusted for no more calls than it was taken over, and without one only for a first block.
		trusted := len(taken) == 0 && (spent.Calls > 0 || len(blocks) == 1) || likely.Calls+n.calls <= 2*spent.Calls
		if n.calls > 0 && !sure.Fits(n.calls, n.cost) && (!trusted || !likely.Fits(n.calls, each*float64(n.calls-1)+n.dearest)) {
			return false
		}
		sure.Spend(n.calls, n.cost)
		likely.Spend(n.calls, each*float64(n.calls))
		for _, b := range blocks {
			taken[b.blockKey] = true
		}
		return true
	}
	for ; len(q.tasks) > 0 && takeIfTheyFit(q.tasks[0].blocks...); q.tasks = q.tasks[1:] {
		q.passed++
	}
	if q.passed == 0 && len(q.tasks) > 0 {
		for first := q.tasks[0]; len(first.blocks) > 0 && takeIfTheyFit(first.blocks[0]); {
			first.blocks = first.blocks[1:]
		}
	}
	return taken
}

func needOfAll(blocks []*block) (n need) {
	for _, b := range blocks {
		n.add(b.need)
	}
	return n
}

// whyStopped is for when nothing more can be taken. It is a mistake if not even one call could ever fit.
func (q *queue) whyStopped(budget scheduler.Budget) (stops []error, err error) {
	if len(q.tasks) == 0 {
		return nil, nil
	}
	next, unit := needOfAll(q.tasks[0].blocks), "task"
	if q.passed == 0 {
		next, unit = q.tasks[0].blocks[0].need, "step"
	}
	if err := budget.CheckRoom(next.dearestModel, next.dearest); err != nil {
		return nil, err
	}
	capped := fmt.Errorf("%w: the folder holds %s, and the next %s may take %d more", scheduler.ErrCapped, plural.Count(budget.Calls, "call"), unit, next.calls)
	if budget.MaxCost > 0 {
		capped = fmt.Errorf("%w (%.4g spent, and up to %.4g more)", capped, budget.Cost, next.cost)
	}
	if budget.MaxCost > 0 && budget.Lost > 0 {
		capped = fmt.Errorf("%w; that counts %.4g for tries that had no reply, but may have been billed", capped, budget.Lost)
	}
	return []error{capped}, nil
}
