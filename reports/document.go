package reports

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// Document is a result laid out for people to read. Its wording and layout may change in any release.
type Document struct{ page *page.Page }

func newDocument(title string, preamble estimate.Preamble) *Document {
	return &Document{page.New(title+scope(preamble), preamble.Simulated, preamble.Warnings)}
}

// scope says what a result is limited to, to follow a verdict or a title.
func scope(p estimate.Preamble) string {
	if c := p.Covers; c != nil {
		return fmt.Sprintf("%s, on the %d of %d tasks that a cap allowed", only(p.Where), c.Tasks, c.Of)
	}
	return only(p.Where)
}

// only words a filter to follow a verdict or a title, and is empty without one.
func only(where map[string][]string) string {
	var tests []string
	for _, name := range slices.Sorted(maps.Keys(where)) {
		tests = append(tests, name+"="+strings.Join(where[name], " or "))
	}
	if tests == nil {
		return ""
	}
	return ", only where " + strings.Join(tests, " and ")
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
