// Package reports presents scoring's results as terminal text, Markdown, HTML, JSON and JUnit XML.
// It computes no statistic of its own. [Summarise] gathers what a run folder reports, and the functions
// that return a [Document] lay out one result each.
package reports

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/reports/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
)

const simulatedBanner = "SIMULATED: figures from a simulator are planted, and say nothing about a real model."

// Document is a result laid out for people to read.
type Document struct {
	page page.Page
	// caption is the last one shown, which holds until another is.
	caption string
}

func newDocument(title string, heading scoring.Heading) *Document {
	d := &Document{page: page.Page{Title: title, Warnings: heading.Warnings}}
	if heading.Simulated {
		d.page.Banner = simulatedBanner
	}
	return d
}

// WriteText writes for a terminal of the given width, or of any width if that is 0.
// It leaves out the warnings, which belong on standard error.
func (d *Document) WriteText(w io.Writer, width int) error { return d.page.WriteText(w, width) }

// WriteMarkdown writes GitHub's dialect, with the warnings.
func (d *Document) WriteMarkdown(w io.Writer) error { return d.page.WriteMarkdown(w) }

// append adds another document, with its title as a heading.
func (d *Document) append(other *Document) {
	d.page.Add(page.Block{Heading: other.page.Title})
	d.page.Add(other.page.Blocks...)
}

// A grid is a table whose rows belong to strata. Columns on which all strata agree move to its caption.
type grid struct {
	by     []string
	header []string
	// labels and prose count the leading and trailing columns of header that hold words.
	labels, prose int
	groups        []scoring.Group
	rows          [][]string
}

func (g *grid) add(group scoring.Group, cells ...string) {
	g.groups, g.rows = append(g.groups, group), append(g.rows, cells)
}

// addTo adds the grid under a heading, unless it has no rows.
func (g *grid) addTo(d *Document, heading, note string) {
	if len(g.rows) == 0 {
		return
	}
	table := g.table()
	if table.Caption == d.caption {
		table.Caption = ""
	} else {
		d.caption = table.Caption
	}
	d.page.Add(page.Block{Heading: heading, Table: table, Note: note})
}

func (g *grid) table() *page.Table {
	varying, shared := splitColumns(g.by, g.groups)
	table := &page.Table{Header: slices.Concat(varying, g.header), Labels: len(varying) + g.labels, Prose: g.prose}
	for i, group := range g.groups {
		table.Caption = label(shared, group)
		var row []string
		for _, name := range varying {
			row = append(row, cmp.Or(group[name], "(empty)"))
		}
		table.Rows = append(table.Rows, append(row, g.rows[i]...))
	}
	return table
}

// splitColumns leaves out a column that is empty in every group.
func splitColumns(by []string, groups []scoring.Group) (varying, shared []string) {
	for _, name := range by {
		if slices.ContainsFunc(groups, func(g scoring.Group) bool { return g[name] != groups[0][name] }) {
			varying = append(varying, name)
		} else if len(groups) > 0 && groups[0][name] != "" {
			shared = append(shared, name)
		}
	}
	return varying, shared
}

func label(by []string, group scoring.Group) string {
	parts := make([]string, len(by))
	for i, name := range by {
		parts[i] = name + "=" + group[name]
	}
	return strings.Join(parts, ", ")
}
