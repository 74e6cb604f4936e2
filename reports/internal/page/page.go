// Package page lays out headings, paragraphs and tables as terminal text or Markdown.
// All its input is plain text, which each renderer keeps from acting as markup.
package page

// Page is a whole report.
type Page struct {
	Title string
	// Banner is a notice that must not be missed, such as that the results are simulated.
	Banner string
	// Warnings are left out of terminal text, where they go to standard error.
	Warnings []string
	Blocks   []Block
}

// Block shows those of its parts that are set, in this order.
type Block struct {
	Heading string
	Text    string
	Table   *Table
	Items   []string
	Note    string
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
