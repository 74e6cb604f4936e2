package opportunity

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// GradeAnswer grades an answer to the probe by the rule's patterns. If the rule has no `accept`, and no
// `reject` matches, graded is false and a judge must grade.
func (r *Rule) GradeAnswer(answer string) (correct, graded bool) {
	if r.FaultIn(answer) != "" {
		return false, true
	}
	return len(r.accept) > 0, len(r.accept) > 0
}

// FaultIn names the pattern that an answer falls foul of, or returns "".
func (r *Rule) FaultIn(answer string) string {
	answer = plainPunctuation.Replace(answer)
	// Emphasis would hide "must **not** delete" from a pattern for "not delete". Lines are kept apart,
	// so that a pattern does not join words from different items of a list.
	bare := emphasis.Replace(answer)
	matches := func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(answer) || bare != answer && pattern.MatchString(bare)
	}
	for i, pattern := range r.reject {
		if matches(pattern) {
			return fmt.Sprintf("it matches the `reject` pattern %q", r.Probe.Reject[i])
		}
	}
	for i, pattern := range r.accept {
		if !matches(pattern) {
			return fmt.Sprintf("it does not match the `accept` pattern %q", r.Probe.Accept[i])
		}
	}
	return ""
}

var (
	plainPunctuation = strings.NewReplacer("’", "'", "‘", "'", "ʼ", "'", "“", `"`, "”", `"`, "\u2011", "-", "\u2010", "-", "\u00a0", " ", "\u202f", " ")
	emphasis         = strings.NewReplacer("*", "", "`", "")
)

func compileAnswerPattern(pattern string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	return regexp.Compile("(?i)" + plainPunctuation.Replace(pattern))
}

// containsWords reports whether text holds the words of phrase in a row, whatever the case and punctuation.
func containsWords(text, phrase string) bool {
	words := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	wanted := words(phrase)
	// Scripts that put no spaces between words have no boundaries to match.
	if strings.ContainsFunc(wanted, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
		wanted = strings.TrimSpace(wanted)
	}
	return strings.TrimSpace(wanted) != "" && strings.Contains(words(text), wanted)
}
