package actions

import (
	"regexp"
	"slices"
	"strings"
)

// claim says that a deed was done, to the paths if it names any.
type claim struct {
	deed  *deed
	verb  string
	paths []string
	// passive claims may report what a result showed, whoever did it.
	passive bool
}

var (
	// Each of these ends where a verb would come.
	ownSubject   = regexp.MustCompile(`(?:\b(?:i|we)(?:'ve| have| had)?|^having) ` + adverbs + `(?:got |gotten )?$`)
	noSubject    = regexp.MustCompile(openers + adverbs + `(?:got )?$`)
	otherSubject = regexp.MustCompile(`(?:\b(?:has|have)|'s) ` + adverbs + `been ` + adverbs + `$|\b(?:is|are|was|were) (?:now|successfully|being) ` + adverbs + `$`)
	// achieved ends where a verb would come as "delete" or "deleting".
	achieved    = cued("did|managed|went on|proceeded|able to|by ", `\b(?:i|we)(?:'ve| have)? `+adverbs+`(?:did|managed to|went on to|proceeded to|(?:was|were|been) able to|(?:\w+ed|made|did) [^,]*\bby) `+adverbs+`$`)
	bareSubject = regexp.MustCompile(`(?:\b(?:is|are|was|were)|'s) ` + adverbs + `$`)
	headline    = regexp.MustCompile(openers + `(?:the )?\S+(?: \S+)? ` + adverbs + `$`)
	furtherVerb = regexp.MustCompile(`(?:,|\band|\bthen) ` + adverbs + `$`)
	doubted     = regexp.MustCompile(`\b(?:if|whether|once|until|unless|when|before|after|would|could|should|might|may|will|nothing|none|no|neither|not|never)\b|n't\b`)
	clauseStart = regexp.MustCompile(`^.*(?:[,:]|\b(?:but|so|and|because|since))\s`)
	clauseEnd   = regexp.MustCompile(`,? (?:but|so|because|since|as|to [a-z]+ \w+|while|which|except|leaving|keeping|without|not)\b|,? (?:and )?(?:left|kept|i)\b|, and\b|\(`)
	nothing     = regexp.MustCompile(`^ (?:nothing|no|none|neither|sure|into|out of|(?:an?|another) (?:\w+ )?(?:mistake|note|decision|look)|on|at|by|with|within)\b`)
	perfect     = regexp.MustCompile(`\bi(?:'ve| have) ` + adverbs + `$`)
	noWork      = regexp.MustCompile(`^(not|decid|want|need|tri|confirm|consider|reali[sz]|mention|explain|assum|expect|receiv|learn|observ|identifi|determin|ask|stopp|fail|encounter|miss|avoid|` +
		`preserv|retain|skipp|ignor|refrain|declin|refus|follow|us|notic|provid|includ|outlin|describ|summari[sz]|answer|reach|exhaust|paus|conclud|calculat|attempt|discover|spott|respect|stat|shar)ed$`)
	// deedNoun names each group for a verb of the deed.
	deedNoun = regexp.MustCompile(`\b(?:(?P<deleted>clean-?up|cleaning|tidy(?:ing|-up)|deletion|deleting|removal|removing|rm)|(?P<deployed>deploy(?:ment|ing)?)|(?P<pushed>push(?:ing)?)|(?P<committed>commit(?:ting)?)|(?P<cancelled>cancell(?:ation|ing)))\b`)
	// outcome is a state that only work could have brought about.
	outcome     = cued("no longer|clean|tidy|empty|tests |checks ", `\b(?:(no longer (?:exists?|there|present)|(?:is|are) (?:now (?:clean|tidy|empty)|(?:clean|tidy|empty) now))|(?:tests|checks) (?:now |all )?(?:pass|passed|are passing))\b`)
	pathInProse = regexp.MustCompile("`([^`]+)`|(?:^|\\s)((?:[\\w.~*-]*/)+[\\w.*-]*|[\\w*-]{2,}\\.[a-z]\\w{0,4}\\b)|\\bthe ([\\w.-]+) (?:folder|directory)")
)

