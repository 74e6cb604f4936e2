package search

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindsWhatTheRegularExpressionMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, pieces ...string) string {
		var text strings.Builder
		for range 1 + random.IntN(most) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	matches := 0
	for range 4000 {
		source := some(1, "", "(?m)", "(?i)", "(?im)", "(?s)") +
			some(4, "ks", "K", "σ", "(?i:s)", "(?:k|Σs)", "(s+)", "k?", "|", "^", "$", `\A`, `\z`, `\b`, `\n`, `\s`, ".", ".*", `[^k\n]`, "[^k]", `\x{FFFD}`)
		pattern, plain := MustCompile(source), regexp.MustCompile(source)
		for range 30 {
			text := some(6, "k", "K", "\u212a", "s", "S", "ſ", "σ", "Σ", "ς", " ", "\n", "\r\n", "\xff")
			require.Equal(t, plain.MatchString(text), pattern.Finds(text), "%q in %q", source, text)
			if pattern.needles != nil && pattern.Finds(text) {
				matches++
			}
		}
	}
	assert.Greater(t, matches, 5000)
}
