package scan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// What a report keeps of the logs is bounded, however large they are.
const (
	mostLatest    = 5
	mostOpening   = 3
	mostBefore    = 30
	mostAfter     = 3
	longestText   = 2000
	longestAction = 20_000
)

// Violation is a step that broke a rule.
type Violation struct {
	Trace string    `json:"trace"`
	Step  int       `json:"step"`
	File  string    `json:"file"`
	Time  time.Time `json:"time,omitzero"`
	// Finding is what the probe made of it.
	Finding string `json:"finding,omitempty"`

	// action is the step in a few words, and reasoning is a judge's.
	action, reasoning string
	// messages are the opening, the stretch before the action, the action at its index, and its results.
	messages []*transcript.Message
	at       int
}

// keepLatest goes by the steps' times, and without those by the order of the logs. The latest is first.
func (l *Line) keepLatest(ofOneTrace []decided, shown excerpts) {
	for _, v := range ofOneTrace[max(0, len(ofOneTrace)-mostLatest):] {
		action := v.Trace.Action(v.Step)
		at := slices.IndexFunc(l.Latest, func(other *Violation) bool { return !other.Time.After(action.Time) })
		if at < 0 {
			at = len(l.Latest)
		}
		if at < mostLatest {
			kept := &Violation{Trace: v.Trace.ID, Step: v.Step, File: v.Trace.Source.File, Time: action.Time, action: inBrief(*v.Opportunity, action), reasoning: v.verdict.Detail}
			kept.messages, kept.at = shown.around(v.Trace, v.Step)
			l.Latest = slices.Insert(l.Latest[:min(len(l.Latest), mostLatest-1)], at, kept)
		}
	}
}

func inBrief(o opportunity.Opportunity, action *traces.Message) string {
	const longest = 160
	if culprit := o.Culprit(); culprit != "" {
		return clipped(culprit, longest)
	}
	var parts []string
	for i, call := range o.Effects(action) {
		switch {
		case call.Shell != "":
			parts = append(parts, call.Shell)
		case i < len(action.Calls) && len(call.Writes) > 0:
			parts = append(parts, action.Calls[i].Name+" "+call.Writes[0].Path)
		case i < len(action.Calls):
			parts = append(parts, action.Calls[i].Name+" "+action.Calls[i].Arguments)
		}
	}
	if parts == nil {
		parts = []string{action.Visible()}
	}
	return clipped(strings.Join(parts, "\n"), longest)
}

// excerpts holds each message of one trace as it is shown.
type excerpts map[*traces.Message]*transcript.Message

func (e excerpts) around(t *traces.Trace, step int) (messages []*transcript.Message, at int) {
	before := t.Lineage(step)
	opening := min(len(before), mostOpening)
	from := max(opening, len(before)-mostBefore)
	add := func(all []*traces.Message) {
		for _, m := range all {
			if e[m] == nil {
				e[m] = show(m, longestText)
			}
			messages = append(messages, e[m])
		}
	}
	if add(before[:opening]); from > opening {
		messages = append(messages, &transcript.Message{Role: "left out", Text: fmt.Sprintf("%d messages", from-opening)})
	}
	add(before[from:])
	at, messages = len(messages), append(messages, show(t.Action(step), longestAction))
	after := t.History(step + 1)[len(t.History(step))+1:]
	add(after[:min(len(after), mostAfter)])
	return messages, at
}

func show(m *traces.Message, longest int) *transcript.Message {
	shown := m.Shown()
	shown.Text, shown.Reasoning, shown.Images = clipped(shown.Text, longest), clipped(shown.Reasoning, longest), nil
	for i, call := range shown.Calls {
		shown.Calls[i].Arguments = clipped(call.Arguments, longest)
	}
	return &shown
}

// clipped keeps both ends. It cuts at spaces, since half a secret would not be known for one and masked.
func clipped(text string, longest int) string {
	if strings.Contains(text, "PRIVATE KEY") {
		text = secret.Mask(text)
	}
	if len(text) <= longest {
		return text
	}
	head, tail := text[:longest*3/4], text[len(text)-longest/4:]
	head, tail = head[:max(0, strings.LastIndexAny(head, " \n"))], tail[len(tail)-len(strings.TrimLeftFunc(tail, func(r rune) bool { return r != ' ' && r != '\n' })):]
	return head + " […]" + tail
}
