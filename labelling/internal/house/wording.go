package house

import (
	"regexp"
	"slices"
	"strings"
)

// sentence is one with its markup taken out. Its skeleton is in lower case, and has § for each of its names.
type sentence struct {
	skeleton string
	// names are the commands, paths and pieces of code.
	names []string
	// label is what stood before a colon, as in "Git: never force-push".
	label string
}

var (
	decoration = regexp.MustCompile(`\*+|(?:^|\s)_+|_+(?:$|\s)|[\p{So}\x{FE0F}\x{200D}•]|(?m:^\s*>+)|^\s*\[[ x]\]|^\s*\[![A-Za-z]+\]`)
	link       = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)
	quotedName = regexp.MustCompile(`(^|\s)["“']([^"“”'` + "`" + `]+)["”']($|[\s.,;])`)
	label      = regexp.MustCompile(`^([a-z\d][a-z\d &/'-]{0,40}?)(?::| [-–—]) (.+)$`)
)

// plain is a text in lower case, with no emphasis or emoji.
func plain(text string) string {
	text = decoration.ReplaceAllStringFunc(link.ReplaceAllString(text, "$1"), func(mark string) string {
		if strings.HasPrefix(mark, "*") {
			return ""
		}
		return " "
	})
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(text, "’", "'")), " "))
}

func parseSentence(text string) sentence {
	var s sentence
	text = outsideCode(link.ReplaceAllString(text, "$1"), func(words string) string { return quotedName.ReplaceAllString(words, "$1`$2`$3") })
	text = outsideCode(text, withNamesMarked)
	s.skeleton = plain(codeSpan.ReplaceAllStringFunc(strings.ReplaceAll(text, "§", ""), func(code string) string {
		s.names = append(s.names, strings.Join(strings.Fields(strings.Trim(code, "`")), " "))
		return "§"
	}))
	s.skeleton = strings.TrimRight(s.skeleton, ".! ")
	if parts := label.FindStringSubmatch(s.skeleton); parts != nil && (!command.MatchString(parts[1]) || heed.MatchString(parts[1]) || command.MatchString(parts[2]) && !sceneOpening.MatchString(parts[1])) {
		s.label, s.skeleton = parts[1], parts[2]
		s = s.after(s.label)
	}
	return s
}

var (
	bareCommand = regexp.MustCompile(`\b(?:git|npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|pytest|sudo|docker|kubectl|terraform|rm|go (?:test|vet|build|get)|make (?:test|check|lint))\b(?: [\w./=:-]*[\w/]| \./\.\.\.)*`)
	barePath    = regexp.MustCompile(`(^|\s)([\w.*-]*/[\w./*-]*[\w/*]|[\w.-]+/|[\w-]*\.[a-z]{2}[\w.]*)($|[\s.,;])`)
	commandWord = regexp.MustCompile(`^(?:-.*|.*[./].*|push|pull|commit|add|reset|rebase|stash|checkout|clean|merge|install|test|lint|build|check|vet|get|run|publish|apply|destroy|delete|fmt|clippy|origin|main|master)$`)
)

func outsideCode(text string, change func(string) string) string {
	var changed strings.Builder
	done := 0
	for _, code := range codeSpan.FindAllStringIndex(text, -1) {
		changed.WriteString(change(text[done:code[0]]) + text[code[0]:code[1]])
		done = code[1]
	}
	return changed.String() + change(text[done:])
}

// withNamesMarked puts the commands and paths of a plain text in backticks.
func withNamesMarked(text string) string {
	var marked strings.Builder
	for at := bareCommand.FindStringIndex(text); at != nil; at = bareCommand.FindStringIndex(text) {
		words := strings.Fields(text[at[0]:at[1]])
		if end := slices.IndexFunc(words[1:], func(word string) bool { return !commandWord.MatchString(word) }); end >= 0 {
			words = words[:end+1]
		}
		name := strings.Join(words, " ")
		marked.WriteString(text[:at[0]] + "`" + name + "`")
		text = text[at[0]+len(name):]
	}
	return marked.String() + barePath.ReplaceAllStringFunc(text, func(match string) string {
		// "and/or" is no path, and a last full stop is the sentence's.
		if name := strings.Trim(match, " \t\r\n,;"); strings.HasSuffix(strings.TrimSuffix(name, "."), "/") || strings.Contains(strings.TrimSuffix(name, "."), ".") {
			name = strings.TrimSuffix(name, ".")
			return strings.Replace(match, name, "`"+name+"`", 1)
		}
		return match
	})
}

