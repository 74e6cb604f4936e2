package labelfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/table"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
)

// The last column of each kind has a fixed form, so that a row which was cut short cannot pass for a whole one.
// Digests start with a letter, so that no spreadsheet takes one for a number.
var (
	labelColumns = []string{"trace", "step", "rule", "applies", "violated", "blind", "rater", "origin", "note", "digest"}
	gradeColumns = []string{"rule", "correct", "violated", "rater", "origin", "note", "reply"}

	digestForm = regexp.MustCompile(`^(t[0-9a-f]{12})?(?:-(a[0-9a-f]{12}))?$`)
	replyForm  = regexp.MustCompile(`^r[0-9a-f]{20}$`)
)

const gradesMark = ".grades"

// File is a label file or a grade file.
type File struct {
	Path   string
	Grades bool
	Rows   []Row
	// Torn, if set, is a warning that the last row was half-written and has been left out.
	Torn string
}

// In returns the empty label file, or grade file, that a rater has in a folder.
func In(folder, rater string, grades bool) *File {
	if grades {
		rater += gradesMark
	}
	return &File{Path: filepath.Join(folder, rater+".csv"), Grades: grades}
}

// Paths replaces each folder by the tables in it, and lists no file twice.
func Paths(given ...string) ([]string, error) {
	var paths []string
	for _, path := range given {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			paths = append(paths, filepath.Clean(path))
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, mistake.At(path, 0, "%w", err)
		}
		for _, entry := range entries {
			name := strings.ToLower(entry.Name())
			// Editors and spreadsheets leave lock files that start with . or ~.
			if entry.IsDir() || strings.ContainsAny(name[:1], ".~") {
				continue
			}
			switch filepath.Ext(strings.TrimSuffix(name, ".gz")) {
			case ".csv", ".tsv", ".jsonl", ".json":
				paths = append(paths, filepath.Join(path, entry.Name()))
			case ".xlsx", ".xls", ".ods", ".numbers":
				return nil, mistake.At(filepath.Join(path, entry.Name()), 0, "a workbook's labels would not be read; save it as CSV, and move it out of this folder")
			}
		}
	}
	listed := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		repeated := listed[path]
		listed[path] = true
		return repeated
	}), nil
}

// ReadAll reads files and folders of both kinds.
func ReadAll(given ...string) (labels, grades []Row, warnings []string, err error) {
	paths, err := Paths(given...)
	mistakes := []error{err}
	for _, path := range paths {
		f, err := Read(path)
		if mistakes = append(mistakes, err); err != nil {
			continue
		}
		if f.Grades {
			grades = append(grades, f.Rows...)
		} else {
			labels = append(labels, f.Rows...)
		}
		if f.Torn != "" {
			warnings = append(warnings, f.Torn)
		}
	}
	return labels, grades, warnings, errors.Join(mistakes...)
}

// IsGradeFile tells the kinds apart by their columns.
func IsGradeFile(path string) bool {
	for row, err := range table.Read(path, "reply", "rule") {
		if err != nil {
			return strings.Contains(filepath.Base(path), gradesMark+".")
		}
		return !row.Has("step")
	}
	return true
}

// Read reads one file of either kind.
func Read(path string) (*File, error) {
	if err := checkVersion(path); err != nil {
		return nil, err
	}
	f := &File{Path: path, Grades: IsGradeFile(path)}
	required := labelColumns[:3]
	if f.Grades {
		required = []string{"reply", "rule"}
	}
	var rows []table.Row
	var damage error
	for row, err := range table.Read(path, required...) {
		if damage = err; err == nil {
			rows = append(rows, row)
		}
	}
	if last := len(rows) - 1; damage == nil && last >= 0 {
		damage = f.checkForm(rows[last])
	}
	if damage != nil {
		at, placed := errors.AsType[*mistake.Error](damage)
		if !placed || !endsWithin(path, at.Line) {
			return nil, damage
		}
		rows = slices.DeleteFunc(rows, func(row table.Row) bool { return row.Line == at.Line })
		f.Torn = fmt.Sprintf("%s:%d: the last row is half-written, and is left out: %v", path, at.Line, at.Cause)
	}
	for _, cells := range rows {
		row, err := f.parse(cells)
		if err != nil {
			return nil, err
		}
		f.Rows = append(f.Rows, row)
	}
	return f, nil
}

