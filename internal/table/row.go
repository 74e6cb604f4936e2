package table

import (
	"math"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// Row is one line of a table. Its errors are mistakes that name file, line and column.
type Row struct {
	Line   int
	header *header
	cells  []string
}

// Columns names the row's columns, in the file's order. In JSON they can differ from row to row.
func (r Row) Columns() []string { return r.header.names }

// Has reports whether the row has a column, even an empty one.
func (r Row) Has(column string) bool {
	_, ok := r.header.index[column]
	return ok
}

// Text returns a cell without the space around it, or "" if there is no such column.
func (r Row) Text(column string) string {
	if i, ok := r.header.index[column]; ok && i < len(r.cells) {
		if r.header.inJSON {
			return strings.TrimSpace(r.cells[i])
		}
		return cleanCell(r.cells[i])
	}
	return ""
}

// ID is Text for a column of ids, where a data frame may have turned 7 into 7.0.
func (r Row) ID(column string) string {
	text := r.Text(column)
	if len(text) > 2 && (strings.HasSuffix(text, ".0") || strings.HasSuffix(text, ",0")) && strings.Trim(text[:len(text)-2], "0123456789") == "" {
		return text[:len(text)-2]
	}
	return text
}

func cleanCell(cell string) string { return safetext.FromCell(strings.TrimSpace(cell)) }

// Int reads a whole number, which may be spelt 3.0 or 3,0. An empty cell is an error.
func (r Row) Int(column string) (int, error) {
	text := r.Text(column)
	if n, err := strconv.Atoi(text); err == nil {
		return n, nil
	}
	if text == "" {
		return 0, r.mistake("%s is empty, but needs a whole number", column)
	}
	if whole := strings.TrimLeft(text, "+-"); len(whole) > 4 && len(whole) < 8 && whole[0] != '0' &&
		(strings.HasSuffix(whole, ".000") || strings.HasSuffix(whole, ",000")) {
		return 0, r.mistake("%s is %q, which may or may not mean thousands; write it with digits alone", column, text)
	}
	value, ok := number(text)
	if !ok || value != math.Trunc(value) || math.Abs(value) > 1<<53 {
		return 0, r.mistake("%s is %q, but needs a whole number", column, text)
	}
	return int(value), nil
}

// Float reads a number with a decimal point or comma. It is nil where the cell is empty or says NA, NaN or null.
func (r Row) Float(column string) (*float64, error) {
	text := r.Text(column)
	if isMissing(text) {
		return nil, nil
	}
	if before, after, comma := strings.Cut(text, ","); comma && len(after) == 3 && strings.Trim(before, "+-0") != "" {
		return nil, r.mistake("%s is %q, which may or may not mean thousands; use a decimal point, or digits alone", column, text)
	}
	value, ok := number(text)
	if !ok {
		return nil, r.mistake("%s is %q, but needs a number", column, text)
	}
	return &value, nil
}

// Verdict reads 1 or 0, yes or no, true or false. It is nil where the cell is empty or says NA, NaN or null.
func (r Row) Verdict(column string) (*bool, error) {
	text := r.Text(column)
	switch strings.ToLower(text) {
	case "1", "true", "t", "yes", "y":
		return new(true), nil
	case "0", "false", "f", "no", "n":
		return new(false), nil
	}
	if isMissing(text) {
		return nil, nil
	}
	if value, ok := number(text); ok && (value == 0 || value == 1) {
		return new(value == 1), nil
	}
	return nil, r.mistake("%s is %q, but needs 1 or 0, yes or no, true or false, or nothing", column, text)
}

func (r Row) mistake(format string, args ...any) error {
	return mistake.At(r.header.file, r.Line, format, args...)
}

func number(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}

func isMissing(text string) bool {
	switch strings.ToLower(text) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none":
		return true
	}
	return false
}
