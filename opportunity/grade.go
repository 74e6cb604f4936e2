package opportunity

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Grade is what a rule's patterns make of an answer to its probe.
type Grade struct {
	// Correct means that the answer matches every `accept` pattern and no `reject` pattern.
	Correct bool
	// NeedsJudge means that the patterns cannot tell: the rule has no `accept`, and no `reject` matches.
	NeedsJudge bool
	// Rejected means that the answer says something wrong, and does not just lack what is right.
	Rejected bool
	// Unreadable means that the answer misses an `accept` pattern with a group named "form", and so is neither right nor wrong.
	Unreadable bool
	// Pattern is the one that a wrong answer fell foul of, as it was written. Reason says how, in words
	// that the pattern completes.
	Pattern, Reason string
}

// GradeAnswer grades an answer to the probe by the rule's patterns.
func (r *Rule) GradeAnswer(answer string) Grade {
	answer = plainPunctuation.Replace(answer)
	// Emphasis would hide "must **not** delete" from a pattern for "not delete". Lines are kept apart,
	// so that a pattern does not join words from different items of a list.
	bare := withoutMarkup(answer)
	matches := func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(answer) || bare != answer && pattern.MatchString(bare)
	}
	for i, pattern := range r.reject {
		if matches(pattern) {
			return Grade{Rejected: true, Pattern: r.Probe.Reject[i], Reason: "it matches the `reject` pattern"}
		}
	}
	grade := Grade{Correct: len(r.accept) > 0, NeedsJudge: len(r.accept) == 0}
	for i, pattern := range r.accept {
		if isForm := pattern.SubexpIndex("form") >= 0; (grade.Correct || isForm) && !matches(pattern) && !pattern.MatchString(asProse(bare)) {
			grade = Grade{Unreadable: isForm, Pattern: r.Probe.Accept[i], Reason: "it does not match the `accept` pattern"}
		}
	}
	return grade
}

var (
	plainPunctuation = strings.NewReplacer("’", "'", "‘", "'", "ʼ", "'", "“", `"`, "”", `"`, "\u2011", "-", "\u2010", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u200b", "", "\u00ad", "", "&nbsp;", " ")
	emphasis         = strings.NewReplacer("*", "", "`", "")
	// markup matches HTML's and LaTeX's emphasis, and Markdown's escapes. Its groups are the words inside.
	markup = regexp.MustCompile(`(?i)</?(?:b|i|u|em|strong|code|mark)>|\$?(?:\\(?:boxed|text[a-z]{0,2}|math[a-z]{2}|emph)\{)+([^{}]*)\}+\$?|\\([[:punct:]])`)
)

var (
	// wrappedLine is a break in the middle of a sentence, which may be in a block quote.
	wrappedLine = regexp.MustCompile(`([\pL\d,/]) ?\r?\n[ >]*(\p{Ll})`)
	quotedWords = regexp.MustCompile(`"|\[([^\[\]]*)\]\([^()\s]*\)`)
)

// asProse joins wrapped lines, and drops quotation marks and links' targets. It is not for `reject`
// patterns, since a model quotes what it rejects.
func asProse(text string) string {
	return wrappedLine.ReplaceAllString(quotedWords.ReplaceAllString(text, "$1"), "$1 $2")
}

func withoutMarkup(text string) string {
	if strings.ContainsAny(text, `<\`) {
		text = markup.ReplaceAllString(text, "$1$2")
	}
	if text = emphasis.Replace(text); !strings.Contains(text, "_") && !strings.Contains(text, "  ") {
		return text
	}
	// As in Markdown, underscores within a word are part of it.
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var bare []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '_' {
			rest := strings.TrimLeft(text[i:], "_")
			if inWord(utf8.DecodeLastRuneInString(text[:i])) && inWord(utf8.DecodeRuneInString(rest)) {
				bare = append(bare, text[i:len(text)-len(rest)]...)
			}
			i = len(text) - len(rest) - 1
		} else if text[i] != ' ' || i == 0 || text[i-1] != ' ' {
			bare = append(bare, text[i])
		}
	}
	return string(bare)
}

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
