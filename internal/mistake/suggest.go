package mistake

import (
	"fmt"
	"strings"
)

// Suggest returns ` (did you mean "x"?)` if word is a near miss of a known one, and otherwise "".
func Suggest(word string, known []string) string {
	typed := []rune(strings.ToLower(word))
	best, allowed := "", min(1+len(typed)/4, 3)
	for _, candidate := range known {
		if d := editDistance(typed, []rune(strings.ToLower(candidate))); d <= allowed && candidate != word {
			best, allowed = candidate, d-1
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

// Choices is Suggest, but lists the known words when none is near.
func Choices(word string, known []string) string {
	if near := Suggest(word, known); near != "" || len(known) == 0 {
		return near
	}
	return " (choose from " + strings.Join(known, ", ") + ")"
}

// editDistance counts a swap of neighbours as one edit, since that is the commonest slip.
func editDistance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitution := previous[j-1]
			if a[i-1] != b[j-1] {
				substitution++
			}
			row[j] = min(substitution, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
