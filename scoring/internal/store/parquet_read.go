package store

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// parquetSource keeps its file open, so that all columns come from one version of it.
type parquetSource struct {
	handle *os.File
	file   *parquet.File
	fields []Field
	leaves []int
}

func openParquet(handle *os.File, known map[string]Field, required []string) (_ Source, err error) {
	s := &parquetSource{handle: handle}
	defer s.survive(&err)
	info, err := handle.Stat()
	if err != nil {
		return nil, err
	}
	s.file, err = parquet.OpenFile(handle, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, s.damaged(err)
	}
	// A table that another program wrote has no version, and is judged by its columns.
	if written, ok := s.file.Lookup(versionKey); ok && written != strconv.Itoa(version) {
		return nil, mistake.At(handle.Name(), 0, "the table has format version %s, and this ruleprobe reads up to %d; upgrade ruleprobe", written, version)
	}
	if s.file.NumRows() > math.MaxInt32 {
		return nil, mistake.At(handle.Name(), 0, "the table has more than %d rows", math.MaxInt32)
	}
	var names []string
	for _, top := range s.file.Root().Columns() {
		if !top.Leaf() || top.Repeated() {
			continue
		}
		field, ok := known[strings.ToLower(top.Name())]
		if !ok {
			field = Field{Name: top.Name(), Kind: kindOf(top.Type().Kind())}
		}
		s.fields, s.leaves, names = append(s.fields, field), append(s.leaves, top.Index()), append(names, field.Name)
	}
	for _, name := range required {
		if !slices.Contains(names, name) {
			return nil, mistake.At(handle.Name(), 0, "the column %q is missing (the table has %s)", name, strings.Join(names, ", "))
		}
	}
	return s, nil
}

func kindOf(kind parquet.Kind) Kind {
	switch kind {
	case parquet.Boolean:
		return Verdict
	case parquet.Int32, parquet.Int64:
		return Integer
	case parquet.Float, parquet.Double:
		return Number
	}
	return Text
}

func (s *parquetSource) Fields() []Field { return s.fields }
func (s *parquetSource) Rows() int       { return int(s.file.NumRows()) }
func (s *parquetSource) Line(int32) int  { return 0 }
func (s *parquetSource) Close() error    { return s.handle.Close() }

func (s *parquetSource) Fact(name string) string {
	value, _ := s.file.Lookup(keyPrefix + name)
	return value
}

func (s *parquetSource) damaged(cause any) error {
	return mistake.At(s.handle.Name(), 0, "the Parquet file is damaged or cut short: %v", cause)
}

// survive turns the library's panic on a malformed file into an error.
func (s *parquetSource) survive(err *error) {
	if cause := recover(); cause != nil {
		*err = s.damaged(cause)
	}
}

// scan visits one column's values in some row groups.
func (s *parquetSource) scan(groups []parquet.RowGroup, field int, visit func(parquet.Value) error) (err error) {
	defer s.survive(&err)
	values := make([]parquet.Value, 512)
	for _, group := range groups {
		reader := parquet.NewColumnChunkValueReader(group.ColumnChunks()[s.leaves[field]])
		var read int64
		for err == nil {
			var n int
			n, err = reader.ReadValues(values)
			for i, value := range values[:n] {
				if fault := visit(value); fault != nil {
					_ = reader.Close()
					return mistake.At(s.handle.Name(), 0, "row %d: %w", s.rowsBefore(group)+read+int64(i)+1, fault)
				}
			}
			read += int64(n)
		}
		_ = reader.Close()
		if !errors.Is(err, io.EOF) {
			return s.damaged(err)
		}
		if err = nil; read != group.NumRows() {
			return s.damaged(fmt.Sprintf("%s has %d values for %d rows", s.fields[field].Name, read, group.NumRows()))
		}
	}
	return nil
}

func (s *parquetSource) rowsBefore(group parquet.RowGroup) (rows int64) {
	for _, earlier := range s.file.RowGroups() {
		if earlier == group {
			break
		}
		rows += earlier.NumRows()
	}
	return rows
}

func (s *parquetSource) text(groups []parquet.RowGroup, field int) (*column.Text, error) {
	var builder column.Builder
	f := s.fields[field]
	spelt := map[float64]string{}
	err := s.scan(groups, field, func(value parquet.Value) (err error) {
		if value.IsNull() {
			builder.Add("")
			return nil
		}
		var cell string
		switch number, ok := numberOf(value); {
		case !ok && f.Kind == Text:
			builder.AddBytes(value.ByteArray())
			return nil
		case !ok:
			cell, err = f.Canonical(string(value.ByteArray()))
		case f.Kind == Text && value.Kind() == parquet.Int64:
			cell = strconv.FormatInt(value.Int64(), 10)
		case math.IsNaN(number):
		default:
			if cell, ok = spelt[number]; !ok {
				cell, err = f.Canonical(Spell(number))
				spelt[number] = cell
			}
		}
		builder.Add(cell)
		return err
	})
	return builder.Finish(), err
}

func numberOf(value parquet.Value) (float64, bool) {
	switch value.Kind() {
	case parquet.Boolean:
		if value.Boolean() {
			return 1, true
		}
		return 0, true
	case parquet.Int32:
		return float64(value.Int32()), true
	case parquet.Int64:
		return float64(value.Int64()), true
	case parquet.Float:
		return float64(value.Float()), true
	case parquet.Double:
		return value.Double(), true
	}
	return 0, false
}

func (s *parquetSource) Text(field int) (*column.Text, error) {
	return s.text(s.file.RowGroups(), field)
}

func (s *parquetSource) Numbers(field int) ([]float64, error) {
	numbers := make([]float64, 0, s.Rows())
	err := s.scan(s.file.RowGroups(), field, func(value parquet.Value) (err error) {
		number, ok := numberOf(value)
		if value.IsNull() {
			number = math.NaN()
		} else if !ok {
			number, err = s.fields[field].Parse(string(value.ByteArray()))
		} else if math.IsInf(number, 0) {
			err = fmt.Errorf("%s is infinite", s.fields[field].Name)
		}
		numbers = append(numbers, number)
		return err
	})
	return numbers, err
}

func (s *parquetSource) Records() iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		cells, columns := make([]string, len(s.fields)), make([]*column.Text, len(s.fields))
		for group := range slices.Chunk(s.file.RowGroups(), 1) {
			for field := range columns {
				var err error
				if columns[field], err = s.text(group, field); err != nil {
					yield(nil, err)
					return
				}
			}
			for row := range int32(group[0].NumRows()) {
				for field, text := range columns {
					cells[field] = text.At(row)
				}
				if !yield(cells, nil) {
					return
				}
			}
		}
	}
}
