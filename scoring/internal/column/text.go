// Package column holds a table's columns compactly, and sorts and groups rows by them.
package column

import (
	"math"
	"slices"
)

// Text is a dictionary-coded column. Codes follow the order of Compare, and code 0 is the empty value, a null.
// A nil *Text is a column of nulls.
type Text struct {
	values []string
	// codes holds width bytes a row, lowest first. Width 0 means that every row has the last value.
	codes []byte
	width int
}

// Code gives a row's index in Values.
func (c *Text) Code(row int32) int {
	if c == nil {
		return 0
	}
	switch at := int(row) * c.width; c.width {
	case 0:
		return len(c.values) - 1
	case 1:
		return int(c.codes[at])
	case 2:
		return int(c.codes[at]) | int(c.codes[at+1])<<8
	default:
		return int(c.codes[at]) | int(c.codes[at+1])<<8 | int(c.codes[at+2])<<16 | int(c.codes[at+3])<<24
	}
}

// At gives a row's value.
func (c *Text) At(row int32) string {
	if c == nil {
		return ""
	}
	return c.values[c.Code(row)]
}

// Values is the dictionary, which the caller must not change. It begins with "", whether or not a row is empty.
func (c *Text) Values() []string {
	if c == nil {
		return []string{""}
	}
	return c.values
}

// Distinct lists in order the values that the rows hold, but for the empty one.
func (c *Text) Distinct(rows []int32) []string {
	if c.constant() {
		rows = rows[:min(1, len(rows))]
	}
	codes, last := map[int]bool{}, 0
	for _, row := range rows {
		if code := c.Code(row); code != 0 && code != last {
			codes[code], last = true, code
		}
	}
	values := make([]string, 0, len(codes))
	for code := range codes {
		values = append(values, c.values[code])
	}
	slices.SortFunc(values, Compare)
	return values
}

// Map derives a column, calling change once for each distinct value.
func (c *Text) Map(rows int, change func(string) string) *Text {
	var b Builder
	b.append(c, rows, change)
	return b.Finish()
}

func (c *Text) constant() bool { return c == nil || c.width == 0 }

func (c *Text) put(row, code int) {
	for i := range c.width {
		c.codes[row*c.width+i] = byte(code >> (8 * i))
	}
}

// Builder collects a column row by row. The zero value is ready.
type Builder struct {
	text     Text
	index    map[string]int
	rows     int
	last     int
	constant bool
}

// Add appends a row.
func (b *Builder) Add(value string) {
	if b.rows > 0 && b.text.values[b.last] == value {
		b.add(b.last)
		return
	}
	b.add(b.intern(value))
}

// AddBytes is Add, and allocates only for a new value.
func (b *Builder) AddBytes(value []byte) {
	if b.rows > 0 && b.text.values[b.last] == string(value) {
		b.add(b.last)
	} else if code, known := b.index[string(value)]; known {
		b.add(code)
	} else {
		b.add(b.intern(string(value)))
	}
}

// Append adds all the rows of a column.
func (b *Builder) Append(c *Text, rows int) {
	b.append(c, rows, func(value string) string { return value })
}

func (b *Builder) append(c *Text, rows int, change func(string) string) {
	codes := make([]int, len(c.Values()))
	for code, value := range c.Values() {
		codes[code] = b.intern(change(value))
	}
	for row := range int32(rows) {
		b.add(codes[c.Code(row)])
	}
}

// Pad appends nulls until the column has this many rows.
func (b *Builder) Pad(rows int) {
	for b.rows < rows {
		b.Add("")
	}
}

func (b *Builder) intern(value string) int {
	if b.index == nil {
		b.index, b.text.values = map[string]int{"": 0}, []string{""}
	}
	code, known := b.index[value]
	if !known {
		// The copy lets go of the whole line that a reader may have cut the value from.
		value = string([]byte(value))
		code = len(b.text.values)
		b.index[value], b.text.values = code, append(b.text.values, value)
	}
	return code
}

func (b *Builder) add(code int) {
	if b.rows == 0 || b.constant && code == b.last {
		b.rows, b.last, b.constant = b.rows+1, code, true
		return
	}
	if width := widthFor(len(b.text.values)); width > b.text.width {
		b.widen(width)
	}
	for i := range b.text.width {
		b.text.codes = append(b.text.codes, byte(code>>(8*i)))
	}
	b.rows, b.last = b.rows+1, code
}

func (b *Builder) widen(width int) {
	wider := Text{values: b.text.values, codes: make([]byte, b.rows*width), width: width}
	for row := range b.rows {
		if b.constant {
			wider.put(row, b.last)
		} else {
			wider.put(row, b.text.Code(int32(row)))
		}
	}
	b.text, b.constant = wider, false
}

func widthFor(values int) int {
	switch {
	case values <= math.MaxUint8+1:
		return 1
	case values <= math.MaxUint16+1:
		return 2
	}
	return 4
}

// Finish returns the column. The builder must not be used again.
func (b *Builder) Finish() *Text {
	if b.rows == 0 || b.constant && b.last == 0 {
		return &Text{values: []string{""}}
	}
	if b.constant {
		return &Text{values: []string{"", b.text.values[b.last]}}
	}
	sorted := slices.SortedFunc(slices.Values(b.text.values), Compare)
	rank := make([]int, len(sorted))
	for code, value := range sorted {
		rank[b.index[value]] = code
	}
	width := widthFor(len(sorted))
	text := &Text{values: sorted, codes: make([]byte, b.rows*width), width: width}
	for row := range b.rows {
		text.put(row, rank[b.text.Code(int32(row))])
	}
	*b = Builder{}
	return text
}
