package short

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// search is a pattern that first looks for the plain texts of which a match must hold one.
// Go's own matcher does so only for a plain start, and is else a hundred times slower.
type search struct {
	*regexp.Regexp
	needles []string
}

func mustSearch(pattern string) search {
	compiled := regexp.MustCompile(pattern)
	parsed, _ := syntax.Parse(pattern, syntax.Perl)
	return search{compiled, needlesOf(parsed)}
}

func (s search) finds(text string) bool {
	return (s.needles == nil || slices.ContainsFunc(s.needles, func(needle string) bool { return strings.Contains(text, needle) })) && s.MatchString(text)
}

// needlesOf is nil if a match need hold no plain text.
func needlesOf(re *syntax.Regexp) (needles []string) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			return []string{string(re.Rune)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return needlesOf(re.Sub[0])
	case syntax.OpConcat:
		shortest := func(all []string) int {
			return len(slices.MinFunc(all, func(a, b string) int { return len(a) - len(b) }))
		}
		for _, sub := range re.Sub {
			if own := needlesOf(sub); own != nil && (needles == nil || shortest(own) > shortest(needles)) {
				needles = own
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			own := needlesOf(sub)
			if own == nil {
				return nil
			}
			needles = append(needles, own...)
		}
	}
	return needles
}
