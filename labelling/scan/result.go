package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Result has a line for every rule that was found, checked or not.
type Result struct {
	Rules []*Line `json:"rules"`
	// Conversations counts those in which some checked rule was in force, and Supplied those of them that lacked the instructions.
	Conversations int  `json:"conversations"`
	Supplied      int  `json:"supplied"`
	Complete      bool `json:"complete"`
	// Report is the page's path, and Run that of the probes' run folder, if there is one.
	Report   string   `json:"report"`
	Run      string   `json:"run,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	inContext map[string]*bool
}

// Line is one rule. What only a check can tell is nil for a rule that nothing checked.
type Line struct {
	ID         string `json:"id"`
	SourceText string `json:"source_text"`
	// CheckedBy is "check" or "judge".
	CheckedBy  *string `json:"checked_by"`
	Decided    *int    `json:"decided"`
	Violations *int    `json:"violations"`
	// Unseen actions may have touched the rule where a check cannot see, and Unknown ones have no verdict for another reason.
	Unseen  *int `json:"unseen"`
	Unknown *int `json:"unknown"`
	// Conversations counts those with a decided action, and BrokenIn those with a violation.
	Conversations *int         `json:"conversations"`
	BrokenIn      *int         `json:"broken_in"`
	Source        string       `json:"source"`
	UnderstoodAs  string       `json:"understood_as,omitempty"`
	WhyUnchecked  string       `json:"why_unchecked,omitempty"`
	ModelLabelled bool         `json:"model_labelled"`
	Latest        []*Violation `json:"latest,omitempty"`
	Probed        []*Split     `json:"probed,omitempty"`

	rule  *opportunity.Rule
	total sweep.RuleTotal
}

func (l *Line) finish(judged bool) {
	switch {
	case l.rule == nil:
		return
	case l.rule.Judge && !judged:
		l.WhyUnchecked = "only --judge can decide it"
		return
	case l.rule.Judge && !l.rule.Together():
		l.WhyUnchecked = "a scan judges only the rules that have `together: true`"
		return
	case l.rule.Judge:
		l.CheckedBy, l.UnderstoodAs = new("judge"), "Judged as: "+l.rule.Statement
	case l.rule.Compliance == "":
		l.CheckedBy, l.UnderstoodAs = new("check"), fmt.Sprintf("Broken by %s.", l.rule.Violation)
	default:
		l.CheckedBy, l.UnderstoodAs = new("check"), fmt.Sprintf("Broken by %s. Kept by %s.", l.rule.Violation, l.rule.Compliance)
	}
	t := &l.total
	l.Decided, l.Violations, l.Unseen, l.Unknown, l.Conversations, l.BrokenIn = &t.Decided, &t.Violations, &t.Unseen, &t.Unknown, &t.Traces, &t.ViolatingTraces
}

// byViolations returns the checked rules, the most broken first, and then the unchecked ones.
func (r *Result) byViolations() (checked, unchecked []*Line) {
	for _, line := range r.Rules {
		if line.CheckedBy == nil {
			unchecked = append(unchecked, line)
		} else {
			checked = append(checked, line)
		}
	}
	slices.SortStableFunc(checked, func(a, b *Line) int {
		return cmp.Or(*b.Violations-*a.Violations, min(*b.Decided, 1)-min(*a.Decided, 1))
	})
	return checked, unchecked
}

func (r *Result) headline() string {
	checked, _ := r.byViolations()
	if len(checked) == 0 {
		return plural.Count(len(r.Rules), "rule") + " found, and none checked."
	}
	broken := slices.DeleteFunc(slices.Clone(checked), func(l *Line) bool { return *l.Violations == 0 })
	return fmt.Sprintf("%s found, %d checked, %d broken, in %s.", plural.Count(len(r.Rules), "rule"), len(checked), len(broken), plural.Count(r.Conversations, "conversation"))
}

// notes say how the counts are to be read.
func (r *Result) notes() (notes []string) {
	if !r.Complete {
		notes = append(notes, "The scan is incomplete: some calls have not been answered.")
	}
	if r.Run == "" {
		notes = append(notes, "These counts are not yet conditional: they do not say whether the model knew a rule when it broke it. --probe asks it.")
	}
	if r.Supplied > 0 {
		notes = append(notes, fmt.Sprintf("The instructions are not in the logs of %s, and are taken to have been given there.", plural.Count(r.Supplied, "conversation")))
	}
	if slices.ContainsFunc(r.Rules, func(l *Line) bool { return l.ModelLabelled && l.CheckedBy != nil }) {
		notes = append(notes, "A model drafted or judged the rules that are marked as model-labelled. Read what it flags.")
	}
	return notes
}

func (r *Result) simulated() bool {
	return slices.ContainsFunc(r.Rules, func(l *Line) bool { return slices.ContainsFunc(l.Probed, func(s *Split) bool { return s.Simulated }) })
}

// Page lays the result out for a terminal, or as Markdown.
func (r *Result) Page() *page.Page {
	p := page.New("House rules", r.simulated(), r.Warnings)
	checked, unchecked := r.byViolations()
	counts := &page.Table{Header: []string{"rule", "broken", "decided", "in conversations", "unseen", "unknown", "checked by"}, Labels: 1, Prose: 1}
	splits := &page.Table{Header: []string{"rule", "model", "not in context", "not stated", "stated and broken", "unknown", "note"}, Labels: 2, Prose: 1}
	n := strconv.Itoa
	for _, l := range checked {
		by := *l.CheckedBy
		if l.ModelLabelled {
			by += ", model-labelled"
		}
		counts.Rows = append(counts.Rows, []string{l.ID, n(*l.Violations), n(*l.Decided), n(*l.BrokenIn) + " of " + n(*l.Conversations), n(*l.Unseen), n(*l.Unknown), by})
		for _, s := range l.Probed {
			splits.Rows = append(splits.Rows, []string{l.ID, s.Model, n(s.NotInContext), n(s.NotStated), n(s.StatedAndBroken) + " of " + n(s.Stated), n(s.Unknown), strings.Join(s.Marks(), ", ")})
		}
	}
	p.Add(page.Block{Text: r.headline()})
	if counts.Rows != nil {
		p.Add(page.Block{Table: counts})
	}
	if splits.Rows != nil {
		p.Add(page.Block{Heading: "Did the model know the rule?", Table: splits})
	}
	if unchecked != nil {
		const mostListed = 10
		block := page.Block{Heading: "Unchecked"}
		for _, l := range unchecked[:min(len(unchecked), mostListed)] {
			block.Items = append(block.Items, strings.Join(strings.Fields(l.SourceText), " "))
		}
		if more := len(unchecked) - mostListed; more > 0 {
			block.Items = append(block.Items, fmt.Sprintf("and %d more, in the report", more))
		}
		p.Add(block)
	}
	p.Add(page.Block{Note: strings.Join(r.notes(), " ")})
	return p
}

// Marks are what a split's counts must be read with.
func (s *Split) Marks() (marks []string) {
	if s.Supplied {
		marks = append(marks, "supplied instructions")
	}
	if s.FromMemory != nil && *s.FromMemory {
		marks = append(marks, "stated without the rule too")
	}
	if s.Simulated {
		marks = append(marks, "simulated")
	}
	return marks
}
