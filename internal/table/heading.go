package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

var errAbove = errors.New("this line is above the header")

// Has reports whether a table has these columns.
func Has(path string, columns ...string) bool {
	for _, err := range Read(path, columns...) {
		return err == nil || errors.Is(err, errAbove)
	}
	return true
}

// rowsAbove returns the data above the header, as sorting a whole sheet leaves it. It passes over what is plainly
// a title, and refuses a line that may be either.
func (h *header) rowsAbove(head []byte, separator rune, headerLine int, required []string) (rows []Row, err error) {
	lines := bytes.SplitAfterN(head, []byte("\n"), headerLine+1)
	if len(lines) < headerLine {
		return nil, nil
	}
	reader := newCSV(bytes.NewReader(bytes.Join(lines[:headerLine-1], nil)), separator)
	reader.LazyQuotes = true
	needed := 0
	for _, name := range required {
		needed = max(needed, h.index[name]+1)
	}
	if required == nil {
		needed = h.width
	}
	spaced := bytes.Contains(lines[headerLine-1], []byte{byte(separator), ' '})
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, mistake.At(h.file, 0, "%w", err)
		}
		line, _ := reader.FieldPos(0)
		count := filled(cells)
		prose := count > 1 && !spaced && isProse(reader, lines[line-1])
		switch {
		case count < 2, strings.HasPrefix(cells[0], "# "):
		case extent(cells) < needed && (count == 2 || len(cells) < needed && 2*count <= h.width):
		case prose && (extent(cells) > h.width || extent(cells) < max(needed, min(h.width, 3))):
		case h.isNamedBy(cells):
			if _, err := newHeader(h.file, line, cells, required); err != nil {
				return nil, err
			}
			fallthrough
		case extent(cells) > h.width, len(cells) < needed, prose:
			return nil, mistake.At(h.file, line, "%w on line %d, and is neither plainly a title nor one of its rows; delete it, or put the header first", errAbove, headerLine)
		default:
			rows = append(rows, Row{Line: line, header: h, cells: cells})
		}
	}
}

// isProse reports whether a space follows the first separator of the line just read, as in a sentence.
func isProse(reader *csv.Reader, text []byte) bool {
	first, _ := reader.FieldPos(0)
	line, column := reader.FieldPos(1)
	return line == first && column >= 2 && column-2 < len(text) && text[column-2] == ' '
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// isNamedBy finds the header of a file that was joined onto this one, which may spell or order its columns in another way.
func (h *header) isNamedBy(cells []string) bool {
	// This is asked of every row, and nearly all end here.
	if !slices.ContainsFunc(cells[:min(len(cells), 3)], h.mayName) {
		return false
	}
	named := map[string]bool{}
	for _, cell := range cells {
		if name := columnName(cell); slices.Contains(h.names, name) {
			named[name] = true
		}
	}
	return len(named) == len(h.names) || len(named) > 1 && 2*len(named) > filled(cells)
}

func (h *header) mayName(cell string) bool {
	cell = strings.TrimSpace(strings.TrimPrefix(cell, "\uFEFF"))
	return slices.ContainsFunc(h.names, func(name string) bool { return len(name) == len(cell) && strings.EqualFold(name, cell) })
}
