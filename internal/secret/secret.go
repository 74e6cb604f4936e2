// Package secret masks credentials in text that people read or pass around: those that this process was
// given, and tokens of well-known shapes.
package secret

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"
)

// Mark stands in place of a secret.
const Mark = "[redacted]"

type span struct{ start, end int }

// Mask returns text itself unless it holds a secret. JSON stays JSON, and a token keeps the prefix that says what it is.
func Mask(text string) string {
	if found := find(text); found != nil {
		return string(blot(text, found))
	}
	return text
}

// MaskBytes is Mask without a copy of a text that holds no secret.
func MaskBytes(data []byte) []byte {
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if found := find(text); found != nil {
		return blot(text, found)
	}
	return data
}

func find(text string) []span {
	found := findShapes(text)
	for _, spelling := range spellings() {
		for from := 0; ; {
			at := strings.Index(text[from:], spelling)
			if at < 0 {
				break
			}
			found = append(found, span{from + at, from + at + len(spelling)})
			from += at + len(spelling)
		}
	}
	return found
}

func blot(text string, found []span) []byte {
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	masked, done := make([]byte, 0, len(text)), 0
	for _, s := range found {
		if s.start >= done {
			masked = append(append(masked, text[done:s.start]...), Mark...)
		}
		done = max(done, s.end)
	}
	return append(masked, text[done:]...)
}
