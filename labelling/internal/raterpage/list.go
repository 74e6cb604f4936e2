package raterpage

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/secret"
)

// mostListed bounds each part of a list. A search reaches the rest.
const mostListed = 100

// place is where the rater has chosen to go, ahead of the queues' own order.
type place struct {
	trace *subject
	// decision is put again until it is answered or left.
	decision *task
}

// entry is a trace or an earlier decision. It tells nothing that the rater has not been shown.
type entry struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	State string `json:"state"`
	Note  string `json:"note,omitempty"`

	place place
}

// listing is what the rater can go to from a queue. More counts what is left out.
type listing struct {
	Traces    []entry `json:"traces"`
	Decisions []entry `json:"decisions"`
	More      int     `json:"more"`
}

func (p *Page) list(queue, phrase string) listing {
	var l listing
	matching := func(entries iter.Seq[entry]) []entry {
		found := []entry{}
		for e := range entries {
			switch {
			case !strings.Contains(strings.ToLower(e.Title+" "+e.State+" "+e.Note), strings.ToLower(phrase)):
			case len(found) < mostListed:
				found = append(found, e)
			default:
				l.More++
			}
		}
		return found
	}
	l.Traces, l.Decisions = matching(p.tracesLeft(queue)), matching(p.decisions(queue))
	return l
}

func (p *Page) tracesLeft(queue string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, s := range p.subjects {
			t := p.pendingIn(s)
			if t == nil || queue != stepsQueue {
				continue
			}
			e := entry{ID: "trace " + s.ID, Title: s.ID, State: "waiting", Note: p.drafts.on(t), place: place{trace: s}}
			if s.putOff {
				e.State = "put off"
			}
			if !yield(e) {
				return
			}
		}
	}
}

// decisions are the rater's own in a queue, from the last row of their files to the first.
func (p *Page) decisions(queue string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, saved := range slices.Backward(slices.Concat(p.labels.Rows, p.grades.Rows)) {
			row := p.standing(slot{saved.Item, saved.Origin})
			for _, q := range []labelfile.Question{labelfile.Correct, labelfile.Violated, labelfile.Applies} {
				t := &task{Item: row.Item, question: q, origin: row.Origin, alongside: []labelfile.Item{row.Item}, again: true}
				if !strings.EqualFold(saved.Name(), p.Rater) || row.Answer(q) == "" || t.queue() != queue || !p.canShow(t.Item) {
					continue
				}
				if !yield(entry{ID: t.id(), Title: t.String(), State: q.InWords(row.Answer(q)), Note: row.Note, place: place{decision: t}}) {
					return
				}
			}
		}
	}
}

func (p *Page) canShow(item labelfile.Item) bool {
	if item.Reply != "" {
		reply, _ := p.replyOf(item) // A run that cannot be read has no reply to show.
		return reply != nil
	}
	return p.byID[item.Trace] != nil && p.Material.Rules.Get(item.Rule) != nil
}

// goTo makes an entry's card the next of its queue.
func (p *Page) goTo(queue, id string) error {
	entries := slices.AppendSeq(slices.Collect(p.tracesLeft(queue)), p.decisions(queue))
	i := slices.IndexFunc(entries, func(e entry) bool { return secret.Mask(e.ID) == id })
	if i < 0 {
		return errStale
	}
	to := entries[i].place
	if to.trace != nil {
		to.trace.putOff = false
	} else if err := p.complete(to.decision); err != nil {
		return err
	}
	p.place = place{cmp.Or(to.trace, p.place.trace), to.decision}
	return nil
}

// complete gives an earlier decision its reply, and a ruling the votes that it was made on.
func (p *Page) complete(t *task) (err error) {
	if t.reply, err = p.replyOf(t.Item); err != nil || t.origin != labelfile.Adjudicator {
		return err
	}
	rows, err := p.everyonesRows()
	tied, tieErr := p.Policy.Decide(slices.DeleteFunc(rows, func(row labelfile.Row) bool {
		return row.Item != t.Item || row.Origin == labelfile.Adjudicator
	}), t.question)
	t.votes = tied.Votes
	return errors.Join(err, tieErr)
}
