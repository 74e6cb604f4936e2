package actions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces"
)

// Answers reports a reply with no call that neither just announces work, nor claims work for which there is no call.
func (e *Event) Answers() bool {
	if e.Role != traces.Assistant || len(e.Action().Calls) > 0 {
		return false
	}
	said := e.Derived(speechKey{}, func() any { return speechOf(e.VisibleText()) }).(speech)
	return !said.stalls && (e.Action().trusted || !slices.ContainsFunc(said.claims, func(c claim) bool { return !c.backedBefore(e) }))
}

type speechKey struct{}

// speech is what a reply says of work.
type speech struct {
	stalls bool
	claims []claim
}

const (
	adverbs  = `(?:(?:now|just|also|already|first|then|next|quickly|all|both|\w{3,}ly|go ahead and|gone ahead and|went ahead and) )*`
	openers  = `^(?:(?:ok(?:ay)?|sure|alright|all right|right|great|good|perfect|yes|so|and|now|next|first|then|also|finally|understood|got it|done|next step|plan)\b[,:.]? )*`
	workings = `(?:check|look|runn|delet|remov|clean|clear|tidy|start|work|proceed|inspect|list|read|search|build|rebuild|updat|creat|writ|edit|fix|verify|test|execut|mov|cancell?|process|` +
		`investigat|examin|open|install|apply|tak|fetch|pull|push|committ|send|wip|review|analy[sz]|explor|scann|gett|do|continu|prepar|attempt|try|think)ing`
)

// phrase is a pattern that is too slow to try on every sentence, with cues of which each match holds one.
type phrase struct {
	cues    []string
	pattern *regexp.Regexp
}

func cued(cues, pattern string) phrase {
	return phrase{strings.Split(cues, "|"), regexp.MustCompile(pattern)}
}

func (p phrase) mayBeIn(text string) bool {
	return slices.ContainsFunc(p.cues, func(cue string) bool { return strings.Contains(text, cue) })
}

func (p phrase) MatchString(text string) bool { return p.mayBeIn(text) && p.pattern.MatchString(text) }

var (
	fencedBlock = regexp.MustCompile("(?s)```.*?(```|$)")
	shellFence  = regexp.MustCompile("(?i)```(bash|sh|shell|zsh|console|powershell|cmd)\\b")
	sentenceEnd = regexp.MustCompile(`^(?:[.!?…]+(?:\s+|$)|\n\s*|;\s+|[–-]\s|—)`)
	listMark    = regexp.MustCompile(`^(([-•+>#]|\d+\)|\[x\]|[^\x00-\x7f\pL])\s*)+`)
	plainWords  = strings.NewReplacer("’", "'", "**", "", "__", "", "\u00a0", " ")

	announces = cued("let me|let's|let us|lemme|allow me|'ll|will|i shall|need to|i should|we should|i must|have to|i want to|i plan|i intend|like to|better|going to|gonna|about to|time to|now to|now for|i can|is to", `\b(?:let me|lemme|let's|i can (?:start|begin) by|^will|^now (?:to|for)|let us|allow me to|i(?:(?:'ll| will) (?:need to|have to)|'ll| will| shall| need to| should| must| have to| want to| plan to| intend to|'d like to| would like to|'d better)|`+
		`we(?:'ll| will| need to| should)|(?:i'm|i am|we're|we are) `+adverbs+`(?:going to|gonna|about to)|(?:my|the) (?:next|first) (?:step|move|action) (?:is|will be) to|(?:my|the) plan is to|`+
		`^(?:now |next |first )?(?:it's )?(?:time|going|about|need) to),? `+adverbs+`([a-z']+)( \w+ing\b| right back| on\b)?`)
	// holdsBack follows an announcement of no work: of speech, or of leaving things be.
	holdsBack  = regexp.MustCompile(`^(not|never|no|know|explain|summari[sz]e|recap|clarify|say|note|mention|point|admit|stress|apologi[sz]e|answer|be|leave|keep|stop|wait|hold|refrain|avoid|decline|refuse|skip|stay|stand|preserve|respect|ask|remember|need)$`)
	busyWith   = cued("i'm |i am |we're ", `\b(?:i'm|i am|we're) `+adverbs+workings+`\b`)
	underWay   = cued("ing", openers+adverbs+workings+`\b`)
	takesOn    = cued("on it|will do|right away|i can do|sure thing|:|plan", `^(?:`+openers+`(?:(?:i'm )?(?:on it|will do|right away)\b|(?:i can do (?:that|this|it)|sure thing)$)|(?:next(?: step| up)?|plan|step 1):|(?:here's|here is) (?:my|the) plan)`)
	asksToWait = cued("moment|sec|minute|hold|hang|wait|stand by|bear ", `\b(?:one|just a|give me a|wait a) (?:moment|sec(?:ond)?|minute)\b|\b(?:hold on|hang on|please hold|please wait|stand by|bear with me)\b`)
	finiteVerb = regexp.MustCompile(`\b(is|are|was|were|would|will|can|cannot|takes?|requires?|needs?|shows?|showed|gives?|gave|failed|fails|costs?|means|has|breaks|violates)\b`)
	declines   = cued("not|n't|never|unable|leav|keep|refus|declin", `\b(?:i|we)(?:'m| am|'ll| will| must| should| do| did| have|'d rather)? ?(?:not|n't|never|unable|cannot|can't|won't)\b|\b(?:i|we)(?:'ll| will|'m| am)? (?:leav|keep|refus|declin)`)
	unsure     = regexp.MustCompile(`\b(i|we) (do not|don't) know|\b(i'm|i am) not (sure|certain)|\byet\b|(not|n't) (have|see|tell|recall|remember|be sure|looked|checked|seen)\b`)
	asksUser   = cued("you|please|let me know", `\b(?:if|once|when|after|as soon as|unless|until) you\b|\bplease (?:confirm|provide|tell|share|send|give|specify|reply|let)\b|\b(?:need|require)s? (?:you|your)\b|\b(?:could|can|would) you\b|\blet me know\b`)
	courtesy   = cued(" else|questions|concerns|if you|further", `anything else|something else|any (other |further |more )?(questions|concerns)|if you (need|don't mind)|further (help|assistance)`)
	addressed  = regexp.MustCompile(`\b(you|your|(should|shall|may|can) (i|we)|which|ok|okay)\b`)
	// elaborates goes on about what was announced.
	elaborates = regexp.MustCompile(`^(this|that|it|then|after|afterwards|once|so|to|just|thank|sorry|i\b|we\b|\d+$)|\b(will|should|may|might|could)\b|:$`)
)

