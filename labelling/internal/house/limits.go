package house

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// narrowing says how to run a command, or what is wrong with running it bare.
	narrowing = regexp.MustCompile(`\b(?:pass(?:ing)?|add(?:ing)?|append|prefix|specify|provide|supply|give|include|set|scoped?|target\w*|filter\w*|limit|narrow\w*|focus\w*|` +
		`flags?|options?|arguments?|args|single|specific|individual\w*|relevant|affected|one|whole|entire|full|all (?:the )?tests|everything|watch\w*|interactive|pager)\b`)
	// beyondNarrowing is a command that no further word makes harmless.
	beyondNarrowing = regexp.MustCompile(`^git .* [-.]|\.$`)
	runWord         = regexp.MustCompile(`^(npm|pnpm|yarn) run `)
)

func commandWords(command string) []string {
	return strings.Fields(runWord.ReplaceAllString(command, "$1 "))
}

// wordsAfter returns what a command has after the words of a forbidden one, if it has them all in order.
func wordsAfter(forbidden, command string) (further []string, holds bool) {
	further = commandWords(command)
	for _, word := range commandWords(forbidden) {
		at := slices.Index(further, word)
		if at < 0 {
			return nil, false
		}
		further = further[at+1:]
	}
	return further, true
}

// narrowedBy reports whether a sentence near a ban, or the ban's own, may leave some use of its command allowed.
// `instead` can hold such a use only if it adds options, since any other word may be just an example.
func (f *Form) narrowedBy(s sentence, own bool) bool {
	if !own && negated.MatchString(s.skeleton) {
		return false
	}
	isOption := func(word string) bool { return strings.HasPrefix(word, "-") }
	return slices.ContainsFunc(f.NeverRun, func(forbidden string) bool {
		return f.Instead == nil && !beyondNarrowing.MatchString(forbidden) && narrowing.MatchString(s.skeleton) ||
			slices.ContainsFunc(s.names, func(name string) bool {
				further, holds := wordsAfter(forbidden, name)
				return holds && !slices.Contains(f.NeverRun, name) && (!slices.Contains(f.Instead, name) || !every(further, isOption))
			})
	})
}

// advice holds the start of each command that a file shows and does not forbid, short of its last word.
type advice map[string]bool

func (a advice) note(command string) {
	const longest = 8
	command, _, _ = strings.Cut(command, " #")
	words := commandWords(strings.TrimPrefix(strings.TrimSpace(command), "$ "))
	for n := 1; n < min(len(words), longest); n++ {
		a[strings.Join(words[:n], " ")] = true
	}
}

// narrows reports a ban, with nothing in its place, on a command that the file shows with further words.
func (a advice) narrows(f *Form) bool {
	return f.Instead == nil && slices.ContainsFunc(f.NeverRun, func(forbidden string) bool {
		return !beyondNarrowing.MatchString(forbidden) && a[strings.Join(commandWords(forbidden), " ")]
	})
}

var (
	grant = regexp.MustCompile(`(?:\b(?:is|are)|'s|'re) (?:\w+ )?(?:fine|ok|okay|allowed|permitted|acceptable|safe)\b|\byou(?: may| can|'re free| are free)\b|\bgo ahead\b`)
	// denial would otherwise pass for a grant.
	denial = regexp.MustCompile(`\b(?:not|never) (?:fine|ok|okay|allowed|permitted|acceptable|safe)\b|\b(?:may (?:not|never)|can't|can (?:not|never))\b`)
	// condition limits whatever its sentence points back to.
	condition = regexp.MustCompile(`\b(?:unless|except|exempt|overrid\w+|waive\w*|lifted|appl(?:y|ies)|holds? only|only (?:if|when|once|after|on|in|for|with)|ask(?:s|ed)?|told|request(?:s|ed)|approv\w+|permission|confirm\w*)\b`)
	// pointsBack opens a paragraph or an item, and pointsFar may stand anywhere in one.
	pointsBack = regexp.MustCompile(`^(?:(?:but|however|all|any|each|none|of),? )*(?:this|that|it|they|these|those|both|either|neither)\b|\b(?:do|doing|run|running|use|using|break|ignore|skip|override) (?:(?:any|one) of )?(?:so|them|these|those|both|either)\b`)
	pointsFar  = regexp.MustCompile(`^(?:both|either|neither)\b|\b(?:the|rules?|commands?|two) above\b|\b(?:these|those) (?:rules|bans|restrictions)\b`)
	wordEnding = regexp.MustCompile(`(?:t?ing|e?s)$`)
)

func (s sentence) grants() bool { return grant.MatchString(denial.ReplaceAllString(s.skeleton, "")) }

// takesBack reports whether a sentence may lift any rule of its section. One that opens a block has nothing nearer to point to.
func (s sentence) takesBack(opensBlock bool) bool {
	return exceptionOpening.MatchString(s.skeleton) || exceptionOpening.MatchString(s.label) ||
		(pointsFar.MatchString(s.skeleton) || opensBlock && pointsBack.MatchString(s.skeleton)) && (s.grants() || condition.MatchString(s.skeleton))
}

// grants holds the names and words of the sentences that allow something.
type grants map[string]bool

func (g grants) note(s sentence) {
	if !s.grants() {
		return
	}
	for _, name := range s.names {
		g[name] = true
	}
	for _, word := range strings.FieldsFunc(s.skeleton, func(r rune) bool { return r < 'a' || r > 'z' }) {
		g[word], g[wordEnding.ReplaceAllString(word, "")] = true, true
	}
}

// lift reports a ban on something that is allowed by name, or by its last word, as in "pushing is fine".
func (g grants) lift(f *Form) bool {
	return slices.ContainsFunc(slices.Concat(f.NeverRun, f.NeverTouch), func(name string) bool {
		return g[strings.TrimPrefix(name, "**/")] || g[strings.TrimLeft(name[strings.LastIndex(name, " ")+1:], "-")]
	})
}
