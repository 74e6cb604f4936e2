package store

import (
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

const (
	keyPrefix  = "ruleprobe."
	versionKey = keyPrefix + "format_version"
	// version rises only when a column changes its meaning. A new column needs no new version.
	version = 1
	// rowGroupRows bounds what a writer holds in memory.
	rowGroupRows = 1 << 15
	batchRows    = 128
)

// Writer streams rows to Parquet. Give it one cell for each field in order, then EndRow.
type Writer struct {
	file    *parquet.GenericWriter[any]
	cells   []parquet.Value
	rows    []parquet.Row
	current int
	// bytes backs the text cells of a batch, to save an allocation for each.
	bytes []byte
}

// inOrder is a group that keeps its fields as declared, where parquet.Group would sort them.
type inOrder struct {
	parquet.Group
	position map[string]int
}

func (g inOrder) Fields() []parquet.Field {
	return slices.SortedFunc(slices.Values(g.Group.Fields()), func(a, b parquet.Field) int {
		return g.position[a.Name()] - g.position[b.Name()]
	})
}

// NewWriter starts a file in which every column may be null. The fields' names must differ.
func NewWriter(w io.Writer, fields []Field, facts map[string]string) *Writer {
	root := inOrder{Group: parquet.Group{}, position: map[string]int{}}
	for i, field := range fields {
		root.Group[field.Name], root.position[field.Name] = parquet.Optional(field.node()), i
	}
	writer := &Writer{
		cells: make([]parquet.Value, 0, batchRows*len(fields)),
		file: parquet.NewGenericWriter[any](w, parquet.NewSchema("outcome", root),
			parquet.Compression(&parquet.Snappy),
			parquet.MaxRowsPerRowGroup(rowGroupRows),
			parquet.PageBufferSize(32<<10),
			parquet.KeyValueMetadata(versionKey, strconv.Itoa(version))),
	}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		writer.file.SetKeyValueMetadata(keyPrefix+name, facts[name])
	}
	return writer
}

func (f Field) node() parquet.Node {
	switch {
	case f.Kind == Verdict:
		return parquet.Leaf(parquet.BooleanType)
	case f.Kind == Integer:
		return parquet.Int(64)
	case f.Kind == Number:
		return parquet.Leaf(parquet.DoubleType)
	case f.Bulky:
		return parquet.Encoded(parquet.String(), &parquet.Plain)
	}
	return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
}

// Text adds a cell. Empty text is null.
func (w *Writer) Text(text string) {
	if text == "" {
		w.add(parquet.NullValue())
		return
	}
	start := len(w.bytes)
	// Other readers refuse a whole file for one invalid byte.
	w.bytes = append(w.bytes, strings.ToValidUTF8(text, "\uFFFD")...)
	w.add(parquet.ByteArrayValue(w.bytes[start:]))
}

// Number adds a cell of any kind but Text. A value that is not finite is null.
func (w *Writer) Number(kind Kind, number float64) {
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		w.add(parquet.NullValue())
	case kind == Verdict:
		w.add(parquet.BooleanValue(number != 0))
	case kind == Integer:
		w.add(parquet.Int64Value(int64(number)))
	default:
		w.add(parquet.DoubleValue(number))
	}
}

func (w *Writer) add(cell parquet.Value) {
	defined := 1
	if cell.IsNull() {
		defined = 0
	}
	w.cells = append(w.cells, cell.Level(0, defined, w.current))
	w.current++
}

// EndRow ends the row that the cells so far make.
func (w *Writer) EndRow() error {
	w.rows = append(w.rows, w.cells[len(w.cells)-w.current:])
	w.current = 0
	if len(w.rows) < batchRows {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	_, err := w.file.WriteRows(w.rows)
	w.cells, w.rows, w.bytes = w.cells[:0], w.rows[:0], w.bytes[:0]
	return err
}

// Close writes the footer, without which the file cannot be read.
func (w *Writer) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.file.Close()
}
