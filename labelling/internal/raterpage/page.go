// Package raterpage is one rater's page. It sends the browser one card at a time, which holds only what the
// rater may see for that decision, and it alone says whether a mark was blind.
package raterpage

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gofrs/flock"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/labelling/internal/material"
	"github.com/ruleprobe/ruleprobe/labelling/internal/regrade"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Options say who rates what.
type Options struct {
	Rater string
	// Folder holds the rater's files. Others are further files and folders of labels.
	Folder   string
	Others   []string
	Policy   labelfile.Policy
	Material *material.Material
	// Proposed asks only about the steps that a rule's predicates or a model's labels propose.
	Proposed bool
	// Sample is nil if there is no run to grade.
	Sample *regrade.Sample
}

// Page serves the page. Its state is the rater's files, which it reads anew for each request.
type Page struct {
	Options
	// Warnings are about what Open found.
	Warnings []string

	lock     *flock.Flock
	subjects []*subject
	byID     map[string]*subject

	mutex          sync.Mutex
	labels, grades *labelfile.File
	// own finds the rater's rows in those two files.
	own     map[slot]int
	seen    *seenFile
	drafts  *drafts
	place   place
	undoing []change
	replies map[string]sweep.Gradable
}

// subject is a trace that the page asks about.
type subject struct {
	*traces.Trace
	seals *opportunity.LabelDigests
	// labels are those in the trace's own file.
	labels []labelfile.Row
	// proposed is nil unless the page asks only about what is proposed.
	proposed map[labelfile.Item]bool
	// putOff lasts until the page is closed.
	putOff bool
}

const longestName = 64

var raterName = regexp.MustCompile(`^[\pL\pN][\pL\pN_@-]*$`)

// Open claims the rater's files. It takes the labels out of the material's traces.
func Open(o Options) (*Page, error) {
	if !raterName.MatchString(o.Rater) || utf8.RuneCountInString(o.Rater) > longestName {
		return nil, mistake.New("a rater's name is also a file's, so it takes letters, digits, - _ and @; %q does not", o.Rater)
	}
	if err := atomicfile.MakeFolder(o.Folder); err != nil {
		return nil, mistake.At(o.Folder, 0, "this cannot hold label files: %w", err)
	}
	name := strings.ToLower(o.Rater)
	p := &Page{
		Options: o, byID: map[string]*subject{}, lock: flock.New(filepath.Join(o.Folder, "."+name+".csv.lock"), flock.SetPermissions(atomicfile.FileMode)),
		labels: labelfile.In(o.Folder, name, false), grades: labelfile.In(o.Folder, name, true),
	}
	locked, err := p.lock.TryLock()
	if err == nil && !locked {
		err = mistake.At(p.labels.Path, 0, "another command is writing to this file")
	}
	if err == nil {
		p.seen, err = readSeen(filepath.Join(o.Folder, name+".seen"))
	}
	if err == nil {
		p.drafts, err = readDrafts(filepath.Join(o.Folder, name+".notes"))
	}
	if err == nil {
		err = p.prepare()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close lets another page have the rater's files.
func (p *Page) Close() error { return p.lock.Close() }

// Path is the rater's label file.
func (p *Page) Path() string { return p.labels.Path }

func (p *Page) prepare() error {
	for t, err := range p.Material.Traces {
		if err != nil {
			return err
		}
		s := &subject{Trace: t, seals: opportunity.NewLabelDigests(t)}
		for _, label := range t.Labels {
			s.labels = append(s.labels, labelfile.Row{
				Item:    labelfile.Item{Trace: t.ID, Step: label.Step, Rule: label.Rule},
				Applies: labelfile.Yes, Violated: labelfile.AnswerOf(label.Violated), Rater: label.Rater, Origin: labelfile.Rater, File: t.Source.File,
			})
		}
		t.Labels, p.subjects, p.byID[t.ID] = nil, append(p.subjects, s), s
	}
	labels, _, torn, err := p.readAll()
	if err != nil {
		return err
	}
	stale := 0
	for _, row := range labels {
		if s := p.byID[row.Trace]; s != nil && (!s.fits(row) || s.current(row).Violated != row.Violated) {
			stale++
		}
		// What the rater has labelled elsewhere, or by hand, shows what they have seen.
		if row.Origin != labelfile.Model && strings.EqualFold(row.Name(), p.Rater) {
			p.seen.infer(row)
		}
	}
	if p.Warnings = torn; stale > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("labels made on traces that have since changed: %d; the page asks their raters again", stale))
	}
	if p.Proposed {
		err = p.propose(labels)
	}
	return errors.Join(err, p.reload())
}

// propose leaves out people's labels. Some were made with hindsight, which a blind mark would then hide.
func (p *Page) propose(labels []labelfile.Row) error {
	for _, s := range p.subjects {
		found, err := p.Material.Rules.Find(s.Trace, nil)
		if err != nil {
			return err
		}
		s.proposed = map[labelfile.Item]bool{}
		for _, o := range found {
			s.proposed[labelfile.Item{Trace: s.ID, Step: o.Step, Rule: o.Rule.ID}] = true
		}
	}
	for _, row := range labels {
		if s := p.byID[row.Trace]; s != nil && row.Origin == labelfile.Model && row.Blind && row.Applies == labelfile.Yes {
			s.proposed[row.Item] = true
		}
	}
	return nil
}

func (p *Page) readAll() (labels, grades []labelfile.Row, warnings []string, err error) {
	labels, grades, warnings, err = labelfile.ReadAll(slices.Concat([]string{p.Folder}, p.Others)...)
	p.move(labels)
	return labels, grades, warnings, err
}

// move puts rows on their steps as they are counted today, which is also how the rater's own are then saved.
func (p *Page) move(rows []labelfile.Row) {
	places := make([]opportunity.LabelPlace, len(rows))
	for i, row := range rows {
		places[i] = opportunity.LabelPlace{Trace: row.Trace, Step: row.Step, Context: row.Context, Action: row.Action, Numbering: row.Numbering()}
	}
	moved := opportunity.MoveLabels(places, func(yield func(*traces.Trace, error) bool) {
		for _, s := range p.subjects {
			if !yield(s.Trace, nil) {
				return
			}
		}
	})
	for i, from := range places {
		if to, found := moved[from]; found && p.byID[to.Trace] != nil {
			row, seals := &rows[i], p.byID[to.Trace].seals
			if row.Trace, row.Step, row.Context = to.Trace, to.Step, seals.Context(to.Step); from.Action != "" {
				row.Action = seals.Action(to.Step)
			}
		}
	}
}

// fits reports whether the trace before a row's step is as its rater saw it.
func (s *subject) fits(row labelfile.Row) bool {
	return row.Step >= 1 && row.Step <= s.Steps()+1 && (row.Context == "" || row.Context == s.seals.Context(row.Step))
}

// current returns a row without the answers that the trace has since outdated.
func (s *subject) current(row labelfile.Row) *labelfile.Row {
	if !s.fits(row) {
		row.Applies, row.Violated, row.Action = "", "", ""
	} else if row.Action != "" && row.Action != s.seals.Action(row.Step) {
		row.Violated, row.Action = "", ""
	}
	return &row
}