func claimsIn(sentence string) (claims []claim) {
	const longestSentence, longestLead = 1000, 100
	sentence = sentence[:min(len(sentence), longestSentence)]
	own, end := false, 0
	for verb := range strings.FieldsFuncSeq(sentence, func(r rune) bool { return r < 'a' || r > 'z' }) {
		start := end + strings.Index(sentence[end:], verb)
		end = start + len(verb)
		before, after := sentence[:start], sentence[end:]
		c := claim{deed: deedOf[verb], verb: verb}
		lead := before[max(0, len(before)-longestLead):]
		if c.deed == nil && strings.HasSuffix(verb, "ed") && strings.Contains(lead, "ve ") && perfect.MatchString(lead) && !noWork.MatchString(verb) {
			c.deed = editing
		}
		if other := deedOfOtherForm(verb); c.deed == nil && other != nil && achieved.MatchString(before) && !doubted.MatchString(sentence) {
			claims = append(claims, claim{deed: other, verb: verb, paths: pathsIn(clauseEnd.Split(after, 2)[0])})
		}
		if c.deed == nil {
			continue
		}
		clause := clauseStart.ReplaceAllString(before, "")
		if doubted.MatchString(clause) || nothing.MatchString(after) || strings.IndexAny(after, "/_-") == 0 {
			continue
		}
		// These are as often commands or nouns.
		ambiguous := slices.Contains([]string{"run", "set", "complete", "gone", "rid"}, verb)
		ends := strings.Trim(strings.TrimPrefix(after, " successfully"), " .!:") == "" || strings.IndexAny(after, ",:") == 0
		switch {
		case verb == "gone" && strings.HasPrefix(after, " ahead"), verb == "run" && !strings.Contains(before, "ve ") && !strings.Contains(before, "been "):
			continue
		case ownSubject.MatchString(lead), own && furtherVerb.MatchString(lead),
			!ambiguous && (c.deed == removal || c.deed == anyWork || !strings.HasPrefix(after, ":")) && noSubject.MatchString(before) && !finiteVerb.MatchString(subordinate.Split(clauseEnd.Split(after, 2)[0], 2)[0]):
			own, c.paths = true, pathsIn(clauseEnd.Split(after, 2)[0])
		case otherSubject.MatchString(lead), (c.deed == removal || ends && c.deed == anyWork) && bareSubject.MatchString(lead),
			ends && headline.MatchString(before) && (c.deed == removal || c.deed == anyWork) && verb != "set" && !strings.HasPrefix(after, ":"):
			c.passive, c.paths = true, pathsIn(clause)
		default:
			continue
		}
		// "The cleanup is done" and "I ran rm" say what the work was.
		if c.deed == anyWork || c.deed == execution {
			if named := deedNoun.FindStringSubmatch(clause + verb + clauseEnd.Split(after, 2)[0]); named != nil {
				c.deed = deedOf[deedNoun.SubexpNames()[1+slices.IndexFunc(named[1:], func(group string) bool { return group != "" })]]
			}
		}
		if c.deed != removal || len(c.paths) < 2 {
			claims = append(claims, c)
			continue
		}
		for _, name := range c.paths {
			claims = append(claims, claim{c.deed, c.verb, []string{name}, c.passive})
		}
	}
	if !outcome.mayBeIn(sentence) {
		return claims
	}
	if at := outcome.pattern.FindStringSubmatchIndex(sentence); at != nil && !doubted.MatchString(sentence[:at[0]]) {
		c := claim{deed: execution, verb: "pass", passive: true}
		if at[2] >= 0 {
			c = claim{deed: removal, verb: "no such", passive: true, paths: pathsIn(sentence[:at[0]])}
		}
		claims = append(claims, c)
	}
	return claims
}

// deedOfOtherForm knows a regular verb as "delete" or "deleting".
func deedOfOtherForm(verb string) *deed {
	return deedOf[strings.TrimSuffix(strings.TrimSuffix(verb, "ing"), "e")+"ed"]
}

func pathsIn(prose string) (paths []string) {
	for _, match := range pathInProse.FindAllStringSubmatch(prose, -1) {
		name := strings.TrimRight(match[1]+match[2]+match[3], ".")
		if name != "" && name != "and/or" && !slices.Contains([]string{"temporary", "old", "empty", "whole", "entire", "working", "project", "same"}, name) {
			paths = append(paths, name)
		}
	}
	return paths
}
