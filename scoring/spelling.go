package scoring

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// folded drops what a hand edit or a spreadsheet changes without meaning to: case, width, accents' encoding,
// spacing and a final full stop.
func folded(value string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(value))), " "), ".")
}

// lookalikeWarning names the first two values that may be one, spelt twice. They are still kept apart, as only the user knows.
func lookalikeWarning(name string, values []string) []string {
	seen := map[string]string{}
	for _, value := range values {
		key := folded(value)
		if other, ok := seen[key]; ok && other != value {
			return []string{fmt.Sprintf("the %s %+q looks like %+q, but counts as another; spell them alike if they are one", name, value, other)}
		}
		seen[key] = value
	}
	return nil
}
