package trace

import "slices"

// Lineage returns what has happened to the present agent, on the present branch. The caller must not write to it.
func (t *Draft) Lineage() []*Message { return slices.Clip(t.lineage) }

// Resume sets the lineage, as a rewind or a switch of agent does. Compaction does not.
func (t *Draft) Resume(lineage []*Message) {
	if !slices.Equal(lineage, t.lineage) {
		t.lineage, t.resumed = slices.Clip(lineage), true
	}
}

// happened puts a message at the end of the history, but not of the context.
func (t *Draft) happened(m *Message) {
	t.Messages, t.lineage = append(t.Messages, m), append(t.lineage, m)
}

// Agents follows logs that hold the model calls of several agents in one list.
type Agents struct {
	Trace *Draft

	// after holds the lineage that ends in each step.
	after  map[*Message][]*Message
	latest map[string]*Message
	last   *Message
}

// Add takes a model call. An input carries on from the last step that it repeats. One that repeats none is
// its agent's after compaction, or else a new agent's. Where the log names no agent, the system prompt does.
func (a *Agents) Add(agent string, input []*Message, output *Message) {
	t := a.Trace
	if a.after == nil {
		a.after, a.latest = map[*Message][]*Message{}, map[string]*Message{}
	}
	if agent == "" && len(input) > 0 && input[0].Role == System {
		agent = input[0].Text
	}
	if len(input) > 0 {
		a.follow(a.latest[agent], input)
	}
	t.Add(output)
	a.after[output], a.latest[agent], a.last = t.Lineage(), output, output
}

func (a *Agents) follow(ownLatest *Message, input []*Message) {
	t := a.Trace
	shared, known := t.sharedPrefix(input), len(t.Messages)
	if shared == len(t.live) {
		t.Logged(input)
		return
	}
	t.index()
	position, place := t.latestResponse(input)
	var repeated *Message
	if place >= 0 && t.Messages[place].IsStep() {
		repeated = t.Messages[place]
	}
	t.Logged(input)
	switch compacted := repeated == nil && ownLatest != nil && shared < len(input); {
	case repeated == a.last, compacted && ownLatest == a.last:
	case repeated != nil:
		t.Resume(slices.Concat(a.after[repeated], t.live[position+1:]))
	case compacted:
		t.Resume(slices.Concat(a.after[ownLatest], t.Messages[known:]))
	default:
		t.Resume(t.live)
	}
}
