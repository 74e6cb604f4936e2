package reports

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/search"
)

// Evidence supplies the exchanges behind a run's outcome rows. It must be safe for concurrent use.
type Evidence interface {
	// Transcripts returns those of one trace's trials as the JSON Lines that docs/run-folder.md describes, or nil if there are none.
	Transcripts(trace string) ([]byte, error)
}

// Run is one run as a report takes it. Only Outcomes is required.
type Run struct {
	// Name stands for the run in titles and links, in place of its path.
	Name     string
	Outcomes *scoring.Table
	Evidence Evidence
	// Notes are the run's own warnings.
	Notes []string
	// Facts are names and values for the report's last section, such as when the run was made.
	Facts [][2]string
	// Search is nil unless the run is the last step of one.
	Search *search.Result
	// Generalisation holds the thresholds of the generalisation test.
	Generalisation experiment.GeneralisationThresholds
}

// Options say what a report compares, and what it leaves out.
type Options struct {
	// Arms asks for a comparison within one run, or chooses that between several. Conditions and overlays are kept apart.
	Arms scoring.Arms
	// Thresholds are the gate's. If zero, they are the defaults.
	Thresholds scoring.Thresholds
	// NoTranscripts leaves out all text of traces, rules and replies. Names and ids remain.
	NoTranscripts bool
}

// Report describes the last of its runs. With two it also compares them, and with more it follows them from the first.
// The runs' tables and evidence must stay open while it is in use.
type Report struct {
	// Summary is of the last run, with that run's Notes first among its Warnings.
	Summary *scoring.Summary

	runs     []Run
	options  Options
	decision *scoring.Decision
	history  *scoring.History
}

// New scores the runs, which are given oldest first.
func New(runs []Run, o Options) (r *Report, err error) {
	if len(runs) == 0 {
		return nil, mistake.New("a report needs a run")
	}
	r = &Report{runs: named(runs), options: o}
	first, last := r.runs[0], r.runs[len(runs)-1]
	if o.NoTranscripts {
		last.Notes = withoutQuotes(last.Notes)
	}
	if r.Summary, err = last.Outcomes.Summarise(last.Generalisation); err != nil {
		return nil, err
	}
	r.Summary.Warnings = notesFirst(last.Notes, r.Summary.Warnings)
	if o.Thresholds == (scoring.Thresholds{}) {
		o.Thresholds = scoring.DefaultThresholds()
	}
	o.Arms.By = slices.Concat(interventions(last.Outcomes), o.Arms.By)
	switch {
	case len(runs) > 1:
		r.decision, err = scoring.Gate(first.Outcomes, last.Outcomes, o.Arms, o.Thresholds)
	case o.Arms.Factor+o.Arms.A+o.Arms.B != "":
		r.decision, err = scoring.Gate(last.Outcomes, nil, o.Arms, o.Thresholds)
	}
	if err == nil && r.decision != nil {
		err = Explain(r.decision, first, last, !o.NoTranscripts)
	}
	if err == nil && len(runs) > 2 {
		var tables []*scoring.Table
		for _, run := range runs {
			tables = append(tables, run.Outcomes)
		}
		r.history, err = scoring.Follow(tables, nil, o.Arms, o.Thresholds)
	}
	if err != nil {
		return nil, err
	}
	r.useRunNames()
	return r, nil
}

func notesFirst(notes, warnings []string) []string {
	// The run and its table both know that it is incomplete, and once is enough.
	isIncomplete := func(warning string) bool { return strings.HasPrefix(warning, "the run is incomplete") }
	if slices.ContainsFunc(notes, isIncomplete) {
		warnings = slices.DeleteFunc(warnings, isIncomplete)
	}
	return append(append([]string{}, notes...), warnings...)
}

// interventions are the columns that no figure of a report pools.
func interventions(table *scoring.Table) []string {
	return slices.DeleteFunc([]string{"condition", "overlay"}, func(name string) bool { return !table.Has(name) })
}

