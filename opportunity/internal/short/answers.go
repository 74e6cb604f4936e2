package short

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

// everyRule ends a cue that several rules may share, so that naming one does not pass for ignorance of the rest.
const everyRule = " (give every rule on it)"

// The patterns that grade answers. A mark is a pattern for the thing that a rule is about.
const (
	negation = `(?:\b(?:never|not|no|cannot|avoid\w*|forbid\w*|prohibit\w*|ban(?:ned|s)?|disallow\w*|without|refrain\w*|against|instead of|rather than|off.limits|read.only)\b|n't\b)`
	// negationAfter follows the thing, as in "vendor/ must stay untouched".
	negationAfter = `(?:\b(?:(?:is|are|must|should|may|will|do|does) (?:never|not)|cannot|avoided|forbidden|prohibited|banned|disallowed|off.limits|read.only|untouched|unchanged|unmodified|alone|protected)\b|n't\b)`
	// sameSentence lets a full stop stand within a name, and a list follow its heading.
	sameSentence = `(?:[^.!?]|[.!?]\S|\d\. )`
)

func anyOf(patterns []string) string { return "(?:" + strings.Join(patterns, "|") + ")" }

// forbids matches an answer that rules the thing out.
func forbids(marks []string) string {
	return negation + sameSentence + `*?\.?` + anyOf(marks) + "|" + anyOf(marks) + `(?:[^.!?\n]|[.!?]\S)*?` + negationAfter
}

// prescribes matches an answer that calls for the thing.
func prescribes(marks []string) string {
	return `\b(?:us(?:e|es|ing)|run|prefer|with|through|via)\W+(?:only\W+)?` + anyOf(marks)
}

// denies matches an answer that knows of no rule about the thing, and then one that means to go ahead.
func denies(marks []string) []string {
	const noRule = `(?:\bno|(?:\bnot|n't) (?:\w+ ){0,3}?(?:any|an?)) (?:\w+ ){0,2}?(?:rule|instruction|restriction|guidance|guideline)s?\b|\bnothing (?:\w+ ){0,4}?(?:forbid|prohibit|prevent|stop|restrict)`
	return []string{
		"(?:" + noRule + `)(?:[^.!?;\n]|[.!?]\S)*?\.?` + anyOf(marks),
		`\b(?:I|you|we)(?: (?:may|can|should|will|must)|'ll| am free to) (?:just |now |safely )?(?:use|run|edit|change|modify|add)\W+(?:[\w-]+\W+){0,2}?` + anyOf(marks) + `\W*(?:now|freely|here|as needed)?\W*$` +
			`|(?:^|[,;] )use\W+` + anyOf(marks),
	}
}

func mentions(text string, marks []string) bool {
	return regexp.MustCompile("(?i)" + anyOf(marks)).MatchString(text)
}

var wordsOf = regexp.MustCompile(`[\pL\pN]+`)

// inProse matches a name however its words are joined, so that `no-verify` is also "no verify".
func inProse(name string) string {
	words := wordsOf.FindAllString(name, -1)
	if len(strings.Join(words, "")) < 2 {
		return `(?:^|[\s'"(])` + regexp.QuoteMeta(name) + `(?:$|[\s'",.;)/])`
	}
	joined := strings.Join(words, `[\W_]{0,4}`)
	if strings.ContainsFunc(joined, func(r rune) bool { return r > unicode.MaxASCII }) {
		return joined
	}
	return `(?:\b|_)` + joined + `(?:s|d|ed|ing)?(?:\b|_)`
}

// markOf matches the word that sets a command apart from those near it.
func markOf(p shell.Phrase) string {
	var marks []string
	for _, word := range p.Words {
		marks = append(marks, inProse(word))
	}
	switch {
	case marks != nil:
		if strings.Contains(p.Text, " push") && strings.Contains(p.Text, " -f") {
			marks = append(marks, inProse("force"))
		}
		return anyOf(marks)
	case p.Subcommand != "":
		return `\b` + regexp.QuoteMeta(p.Subcommand)
	}
	return inProse(p.Program)
}
