// Package spelling finds values that are one, but were typed in two ways.
package spelling

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Fold drops what a hand edit or a spreadsheet changes without meaning to: case, width, accents' encoding,
// spacing and a final full stop.
func Fold(value string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(value))), " "), ".")
}

// Name is the same for all spellings of one person's name.
func Name(name string) string { return strings.ReplaceAll(Fold(name), " ", "") }

// Lookalikes names the first two values that may be one, spelt twice. They are still kept apart, as only the user knows.
func Lookalikes(name string, values []string) []string {
	seen := map[string]string{}
	for _, value := range values {
		key := Fold(value)
		if other, ok := seen[key]; ok && other != value {
			return []string{fmt.Sprintf("the %s %+q looks like %+q, but counts as another; spell them alike if they are one", name, value, other)}
		}
		seen[key] = value
	}
	return nil
}
