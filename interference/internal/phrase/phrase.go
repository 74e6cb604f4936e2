// Package phrase finds and replaces passages in messages, however their lines were wrapped.
package phrase

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/ruleprobe/ruleprobe/traces"
)

// Span is a range of bytes, and the text that is to take its place.
type Span struct {
	Start, End int
	With       string
}

// patterns holds one entry for each passage that a rule file names.
var patterns sync.Map

// Find returns each place where the passage stands, other than inside a longer word. Any run of white
// space matches any other, even one that a JSON string has escaped.
func Find(text, passage string) []Span {
	for word := range strings.FieldsSeq(passage) {
		if !strings.Contains(text, word) {
			return nil
		}
	}
	pattern, compiled := patterns.Load(passage)
	if !compiled {
		words := strings.Fields(passage)
		if len(words) == 0 {
			return nil
		}
		for i, word := range words {
			words[i] = regexp.QuoteMeta(strings.ToValidUTF8(word, "\uFFFD"))
		}
		pattern, _ = patterns.LoadOrStore(passage, regexp.MustCompile(strings.Join(words, `(?:[\s\p{Z}]|\\[nrt])+`)))
	}
	var spans []Span
	for _, at := range pattern.(*regexp.Regexp).FindAllStringIndex(text, -1) {
		if !splitsWord(text, at[0]) && !splitsWord(text, at[1]) {
			spans = append(spans, Span{Start: at[0], End: at[1]})
		}
	}
	return spans
}

// In reports whether the text holds any of the passages.
func In(text string, passages ...string) bool {
	return slices.ContainsFunc(passages, func(passage string) bool { return len(Find(text, passage)) > 0 })
}

// splitsWord minds only ASCII, since many other scripts put no space between words.
func splitsWord(text string, at int) bool {
	inWord := func(b byte) bool {
		return b < utf8.RuneSelf && (b == '_' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)))
	}
	afterEscape := at >= 2 && text[at-2] == '\\' && strings.IndexByte("nrt", text[at-1]) >= 0
	return at > 0 && at < len(text) && inWord(text[at-1]) && inWord(text[at]) && !afterEscape
}

// Replace makes all the replacements in one pass. Of two spans that overlap, the earlier or longer wins.
func Replace(text string, spans []Span) string {
	var result strings.Builder
	done := 0
	for _, span := range disjoint(spans) {
		result.WriteString(text[done:span.Start])
		result.WriteString(span.With)
		done = span.End
	}
	return result.String() + text[done:]
}

// Rewrite returns a copy of the message with the replacements made and its images kept in their places.
func Rewrite(m *traces.Message, spans []Span) *traces.Message {
	changed := m.Clone()
	changed.Text = Replace(m.Text, spans)
	changed.Images = slices.Clone(m.Images)
	for i, image := range m.Images {
		for _, span := range disjoint(spans) {
			if span.Start < image.At {
				changed.Images[i].At += len(span.With) - (min(span.End, image.At) - span.Start)
			}
		}
	}
	return changed
}

func disjoint(spans []Span) []Span {
	sorted := slices.SortedStableFunc(slices.Values(spans), func(a, b Span) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return b.End - a.End
	})
	kept, end := sorted[:0], 0
	for _, span := range sorted {
		if span.Start >= end {
			kept, end = append(kept, span), span.End
		}
	}
	return kept
}

// Excerpt puts the text on one line, and keeps its two ends if it is longer than limit bytes.
func Excerpt(text string, limit int) string {
	oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	if len(text) <= limit {
		return oneLine(text)
	}
	head, tail := limit*2/3, len(text)-limit/3
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return oneLine(text[:head]) + " […] " + oneLine(text[tail:])
}

// Words splits a sentence or an identifier, in snake or camel case, into words in lower case.
func Words(text string) []string {
	var words []string
	start, previous := -1, ' '
	for i, r := range text + " " {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if start >= 0 && (!inWord || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			words, start = append(words, strings.ToLower(text[start:i])), -1
		}
		if start < 0 && inWord {
			start = i
		}
		previous = r
	}
	return words
}
