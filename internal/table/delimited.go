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

// fence ends a table that was copied out of Markdown. The one before it passes for a title.
const fence = "```"

// sampleRows is how many rows are looked at to find the separator, and the header if it is among them.
const sampleRows = 60

func readDelimited(path string, in io.Reader, head []byte, required []string, yield func(Row) bool) error {
	source := &watched{Reader: in, returnsEndLines: !bytes.Contains(head, []byte("\n"))}
	if source.returnsEndLines {
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	// The reader refills the buffer that head lies in.
	head = bytes.Clone(head)
	separator, headerLine := findHeader(head, required)
	reader := newCSV(source, separator)
	var (
		h         *header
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
				return short.mistake("the file seems cut off: its last row has %d of %d cells and no line end", len(short.cells), h.width)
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
		if line < headerLine || width == 0 || width == 1 && strings.TrimSpace(cells[0]) == fence {
			continue
		}
		if err := checkEncoding(path, line, cells); err != nil {
			return err
		}
		if short = (Row{}); h == nil || h.isNamedBy(cells) {
			if h, err = newHeader(path, line, cells, required); err != nil {
				return err
			}
			if line == headerLine {
				if more, err := h.yieldAbove(head, separator, line, required, yield); !more {
					return err
				}
			}
			continue
		}
		row := Row{Line: line, header: h, cells: cells}
		switch {
		case width > h.width:
			return row.mistake("the row has %d cells, but the header has %d (is a cell with %q not in quotes?)", width, h.width, separator)
		case len(cells) < h.width:
			for _, name := range required {
				if h.index[name] >= len(cells) {
					return row.mistake("the row has %d of %d cells, and ends before %q", len(cells), h.width, name)
				}
			}
			short = row
			shortRows++
		}
		if !yield(row) {
			return nil
		}
	}
}

func (h *header) yieldAbove(head []byte, separator rune, line int, required []string, yield func(Row) bool) (more bool, err error) {
	rows, err := h.rowsAbove(head, separator, line, required)
	for _, row := range rows {
		if err := checkEncoding(h.file, row.Line, row.cells); err != nil || !yield(row) {
			return false, err
		}
	}
	return err == nil, err
}

func checkEncoding(path string, line int, cells []string) error {
	if slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
		return mistake.At(path, line, "the text is not UTF-8; save the table as \"CSV UTF-8\"")
	}
	return nil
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
		for {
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
			if sizes = append(sizes, len(cells)); len(lines) >= sampleRows && slices.Contains(matches[:sampleRows], len(required)) {
				break
			}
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
