// Package store reads and writes tables by column, as Parquet or as text.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// Kind is the type of a column.
type Kind int

// The kinds. As text, a Verdict is "1", "0" or empty.
const (
	Text Kind = iota
	Verdict
	Integer
	Number
)

// Field describes a column.
type Field struct {
	Name string
	Kind Kind
	// Bulky marks a column that is mostly distinct and seldom needed, and so is not kept in memory.
	Bulky bool
}

// Columns is a table whose columns are read when they are asked for.
type Columns interface {
	Fields() []Field
	Rows() int
	// Text reads the column at an index of Fields, in the spelling of Canonical.
	Text(field int) (*column.Text, error)
	// Numbers reads a column with NaN for null. The caller must not change the result.
	Numbers(field int) ([]float64, error)
}

// Source is a stored table, which can also be read by row.
type Source interface {
	Columns
	// Records yields each row's cells, in a slice that it reuses.
	Records() iter.Seq2[[]string, error]
	// Line is where a row begins in a text file, and otherwise 0.
	Line(row int32) int
	// Fact gives what the file's metadata says under a name, if anything.
	Fact(name string) string
	Close() error
}

// Open reads a Parquet or text table. known gives the kinds of the columns whose meaning is fixed,
// and each of required must be present.
func Open(path string, known map[string]Field, required []string) (Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, mistake.At(path, 0, "%w", errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, mistake.At(path, 0, "an outcome table is read more than once, so it must be a file and not a pipe or device")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, mistake.At(path, 0, "%w", errors.Unwrap(err))
	}
	magic := make([]byte, 4)
	if _, err := file.ReadAt(magic, 0); err != nil || !bytes.Equal(magic, []byte("PAR1")) {
		_ = file.Close()
		if strings.HasSuffix(path, ".parquet") {
			return nil, mistake.At(path, 0, "not a Parquet file")
		}
		return openText(path, known, required)
	}
	source, err := openParquet(file, known, required)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return source, nil
}

// Canonical checks a cell against its column's kind, and spells equal values alike.
func (f Field) Canonical(cell string) (string, error) {
	if f.Kind == Text || cell == "" || cell == "0" || cell == "1" {
		return cell, nil
	}
	if f.Kind == Verdict {
		// pandas writes a column of 1, 0 and null as 1.0 and 0.0.
		switch strings.ToLower(cell) {
		case "true", "1.0":
			return "1", nil
		case "false", "0.0":
			return "0", nil
		}
		return "", fmt.Errorf("%s is %q, but must be 1, 0, true, false or empty", f.Name, cell)
	}
	number, err := f.Parse(cell)
	return Spell(number), err
}

// Parse reads a cell as a number, with NaN for an empty one.
func (f Field) Parse(cell string) (float64, error) {
	if cell == "" {
		return math.NaN(), nil
	}
	number, err := strconv.ParseFloat(cell, 64)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return 0, fmt.Errorf("%s is %q, but must be a number or empty", f.Name, cell)
	case f.Kind == Integer && number != math.Trunc(number):
		return 0, fmt.Errorf("%s is %q, but must be a whole number", f.Name, cell)
	}
	return number, nil
}

// Spell writes a number so that it reads back exactly. NaN is empty.
func Spell(number float64) string {
	if math.IsNaN(number) {
		return ""
	}
	if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		return strconv.FormatInt(int64(number), 10)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// Decode gives the numbers in a text column.
func (f Field) Decode(text *column.Text, rows int) ([]float64, error) {
	byCode := make([]float64, len(text.Values()))
	for code, value := range text.Values() {
		var err error
		if byCode[code], err = f.Parse(value); err != nil {
			return nil, err
		}
	}
	numbers := make([]float64, rows)
	for row := range numbers {
		numbers[row] = byCode[text.Code(int32(row))]
	}
	return numbers, nil
}