func (r *Report) last() Run { return r.runs[len(r.runs)-1] }

// named gives each run a name of its own, since links choose runs by name.
func named(given []Run) []Run {
	runs := slices.Clone(given)
	for i := range runs {
		if runs[i].Name == "" {
			runs[i].Name = "run"
		}
		if slices.ContainsFunc(runs[:i], func(r Run) bool { return r.Name == runs[i].Name }) {
			runs[i].Name += fmt.Sprintf(" (%d)", i+1)
		}
	}
	return runs
}

// useRunNames replaces the paths that tables are named by, which say too much for a page that is shared.
func (r *Report) useRunNames() {
	if d := r.decision; d != nil && len(r.runs) > 1 && d.Factor == "run" {
		d.A, d.B = r.runs[0].Name, r.last().Name
	}
	if h := r.history; h != nil {
		h.Baseline = r.runs[0].Name
		for i, run := range r.runs {
			h.Runs[i].Run = run.Name
			for _, series := range h.Strata {
				series.Points[i].Run = run.Name
			}
		}
	}
}

// withoutQuotes cuts the example from each warning that gives one, as it may quote a trace.
func withoutQuotes(notes []string) (cut []string) {
	for _, note := range notes {
		note, _, _ = strings.Cut(note, "; the first: ")
		cut = append(cut, note)
	}
	return cut
}

// Warnings are the last run's, and then those of the comparison and the history.
func (r *Report) Warnings() []string {
	warnings := slices.Clone(r.Summary.Warnings)
	add := func(about string, more []string) {
		for _, warning := range more {
			if !slices.Contains(warnings, warning) && !slices.Contains(warnings, inComparison+warning) {
				warnings = append(warnings, about+warning)
			}
		}
	}
	if r.decision != nil {
		add(inComparison, r.decision.Warnings)
	}
	if r.history != nil {
		add("in the history: ", r.history.Warnings)
	}
	return warnings
}

const inComparison = "in the comparison: "

func (r *Report) simulated() bool {
	return r.Summary.Simulated || r.decision != nil && r.decision.Simulated || r.history != nil && r.history.Simulated
}

// Document lays out the headlines, the main rates, the gate and the history, for a terminal or as Markdown.
func (r *Report) Document() *Document {
	d := mainResults(r.Summary)
	if d.page.Warnings = r.Warnings(); r.simulated() {
		d.page.Banner = page.SimulatedBanner
	}
	if r.decision != nil {
		d.append(Gate(r.decision))
	}
	if r.history != nil {
		d.append(History(r.history))
	}
	return d
}

// WriteHTML writes one self-contained page. That of a large run holds a sample of the transcripts, and says so.
func (r *Report) WriteHTML(w io.Writer) error {
	s, err := r.site()
	if err != nil {
		return err
	}
	return s.WriteFile(w)
}

// Handler serves the same page with every trial and transcript. It does not check who is asking.
// docs/json.md lists its routes.
func (r *Report) Handler() (http.Handler, error) {
	s, err := r.site()
	if err != nil {
		return nil, err
	}
	return s.Handler(), nil
}

func (r *Report) site() (*site.Site, error) {
	last, l := r.last(), layoutOf(r.Summary)
	l.report = r
	s := &site.Site{
		Title: last.Name, Subtitle: l.subtitle(), Verdict: l.verdict(), Headlines: l.headlines(),
		Facts: last.Facts, NoTranscripts: r.options.NoTranscripts,
	}
	if r.simulated() {
		s.Banner = page.SimulatedBanner
	}
	s.Warnings, s.Notes = l.warnings()
	var err error
	if s.Split, s.Figures, err = l.figures(); err != nil {
		return nil, err
	}
	for _, run := range r.runs {
		listed, err := site.NewRun(run.Name, run.Outcomes)
		if err != nil {
			return nil, err
		}
		if s.Runs = append(s.Runs, listed); run.Evidence != nil {
			listed.Transcripts = run.Evidence.Transcripts
		}
	}
	return s, nil
}
