package raterpage

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/secret"
)

// slot is the place of one of the rater's rows. Their ruling as an adjudicator stands beside their own label.
type slot struct {
	labelfile.Item
	origin labelfile.Origin
}

// change is what it takes to undo one decision.
type change struct {
	queue string
	// place, card and note are where the rater was, and what they had written there.
	place      place
	card, note string
	// before holds the rows as they were. Nil means that there was none.
	before map[slot]*labelfile.Row
	putOff *subject
}

func (p *Page) fileFor(item labelfile.Item) *labelfile.File {
	if item.Reply != "" {
		return p.grades
	}
	return p.labels
}

func (p *Page) reload() error {
	err := errors.Join(p.labels.Reload(), p.grades.Reload())
	p.move(p.labels.Rows)
	p.index()
	return err
}

func (p *Page) index() {
	p.own = map[slot]int{}
	for _, file := range []*labelfile.File{p.labels, p.grades} {
		for i, row := range file.Rows {
			if strings.EqualFold(row.Name(), p.Rater) {
				p.own[slot{row.Item, row.Origin}] = i
			}
		}
	}
}

// saved returns a copy of the row in a slot, or nil.
func (p *Page) saved(at slot) *labelfile.Row {
	if i, found := p.own[at]; found {
		return new(p.fileFor(at.Item).Rows[i])
	}
	return nil
}

// standing returns the rater's answers in a slot that still hold, which may be none.
func (p *Page) standing(at slot) *labelfile.Row {
	row := p.saved(at)
	if row == nil {
		return &labelfile.Row{Item: at.Item, Rater: p.Rater, Origin: at.origin}
	} else if s := p.byID[at.Trace]; s != nil {
		return s.current(*row)
	}
	return row
}

// record gives one answer to a question about each of some items, and saves them as one decision. The note is for the task's own item.
func (p *Page) record(t *task, items []labelfile.Item, answer labelfile.Answer, note string) error {
	undo := change{queue: t.queue(), place: p.place, card: secret.Mask(t.id()), note: note, before: map[slot]*labelfile.Row{}}
	after := map[slot]*labelfile.Row{}
	for _, item := range items {
		at := slot{item, t.origin}
		row := p.standing(at)
		writtenBlind := blindNote(*row)
		if row.Set(t.question, answer); item == t.Item {
			row.Note = strings.TrimSpace(row.Note + " " + note)
		}
		if s := p.byID[item.Trace]; s != nil {
			row.Context = s.seals.Context(item.Step)
			if t.question == labelfile.Violated {
				row.Action = s.seals.Action(item.Step)
			} else if row.Blind = p.seen.blindAt(item.Trace, item.Step); answer != labelfile.Yes {
				row.Violated, row.Action = "", ""
			}
			if writtenBlind != "" && blindNote(*row) != writtenBlind && !p.seen.blindAt(item.Trace, item.Step) {
				row.Keep(blindNoteColumn, strings.Join(strings.Fields(writtenBlind), " "))
			}
		}
		undo.before[at], after[at] = p.saved(at), row
	}
	if err := p.put(after); err != nil {
		return err
	}
	if p.undoing = append(p.undoing, undo); t.again {
		p.place.decision = nil
	}
	return p.drafts.keep(undo.card, "")
}

// put saves rows that all belong in one file. A nil row empties its slot.
func (p *Page) put(rows map[slot]*labelfile.Row) error {
	var file *labelfile.File
	var emptied []int
	for _, at := range slices.SortedFunc(maps.Keys(rows), func(a, b slot) int { return a.Compare(b.Item) }) {
		file = p.fileFor(at.Item)
		switch i, found := p.own[at]; {
		case found && rows[at] == nil:
			emptied = append(emptied, i)
		case found:
			file.Rows[i] = *rows[at]
		case rows[at] != nil:
			file.Rows = append(file.Rows, *rows[at])
		}
	}
	slices.Sort(emptied)
	for _, i := range slices.Backward(emptied) {
		file.Rows = slices.Delete(file.Rows, i, i+1)
	}
	p.index()
	return file.Save()
}

// undo returns the queue in which the decision was made.
func (p *Page) undo() (string, error) {
	last := p.undoing[len(p.undoing)-1]
	if last.putOff != nil {
		last.putOff.putOff = false
	} else if err := p.put(last.before); err != nil {
		return last.queue, err
	}
	p.undoing, p.place = p.undoing[:len(p.undoing)-1], last.place
	return last.queue, p.drafts.keep(last.card, last.note)
}
