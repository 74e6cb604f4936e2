package page

import (
	"cmp"
	"slices"
	"strings"
)

// Grid is a table whose rows belong to strata. Columns on which all strata agree move to its caption.
type Grid struct {
	// By names the columns of the groups, in order.
	By     []string
	Header []string
	// Labels and Prose count the leading and trailing columns of Header that hold words.
	Labels, Prose int
	// Rare names the columns of counts that are left out if all of them are 0 in every row. They hold no words.
	Rare   []string
	groups []map[string]string
	rows   [][]string
}

// Add appends a row, with a cell for each column of Header.
func (g *Grid) Add(group map[string]string, cells ...string) {
	g.groups, g.rows = append(g.groups, group), append(g.rows, cells)
}

// AddTo adds the grid under a heading, unless it has no rows.
func (g *Grid) AddTo(p *Page, heading, note string) {
	if len(g.rows) == 0 {
		return
	}
	table := g.table()
	if table.Caption == p.caption {
		table.Caption = ""
	} else {
		p.caption = table.Caption
	}
	p.Add(Block{Heading: heading, Table: table, Note: note})
}

func (g *Grid) table() *Table {
	varying, shared := SplitColumns(g.By, g.groups)
	table := &Table{Header: slices.Concat(varying, g.Header), Labels: len(varying) + g.Labels, Prose: g.Prose}
	for i, group := range g.groups {
		table.Caption = Label(shared, group)
		var row []string
		for _, name := range varying {
			row = append(row, cmp.Or(group[name], "(empty)"))
		}
		table.Rows = append(table.Rows, append(row, g.rows[i]...))
	}
	g.dropRare(table)
	return table
}

func (g *Grid) dropRare(table *Table) {
	var columns []int
	for i, name := range table.Header {
		if i < table.Labels || !slices.Contains(g.Rare, name) {
			continue
		}
		if columns = append(columns, i); slices.ContainsFunc(table.Rows, func(row []string) bool { return row[i] != "0" && row[i] != Undefined }) {
			return
		}
	}
	for _, i := range slices.Backward(columns) {
		table.Header = slices.Delete(table.Header, i, i+1)
		for row := range table.Rows {
			table.Rows[row] = slices.Delete(table.Rows[row], i, i+1)
		}
	}
}

// SplitColumns tells the columns in which groups differ from those that they share. It leaves out a column that is empty in every group.
func SplitColumns[G ~map[string]string](by []string, groups []G) (varying, shared []string) {
	for _, name := range by {
		if slices.ContainsFunc(groups, func(g G) bool { return g[name] != groups[0][name] }) {
			varying = append(varying, name)
		} else if len(groups) > 0 && groups[0][name] != "" {
			shared = append(shared, name)
		}
	}
	return varying, shared
}

// Label names a group by some of its columns.
func Label(by []string, group map[string]string) string {
	parts := make([]string, len(by))
	for i, name := range by {
		parts[i] = name + "=" + group[name]
	}
	return strings.Join(parts, ", ")
}
