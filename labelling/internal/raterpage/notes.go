package raterpage

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
)

// blindNoteColumn holds the part of a row's note that was written before its action was seen.
const blindNoteColumn = "blind_note"

// blindNote is what an adjudicator may read of a note while the action is hidden.
func blindNote(row labelfile.Row) string {
	if note := row.Kept(blindNoteColumn); note != "" || !row.Blind || row.Violated != "" {
		return note
	}
	return row.Note
}

// drafts holds the notes that no decision has saved yet, by card. A label file has no row without an answer.
type drafts struct {
	path   string
	byCard map[string]string
}

func readDrafts(path string) (*drafts, error) {
	d := &drafts{path: path, byCard: map[string]string{}}
	if err := readJSON(path, &d.byCard); err != nil || d.byCard == nil {
		return nil, mistake.At(path, 0, "this file of notes on undecided cards is damaged; restore it, or delete it")
	}
	return d, nil
}

func (d *drafts) on(t *task) string { return d.byCard[secret.Mask(t.id())] }

// keep takes a card's id as the browser has it. The pause before an action shares the note of the verdict that follows.
func (d *drafts) keep(card, note string) error {
	if card = strings.TrimSuffix(card, reveal); card == "" || d.byCard[card] == note {
		return nil
	}
	if d.byCard[card] = note; note == "" {
		delete(d.byCard, card)
	}
	if len(d.byCard) == 0 {
		return os.Remove(d.path)
	}
	return writeJSON(d.path, d.byCard)
}

// readJSON leaves the value as it is if there is no file.
func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(text, '\n'))
}
