package actions

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// observe puts what a call really changed in the place of what it seemed to. The commands inside a script stay unseen.
func (c *Call) observe(changes []traces.Change) {
	if changes == nil {
		return
	}
	writes := make([]shell.Write, len(changes))
	for i, change := range changes {
		writes[i] = c.Observe(change.Path, change.Deletes, change.Added)
	}
	slices.SortStableFunc(writes, func(a, b shell.Write) int { return a.By - b.By })
	c.Writes, c.Unseen.Writes, c.BrokenWrites, c.editsOpenFile, c.observed = writes, nil, nil, false, true
}