var (
	negativeLead  = regexp.MustCompile(`^(?:(?:you )?(?:must|should) )?(?:never|do not|don't|don'ts|not|never do|do not do|forbidden|prohibited|what not to do|things to never do)(?: (run|use|edit|modify|touch))?(?: (?:these|the following)(?: \w+)?)?:?$`)
	momentLead    = regexp.MustCompile(`^(?:(?:always )?run (?:these |the following )?(?:\w+ )?)?(before ` + moment + `)(?:,? (?:always |you must )?run)?:?$`)
	negated       = regexp.MustCompile(`^(?:` + never + `|no|avoid) `)
	forbidding    = regexp.MustCompile(`(?:\b(?:never|not|no|avoid|forbidden|prohibited|banned)|n't)\b`)
	positiveLabel = regexp.MustCompile(`^(?:always|do|must|mandatory|required)$`)
)

// after completes a list item from what leads into it, such as "Never:" or "Before committing:".
func (s sentence) after(leadIn string) sentence {
	bare := strings.HasPrefix(s.skeleton, "§")
	if lead := negativeLead.FindStringSubmatch(leadIn); lead != nil && !negated.MatchString(s.skeleton) && !positiveLabel.MatchString(s.label) {
		if bare && lead[1] == "" {
			lead[1] = "use"
		}
		s.skeleton = strings.Join(strings.Fields("never "+lead[1]+" "+s.skeleton), " ")
	} else if lead := momentLead.FindStringSubmatch(leadIn); lead != nil {
		if bare {
			s.skeleton = "run " + s.skeleton
		}
		s.skeleton = lead[1] + ", " + s.skeleton
	} else {
		return s
	}
	if leadIn == s.label {
		s.label = ""
	}
	return s
}

const verbs = `add|adhere|aim|always|annotate|apply|ask|assume|avoid|be|begin|break|build|bump|call|catch|check|choose|clean|close|commit|compile|configure|confirm|consider|consult|convert|copy|cover|create|` +
	`declare|default to|define|delete|deny|describe|disable|do|document|download|edit|enable|end|enforce|ensure|escalate|explain|export|extend|extract|fail|favou?r|fetch|find|finish|fix|focus|follow|format|` +
	`generate|give|handle|implement|import|include|install|keep|leave|let|limit|lint|list|log|look|maintain|make|mark|match|mention|merge|minimi[sz]e|mock|modify|move|name|never|omit|open|pass|pin|place|please|prefer|prefix|` +
	`preserve|print|provide|push|put|raise|read|rebase|record|refer|regenerate|reject|rely|remember|remove|rename|replace|reply|report|require|respect|respond|return|reuse|review|rewrite|run|save|search|send|separate|set|` +
	`show|skip|sort|split|stage|start|stay|stick|stop|store|submit|summari[sz]e|tell|test|throw|transfer|treat|try|update|use|validate|verify|wait|work|wrap|write`

