// Package table streams the rows of a table, however a person or a spreadsheet saved it.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
)

// headSize is how much of a file is searched for its header.
const headSize = 1 << 16

// Read streams CSV (with commas, semicolons, tabs or bars), JSON Lines or a JSON array. Column names are
// put in lower case, with underscores for spaces. Rows may be kept. The first error ends the sequence.
func Read(path string, required ...string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := read(path, required, func(row Row) bool { return yield(row, nil) }); err != nil {
			yield(Row{}, err)
		}
	}
}

func read(path string, required []string, yield func(Row) bool) error {
	file, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	in := bufio.NewReaderSize(file, headSize)
	head, err := in.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0 && errors.Is(err, io.EOF):
		return mistake.At(path, 0, "the file is empty")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return mistake.At(path, 0, "this is a workbook or an archive; save the table as CSV")
	case looksLikeJSON(start):
		return readJSON(path, in, required, yield)
	}
	return readDelimited(path, in, head, required, yield)
}

func looksLikeJSON(start []byte) bool {
	if rest, ok := bytes.CutPrefix(start, []byte("[")); ok {
		start = bytes.TrimSpace(rest)
		return len(start) == 0 || start[0] == '{' || start[0] == ']'
	}
	return bytes.HasPrefix(start, []byte("{"))
}

type header struct {
	file  string
	names []string
	// width counts the cells up to the last name.
	width int
	// index gives each name's cell. Columns without a name have none.
	index map[string]int
	// inJSON means that the cells were not escaped for a spreadsheet.
	inJSON bool
}

func columnName(cell string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.TrimPrefix(cleanCell(cell), "\uFEFF"))), "_")
}

func newHeader(file string, line int, cells, required []string) (*header, error) {
	h := &header{file: file, width: extent(cells), index: make(map[string]int, len(cells))}
	twice := ""
	for i, cell := range cells {
		name := columnName(cell)
		if name == "" {
			continue
		}
		if _, repeated := h.index[name]; repeated {
			twice = name
			continue
		}
		h.index[name] = i
		h.names = append(h.names, name)
	}
	for _, name := range required {
		if _, ok := h.index[name]; ok {
			continue
		}
		for _, other := range h.names {
			if near := mistake.Suggest(other, []string{name}); near != "" && !slices.Contains(required, other) {
				return nil, mistake.At(file, line, "no column %q, but there is %q%s", name, other, near)
			}
		}
		return nil, mistake.At(file, line, "no column %q (needed: %s; found: %.200s); the header should come first",
			name, strings.Join(required, ", "), strings.Join(h.names, ", "))
	}
	if twice != "" {
		return nil, mistake.At(file, line, "two columns are named %q", twice)
	}
	return h, nil
}
