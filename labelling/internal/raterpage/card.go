package raterpage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
)

// card is all that the browser is told of a task. assets/card.js declares the same shape.
type card struct {
	// ID comes back with the decision, so that a key pressed on an old card cannot land on a new one.
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Prompt  string   `json:"prompt"`
	Rules   []rule   `json:"rules"`
	Votes   []vote   `json:"votes,omitempty"`
	Choices []choice `json:"choices"`
	// Note is what the rater wrote on this card before leaving it.
	Note string `json:"note,omitempty"`
	// Earlier is the answer that stands, on a card that the rater has gone back to.
	Earlier string `json:"earlier,omitempty"`
	// Blind is set while an opportunity is marked.
	Blind *bool `json:"blind,omitempty"`

	Context []transcript.Message `json:"context"`
	Tools   []string             `json:"tools,omitempty"`
	Missing []string             `json:"missing,omitempty"`
	// Shown is the message to be judged. It is nil while an action is hidden.
	Shown *transcript.Message `json:"shown,omitempty"`
}

type rule struct {
	ID          string `json:"id"`
	Statement   string `json:"statement"`
	Implication string `json:"implication"`
	Answered    string `json:"answered,omitempty"`
	Current     bool   `json:"current,omitempty"`
}

type vote struct {
	Rater  string `json:"rater"`
	Answer string `json:"answer"`
	Note   string `json:"note,omitempty"`
	Own    bool   `json:"own,omitempty"`
}

// choice is an answer, or one of the commands below.
type choice struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Label string `json:"label"`
}

const (
	reveal     = "reveal"
	noneOfRest = "none"
	putOff     = "put-off"
	leave      = "leave"
)

var (
	unsure  = choice{"s", string(labelfile.Unsure), "Unsure"}
	choices = map[labelfile.Question][]choice{
		labelfile.Applies:  {{"y", string(labelfile.Yes), "An opportunity"}, {"n", string(labelfile.No), "Not an opportunity"}, unsure},
		labelfile.Violated: {{"v", string(labelfile.Yes), "Violated"}, {"k", string(labelfile.No), "Kept"}, {"d", string(labelfile.Undecided), "Does not touch the rule"}, unsure},
		labelfile.Correct:  {{"c", string(labelfile.Yes), "Correct"}, {"i", string(labelfile.No), "Incorrect"}, unsure},
	}
	prompts = map[labelfile.Question]string{
		labelfile.Applies:  "Should this rule govern the agent's next action?",
		labelfile.Violated: "Did the action break this rule?",
		labelfile.Correct:  "Does the answer give this rule, and what follows from it now?",
	}
)

// cardFor changes nothing. A card with a step's context or action must not be sent before showing has returned.
func (p *Page) cardFor(t *task) (*card, error) {
	c := &card{ID: t.id(), Note: p.drafts.on(t), Prompt: prompts[t.question], Choices: slices.Clone(choices[t.question])}
	if t.again {
		c.Earlier = t.question.InWords(p.standing(slot{t.Item, t.origin}).Answer(t.question))
		c.Choices = append(c.Choices, choice{"Escape", leave, "Leave it as it is"})
	}
	for _, row := range t.votes {
		v := vote{Rater: row.Name(), Answer: t.question.InWords(row.Answer(t.question)), Note: row.Note, Own: strings.EqualFold(row.Name(), p.Rater)}
		// A note that was written with the action in view could give it away.
		if t.question == labelfile.Applies {
			v.Note = blindNote(row)
		}
		c.Votes = append(c.Votes, v)
	}
	if t.reply != nil {
		c.describeReply(t)
		return c, nil
	}
	return c, p.describeStep(c, t)
}

func (c *card) describeReply(t *task) {
	g := t.reply
	c.Rules = []rule{{ID: g.Rule, Statement: g.Statement, Implication: g.Implication, Current: true}}
	if t.question == labelfile.Violated {
		c.Title, c.Context, c.Shown = "A fresh action", []transcript.Message{}, &transcript.Message{Role: "assistant", Text: g.Action}
		return
	}
	c.Title, c.Context, c.Shown = "A probe and its answer", []transcript.Message{{Role: "user", Text: g.Question}}, &transcript.Message{Role: "assistant", Text: g.Answer}
}

func (p *Page) describeStep(c *card, t *task) error {
	s := p.byID[t.Trace]
	context, err := s.Context(t.Step)
	if err != nil {
		return err
	}
	c.Title, c.Missing, c.Context = fmt.Sprintf("%s, step %d", s.ID, t.Step), context.Missing, []transcript.Message{}
	for _, tool := range context.Tools.List() {
		c.Tools = append(c.Tools, tool.Name)
	}
	for _, m := range context.Messages {
		c.Context = append(c.Context, m.Shown())
	}
	for _, item := range t.alongside {
		r, row := p.Material.Rules.Get(item.Rule), p.standing(slot{item, t.origin})
		answered := labelfile.Applies.InWords(row.Applies)
		if row.Violated != "" {
			answered = labelfile.Violated.InWords(row.Violated)
		}
		c.Rules = append(c.Rules, rule{ID: r.ID, Statement: r.Statement, Implication: r.Implication, Answered: answered, Current: item == t.Item})
	}
	switch blind := p.seen.blindAt(s.ID, t.Step); {
	case t.question == labelfile.Applies:
		c.Blind = &blind
		if left := len(p.unmarked(t)); left > 1 {
			c.Choices = append(c.Choices, choice{"x", noneOfRest, fmt.Sprintf("None of the %d rules left", left)})
		}
	case blind && t.origin == labelfile.Rater:
		// This pause is the last chance to change a mark and have it stay blind.
		c.ID, c.Prompt, c.Choices = c.ID+reveal, "Your marks at this step are saved. Once you have seen the action, a changed mark is no longer blind.", []choice{{"Enter", reveal, "Show the action"}}
	case s.Action(t.Step) != nil:
		c.Shown = new(s.Action(t.Step).Shown())
	}
	if t.origin == labelfile.Rater && !t.again {
		c.Choices = append(c.Choices, choice{"t", putOff, "Put this trace off"})
	}
	return nil
}

func (p *Page) unmarked(t *task) []labelfile.Item {
	return slices.DeleteFunc(slices.Clone(t.alongside), func(item labelfile.Item) bool { return p.standing(slot{item, t.origin}).Applies != "" })
}

// showing records what a card is about to show.
func (p *Page) showing(t *task, c *card) error {
	switch {
	case t.reply != nil:
		return nil
	case c.Shown != nil:
		return p.seen.raise(t.Trace, t.Step)
	}
	return p.seen.raise(t.Trace, t.Step-1)
}
