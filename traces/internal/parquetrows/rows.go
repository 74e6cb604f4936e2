// Package parquetrows gives the rows of a Parquet file as JSON records, so that any format may come as a data set.
package parquetrows

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// Mark begins every Parquet file.
const Mark = "PAR1"

// Records streams the rows. A record's line is its row, counted from 1. Damage ends the sequence.
func Records(name string, content io.ReaderAt, size int64) iter.Seq2[textfile.Record, error] {
	return func(yield func(textfile.Record, error) bool) {
		var reader *parquet.GenericReader[any]
		err := surviving(func() error {
			file, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
			if err == nil {
				reader = parquet.NewGenericReader[any](file)
			}
			return err
		})
		line := 0
		for err == nil {
			if int64(line) == reader.NumRows() {
				return
			}
			row := make([]any, 1)
			line++
			err = surviving(func() error {
				if n, err := reader.Read(row); n == 0 {
					return cmp.Or(err, io.ErrUnexpectedEOF)
				}
				return nil
			})
			if err != nil {
				break
			}
			record := textfile.Record{Text: []byte(loose.Encode(plain(row[0]))), Line: line}
			if len(record.Text) > textfile.MaxRecord {
				yield(textfile.Record{Line: line}, mistake.At(name, line, "%w", textfile.ErrTooLarge))
				return
			}
			if !yield(record, nil) {
				return
			}
		}
		yield(textfile.Record{Line: line}, mistake.At(name, line, "the Parquet file is cut off or damaged: %w", err))
	}
}

// surviving turns the library's panics on a damaged file into errors.
func surviving(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}

// plain drops null fields: a column has every field that any of its rows has, so there null means absent.
func plain(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			if v[key] = plain(member); v[key] == nil {
				delete(v, key)
			}
		}
	case []any:
		for i, item := range v {
			v[i] = plain(item)
		}
	case []byte:
		return string(v)
	case float32:
		return plain(float64(v))
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
	}
	return value
}
