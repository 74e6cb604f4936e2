package shell

import (
	"cmp"
	"errors"
	"path"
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

// Match says how much of a phrase a command has.
type Match int

// The matches, from the least.
const (
	Unlike Match = iota
	// Near is the same program and subcommand, without all the further words.
	Near
	// Perhaps is a command whose variables may hold the rest.
	Perhaps
	Whole
)

// Match compares a command with the phrase.
func (p *Phrase) Match(c Command) Match {
	if c.UnseenArgs && c.Program == "" {
		return Perhaps
	}
	program, args := c.Program, c.Args
	if program != p.Program && !p.Literal && strings.HasPrefix(program, "p") {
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
	has := p.spellOut(args)
	switch {
	case !slices.ContainsFunc(p.spellOut(wanted), func(word string) bool { return !slices.Contains(has, word) }):
		return Whole
	case slices.ContainsFunc(operands(args, messageOptions), func(arg string) bool { return strings.HasPrefix(arg, "$") }):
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
			return arg, slices.Concat(args[:i], args[i+1:])
		}
	}
	return "", args
}

func usualSubcommand(program, subcommand string, rest []string) (string, []string) {
	switch {
	case !among(program, "npm pnpm yarn bun"):
	case subcommand == "i", subcommand == "add" && program == "npm":
		return "install", rest
	case subcommand == "run" && len(rest) > 0 && (among(program, "pnpm yarn") || program == "npm" && among(rest[0], "test start")):
		return rest[0], rest[1:]
	}
	return subcommand, rest
}

// longOptions gives the long names of short options that rules often speak of.
var longOptions = map[string]map[string]string{
	"git push":    {"-f": "--force", "-d": "--delete", "-u": "--set-upstream"},
	"git commit":  {"-n": "--no-verify", "-a": "--all", "-s": "--signoff"},
	"git add":     {"-A": "--all", "-f": "--force", "-u": "--update", "-p": "--patch", "-i": "--interactive"},
	"git rebase":  {"-i": "--interactive"},
	"git clean":   {"-f": "--force"},
	"rm ":         {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
	"sed ":        {"-i": "--in-place"},
	"npm install": {"-g": "--global"},
}

var shortOptions = regexp.MustCompile(`^-([A-Za-z]{1,4})(?:$|[.\d])`)

// spellOut gives each option and operand one spelling, and parts a cluster such as -rf.
func (p *Phrase) spellOut(args []string) (words []string) {
	long := longOptions[p.Program+" "+p.Subcommand]
	if p.Literal {
		long = nil
	}
	for i, arg := range args {
		switch cluster := shortOptions.FindStringSubmatch(arg); {
		case p.Program == "git" && i > 0 && takesValue(args[i-1], messageOptions) && strings.HasPrefix(args[i-1], "-"):
		case cluster != nil && !among(p.Program, "go find java terraform tofu ffmpeg gcc clang xcodebuild openssl"):
			for _, letter := range cluster[1] {
				words = append(words, cmp.Or(long["-"+string(letter)], "-"+string(letter)))
			}
		case strings.HasPrefix(arg, "-"):
			words = append(words, strings.SplitN(arg, "=", 2)...)
		case strings.HasPrefix(arg, "+") && long["-f"] != "" && p.Subcommand == "push":
			words = append(words, "--force", arg[1:])
		default:
			words = append(words, path.Clean(arg))
		}
	}
	return words
}

// Wraps reports whether the command is a wrapper or a runner that starts the other.
func (c Command) Wraps(other Command) bool {
	at := len(c.Args) - len(other.Args) - 1
	return at >= 0 && c.Args[at] == other.Path && slices.Equal(c.Args[at+1:], other.Args)
}

// Leads reports whether a later command of the same script starts only if this one has succeeded.
func (c Command) Leads(later Command) bool {
	return c.chain != 0 && c.chain == later.chain && !c.Masked
}
