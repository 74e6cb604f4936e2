package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
)

// sampleRows is how many rows are looked at to find the header and the separator.
const sampleRows = 60

func readDelimited(path string, in io.Reader, head []byte, required []string, yield func(Row) bool) error {
	source := &watched{Reader: in, returnsEndLines: !bytes.Contains(head, []byte("\n"))}
	if source.returnsEndLines {
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	separator, headerLine := findHeader(head, required)
	reader := newCSV(source, separator)
	var (
		h         *header
		titles    []string
		short     Row
		shortRows int
	)
	for {
		source.sinceRow = 0
		cells, err := reader.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			if broken.Line < headerLine {
				continue
			}
			return mistake.At(path, broken.StartLine, "%w (a cell with a quotation mark must be in quotes, with the mark doubled)", broken.Err)
		}
		if errors.Is(err, io.EOF) {
			if shortRows == 1 && short.header != nil && source.last != '\n' {
				return short.mistake("the file seems cut off: its last row has %d of %d cells and no line end", len(short.cells), len(titles))
			}
			if h == nil {
				return mistake.At(path, 0, "the table has no header")
			}
			return nil
		}
		if err != nil {
			return textfile.Mistake(path, err)
		}
		line, _ := reader.FieldPos(0)
		width := extent(cells)
		if line < headerLine || width == 0 {
			continue
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
			return mistake.At(path, line, "the text is not UTF-8; save the table as \"CSV UTF-8\"")
		}
		if h == nil {
			if h, err = newHeader(path, line, cells, required); err != nil {
				return err
			}
			titles = cells[:width]
			continue
		}
		row := Row{Line: line, header: h, cells: cells}
		short = Row{}
		switch {
		case width > len(titles):
			return row.mistake("the row has %d cells, but the header has %d (is a cell with %q not in quotes?)", width, len(titles), separator)
		case len(cells) < len(titles):
			for _, name := range required {
				if h.index[name] >= len(cells) {
					return row.mistake("the row has %d of %d cells, and ends before %q", len(cells), len(titles), name)
				}
			}
			short = row
			shortRows++
		case repeatsHeader(cells[:width], titles):
			continue
		}
		if !yield(row) {
			return nil
		}
	}
}

// repeatsHeader finds the header of a file that was joined onto another.
func repeatsHeader(cells, titles []string) bool {
	return slices.EqualFunc(cells, titles, func(cell, title string) bool { return strings.TrimPrefix(cell, "\uFEFF") == title })
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// extent counts cells up to the last that is not blank.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

// findHeader picks the row that names most of the required columns. Failing that, it is the first row
// that is as wide as most are, which a title is not.
func findHeader(head []byte, required []string) (separator rune, line int) {
	var best [2]int
	separator, line = ',', 1
	for _, candidate := range ",;\t|" {
		reader := newCSV(bytes.NewReader(head), candidate)
		var lines, widths, matches, sizes []int
		for range sampleRows {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil || extent(cells) == 0 {
				continue
			}
			at, _ := reader.FieldPos(0)
			found := 0
			for _, name := range required {
				if slices.ContainsFunc(cells, func(cell string) bool { return columnName(cell) == name }) {
					found++
				}
			}
			lines, widths, matches = append(lines, at), append(widths, extent(cells)), append(matches, found)
			sizes = append(sizes, len(cells))
		}
		if len(lines) == 0 {
			continue
		}
		usual, most := median(widths), slices.Max(matches)
		row := slices.Index(matches, most)
		if most == 0 {
			row = slices.IndexFunc(widths, func(width int) bool { return width >= usual })
		}
		if score := [2]int{most, median(sizes)}; slices.Compare(score[:], best[:]) > 0 {
			best, separator, line = score, candidate, lines[row]
		}
	}
	return separator, line
}

func median(values []int) int { return slices.Sorted(slices.Values(values))[len(values)/2] }

// watched bounds the size of a row, notes how the file ends, and mends the line ends of old Macintosh files.
type watched struct {
	io.Reader
	returnsEndLines bool
	sinceRow        int
	last            byte
}

func (w *watched) Read(p []byte) (int, error) {
	if w.sinceRow > textfile.MaxRecord {
		return 0, textfile.ErrTooLarge
	}
	n, err := w.Reader.Read(p)
	if w.returnsEndLines {
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	}
	if n > 0 {
		w.last = p[n-1]
	}
	w.sinceRow += n
	return n, err
}