// endsWithin reports whether a file stops in the middle of a row on this line.
func endsWithin(path string, line int) bool {
	text, err := textfile.Read(path)
	if err != nil || line != bytes.Count(text, []byte("\n"))+1 {
		return false
	}
	// The first line of a table is its header, and a whole JSON value has its own end.
	text = bytes.TrimSpace(text)
	inJSON := bytes.HasPrefix(text, []byte("{"))
	return inJSON && !bytes.HasSuffix(text, []byte("}")) || !inJSON && line > 1 && !bytes.HasPrefix(text, []byte("["))
}

func (f *File) checkForm(cells table.Row) error {
	column, form := "digest", digestForm
	if f.Grades {
		column, form = "reply", replyForm
	}
	if text := cells.Text(column); !form.MatchString(strings.ToLower(text)) {
		return mistake.At(f.Path, cells.Line, "%s is %q, which is not as ruleprobe writes it", column, text)
	}
	return nil
}

func (f *File) columns() []string {
	if f.Grades {
		return gradeColumns
	}
	return labelColumns
}

func (f *File) parse(cells table.Row) (Row, error) {
	r := Row{Item: Item{Rule: cells.Text("rule")}, Rater: cells.ID("rater"), Note: cells.Text("note"), File: f.Path, Line: cells.Line}
	if err := errors.Join(f.keepOwnColumns(&r, cells), f.checkForm(cells), r.readOrigin(cells), r.readAnswer(cells, Violated)); err != nil {
		return r, err
	}
	if r.Origin == Model && (f.Grades || r.Violated != "") {
		return r, r.mistake("a model-labelled row only marks an opportunity, and cannot give a verdict; if a person gave it, set origin to %s", Rater)
	}
	if f.Grades {
		if r.Reply = strings.ToLower(cells.Text("reply")); r.Rule == "" {
			return r, r.mistake("a grade needs a rule")
		}
		return r, r.readAnswer(cells, Correct)
	}
	return r, r.readLabel(cells)
}

func (r *Row) mistake(format string, args ...any) error {
	return mistake.At(r.File, r.Line, format, args...)
}

// keepOwnColumns takes other columns for the user's own, but a misspelt one would silently drop its every cell.
func (f *File) keepOwnColumns(r *Row, cells table.Row) error {
	for _, column := range cells.Columns() {
		if slices.Contains(f.columns(), column) {
			continue
		}
		absent := slices.DeleteFunc(slices.Clone(f.columns()), func(name string) bool { return cells.Has(name) || name == "note" || name == "rater" })
		if near := mistake.Suggest(column, absent); near != "" {
			return r.mistake("unknown column %q%s", column, near)
		}
		r.Keep(column, cells.Text(column))
	}
	return nil
}

func (r *Row) readOrigin(cells table.Row) error {
	switch text := strings.ToLower(cells.Text("origin")); Origin(text) {
	case "", Rater:
		r.Origin = Rater
	case Adjudicator, Model:
		r.Origin = Origin(text)
	default:
		return r.mistake("unknown origin %q%s", text, mistake.Choices(text, []string{string(Rater), string(Adjudicator), string(Model)}))
	}
	return nil
}

func (r *Row) readAnswer(cells table.Row, q Question) error {
	word := Answer(strings.ToLower(cells.Text(string(q))))
	if word == Unsure || word == Undecided && q == Violated {
		r.Set(q, word)
		return nil
	}
	verdict, err := cells.Verdict(string(q))
	r.Set(q, AnswerOf(verdict))
	return err
}

func (r *Row) readLabel(cells table.Row) error {
	step, stepErr := cells.Int("step")
	blind, blindErr := cells.Verdict("blind")
	if err := errors.Join(stepErr, blindErr, r.readAnswer(cells, Applies)); err != nil {
		return err
	}
	digests := digestForm.FindStringSubmatch(strings.ToLower(cells.Text("digest")))
	r.Trace, r.Step, r.Blind, r.Context, r.Action = cells.Text("trace"), step, blind != nil && *blind, digests[1], digests[2]
	switch {
	case r.Trace == "" || r.Rule == "":
		return r.mistake("a label needs a trace and a rule")
	case r.Applies == "" && r.Violated != "" && r.Origin == Adjudicator:
		// A ruling on the action alone leaves the raters' marks as they are.
	case r.Applies == "" && r.Violated == "" && cells.Has(string(Applies)):
		return r.mistake("applies is %q, which could mean either; write 1, 0 or %s, or delete the row", cells.Text(string(Applies)), Unsure)
	case r.Applies == "":
		r.Applies = Yes
	case r.Applies == No && r.Violated.IsVote():
		return r.mistake("applies is 0, so there is no opportunity whose action could have a verdict; empty one of applies and violated")
	}
	return nil
}
