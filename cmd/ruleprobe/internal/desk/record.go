package desk

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
)

// slot is the place of one of the rater's rows. Their ruling as an adjudicator stands beside their own label.
type slot struct {
	labelfile.Item
	origin labelfile.Origin
}

// change is what it takes to undo one decision.
type change struct {
	queue string
	// before holds the rows as they were. Nil means that there was none.
	before map[slot]*labelfile.Row
	putOff *subject
}

func (d *Desk) fileFor(item labelfile.Item) *labelfile.File {
	if item.Reply != "" {
		return d.grades
	}
	return d.labels
}

func (d *Desk) reload() error {
	err := errors.Join(d.labels.Reload(), d.grades.Reload())
	d.move(d.labels.Rows)
	d.index()
	return err
}

func (d *Desk) index() {
	d.own = map[slot]int{}
	for _, file := range []*labelfile.File{d.labels, d.grades} {
		for i, row := range file.Rows {
			if strings.EqualFold(row.Name(), d.Rater) {
				d.own[slot{row.Item, row.Origin}] = i
			}
		}
	}
}

// saved returns a copy of the row in a slot, or nil.
func (d *Desk) saved(at slot) *labelfile.Row {
	if i, found := d.own[at]; found {
		return new(d.fileFor(at.Item).Rows[i])
	}
	return nil
}

// standing returns the rater's answers in a slot that still hold, which may be none.
func (d *Desk) standing(at slot) *labelfile.Row {
	row := d.saved(at)
	if row == nil {
		return &labelfile.Row{Item: at.Item, Rater: d.Rater, Origin: at.origin}
	} else if s := d.byID[at.Trace]; s != nil {
		return s.current(*row)
	}
	return row
}

// record gives one answer to a question about each of some items, and saves them as one decision.
func (d *Desk) record(queue string, t *task, items []labelfile.Item, answer labelfile.Answer, note string) error {
	undo, after := change{queue: queue, before: map[slot]*labelfile.Row{}}, map[slot]*labelfile.Row{}
	for _, item := range items {
		at := slot{item, t.origin}
		row := d.standing(at)
		row.Set(t.question, answer)
		row.Note = strings.TrimSpace(row.Note + " " + note)
		if s := d.byID[item.Trace]; s != nil {
			row.Context = s.seals.Context(item.Step)
			if t.question == labelfile.Violated {
				row.Action = s.seals.Action(item.Step)
			} else if row.Blind = d.seen.blindAt(item.Trace, item.Step); answer == labelfile.No {
				row.Violated, row.Action = "", ""
			}
		}
		undo.before[at], after[at] = d.saved(at), row
	}
	if err := d.put(after); err != nil {
		return err
	}
	d.undoing = append(d.undoing, undo)
	return nil
}

// put saves rows that all belong in one file. A nil row empties its slot.
func (d *Desk) put(rows map[slot]*labelfile.Row) error {
	var file *labelfile.File
	var emptied []int
	for _, at := range slices.SortedFunc(maps.Keys(rows), func(a, b slot) int { return a.Compare(b.Item) }) {
		file = d.fileFor(at.Item)
		switch i, found := d.own[at]; {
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
	d.index()
	return file.Save()
}

// undo returns the queue in which the decision was made.
func (d *Desk) undo() (string, error) {
	last := d.undoing[len(d.undoing)-1]
	if last.putOff != nil {
		last.putOff.putOff = false
	} else if err := d.put(last.before); err != nil {
		return last.queue, err
	}
	d.undoing = d.undoing[:len(d.undoing)-1]
	return last.queue, nil
}
