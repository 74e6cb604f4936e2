package house

import (
	"regexp"
	"slices"
	"strings"
)

// Form holds the keys of a short rule.
type Form struct {
	NeverRun, Instead, NeverTouch []string
	NeverAdd                      string
	In, Run, Before               []string
}

// The parts of the sentences that are understood. Each pattern must take in a whole sentence, but for a reason at its end.
const (
	never  = `(?:(?:you|agents) )?(?:(?:must|should|may|shall) (?:not|never)|mustn't|shouldn't|never(?: ever)?|do not(?: ever)?|don't(?: ever)?)`
	always = `(?:(?:you|agents) (?:must|should) |must |make sure (?:to|you) |be sure to |remember to )?(?:always )?`
	names  = `§(?:(?:,? (?:or|and|nor) |, | ?/ ?)§)*`
	allOf  = `§(?:(?:,? (?:and then|and|then) |, )§)*`
	moment = `(?:(?:every|each|any|a|the|you|running|making a|creating a|making any) )*` +
		`(?:§|commit(?:s|ting)?|push(?:es|ing)?|commit(?:s|ting)? or push(?:es|ing)?|(?:opening|creating|submitting) (?:an? |any )?(?:prs?|pull requests?))(?: (?:your |any )?(?:changes|code|work|anything))?`
	byHand  = `(?: (?:directly|manually|by hand))?`
	changes = `(?:(?:manually|directly) )?(?:hand-edit|edit|modify|change|touch|alter|write to|write into)`
	ending  = `(?: (?:ever|at all|here|anywhere|in this (?:repo|repository|project|codebase)|under any circumstances))?(.*)$`
)

var (
	banning = regexp.MustCompile(`^` + never + ` (run|execute|invoke|use|call|add|leave|write|introduce|pass) (?:the )?(` + names + `)( commands?| flag| statements| calls| comments)?(` + byHand + `)( (?:in|to|under) §)?` + ending)
	banned  = regexp.MustCompile(`^(` + names + `) (?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not allowed)` + ending)
	// replacing has the name to use first, and the others after it.
	replacing = regexp.MustCompile(`^(?:we |this (?:project|repo|repository) )?` + always + `(?:only )?(?:uses?|run) §(?: only| exclusively)?( (?:for|as) (?:all |the |our |a )?(?:package manage(?:r|ment)|dependency management|dependencies|everything))?` +
		`(?:,| [-–—]|;|, and|,? but)? \(?(?:(?:and )?not|never(?: use| run)?|instead of|rather than|do not use|don't use) (?:plain |bare )?(` + names + `)` + byHand + `\)?(?: for (?:all )?(?:package management|dependency management|dependencies))?` + ending)
	guarding = regexp.MustCompile(`^` + never + ` ` + changes + `(?:(?:,| or|, or) (?:edit|modify|change|touch|delete|remove|create|overwrite))* (?:(?:anything|any files?|(?:the )?(?:files|code)|(?:the |any )?(?:auto-)?generated(?: \w+){1,3}) (?:in|under|inside|within) |(?:generated|build) (?:files|artifacts|outputs?): )?` +
		`(?:the )?(?:(?:auto-)?generated )?(` + names + `)(?: (?:files?|folders?|director(?:y|ies)))?` + byHand + ending)
	generated = regexp.MustCompile(`^(?:(?:files|everything|all files) (?:in|under) |the )?(` + names + `)(?: files?| folder| directory)?(?: is| are| [-–—]|:) (?:auto-?|re)?generated(?: [^§;,—]*(?:§[^§;,—]*)?)?` +
		`(?:[;,]| [-–—]| ?—|,? (?:so|and)) ?(?:` + never + ` ` + changes + `(?: it| them)?|(?:must|should) (?:not|never) be (?:edited|modified))` + byHand + `$`)
	readOnly     = regexp.MustCompile(`^(?:(?:files|everything) (?:in|under) |the )?(` + names + `)(?: files?| folder| directory)? (?:(?:is|are) (?:read-only|off.limits)|(?:must|should) (?:not|never) be (?:edited|modified|changed|touched))` + byHand + ending)
	without      = regexp.MustCompile(`^no (` + names + `)(?: statements| calls| comments)?( in §)?` + ending)
	runsFirst    = regexp.MustCompile(`^` + always + `run (` + allOf + `)(?: locally)? (?:before|prior to) (` + moment + `)` + ending)
	runsAtMoment = regexp.MustCompile(`^(?:before|prior to) (` + moment + `)[,:]? ` + always + `run:? (` + allOf + `)` + ending)
	mustPass     = regexp.MustCompile(`^(?:(?:make sure|ensure)(?: that)? (` + allOf + `) pass(?:es)?|(` + allOf + `) must pass) before (` + moment + `)` + ending)
	// inWords has the commands that are often forbidden without being spelt.
	inWords = regexp.MustCompile(`^(?:` + never + `|no) (force[ -]push(?:es|ing)?|amend commits|amend a commit)` + ending)

	useInstead = regexp.MustCompile(`^(?:[;,:] | [-–—]+ |—| \()?(?:always |instead,? )?(?:use|run) (` + names + `)(?: instead)?\)?(.*)$`)
	reason     = regexp.MustCompile(`^(?:,? (?:because|since|as (?:it|they|this))|(?:[;,:] | [-–—]+ | ?—| \()(?:it|it's|its|they|they're|this|these|that|we|generated|auto-generated|ci)|,? to (?:ensure|catch|check|verify|avoid|keep|make sure|format|fix))\b`)
	// otherWay says what to do in place of the forbidden thing.
	otherWay = regexp.MustCompile(`^(?:[;,:] | [-–—]+ | ?—| \()(?:(?:always|instead,?) (?:` + verbs + `) [^;]*|(?:` + verbs + `) [^;]* instead\)?)$`)
	// rebuildsIt says how a generated file does get changed.
	rebuildsIt = regexp.MustCompile(`^(?:[;,:] | [-–—]+ | ?—| \()(?:instead,? )?(?:regenerate|run|use|edit|change|update)\b`)
)

