package padding

import (
	"math/rand/v2"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

// source is what one step draws on: chance, and one of a rule's own documents if it has any.
type source struct {
	*rand.Rand
	// subject names the document, in a form that serves as a file's name or a record's id.
	subject string
	lines   []string
}

// sourceOf takes documents whose first line is their title, and in which # stands for any digit.
func sourceOf(random *rand.Rand, documents []string) source {
	if len(documents) == 0 {
		return source{Rand: random}
	}
	text := strings.Map(func(r rune) rune {
		if r == '#' {
			return rune('1' + random.IntN(9))
		}
		return r
	}, strings.TrimSpace(seeded.Pick(random, documents)))
	lines := strings.Split(text, "\n")
	return source{random, strings.Join(phrase.Words(lines[0]), "-"), lines}
}

func (s source) hasDocument() bool { return s.lines != nil }

func (s source) text() string { return strings.Join(s.lines, "\n") }
