package inputs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/traces"
)

func (in *Inputs) addTasks(path string, seed int64) error {
	found, err := in.loadTasks(path, seed)
	if err != nil {
		return err
	}
	for _, t := range found {
		if other := in.tasks[t.ID]; other != nil {
			return fmt.Errorf("%s and %s both have the id %q, which is the name of their folder", other.File, t.File, t.ID)
		}
		in.tasks[t.ID] = t
		in.files = append(in.files, inputFile{path: t.File, builtin: fmt.Appendf(nil, "%q %x %q %v", t.ID, t.Digests.Whole, t.Tags, t.Solution)})
	}
	return nil
}

func (in *Inputs) loadTasks(path string, seed int64) ([]*task.Task, error) {
	name, isBuiltin := strings.CutPrefix(path, BuiltinPrefix)
	if path == "" {
		return nil, errors.New("an entry of `tasks` is empty")
	} else if !isBuiltin {
		return task.Load(path)
	}
	builtin, err := in.builtin(name, seed)
	if err != nil {
		return nil, err
	} else if builtin.Tasks == nil {
		return nil, fmt.Errorf("%s has no tasks", path)
	}
	return builtin.Tasks, nil
}

func (in *Inputs) checkSlips() (err error) {
	var ids []string
	for _, rule := range in.Rules.All() {
		ids = append(ids, rule.ID)
	}
	slices.Sort(ids)
	for _, t := range in.Tasks() {
		err = errors.Join(err, t.CheckSlips(ids))
	}
	return err
}

// Tasks lists the task folders that are kept, by id.
func (in *Inputs) Tasks() (kept []*task.Task) {
	for _, id := range slices.Sorted(maps.Keys(in.tasks)) {
		if in.Keeps(id) {
			kept = append(kept, in.tasks[id])
		}
	}
	return kept
}

// RulesFor lists the rules that an episode of a task may meet.
func (in *Inputs) RulesFor(t *task.Task) []*opportunity.Rule {
	return in.Rules.For(&traces.Trace{Task: t.ID})
}

// noteTasks keeps a rule from being reported as matching nothing, where it is for the episodes to tell.
func (in *Inputs) noteTasks(c *Census) {
	for _, t := range in.tasks {
		for _, rule := range in.RulesFor(t) {
			c.matched[rule.ID]++
		}
	}
}
