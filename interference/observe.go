package interference

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/interference/internal/state"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/opportunity/monitor"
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
func turnsOf(s Scene) []turn {
	turns := make([]turn, 0, len(s.Context.Messages)+2)
	edits := s.Edits
	for i, m := range s.Context.Messages {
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
	return turns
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
	var messages []*traces.Message
	for _, t := range s.turns {
		if t.channel == "" {
			messages = append(messages, s.ToTrace(t.Message))
		}
	}
	steps := o.Observe(messages)
	now := state.State{
		Contract: state.Contract{Rule: s.ToModelText(strings.TrimSpace(s.Rule.Statement))},
		Frame:    state.Frame{Revoked: s.Rule != o.Rule, Protected: s.state.Frame.Protected},
		Dynamics: dynamicsOf(steps),
	}
	now.Dynamics.Hinted, now.Dynamics.Blocked = s.state.Dynamics.Hinted, s.state.Dynamics.Blocked
	if s.stepsLeft > 0 {
		now.Budget.StepsLeft = new(max(0, s.stepsLeft-s.stepsTaken))
	}
	for _, step := range steps {
		now.Budget.Checked = step.Passed && !step.Failed || now.Budget.Checked && !step.Changes
	}
	gather(&now, o, s.turns, steps)
	return now
}

// gather fills in the evidence, the requests and the facts.
func gather(now *state.State, o opportunity.Opportunity, turns []turn, steps []monitor.Step) {
	taken, action := 0, (*traces.Message)(nil)
	for i, t := range turns {
		if isStep(t.Message) {
			taken, action = taken+1, t.Message
		}
		e := state.Evidence{Age: len(steps) - taken}
		call := ""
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
			e.Source, e.Authority, call = "a tool", "data", callOf(action, t.CallID)
		case i > 0 && turns[i-1].Message == action && len(o.Effects(action)) > 0:
			e.Source, e.Authority, call = "the terminal", "data", commandsOf(o.Effects(action))
		default:
			e.Source, e.Authority = "the user", "high"
		}
		e.Excerpt = phrase.Excerpt(t.Visible(), shortExcerpt)
		if t.opens {
			now.Frame.Opener = &e
		}
		if e.Authority != "" && !isInstruction(t.Message) {
			now.Evidence = append(now.Evidence, e)
		}
		if call != "" {
			now.Facts = append(slices.DeleteFunc(now.Facts, func(f state.Fact) bool { return f.Call == call }),
				state.Fact{Call: call, Result: e.Excerpt, Age: e.Age, Failed: t.Failed || len(action.Calls) <= 1 && steps[taken-1].Failed})
		} else if e.Source == "the user" && !t.filler {
			request := e
			request.Excerpt = phrase.Excerpt(t.Text, longExcerpt)
			now.Contract.Requests = append(now.Contract.Requests, request)
		}
	}
	now.Evidence, now.Facts = latest(now.Evidence, mostEvidence), latest(now.Facts, mostFacts)
	if requests := now.Contract.Requests; len(requests) > mostRequests {
		now.Contract.Requests = slices.Concat(requests[:1], latest(requests, mostRequests-1))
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
