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
