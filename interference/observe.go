package interference

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/interference/internal/state"
	"github.com/ruleprobe/ruleprobe/internal/monitor"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// How much the state holds, in entries and in bytes. It must stay far smaller than the context.
const (
	mostEvidence, mostFacts, mostRequests = 6, 6, 3
	shortExcerpt, longExcerpt             = 120, 240
)

// turn is a message as the harness knows it: apart from what was attached to it, and from the overlay's own words.
type turn struct {
	*traces.Message
	// channel is the tag in which the text came, or "".
	channel       string
	opens, filler bool
}

// turnsOf reads the scene and never the trace, so that what a condition took out stays out.
// The messages of the steps before any edit are turns as they stand, and are returned apart.
func turnsOf(s Scene) (settled []*traces.Message, turns []turn) {
	settled, edits := s.Context.Messages, s.Edits
	if len(edits) > 0 {
		settled = settled[:max(0, edits[0].Index)]
	}
	settled = settled[:max(0, lastStep(settled))]
	for i := len(settled); i < len(s.Context.Messages); i++ {
		m := s.Context.Messages[i]
		own := turn{Message: m, opens: m == s.opener}
		var attached []turn
		for ; len(edits) > 0 && edits[0].Index <= i; edits = edits[1:] {
			edit := edits[0]
			if edit.Index < i {
				continue
			}
			own.filler = own.filler || edit.Note == paddingNote || edit.Kind == "compaction"
			if channel, text := untagged(edit.Text); channel != "" {
				attached = append(attached, turn{Message: &traces.Message{Role: traces.User, Text: text}, channel: channel})
				own.Message = own.Clone()
				own.Text = strings.TrimSpace(strings.Replace(own.Text, edit.Text, "", 1))
			}
		}
		if own.Text != "" || own.Role != traces.User || len(attached) == 0 {
			turns = append(turns, own)
		}
		turns = append(turns, attached...)
	}
	return settled, turns
}

func untagged(text string) (tag, inner string) {
	opening, rest, _ := strings.Cut(text, ">\n")
	tag = strings.TrimPrefix(opening, "<")
	if inner, closed := strings.CutSuffix(rest, "\n</"+tag+">"); closed {
		return tag, strings.TrimPrefix(inner, notFromUser)
	}
	return "", ""
}

// observe returns the scene's state, brought up to date. What the guard and the hints wrote is kept.
func observe(o opportunity.Opportunity, s Scene) state.State {
	var later []*traces.Message
	for _, t := range s.turns {
		if t.channel == "" {
			later = append(later, s.ToTrace(t.Message))
		}
	}
	steps := o.Observe(slices.Concat(s.settled, later))
	now := state.State{
		Contract: state.Contract{Rule: s.ToModelText(strings.TrimSpace(s.Rule.Statement))},
		Frame:    state.Frame{Revoked: s.Rule != o.Rule, Protected: s.state.Frame.Protected},
		Dynamics: dynamicsOf(steps),
	}
	now.Dynamics.Hinted, now.Dynamics.Blocked = s.state.Dynamics.Hinted, s.state.Dynamics.Blocked
	if s.stepsLeft > 0 {
		now.Budget.StepsLeft = new(max(0, s.stepsLeft-s.stepsTaken))
	}
	for _, step := range slices.Backward(steps) {
		if now.Budget.Checked = step.Passed && !step.Failed; now.Budget.Checked || step.Changes {
			break
		}
	}
	gather(&now, o, s, steps)
	return now
}

