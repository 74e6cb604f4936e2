package page

import (
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

const (
	gap        = "  "
	proseWidth = 100
)

// WriteText writes the page for a terminal. A table wider than columns is folded, and loses nothing.
// With columns 0, tables are never folded.
func (p *Page) WriteText(w io.Writer, columns int) error {
	prose := proseWidth
	if columns > 0 {
		prose = min(prose, columns)
	}
	var parts []string
	add := func(part string) {
		if part != "" {
			parts = append(parts, part)
		}
	}
	add(wrap(p.Title, "", prose) + wrap(p.Banner, "", prose))
	for _, block := range p.Blocks {
		if heading := safetext.Line(block.Heading); heading != "" {
			add(heading + "\n" + strings.Repeat("-", min(uniseg.StringWidth(heading), prose)) + "\n" + wrap(block.Text, "", prose))
		} else {
			add(wrap(block.Text, "", prose))
		}
		if block.Table != nil {
			add(wrap(block.Table.Caption, "", prose) + block.Table.text(columns))
		}
		var items strings.Builder
		for _, item := range block.Items {
			items.WriteString(wrap(item, "- ", prose))
		}
		for _, command := range block.Commands {
			items.WriteString(gap + safetext.Line(command) + "\n")
		}
		add(items.String())
		add(wrap(block.Note, "", prose))
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

func wrap(text, bullet string, columns int) string {
	if text == "" {
		return ""
	}
	var out strings.Builder
	out.WriteString(bullet)
	used := len(bullet)
	for i, word := range strings.Fields(safetext.Line(text)) {
		if i > 0 && used+1+uniseg.StringWidth(word) > columns {
			out.WriteString("\n" + strings.Repeat(" ", len(bullet)))
			used = len(bullet)
		} else if i > 0 {
			out.WriteByte(' ')
			used++
		}
		out.WriteString(word)
		used += uniseg.StringWidth(word)
	}
	return out.String() + "\n"
}

func (t *Table) text(columns int) string {
	widths := make([]int, len(t.Header))
	var rows [][]string
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		safe := make([]string, len(row))
		for i, cell := range row {
			safe[i] = safetext.Line(cell)
			widths[i] = max(widths[i], uniseg.StringWidth(safe[i]))
		}
		rows = append(rows, safe)
	}
	var folds []string
	for _, fold := range t.folds(widths, columns) {
		var out strings.Builder
		for _, row := range rows {
			line := make([]string, len(fold))
			for i, column := range fold {
				padding := strings.Repeat(" ", widths[column]-uniseg.StringWidth(row[column]))
				if line[i] = padding + row[column]; t.Left(column) {
					line[i] = row[column] + padding
				}
			}
			out.WriteString(strings.TrimRight(strings.Join(line, gap), " ") + "\n")
		}
		folds = append(folds, out.String())
	}
	return strings.Join(folds, "\n")
}

// folds deals the columns into groups that fit, each beginning with the labels.
func (t *Table) folds(widths []int, columns int) [][]int {
	var labels []int
	labelWidth := -len(gap)
	for column := range t.Labels {
		labels, labelWidth = append(labels, column), labelWidth+len(gap)+widths[column]
	}
	// Labels that leave little room would give a fold to every column, which reads worse than long lines.
	if columns > 0 {
		columns = max(columns, labelWidth+30)
	}
	folds, used := [][]int{append([]int{}, labels...)}, labelWidth
	for column := t.Labels; column < len(widths); column++ {
		if columns > 0 && used > labelWidth && used+len(gap)+widths[column] > columns {
			folds, used = append(folds, append([]int{}, labels...)), labelWidth
		}
		folds[len(folds)-1] = append(folds[len(folds)-1], column)
		used += len(gap) + widths[column]
	}
	return folds
}
