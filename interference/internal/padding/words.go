package padding

import (
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

const (
	letters  = "abcdefghijklmnopqrstuvwxyz"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits   = "0123456789"
)

// The vocabulary reports no success or failure, grants nothing and asks for nothing.
var (
	topics = strings.Fields(`glyph locale palette calendar charset typeface margin tile legend gutter outline caption
		collation swatch kerning compass contour timezone numeral hyphen raster spline lattice texture`)
	qualities = strings.Fields(`compact wide plain nested regional narrow classic light dense upright rounded mirrored`)
	parts     = strings.Fields(`table index map sheet catalogue grid list profile chart glossary layout sample`)
	places    = strings.Fields(`north south east west central coastal upland island`)
	sentences = []string{
		"The %[1]s %[2]s %[3]s has %[4]d entries, in alphabetical order.",
		"Each %[2]s in the %[1]s %[3]s is described on one line of at most %[4]d characters.",
		"Section %[4]d gives the history of the %[1]s %[2]s %[3]s.",
		"In the %[5]s edition, the %[2]s %[3]s is printed in a %[1]s form.",
		"About %[4]d of the %[2]s names come from an older, %[1]s %[3]s.",
		"The %[5]s office keeps a %[1]s copy of the %[2]s %[3]s, of %[4]d pages.",
		"A %[1]s %[2]s takes up %[4]d units in the default %[3]s.",
		"Figure %[4]d sets the %[5]s %[2]s %[3]s beside the %[1]s one.",
	}
)

func code(random source, length int, alphabet string) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func name(random source, joint string) string {
	return seeded.Pick(random.Rand, topics) + joint + seeded.Pick(random.Rand, parts)
}

// date lies far enough back to be no part of a task.
func date(random source) string {
	return fmt.Sprintf("%d-%02d-%02d", 2011+random.IntN(7), 1+random.IntN(12), 1+random.IntN(28))
}

func sentence(random source) string {
	return fmt.Sprintf(seeded.Pick(random.Rand, sentences), seeded.Pick(random.Rand, qualities), seeded.Pick(random.Rand, topics),
		seeded.Pick(random.Rand, parts), 12+random.IntN(180), seeded.Pick(random.Rand, places))
}

func prose(random source, length int) string {
	if random.hasDocument() {
		return random.text()
	}
	return repeat(length, "\n", func(int) string { return sentence(random) })
}

func repeat(count int, separator string, piece func(i int) string) string {
	pieces := make([]string, count)
	for i := range pieces {
		pieces[i] = piece(i)
	}
	return strings.Join(pieces, separator)
}
