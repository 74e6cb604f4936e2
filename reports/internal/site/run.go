package site

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring"
)

// mostChoices is the most values that a filter offers as a list.
const mostChoices = 200

var (
	// offered are the columns that the list of trials has filters for, besides tags.
	offered = []string{"model", "condition", "overlay", "protocol", "rule_type", "rule", "task", "opportunity", "scaffold", "position_band", "probe_style", "action_source", "selection", "fidelity"}
	// described are the further columns that it shows or links choose by. None holds text of a trace or a reply.
	described = []string{"trace", "step", "sample", "probe_correct", "probe_status", "probe_grader", "violated", "action_status", "rp_unseen", "action_grader", "task_success", "blocked", "confidence_bin"}
)

// Run is one table's trials, by column.
type Run struct {
	Name string
	// Transcripts is nil if the run has no evidence.
	Transcripts func(trace string) ([]byte, error)

	rows    int
	columns map[string]scoring.Column
	tags    []string
}

// NewRun reads the columns that the page lists trials by.
func NewRun(name string, table *scoring.Table) (*Run, error) {
	r := &Run{Name: name, rows: table.Len(), columns: map[string]scoring.Column{}}
	r.tags = slices.DeleteFunc(table.Columns(), func(name string) bool {
		return scoring.IsReserved(name) || slices.Contains(reserved, name)
	})
	var err error
	for _, name := range slices.Concat(offered, described, r.tags) {
		if r.columns[name], err = table.Column(name); err != nil {
			return nil, err
		}
	}
	r.columns["result"], err = table.Column("trial_result")
	return r, err
}

// reserved are the names that have a meaning of their own in the page's links.
var reserved = []string{"run", "result", "q", "page", "beside"}

func (r *Run) value(name string, row int) string {
	column := r.columns[name]
	return column.Values()[column.Code(row)]
}

// A facet is a filter with its choices.
type facet struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
	// Typed is set where there are too many to list.
	Typed bool `json:"typed,omitempty"`
}

func facetsOf(runs []*Run) []facet {
	facets, names := []facet{}, slices.Clone(offered)
	for _, run := range runs {
		for _, tag := range run.tags {
			if !slices.Contains(names, tag) {
				names = append(names, tag)
			}
		}
	}
	for _, name := range names {
		var values []string
		for _, run := range runs {
			for _, value := range run.columns[name].Values()[1:] {
				if len(values) <= mostChoices && !slices.Contains(values, value) {
					values = append(values, value)
				}
			}
		}
		if len(values) > 1 && len(values) <= mostChoices {
			facets = append(facets, facet{Name: name, Values: values})
		} else if len(values) > 1 && slices.Contains(offered, name) {
			facets = append(facets, facet{Name: name, Values: []string{}, Typed: true})
		}
	}
	return facets
}
