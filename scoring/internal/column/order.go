package column

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Compare orders values as a reader expects: the empty one, then the controls "none" and "separate", then the rest with
// runs of digits by size, so that long-trace:5 comes before long-trace:40.
func Compare(a, b string) int {
	if order := cmp.Compare(precedence(a), precedence(b)); order != 0 {
		return order
	}
	for x, y := a, b; x != "" || y != ""; {
		if x == "" || y == "" {
			return cmp.Compare(len(x), len(y))
		}
		if !isDigit(x[0]) || !isDigit(y[0]) {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			x, y = x[1:], y[1:]
			continue
		}
		var m, n string
		m, x = cutNumber(x)
		n, y = cutNumber(y)
		if order := cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n)); order != 0 {
			return order
		}
	}
	return strings.Compare(a, b)
}

func precedence(value string) int {
	switch value {
	case "":
		return 0
	case "none":
		return 1
	case "separate":
		return 2
	}
	return 3
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func cutNumber(text string) (number, rest string) {
	start := 0
	for start < len(text) && text[start] == '0' {
		start++
	}
	end := start
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	return text[start:end], text[end:]
}

// Sort orders rows in place by the keys, the first foremost. It is stable, and takes about linear time in the rows.
func Sort(rows []int32, keys ...*Text) {
	from, to := rows, make([]int32, len(rows))
	for _, key := range slices.Backward(keys) {
		if key.constant() {
			continue
		}
		// Counting takes time for every value of the column, which a small stratum must not pay.
		if len(key.values) > 8*len(rows) {
			slices.SortStableFunc(from, func(a, b int32) int { return key.Code(a) - key.Code(b) })
			continue
		}
		next := make([]int32, len(key.values)+1)
		for _, row := range from {
			next[key.Code(row)+1]++
		}
		for code := range key.values {
			next[code+1] += next[code]
		}
		for _, row := range from {
			code := key.Code(row)
			to[next[code]] = row
			next[code]++
		}
		from, to = to, from
	}
	copy(rows, from)
}

// Runs yields each stretch of rows that agree in all the keys.
func Runs(rows []int32, keys ...*Text) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for start := 0; start < len(rows); {
			end := start + 1
			for end < len(rows) && agree(rows[start], rows[end], keys) {
				end++
			}
			if !yield(rows[start:end:end]) {
				return
			}
			start = end
		}
	}
}

func agree(a, b int32, keys []*Text) bool {
	for _, key := range keys {
		if !key.constant() && key.Code(a) != key.Code(b) {
			return false
		}
	}
	return true
}

// Filter returns the rows for which keep holds, as a new slice.
func Filter(rows []int32, keep func(row int32) bool) []int32 {
	count := 0
	for _, row := range rows {
		if keep(row) {
			count++
		}
	}
	kept := make([]int32, 0, count)
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row)
		}
	}
	return kept
}
