// Package spelling finds values that are one, but were typed in two ways.
package spelling

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// unseen is what no one sees in a cell: a terminal's colours, control codes and marks of no width.
var unseen = regexp.MustCompile(`\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\x{200b}\x{2060}\x{feff}]`)

// Fold drops what a hand edit or a spreadsheet changes without meaning to: case, width, accents' encoding,
// spacing, unseen characters and a final full stop.
func Fold(value string) string {
	if strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		value = unseen.ReplaceAllString(value, "")
	}
	return strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(value))), " "), ".")
}

// Name is the same for all spellings of one person's name.
func Name(name string) string { return strings.ReplaceAll(Fold(name), " ", "") }

// Lookalikes names the first few pairs of values that may be one, spelt twice. They are still kept apart, as only the user knows.
func Lookalikes(name string, values []string) (warnings []string) {
	const mostNamed = 5
	seen := map[string]string{}
	for _, value := range values {
		key := Fold(value)
		if first, ok := seen[key]; !ok {
			seen[key] = value
		} else if first != value {
			warning := fmt.Sprintf("the %s %+q looks like %+q, but counts as another; spell them alike if they are one", name, value, first)
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		if len(warnings) == mostNamed {
			break
		}
	}
	return warnings
}
