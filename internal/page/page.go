// Package page lays out headings, paragraphs and tables as terminal text or Markdown.
// All its input is plain text, which each renderer keeps from acting as markup.
package page

// SimulatedBanner heads every page that holds a simulator's results.
const SimulatedBanner = "SIMULATED: figures from a simulator are planted, and say nothing about a real model."

// Page is a whole report.
type Page struct {
	Title string
	// Banner is a notice that must not be missed, such as that the results are simulated.
	Banner string
	// Warnings are left out of terminal text, where they go to standard error.
	Warnings []string
	Blocks   []Block

	// caption is the last one that a Grid showed, which holds until another is.
	caption string
}

// New starts a page.
func New(title string, simulated bool, warnings []string) *Page {
	p := &Page{Title: title, Warnings: warnings}
	if simulated {
		p.Banner = SimulatedBanner
	}
	return p
}

// Block shows those of its parts that are set, in this order.
type Block struct {
	Heading string
	Text    string
	Table   *Table
	Items   []string
	// Commands are for copying, so they are never wrapped.
	Commands []string
	Note     string
}

// Table has a cell in each row for each column of Header.
type Table struct {
	Caption string
	Header  []string
	Rows    [][]string
	// Labels is the number of leading columns that name a row.
	Labels int
	// Prose is the number of trailing columns that hold words, and are aligned left as labels are.
	Prose int
}

// Add appends blocks.
func (p *Page) Add(blocks ...Block) { p.Blocks = append(p.Blocks, blocks...) }

// Left reports whether a column is aligned left.
func (t *Table) Left(column int) bool { return column < t.Labels || column >= len(t.Header)-t.Prose }