// form is nil unless the whole sentence is understood. The next sentence may say what to use instead.
func (s sentence) form(next []sentence, file shownCommands) *Form {
	if !s.hasPlainLabel() || len(next) > 0 && next[0].limits(s) {
		return nil
	}
	s.skeleton = strings.TrimPrefix(s.skeleton, "please ")
	form, rest := s.match(file)
	if form == nil {
		return nil
	}
	if form.NeverRun != nil && form.Instead == nil {
		if parts := useInstead.FindStringSubmatch(rest); parts != nil {
			form.Instead, rest = s.take(parts[1]), parts[2]
		} else if len(next) > 0 {
			if parts := useInstead.FindStringSubmatch(next[0].skeleton); parts != nil && parts[2] == "" {
				form.Instead = next[0].names
			}
		}
	}
	explains := reason.MatchString(rest) || form.Run == nil && otherWay.MatchString(rest) || form.NeverAdd != "" && useInstead.MatchString(rest) || form.NeverTouch != nil && rebuildsIt.MatchString(rest)
	if rest != "" && (!explains || allowance.MatchString(rest)) || !form.sound(s, file) {
		return nil
	}
	return form
}

// take returns the next names, as many as a part of the skeleton has.
func (s *sentence) take(part string) []string {
	n := strings.Count(part, "§")
	taken := slices.Clone(s.names[:n])
	s.names = s.names[n:]
	return taken
}

func (s *sentence) match(file shownCommands) (form *Form, rest string) {
	if parts := guarding.FindStringSubmatch(s.skeleton); parts != nil {
		// A new migration is a write too, and is seldom what is meant.
		form = &Form{NeverTouch: s.take(parts[1])}
		if strings.Contains(s.skeleton, " anything ") || !strings.Contains(strings.ToLower(strings.Join(form.NeverTouch, " ")), "migrat") {
			return form, parts[2]
		}
	} else if parts := generated.FindStringSubmatch(s.skeleton); parts != nil {
		return &Form{NeverTouch: s.take(parts[1])}, ""
	} else if parts := readOnly.FindStringSubmatch(s.skeleton); parts != nil {
		return &Form{NeverTouch: s.take(parts[1])}, parts[2]
	} else if parts := without.FindStringSubmatch(s.skeleton); parts != nil {
		return ban("use", s.take(parts[1]), false, s.take(parts[2]), file), parts[3]
	} else if parts := banning.FindStringSubmatch(s.skeleton); parts != nil {
		return ban(parts[1], s.take(parts[2]), parts[4] != "", s.take(parts[5]), file), parts[6]
	} else if parts := banned.FindStringSubmatch(s.skeleton); parts != nil {
		return ban("use", s.take(parts[1]), false, nil, file), parts[2]
	} else if parts := replacing.FindStringSubmatch(s.skeleton); parts != nil {
		if form = (&Form{Instead: s.take("§"), NeverRun: s.take(parts[2])}); every(form.NeverRun, isKnownCommand) && every(form.Instead, isKnownCommand) {
			return form, parts[3]
		}
	} else if parts := runsFirst.FindStringSubmatch(s.skeleton); parts != nil {
		return &Form{Run: s.take(parts[1]), Before: s.commandsAt(parts[2])}, parts[3]
	} else if parts := runsAtMoment.FindStringSubmatch(s.skeleton); parts != nil {
		return &Form{Before: s.commandsAt(parts[1]), Run: s.take(parts[2])}, parts[3]
	} else if parts := mustPass.FindStringSubmatch(s.skeleton); parts != nil {
		return &Form{Run: s.take(parts[1] + parts[2]), Before: s.commandsAt(parts[3])}, parts[4]
	} else if parts := inWords.FindStringSubmatch(s.skeleton); parts != nil {
		if strings.HasPrefix(parts[1], "force") {
			return &Form{NeverRun: []string{"git push --force"}}, parts[2]
		}
		return &Form{NeverRun: []string{"git commit --amend"}}, parts[2]
	}
	return nil, ""
}

func (s *sentence) commandsAt(moment string) []string {
	commands := s.take(moment)
	for _, said := range [][2]string{{"commit", "git commit"}, {"push", "git push"}, {" pr", "gh pr create"}, {"pull request", "gh pr create"}} {
		if strings.Contains(moment, said[0]) {
			commands = append(commands, said[1])
		}
	}
	return commands
}

// ban tells forbidden commands from forbidden code.
func ban(verb string, names []string, directly bool, within []string, file shownCommands) *Form {
	runs := verb == "run" || verb == "execute" || verb == "invoke"
	switch {
	case len(within) > 0 && runs:
	case slices.Equal(names, []string{"--no-verify"}) && len(within) == 0:
		return &Form{NeverRun: []string{"git commit --no-verify", "git push --no-verify"}}
	case runs || verb == "use" && len(within) == 0 && every(names, func(name string) bool { return isKnownCommand(name) || file.runs(name) }):
		// What may not be run directly may be run by something else.
		if !directly || !slices.ContainsFunc(names, isOftenWrapped) {
			return &Form{NeverRun: names}
		}
	case !directly:
		return banCode(names, within)
	}
	return nil
}

func every(names []string, test func(string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !test(name) })
}
