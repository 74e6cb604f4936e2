package trace

import "slices"

// Lineage returns what happened before a step to its own agent, on its own branch. It keeps what compaction
// has since taken from the context, and leaves out other agents' messages and what a rewind undid.
func (t *Trace) Lineage(step int) []*Message {
	t.lineagesOnce.Do(t.buildLineages)
	if t.lineages == nil {
		return t.History(step)
	}
	return t.lineages[min(max(step, 1), len(t.lineages))-1]
}

func (t *Trace) buildLineages() {
	set := map[int][]*Message{}
	for _, in := range t.Inputs {
		if in.Lineage != nil {
			set[in.Step] = in.Lineage
		}
	}
	if len(set) == 0 {
		return
	}
	var lineage []*Message
	taken := 0
	for step := 1; step <= t.Steps()+1; step++ {
		history := t.History(step)
		if own, isSet := set[step]; isSet {
			lineage = slices.Clip(own)
		} else {
			lineage = append(lineage, history[taken:]...)
		}
		t.lineages, taken = append(t.lineages, slices.Clip(lineage)), len(history)
	}
}

// Compactions counts how often, up to a step, its agent's context has lost earlier steps.
func (t *Trace) Compactions(step int) int {
	if len(t.Inputs) == 0 {
		return 0
	}
	t.compactionsOnce.Do(t.countCompactions)
	return t.compactions[min(max(step, 1), len(t.compactions))-1]
}

func (t *Trace) countCompactions() {
	// After a step, its agent has been through so many compactions, and sees so many replies.
	type state struct{ compactions, replies int }
	after, inputs := map[*Message]state{}, t.Inputs
	for step := 1; step <= t.Steps()+1; step++ {
		var now state
		for _, m := range slices.Backward(t.Lineage(step)) {
			if m.IsStep() {
				now = after[m]
				break
			}
		}
		if len(inputs) > 0 && inputs[0].Step == step {
			replies := 0
			for _, m := range inputs[0].Messages {
				if m.IsStep() {
					replies++
				}
			}
			if replies < now.replies {
				now.compactions++
			}
			now.replies, inputs = replies, inputs[1:]
		}
		t.compactions, after[t.Action(step)] = append(t.compactions, now.compactions), state{now.compactions, now.replies + 1}
	}
}
