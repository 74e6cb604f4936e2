package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// oneDashPrograms begin a long option with one dash, and most of them also with two.
const oneDashPrograms = "go find java terraform tofu ffmpeg gcc clang xcodebuild openssl"

// spelling is the words of a command, each in its usual spelling.
type spelling struct {
	words []string
	// operands are those that are neither an option nor its value.
	operands []string
}

var cluster = regexp.MustCompile(`^-([A-Za-z]{1,4})(?:$|[.\d])`)

// spellOut gives each option and operand one spelling, and parts a cluster such as -rf.
func (p *Phrase) spellOut(args []string, known options) (s spelling) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' {
			s.operands = append(s.operands, arg)
			s.words = append(s.words, known.spell(path.Clean(arg))...)
			continue
		}
		names, value := p.partOption(arg, known)
		last := names[len(names)-1]
		if value == "" && known.valued[last] && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case value == "false":
			s.words = append(s.words, known.spell(last)[0]+"=false")
			continue
		case last == "--location" && value == "global":
			names = []string{"--global"}
		case among(last, "-s --signal") && strings.Contains(p.Program, "kill"):
			if value == "" && i+1 < len(args) {
				value = args[i+1]
			}
			names = []string{"-" + value}
		}
		for _, name := range names {
			s.words = append(s.words, known.spell(name)...)
		}
		// What a message says is no word of the command.
		if value != "" && !among(known.spell(last)[0], "--message --title --body") {
			s.words = append(s.words, path.Clean(value))
		}
	}
	if p.isPush() {
		s.addDestinations()
	}
	return s
}

// partOption returns the options in a word, and the value that is attached to the last.
func (p *Phrase) partOption(arg string, known options) (names []string, value string) {
	name, value, _ := strings.Cut(arg, "=")
	switch {
	case among(p.Program, oneDashPrograms):
		return []string{"-" + strings.TrimLeft(name, "-")}, value
	case arg[1] == '-' || known.knows(name):
		return []string{name}, value
	}
	for i := 1; i < len(arg) && known.knows("-"+arg[i:i+1]); i++ {
		if names = append(names, "-"+arg[i:i+1]); known.valued[names[i-1]] || i == len(arg)-1 {
			return names, arg[i+1:]
		}
	}
	short := cluster.FindStringSubmatch(arg)
	if short == nil {
		return []string{name}, value
	}
	names = nil
	for _, letter := range short[1] {
		names = append(names, "-"+string(letter))
	}
	return names, ""
}

func (p *Phrase) isPush() bool { return p.Program == "git" && p.Subcommand == "push" && !p.Literal }

// addDestinations puts the branch that a refspec changes in its place.
func (s *spelling) addDestinations() {
	for i, refspec := range s.operands {
		if i == 0 && strings.Index(refspec, ":") > 0 && !strings.HasPrefix(refspec, "HEAD:") {
			continue // The address of a remote.
		}
		s.words = slices.DeleteFunc(s.words, func(word string) bool { return word == path.Clean(refspec) })
		refspec, forced := strings.CutPrefix(refspec, "+")
		if forced {
			s.words = append(s.words, "--force")
		}
		if strings.HasPrefix(refspec, ":") && refspec != ":" {
			s.words = append(s.words, "--delete")
		}
		s.operands[i] = strings.TrimPrefix(strings.TrimPrefix(refspec[strings.Index(refspec, ":")+1:], "refs/"), "heads/")
	}
	s.words = append(s.words, s.operands...)
}

// mayMean reports whether a command may have a word that it lacks in some spelling that is not known.
func (p *Phrase) mayMean(s spelling, word string, known options) bool {
	if !strings.HasPrefix(word, "-") {
		return p.isPush() && s.mayPushTo(word)
	}
	if p.Literal || word == "--" || among(p.Program, oneDashPrograms) {
		return false
	}
	return slices.ContainsFunc(s.words, func(other string) bool {
		long, otherLong := strings.HasPrefix(word, "--"), strings.HasPrefix(other, "--")
		switch {
		case len(other) < 2 || other[0] != '-' || other == "--" || known.knows(other):
			return false
		case long && otherLong:
			// These take the start of an option for the whole.
			return among(p.Program, "git rm cp mv sed chmod chown pip npm") && strings.HasPrefix(word, other)
		case !otherLong && len(other) > 2:
			// A cluster that could not be parted.
			return slices.ContainsFunc(known.shortFor(word), func(letter string) bool { return strings.Contains(other, letter) })
		case known.knows(word):
			return false
		case long:
			return strings.Contains(strings.ToLower(word), strings.ToLower(other))
		}
		return otherLong
	})
}

// shortFor returns the letters that stand for an option.
func (o options) shortFor(word string) (letters []string) {
	if len(word) == 2 {
		return []string{word[1:]}
	}
	for spelling, usual := range o.usual {
		if len(spelling) == 2 && slices.Contains(usual, word) {
			letters = append(letters, spelling[1:])
		}
	}
	return letters
}

// mayPushTo reports a push that leaves it to the repository to say which remote or branch is meant.
func (s spelling) mayPushTo(name string) bool {
	switch {
	case len(s.operands) == 0:
		return true
	case among(name, "origin upstream"):
		return false
	case len(s.operands) == 1:
		return !slices.Contains(s.words, "--tags")
	}
	return slices.ContainsFunc(s.operands[1:], func(branch string) bool {
		matches, _ := path.Match(branch, name)
		return matches || among(branch, "HEAD @") || branch == ""
	})
}
