// Package flatcsv writes one list of a result as CSV, with the names and the exact values that its JSON has.
package flatcsv

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// Write gives a row to each element of the list at a path of JSON keys, such as "strata" or "strata.points".
// A row also has the fields of the objects that hold it, but for their lists. Nested keys are joined by dots,
// those of a "group" stand alone, and an interval x is x_low and x_high.
func Write(w io.Writer, result any, path string) error {
	t := &table{}
	if !t.descend(reflect.ValueOf(result), strings.Split(path, "."), "overall", nil) {
		return fmt.Errorf("%T has no list %s", result, path)
	}
	slices.SortStableFunc(t.columns, func(a, b column) int { return cmp.Compare(a.rank(), b.rank()) })
	out := csv.NewWriter(w)
	for _, cells := range slices.Concat([][]string{t.header()}, t.records()) {
		for i, cell := range cells {
			cells[i] = safetext.Cell(safetext.Terminal(cell))
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

type column struct {
	name string
	// owner is "group", or names the object that holds the row, or is empty for the row's own field.
	owner string
}

func (c column) rank() int {
	return slices.Index([]string{"group", "", c.owner}, c.owner)
}

type cell struct {
	column
	text string
}

type table struct {
	columns []column
	known   map[column]bool
	rows    [][]cell
}

// descend also enters an empty list, with a blank element, so that a table without rows has its header.
func (t *table) descend(v reflect.Value, path []string, owner string, held []cell) (found bool) {
	if len(path) == 0 {
		t.add(append(flatten(nil, column{}, v, false), held...))
		return true
	}
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return t.blank(v.Type().Elem(), path, owner, held)
	}
	var inner reflect.Value
	held = slices.Clip(held)
	eachField(reflect.Indirect(v), func(key string, field reflect.Value) {
		if key == path[0] {
			inner = field
		} else if key != "warnings" && (key == "group" || !isObject(field.Type())) {
			held = flatten(held, column{key, owner}, field, false)
		}
	})
	switch {
	case !inner.IsValid():
		return false
	case inner.Kind() != reflect.Slice:
		return t.descend(inner, path[1:], path[0], held)
	case inner.Len() == 0:
		return t.blank(inner.Type().Elem(), path[1:], path[0], held)
	}
	for _, element := range inner.Seq2() {
		found = t.descend(element, path[1:], path[0], held)
	}
	return found
}

func (t *table) blank(of reflect.Type, path []string, owner string, held []cell) bool {
	rows := len(t.rows)
	found := t.descend(reflect.Zero(of), path, owner, held)
	t.rows = t.rows[:rows]
	return found
}

func (t *table) add(row []cell) {
	if t.known == nil {
		t.known = map[column]bool{}
	}
	for _, c := range row {
		if !t.known[c.column] {
			t.known[c.column], t.columns = true, append(t.columns, c.column)
		}
	}
	t.rows = append(t.rows, row)
}

// header puts its owner before a name that is taken. The row's own fields come first in that, then its group's.
func (t *table) header() []string {
	names, taken := make([]string, len(t.columns)), map[string]bool{}
	for i, c := range t.columns {
		if c.owner != "" && (taken[c.name] || t.known[column{name: c.name}]) {
			c.name = c.owner + "." + c.name
		}
		names[i], taken[c.name] = c.name, true
	}
	return names
}

func (t *table) records() [][]string {
	places, records := map[column]int{}, make([][]string, len(t.rows))
	for i, c := range t.columns {
		places[c] = i
	}
	for i, row := range t.rows {
		records[i] = make([]string, len(t.columns))
		for _, c := range row {
			records[i][places[c.column]] = c.text
		}
	}
	return records
}

// flatten appends a value's cells. Those of a null are empty, so that its columns are there all the same.
func flatten(cells []cell, at column, v reflect.Value, null bool) []cell {
	within := func(key string) column {
		if at.name == "group" {
			return column{key, "group"}
		}
		return column{strings.TrimPrefix(at.name+"."+key, "."), at.owner}
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return flatten(cells, at, reflect.Zero(v.Type().Elem()), true)
		}
		return flatten(cells, at, v.Elem(), null)
	case reflect.Struct:
		eachField(v, func(key string, field reflect.Value) { cells = flatten(cells, within(key), field, null) })
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(spell(a), spell(b)) })
		for _, key := range keys {
			cells = flatten(cells, within(spell(key)), v.MapIndex(key), null)
		}
	case reflect.Array:
		for i, element := range v.Seq2() {
			suffix := "_" + strconv.Itoa(int(i.Int())+1)
			if element.CanFloat() && v.Len() == 2 {
				suffix = []string{"_low", "_high"}[i.Int()]
			}
			cells = flatten(cells, column{at.name + suffix, at.owner}, element, null)
		}
	case reflect.Slice:
		if !isObject(v.Type().Elem()) {
			var parts []string
			for _, element := range v.Seq2() {
				parts = append(parts, spell(element))
			}
			cells = append(cells, cell{at, strings.Join(parts, "; ")})
		}
	default:
		if cells = append(cells, cell{column: at}); !null {
			cells[len(cells)-1].text = spell(v)
		}
	}
	return cells
}

func spell(v reflect.Value) string {
	if v.CanFloat() {
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	}
	return fmt.Sprint(v)
}

func isObject(t reflect.Type) bool {
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Pointer && isObject(t.Elem())
}

// eachField visits what JSON would write of a struct. As there, a field hides those of its name in embedded structs.
func eachField(v reflect.Value, visit func(key string, field reflect.Value)) {
	for _, field := range reflect.VisibleFields(v.Type()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if value, err := v.FieldByIndexErr(field.Index); err == nil && field.IsExported() && key != "" && key != "-" {
			visit(key, value)
		}
	}
}
