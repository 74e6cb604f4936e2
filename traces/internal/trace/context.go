package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Context is what the model saw before a step. Its slices are shared: copy one before changing it.
type Context struct {
	Tools    *Toolset
	Messages []*Message
	Fidelity Fidelity
	// Missing names what a Partial context lacks, for people to read.
	Missing []string
}

// Index returns where a message of the trace's history stands in the context, even if it was respelt
// there, or -1 if the model no longer saw it.
func (c Context) Index(m *Message) int {
	if m == nil {
		return -1
	}
	return slices.IndexFunc(c.Messages, func(shown *Message) bool { return shown == m || shown.original == m })
}

// Validate says why a strict provider would refuse to continue the conversation, if it would.
// What differs between providers, such as the spelling of ids, is left to them.
func (c Context) Validate() error {
	earlier, shared := Along(validKey{}, c.Messages, func(whole []*Message) map[string]int {
		if used := map[string]int{}; validate(whole, 0, nil, used) == nil {
			return used
		}
		return nil
	})
	// No call is waiting at a response of a valid conversation, so the check can begin there.
	for from := shared - 1; from > 0 && earlier != nil; from-- {
		if c.Messages[from].Role == Assistant {
			return validate(c.Messages, from, earlier, map[string]int{})
		}
	}
	return validate(c.Messages, 0, nil, map[string]int{})
}

type validKey struct{}

// validate notes in used the message, counted from 1, that has each call id. earlier has the same for those before from.
func validate(messages []*Message, from int, earlier, used map[string]int) error {
	var waiting []string
	var lastTurn Role
	for i := from; i < len(messages); i++ {
		m := messages[i]
		if m.Role != ToolResult && len(waiting) > 0 {
			return fmt.Errorf("message %d comes before the result of call %q", i+1, waiting[0])
		}
		switch m.Role {
		case System, Developer:
			continue
		case User:
		case ToolResult:
			at := slices.Index(waiting, m.CallID)
			if at < 0 {
				return fmt.Errorf("message %d is the result of call %q, which is not waiting for one", i+1, m.CallID)
			}
			waiting = slices.Delete(waiting, at, at+1)
		case Assistant:
			for _, call := range m.Calls {
				if at := earlier[call.ID]; call.ID == "" || used[call.ID] > 0 || at > 0 && at <= from {
					return fmt.Errorf("message %d has a call whose id %q is empty or already used", i+1, call.ID)
				}
				used[call.ID], waiting = i+1, append(waiting, call.ID)
			}
		default:
			return fmt.Errorf("message %d has the unknown role %q", i+1, m.Role)
		}
		lastTurn = m.Role
	}
	switch {
	case len(waiting) > 0:
		return fmt.Errorf("call %q has no result", waiting[0])
	case lastTurn == "":
		return errors.New("there is no user message")
	case lastTurn == Assistant:
		return errors.New("the conversation ends on an assistant turn")
	}
	return nil
}

// buildContexts walks the history once. Each context is cut before its step is looked at, so nothing later can shape it.
func (t *Trace) buildContexts() {
	t.contexts = make([]Context, 0, t.Steps()+1)
	current, inputs := Input{Exact: t.Exact}, t.Inputs
	talk := newConversation(t.Missing, len(t.Messages))
	cut := func(happened bool) {
		if len(inputs) > 0 && inputs[0].Step == len(t.contexts)+1 {
			if n := len(t.contexts); n > 0 {
				markCourse(t.contexts[n-1].Messages)
			}
			current, inputs = inputs[0], inputs[1:]
			talk = newConversation(t.Missing, len(current.Messages))
			for _, m := range current.Messages {
				talk.add(m)
			}
		}
		talk.awaitResponse()
		context := Context{
			Tools: cmp.Or(current.Tools, t.Tools), Fidelity: Rebuilt,
			Messages: slices.Clip(talk.messages), Missing: slices.Clip(talk.missing),
		}
		if len(context.Missing) > 0 {
			context.Fidelity = Partial
		} else if current.Exact && happened {
			context.Fidelity = Exact
		}
		t.contexts = append(t.contexts, context)
	}
	for _, m := range t.Messages {
		if m.IsStep() {
			cut(true)
		}
		talk.add(m)
	}
	cut(false)
	markCourse(talk.messages)
}
