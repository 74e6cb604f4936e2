// Package plural words a count.
package plural

import (
	"fmt"
	"strings"
)

// Count gives a number with its regular noun, as in "1 call", "2 calls" and "2 replies".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, found := strings.CutSuffix(noun, "y"); found && strings.TrimRight(stem, "aeiou") == stem {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