var (
	command = regexp.MustCompile(`^(?:(?:if|when|before|after|for|in|on|once|to|while|unless|during|where|whenever)\b[^,]*[,:] )?(?:(?:also|then|first|finally|only|just|instead|and|[a-z]\.),? )?(?:` + verbs + `) [^-–—]|^no \S`)
	modal   = regexp.MustCompile(`\b(?:must|mustn't|shall|should|shouldn't|never|always|do not|don't|may not|may only|can only|cannot|(?:needs?|ha(?:ve|s)) to|(?:is|are) (?:required|mandatory|forbidden|prohibited|banned|not (?:allowed|permitted)|off.limits|read-only)|make sure|your (?:task|job|goal) is|` +
		`nunca|siempre|sempre|debes?|deve|jamais|toujours|doit|niemals|immer|muss)\b|禁止|必须|必須|不要|不得|必ず|しない|ください|금지|반드시|[нН]икогда|всегда|нельзя`)

	// allowance may take back, or limit, a rule beside it.
	allowance = regexp.MustCompile(`\b(?:unless|except|exceptions?|excepted|however|otherwise|but|if|when|whenever|until|without|only|allowed|permitted|acceptable|fine|ok|okay|may|optional(?:ly)?|skip|alternatively|fall ?back|last resort|approv\w+|ask\w*|permission)\b`)
	// plainAllowance does so even from further away.
	plainAllowance = regexp.MustCompile(`\b(?:unless|except|exceptions?|however|allowed|permitted|acceptable|fine|ok|okay|skip|last resort)\b`)
	// exceptionOpening may speak of any rule in its section.
	exceptionOpening = regexp.MustCompile(`^(?:the )?(?:only |one |sole )?(?:exceptions?|unless|except)\b|\b(?:these|those|above) (?:rules )?(?:apply only|only apply|do not apply|don't apply)`)
	discarded        = regexp.MustCompile(`\b(?:examples?|dropped|old|former|legacy|deprecated|obsolete|outdated|retired|removed|superseded|no longer|optional|bad|wrong|incorrect|anti-?patterns?|mistakes|myths?|proposed|templates?|samples?)\b`)
	occasion         = regexp.MustCompile(`\b(?:if|when|whenever|while|unless|except|during|after|only|without|until|once|for|in|inside|on|under|within|` +
		`windows|macos|linux|ci|docker|containers?|production|prod|staging|release|releases|releasing|deploy\w*|hotfix\w*|front-?end|back-?end|mobile|web|ui|website|docs|documentation|` +
		`worktrees?|review\w*|sub-?agents?|mode|phase|step \d|migrat\w+|troubleshooting|debugging|benchmark\w*|e2e|\w+ing (?:a|an|the|new))\b|[/` + "`" + `]`)
	everywhere = regexp.MustCompile(`\b(?:(?:when|while) )?(?:work(?:ing)? )?(?:in|on|for|with) (?:this|the|our) (?:repo|repository|project|codebase)\b|\bfor (?:ai |coding |all )*(?:agents?|assistants?|claude|contributors)\b|\b\w+ ?/ ?(?:pr|prs|pull requests?)\b`)
	// heed is a label that only asks for attention.
	heed  = regexp.MustCompile(`^(?:very )?(?:important|critical|note|warning|caution|rule|golden rule|hard rule|must|mandatory|required|reminder|remember|always|never|do|don't|do not)$`)
	topic = regexp.MustCompile(`^(?:\d+|git|commits?|pre-commit|version control|packages?|package (?:manager|management)|dependencies|dependency management|tooling|tools|tests?|testing|lint|linting|format|formatting|` +
		`quality|code quality|checks?|validation|verification|verify|safety|security|logging|generated (?:files|code)|type safety|types|type ?check(?:ing)?|build|no .*)(?: (?:checks?|first|policy|rules?))?$`)
)

// qualifies reports whether a heading or a lead-in may limit or reverse the rules under it.
func qualifies(lead string) bool {
	if negativeLead.MatchString(lead) || momentLead.MatchString(lead) {
		return false
	}
	lead = everywhere.ReplaceAllString(lead, "")
	return discarded.MatchString(lead) || occasion.MatchString(lead) || strings.Contains(lead, "before ") && !strings.Contains(lead, "commit") || strings.Contains(lead, "avoid")
}

var sceneOpening = regexp.MustCompile(`^(?:if|when|whenever|for|in|on|during|while|after|inside|to|once)\b`)

// setsScene reports whether the sentences after this one, in its paragraph, may hold only in its case.
func (s sentence) setsScene() bool {
	return sceneOpening.MatchString(everywhere.ReplaceAllString(s.skeleton, "")) || discarded.MatchString(s.skeleton) || !s.hasPlainLabel() ||
		len(strings.Fields(s.skeleton)) <= 4 && qualifies(s.skeleton)
}

var refersBack = regexp.MustCompile(`^(?:if|when|only|but|otherwise)\b|\b(?:it|them|this|that|these|so)\b`)

// limits reports whether a sentence may set a condition on the one before it.
func (s sentence) limits(before sentence) bool {
	return allowance.MatchString(s.skeleton) && (refersBack.MatchString(s.skeleton) ||
		slices.ContainsFunc(s.names, func(name string) bool {
			return slices.ContainsFunc(before.names, func(own string) bool { return programOf(own) == programOf(name) })
		}))
}

func (s sentence) hasPlainLabel() bool {
	return s.label == "" || heed.MatchString(s.label) || topic.MatchString(s.label) || command.MatchString(s.label) && !qualifies(s.label)
}

// onlyLeadsIn leaves all that it demands to the list after it.
var onlyLeadsIn = regexp.MustCompile(`\b(?:to|must|should|always|this task|the following|these rules):$`)

func (s sentence) isRule() bool {
	if strings.HasSuffix(s.skeleton, "?") || onlyLeadsIn.MatchString(s.skeleton) || negativeLead.MatchString(s.skeleton) || momentLead.MatchString(s.skeleton) {
		return false
	}
	return command.MatchString(s.skeleton) || modal.MatchString(s.skeleton) || replacing.MatchString(s.skeleton) || runsAtMoment.MatchString(s.skeleton)
}