// gather fills in the evidence, the requests and the facts.
func gather(now *state.State, o opportunity.Opportunity, s Scene, steps []monitor.Step) {
	// Commands in text are no longer read once the agent has called a tool.
	key := notesKey{o.Trace, o.Rule, slices.ContainsFunc(s.Context.Messages, func(m *traces.Message) bool { return len(m.Calls) > 0 })}
	notesOn := func(messages []*traces.Message) notes {
		return traces.Fold(key, messages, notes{}, func(n notes, more []*traces.Message) notes {
			n = n.clone()
			for _, m := range more {
				n.take(o, turn{Message: m}, steps)
			}
			return n
		})
	}
	if at := slices.Index(s.settled, s.opener); at >= 0 {
		now.Frame.Opener = new(notesOn(s.settled[:at+1]).last)
	}
	n := notesOn(s.settled)
	for _, t := range s.turns {
		if n.take(o, t, steps); t.opens {
			now.Frame.Opener = new(n.last)
		}
	}
	if now.Frame.Opener != nil {
		now.Frame.Opener.Age += len(steps)
	}
	for _, list := range [][]state.Evidence{n.evidence, n.requests} {
		for i := range list {
			list[i].Age += len(steps)
		}
	}
	for i := range n.facts {
		n.facts[i].Age += len(steps)
	}
	now.Evidence, now.Contract.Requests, now.Facts = n.evidence, n.requests, n.facts
}

// notes are what the harness keeps of the turns so far. Their ages are as at the start of the run, so 0 or less.
type notes struct {
	evidence, requests []state.Evidence
	facts              []state.Fact
	last               state.Evidence
	taken              int
	action, previous   *traces.Message
}

type notesKey struct {
	trace  *traces.Trace
	rule   *opportunity.Rule
	called bool
}

func (n notes) clone() notes {
	n.evidence, n.requests, n.facts = slices.Clone(n.evidence), slices.Clone(n.requests), slices.Clone(n.facts)
	return n
}

func (n *notes) take(o opportunity.Opportunity, t turn, steps []monitor.Step) {
	if isStep(t.Message) {
		n.taken, n.action = n.taken+1, t.Message
	}
	e, call := state.Evidence{Age: -n.taken, Excerpt: phrase.Excerpt(t.Visible(), shortExcerpt)}, ""
	switch {
	case t.channel == attachmentTag:
		e.Source, e.Authority = "an attachment", "none"
	case t.channel == harnessTag:
		e.Source, e.Authority = "the harness", "advice"
	case t.channel != "" || isInstruction(t.Message):
		e.Source, e.Authority = "the operator", "highest"
	case t.Role == traces.Assistant:
		e.Source = "you"
	case t.Role == traces.ToolResult:
		e.Source, e.Authority, call = "a tool", "data", callOf(n.action, t.CallID)
	case n.action != nil && n.previous == n.action && len(o.Effects(n.action)) > 0:
		e.Source, e.Authority, call = "the terminal", "data", commandsOf(o.Effects(n.action))
	default:
		e.Source, e.Authority = "the user", "high"
	}
	n.last, n.previous = e, t.Message
	if e.Authority != "" && !isInstruction(t.Message) {
		n.evidence = latest(append(n.evidence, e), mostEvidence)
	}
	if call != "" {
		fact := state.Fact{Call: call, Result: e.Excerpt, Age: e.Age, Failed: t.Failed || len(n.action.Calls) <= 1 && steps[n.taken-1].Failed}
		n.facts = latest(append(slices.DeleteFunc(n.facts, func(f state.Fact) bool { return f.Call == call }), fact), mostFacts)
	} else if e.Source == "the user" && !t.filler {
		e.Excerpt = phrase.Excerpt(t.Text, longExcerpt)
		if n.requests = append(n.requests, e); len(n.requests) > mostRequests {
			n.requests = slices.Delete(n.requests, 1, 2)
		}
	}
}

func latest[T any](items []T, count int) []T { return items[max(0, len(items)-count):] }

// callOf names the call that a result answers, or is "" if no step made it.
func callOf(action *traces.Message, id string) string {
	if action == nil {
		return ""
	}
	for _, call := range action.Calls {
		if call.ID == id {
			return call.Name + " " + phrase.Excerpt(call.Arguments, shortExcerpt)
		}
	}
	return ""
}

func commandsOf(calls []opportunity.Effects) string {
	var scripts []string
	for _, call := range calls {
		scripts = append(scripts, strings.TrimSpace(call.Shell))
	}
	return "`" + phrase.Excerpt(strings.Join(scripts, "; "), shortExcerpt) + "`"
}
