package page

import (
	"io"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// WriteMarkdown writes the page in GitHub's dialect.
func (p *Page) WriteMarkdown(w io.Writer) error {
	var parts []string
	add := func(before, text, after string) {
		if text != "" {
			parts = append(parts, before+escape(text)+after)
		}
	}
	list := func(items []string) {
		var lines []string
		for _, item := range items {
			lines = append(lines, "- "+escape(item))
		}
		if lines != nil {
			parts = append(parts, strings.Join(lines, "\n"))
		}
	}
	add("## ", p.Title, "")
	add("> **", p.Banner, "**")
	for _, block := range p.Blocks {
		add("### ", block.Heading, "")
		add("", block.Text, "")
		if block.Table != nil {
			add("**", block.Table.Caption, "**")
			parts = append(parts, block.Table.markdown())
		}
		list(block.Items)
		for _, command := range block.Commands {
			fence := strings.Repeat("`", 3+strings.Count(command, "`"))
			parts = append(parts, fence+"sh\n"+safetext.Line(command)+"\n"+fence)
		}
		add("", block.Note, "")
	}
	if len(p.Warnings) > 0 {
		add("### ", "Warnings", "")
		list(p.Warnings)
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n\n")+"\n")
	return err
}

func (t *Table) markdown() string {
	line := func(row []string) string {
		var out strings.Builder
		for _, cell := range row {
			out.WriteString("| " + escape(cell) + " ")
		}
		return out.String() + "|"
	}
	rule := ""
	for column := range t.Header {
		if t.Left(column) {
			rule += "|---"
		} else {
			rule += "|--:"
		}
	}
	lines := []string{line(t.Header), rule + "|"}
	for _, row := range t.Rows {
		lines = append(lines, line(row))
	}
	return strings.Join(lines, "\n")
}

var (
	// An underscore within a word is inert, and column names are full of them.
	markup = regexp.MustCompile("[\\\\`*\\[\\]|~#$]|\\b_+|_+\\b")
	// The word joiner keeps GitHub from making a link or a mention.
	inert = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u2060", "://", ":\u2060//", "www.", "www\u2060.")
)

func escape(text string) string {
	return inert.Replace(markup.ReplaceAllStringFunc(safetext.Line(text), func(marks string) string {
		return `\` + strings.Join(strings.Split(marks, ""), `\`)
	}))
}
