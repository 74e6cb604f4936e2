package inputs

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

// Keeps reports whether a task is walked.
func (in *Inputs) Keeps(task string) bool { return in.keeps == nil || in.keeps(task) }

// Narrow leaves out, from now on, the tasks that keep refuses.
func (in *Inputs) Narrow(keep func(task string) bool) {
	before := in.keeps
	in.keeps = func(task string) bool { return (before == nil || before(task)) && keep(task) }
}

// Limit keeps the first of some tasks in seeded order, so a larger limit keeps every task of a smaller one.
func (in *Inputs) Limit(tasks map[string]bool, most int) {
	kept := map[string]bool{}
	for _, task := range in.Order(maps.Keys(tasks))[:min(len(tasks), most)] {
		kept[task] = true
	}
	in.Narrow(func(task string) bool { return kept[task] })
}

// Order ranks tasks by a draw from the seed.
func (in *Inputs) Order(tasks iter.Seq[string]) []string {
	ranks := map[string]uint64{}
	for task := range tasks {
		ranks[task] = seeded.Rand(in.spec.Seed, "task", task).Uint64()
	}
	return slices.SortedFunc(maps.Keys(ranks), func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) })
}
