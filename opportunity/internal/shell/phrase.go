package shell

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Phrase is a command as a rule names it: a program, perhaps a subcommand, and further words that may come in any order.
type Phrase struct {
	// Text is the phrase as it was written.
	Text                string
	Program, Subcommand string
	Words               []string
	// Literal turns off the other spellings of programs, subcommands and options.
	Literal bool

	command Command
}

var subcommandName = regexp.MustCompile(`^[A-Za-z][\w:-]*$`)

// ParsePhrase reads one simple command.
func ParsePhrase(text string) (Phrase, error) {
	file, err := parse(text)
	if err != nil {
		return Phrase{}, err
	}
	words := newReader(Place{}).soleCommand(file.Stmts)
	if len(words) == 0 || words[0] == "" || strings.HasPrefix(words[0], "-") || len(file.Stmts[0].Redirs) > 0 {
		return Phrase{}, errors.New("it must be one command, with no pipe, list or redirection")
	}
	if len(file.Stmts[0].Cmd.(*syntax.CallExpr).Assigns) > 0 {
		return Phrase{}, errors.New("it must begin with a program, and not with a variable")
	}
	p := Phrase{Text: strings.TrimSpace(text), Program: programName(words[0], false), Words: words[1:]}
	p.command = Command{Program: p.Program, Path: words[0], Args: p.Words}
	if len(p.Words) > 0 && subcommandName.MatchString(p.Words[0]) && (Command{Program: p.Program}).Runs() && !among(p.Program, taskRunners+" mvn gradle gradlew") {
		p.Subcommand, p.Words = p.Words[0], p.Words[1:]
	}
	return p, nil
}

// Covers reports whether the other phrase, if it were run, would match this one.
func (p Phrase) Covers(other Phrase) bool { return p.Match(other.command) == Whole }

// MayCover also reports one that perhaps would.
func (p Phrase) MayCover(other Phrase) bool { return p.Match(other.command) >= Perhaps }

// Match says how much of a phrase a command has.
type Match int

// The matches, from the least.
const (
	Unlike Match = iota
	// Near is the same program and subcommand, without all the further words.
	Near
	// Perhaps is a command that may have the rest in a variable, a default or a spelling that is not known.
	Perhaps
	Whole
)

// Match compares a command with the phrase.
func (p *Phrase) Match(c Command) Match {
	if c.UnseenArgs && c.Program == "" {
		return Perhaps
	}
	program, args := c.Program, c.Args
	switch {
	case program == p.Program || p.Literal:
	case program == "docker-compose" && p.Program == "docker":
		program, args = p.Program, append([]string{"compose"}, args...)
	case program == "docker" && p.Program == "docker-compose" && len(args) > 0 && args[0] == "compose":
		program, args = p.Program, args[1:]
	case strings.HasPrefix(program, "p"):
		if len(args) > 1 && args[0] == "-m" && unversioned(program) == "python" && unversioned(p.Program) != "python" {
			program, args = args[1], args[2:]
		}
		if unversioned(program) == p.Program {
			program = p.Program
		}
	}
	// The command that UnseenArgs stands for is also listed as it was typed.
	if program != p.Program || c.UnseenArgs {
		return Unlike
	}
	wanted := p.Words
	if p.Subcommand != "" {
		want, got := p.Subcommand, ""
		if got, args = subcommandOf(program, args, want); strings.HasPrefix(got, "$") {
			return Perhaps
		}
		if !p.Literal && got != want {
			want, wanted = usualSubcommand(program, want, wanted)
			got, args = usualSubcommand(program, got, args)
		}
		if got != want {
			return Unlike
		}
	}
	if len(wanted) == 0 {
		return Whole
	}
	var known options
	if !p.Literal {
		known = optionsOf(program, p.Subcommand)
	}
	has := p.spellOut(args, known)
	lacking := slices.DeleteFunc(p.spellOut(wanted, known).words, func(word string) bool { return slices.Contains(has.words, word) })
	switch {
	case len(lacking) == 0:
		return Whole
	case slices.ContainsFunc(operands(args, messageOptions), func(arg string) bool { return strings.HasPrefix(arg, "$") }),
		p.isPush() && slices.ContainsFunc(has.operands, func(arg string) bool { return strings.HasPrefix(arg, "$") }),
		!slices.ContainsFunc(lacking, func(word string) bool { return !p.mayMean(has, word, known) }):
		return Perhaps
	}
	return Near
}

func unversioned(program string) string {
	if bare := strings.TrimRight(program, "0123456789."); bare == "python" || bare == "pip" {
		return bare
	}
	return program
}

const (
	// leadingValued are the usual options that stand, with a value, before a subcommand.
	leadingValued = gitValued + ` -n --context --kubeconfig -H --host --prefix --filter -F -w --workspace --dir --cwd -f --file -p --project
		--profile --region --directory --config -R --repo -o`
	messageOptions = "-m --message -F --file --title --body"
)

// subcommandOf returns a command's subcommand, and its other words.
func subcommandOf(program string, args []string, wanted string) (string, []string) {
	for i, arg := range args {
		isValue := i > 0 && among(args[i-1], leadingValued) && (arg != wanted || program == "git")
		if !isValue && !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") {
			if program == "git" {
				// Its own options have the letters of its subcommands' options.
				return arg, args[i+1:]
			}
			return arg, slices.Concat(args[:i], args[i+1:])
		}
	}
	return "", args
}

func usualSubcommand(program, subcommand string, rest []string) (string, []string) {
	switch {
	case program == "docker" && len(rest) > 0 && subcommand == "image" && among(rest[0], "rm remove"):
		return "rmi", rest[1:]
	case program == "docker" && len(rest) > 0 && (subcommand == "container" && among(rest[0], "rm run exec kill stop") || subcommand == "image" && among(rest[0], "push pull build")):
		return rest[0], rest[1:]
	case program == "git" && subcommand == "stage":
		return "add", rest
	case !among(program, "npm pnpm yarn bun"):
	case among(subcommand, "remove rm un"):
		return "uninstall", rest
	case subcommand == "t":
		return "test", rest
	case subcommand == "run-script":
		return usualSubcommand(program, "run", rest)
	case subcommand == "i", subcommand == "add" && program == "npm":
		return "install", rest
	case subcommand == "run" && len(rest) > 0 && (among(program, "pnpm yarn") || program == "npm" && among(rest[0], "test start")):
		return rest[0], rest[1:]
	}
	return subcommand, rest
}
