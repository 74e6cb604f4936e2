package actions

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// observe puts what a call really changed in the place of what it seemed to. The commands inside a script stay unseen.
func (c *Call) observe(ran traces.Call) {
	if ran.Changes == nil {
		return
	}
	writes := make([]shell.Write, len(ran.Changes))
	for i, change := range ran.Changes {
		writes[i] = c.Observe(change.Path, change.Deletes, shell.Edit{Adds: change.Added, Drops: change.Dropped, Known: true})
		writes[i].MovedFrom, writes[i].Arrival = change.MovedFrom, shell.Edit{Adds: change.Arrived, Drops: change.Displaced, Known: true}
	}
	c.Commands = c.Settled(ran.Succeeded, writes)
	slices.SortStableFunc(writes, func(a, b shell.Write) int { return a.By - b.By })
	c.Writes, c.Unseen.Writes, c.BrokenWrites, c.editsOpenFile, c.observed = writes, nil, nil, false, true
}

// AsAsked returns an action without what hooks made of its calls. Rules read earlier steps as they ran, but judge the model on what it asked for.
func AsAsked(action *traces.Message) *traces.Message {
	if action == nil || !slices.ContainsFunc(action.Calls, func(c traces.Call) bool { return c.Rewritten != "" }) {
		return action
	}
	asked := action.Clone()
	asked.Calls = slices.Clone(asked.Calls)
	for i := range asked.Calls {
		if call := &asked.Calls[i]; call.Rewritten != "" {
			call.Rewritten, call.Changes = "", nil
		}
	}
	return asked
}
