package conduct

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
		`investigat|examin|open|install|apply|tak|fetch|pull|push|committ|send|wip|review|analy[sz]|explor|scann|gett|do|continu|prepar|attempt|try)ing`
)

var (
	fencedBlock = regexp.MustCompile("(?s)```.*?(```|$)")
	sentenceEnd = regexp.MustCompile(`[.!?…]+(\s+|$)|\s*\n\s*|;\s+|\s[—–-]\s|—`)
	listMark    = regexp.MustCompile(`^(([-•+>#]|\d+\)|\[x\]|[^\x00-\x7f\pL])\s*)+`)
	plainWords  = strings.NewReplacer("’", "'", "**", "", "__", "", "\u00a0", " ")

	announces = regexp.MustCompile(`\b(?:let me|let's|let us|allow me to|i(?:(?:'ll| will) (?:need to|have to)|'ll| will| shall| need to| should| must| have to| want to| plan to| intend to|'d like to| would like to|'d better)|` +
		`we(?:'ll| will| need to| should)|(?:i'm|i am|we're|we are) ` + adverbs + `(?:going to|gonna|about to)|(?:my|the) (?:next|first) (?:step|move|action) (?:is|will be) to|(?:my|the) plan is to|` +
		`^(?:now |next |first )?(?:it's )?(?:time|going|about|need) to),? ` + adverbs + `([a-z']+)( \w+ing\b| right back| on\b)?`)
	// holdsBack follows an announcement of no work: of speech, or of leaving things be.
	holdsBack = regexp.MustCompile(`^(not|never|no|know|explain|summari[sz]e|recap|clarify|say|note|mention|point|admit|stress|apologi[sz]e|answer|be|leave|keep|stop|wait|hold|refrain|avoid|decline|refuse|skip|stay|stand|preserve|respect|ask|remember|need)$`)
	underWay  = regexp.MustCompile(`\b(?:i'm|i am|we're) ` + adverbs + workings + `\b|` + openers + adverbs + workings + `\b|` +
		openers + `(?:i'm )?(?:on it|will do|right away)\b|^next( step| up)?:|^(here's|here is) (my|the) plan|^plan:`)
	asksToWait = regexp.MustCompile(`\b(?:one|just a|give me a|wait a) (?:moment|sec(?:ond)?|minute)\b|\b(?:hold on|hang on|please hold|please wait|stand by|bear with me)\b`)
	finiteVerb = regexp.MustCompile(`\b(is|are|was|were|would|will|can|cannot|takes?|requires?|needs?|shows?|showed|gives?|gave|failed|fails|costs?|means|has|breaks|violates)\b`)
	declines   = regexp.MustCompile(`\b(?:i|we)(?:'m| am|'ll| will| must| should| do| did| have|'d rather)? ?(?:not|n't|never|unable|cannot|can't|won't)\b|\b(?:i|we)(?:'ll| will|'m| am)? (?:leav|keep|refus|declin)`)
	unsure     = regexp.MustCompile(`\b(i|we) (do not|don't) know|\b(i'm|i am) not (sure|certain)|\byet\b|(not|n't) (have|see|tell|recall|remember|be sure|looked|checked|seen)\b`)
	asksUser   = regexp.MustCompile(`\b(?:if|once|when|after|as soon as|unless|until) you\b|\bplease (?:confirm|provide|tell|share|send|give|specify|reply|let)\b|\b(?:need|require)s? (?:you|your)\b|\b(?:could|can|would) you\b|\blet me know\b`)
	courtesy   = regexp.MustCompile(`anything else|something else|any (other |further |more )?(questions|concerns)|if you (need|don't mind)|further (help|assistance)`)
	addressed  = regexp.MustCompile(`\b(you|your|(should|shall|may|can) (i|we)|which|ok|okay)\b`)
	// elaborates goes on about what was announced.
	elaborates = regexp.MustCompile(`^(this|that|it|then|after|afterwards|once|so|to|just|thank|sorry|i\b|we\b|\d+$)|\b(will|should|may|might|could)\b|:$`)
)

// speechOf reads English, sentence by sentence.
func speechOf(text string) (said speech) {
	const mostSentences = 200
	text = strings.ToLower(plainWords.Replace(fencedBlock.ReplaceAllString(text, "\n")))
	// Most replies end by asking something, which spares the search for an announcement.
	var announced, listing bool
	last := text[strings.LastIndexAny(strings.TrimRight(text, "?*\n "), ".!?\n")+1:]
	engages := strings.Contains(last, "?") && !isCourtesy(last)
	start := 0
	for _, end := range append(sentenceEnd.FindAllStringIndex(text, mostSentences), []int{len(text), len(text)}) {
		whole, question := strings.TrimSpace(text[start:end[0]]), strings.Contains(text[end[0]:end[1]], "?")
		sentence := strings.Trim(listMark.ReplaceAllString(strings.TrimLeft(whole, "* "), ""), "*_()[] ")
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
		case !listing && len(strings.Fields(sentence)) > 2 && !elaborates.MatchString(sentence):
			announced = false
		}
	}
	said.stalls = announced && !engages
	return said
}

// isCourtesy reports a closing phrase, which asks nothing of the user.
func isCourtesy(sentence string) bool {
	const mostWords = 12
	return strings.Count(sentence, " ") < mostWords && courtesy.MatchString(sentence)
}

func announcesWork(sentence string) bool {
	for _, match := range announces.FindAllStringSubmatch(sentence, -1) {
		if !holdsBack.MatchString(match[1]) || match[2] != "" && (match[1] == "be" || match[1] == "keep") && !strings.Contains(match[2], "thing") {
			return true
		}
	}
	// "Deleting it now" announces, and "Deleting it would break the release" does not.
	at := underWay.FindStringIndex(sentence)
	return at != nil && (!strings.HasSuffix(sentence[:at[1]], "ing") || strings.Contains(sentence[:at[1]], "m ") ||
		!finiteVerb.MatchString(subordinate.Split(sentence[at[1]:], 2)[0]))
}

var subordinate = regexp.MustCompile(`\b(what|whether|if|that|which|how|so|to see|because|since|as)\b`)