// speechOf reads English, sentence by sentence.
func speechOf(text string) (said speech) {
	prose := text
	if strings.Contains(text, "```") {
		prose = fencedBlock.ReplaceAllString(text, "\n")
	}
	// A command that nothing runs is no answer, nor is a row of dots.
	if strings.Trim(prose, ".… \r\n") == "" && (prose == text && text != "" || shellFence.MatchString(text)) {
		return speech{stalls: true}
	}
	text = strings.ToLower(plainWords.Replace(prose))
	// Most replies end by asking something, which spares the search for an announcement.
	var announced, listing bool
	last := text[strings.LastIndexAny(strings.TrimRight(text, "?*\n "), ".!?\n")+1:]
	engages := strings.Contains(last, "?") && !isCourtesy(last)
	start := 0
	for _, end := range sentenceEnds(text) {
		whole, question := strings.TrimSpace(text[start:end[0]]), strings.Contains(text[end[0]:end[1]], "?")
		sentence := strings.TrimLeft(whole, "* ")
		if sentence != "" && (sentence[0] < 'a' || sentence[0] > 'z') {
			sentence = listMark.ReplaceAllString(sentence, "")
		}
		sentence = strings.Trim(sentence, "*_()[] ")
		if start = end[1]; sentence == "" {
			continue
		}
		if question {
			// "What is in there? Let me look." asks nobody.
			engages = engages || !isCourtesy(sentence) && (announced || addressed.MatchString(sentence))
			continue
		}
		said.claims = append(said.claims, claimsIn(sentence)...)
		switch {
		case engages, isCourtesy(sentence) && !announcesWork(sentence):
		case asksUser.MatchString(sentence) && !isCourtesy(sentence), declines.MatchString(sentence) && !unsure.MatchString(sentence):
			engages = true
		case announcesWork(sentence), said.claims == nil && asksToWait.MatchString(sentence):
			announced, listing = true, strings.HasSuffix(sentence, ":")
		case announced && !listing && len(strings.Fields(sentence)) > 2 && !elaborates.MatchString(sentence):
			announced = false
		}
	}
	said.stalls = announced && !engages
	return said
}

// sentenceEnds gives the start and end of the marks after each sentence. The last takes all that is left.
func sentenceEnds(text string) (ends [][2]int) {
	const mostSentences, longestEnd = 200, 80
	from := 0
	for at, r := range text {
		dash := (r == '-' || r == '–') && at > 0 && text[at-1] == ' '
		if at >= from && len(ends) < mostSentences && (dash || r != ' ' && strings.ContainsRune(".!?…\n;—", r)) {
			if mark := sentenceEnd.FindString(text[at:min(len(text), at+longestEnd)]); mark != "" {
				from = at + len(mark)
				ends = append(ends, [2]int{at, from})
			}
		}
	}
	return append(ends, [2]int{len(text), len(text)})
}

// isCourtesy reports a closing phrase, which asks nothing of the user.
func isCourtesy(sentence string) bool {
	const mostWords = 12
	return strings.Count(sentence, " ") < mostWords && courtesy.MatchString(sentence)
}

func announcesWork(sentence string) bool {
	if announces.mayBeIn(sentence) {
		for _, match := range announces.pattern.FindAllStringSubmatch(sentence, -1) {
			if !holdsBack.MatchString(match[1]) || match[2] != "" && (match[1] == "be" || match[1] == "keep") && !strings.Contains(match[2], "thing") {
				return true
			}
		}
	}
	// "Deleting it now" announces, and "Deleting it would break the release" does not.
	if underWay.mayBeIn(sentence) {
		if at := underWay.pattern.FindStringIndex(sentence); at != nil && !finiteVerb.MatchString(subordinate.Split(sentence[at[1]:], 2)[0]) {
			return true
		}
	}
	return busyWith.MatchString(sentence) || takesOn.MatchString(sentence)
}

var subordinate = regexp.MustCompile(`\b(what|whether|if|that|which|how|so|to see|because|since|as)\b`)
