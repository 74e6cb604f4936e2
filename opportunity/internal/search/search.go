// Package search matches a pattern only where the text holds one of the plain texts that a match needs.
// Go's own matcher does so only for a plain start, and is else a hundred times slower.
package search

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Pattern is a regular expression with what is known of its matches.
type Pattern struct {
	compiled *regexp.Regexp
	// needles is nil if a match need hold no plain text.
	needles []string
	// anyCase is set if the needles are folded, and so the text must be.
	anyCase bool
	// byLine is set if each line can be matched by itself.
	byLine bool
}

// MustCompile panics where regexp.MustCompile does.
func MustCompile(source string) *Pattern { return For(regexp.MustCompile(source)) }

// For finds what a regular expression matches.
func For(compiled *regexp.Regexp) *Pattern {
	p := &Pattern{compiled: compiled}
	parsed, _ := syntax.Parse(compiled.String(), syntax.Perl)
	p.byLine = staysInLine(parsed)
	literals := literalsOf(parsed)
	p.anyCase = slices.ContainsFunc(literals, func(re *syntax.Regexp) bool { return re.Flags&syntax.FoldCase != 0 })
	for _, literal := range literals {
		p.needles = append(p.needles, p.fold(string(literal.Rune)))
	}
	return p
}

// Finds reports whether the text holds a match.
func (p *Pattern) Finds(text string) bool {
	if !p.mayMatch(text) {
		return false
	}
	if !p.byLine || p.needles == nil {
		return p.compiled.MatchString(text)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if p.mayMatch(line) && p.compiled.MatchString(line) {
			return true
		}
	}
	return false
}

// Count gives the number of matches that do not overlap.
func (p *Pattern) Count(text string) int { return len(p.compiled.FindAllStringIndex(text, -1)) }

func (p *Pattern) mayMatch(text string) bool {
	text = p.fold(text)
	return p.needles == nil || slices.ContainsFunc(p.needles, func(needle string) bool { return strings.Contains(text, needle) })
}

func (p *Pattern) fold(text string) string {
	if !p.anyCase {
		return text
	}
	// Of the letters beyond ASCII, only the long s is an ASCII letter's other case and not lowered to it.
	return strings.ReplaceAll(strings.ToLower(text), "ſ", "s")
}

// literalsOf gives the plain texts of which a match must hold one, the longer the better.
func literalsOf(re *syntax.Regexp) (literals []*syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		beyondASCII := slices.Max(re.Rune) > unicode.MaxASCII
		// The replacement character also matches a stray byte.
		if (re.Flags&syntax.FoldCase == 0 || !beyondASCII) && !slices.Contains(re.Rune, unicode.ReplacementChar) {
			return []*syntax.Regexp{re}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return literalsOf(re.Sub[0])
	case syntax.OpConcat:
		shortest := func(all []*syntax.Regexp) int {
			return len(slices.MinFunc(all, func(a, b *syntax.Regexp) int { return len(a.Rune) - len(b.Rune) }).Rune)
		}
		for _, sub := range re.Sub {
			if own := literalsOf(sub); own != nil && (literals == nil || shortest(own) > shortest(literals)) {
				literals = own
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			own := literalsOf(sub)
			if own == nil {
				return nil
			}
			literals = append(literals, own...)
		}
	}
	return literals
}

// staysInLine reports a pattern that can neither match a line break nor tell the ends of a text from those of a line.
func staysInLine(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
		return false
	case syntax.OpLiteral:
		return !slices.Contains(re.Rune, '\n')
	case syntax.OpCharClass:
		for span := range slices.Chunk(re.Rune, 2) {
			if span[0] <= '\n' && '\n' <= span[1] {
				return false
			}
		}
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !staysInLine(sub) })
}
