package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Unseen is what a script may do, besides what its text shows.
type Unseen struct {
	Commands []Command
	Writes   []Write
}

// Anything notes code that may start any program and change any file.
func (u *Unseen) Anything() {
	u.Commands = append(u.Commands, Command{Unseen: true, UnseenArgs: true})
	u.AnyWrite()
}

// AnyWrite notes that any file may change.
func (u *Unseen) AnyWrite() { u.May(Write{Path: ".", Deletes: true, Recursive: true}) }

// May notes writes that may or may not happen.
func (u *Unseen) May(writes ...Write) {
	for _, w := range writes {
		w.Unseen = true
		u.Writes = append(u.Writes, w)
	}
}

// Code notes what a tool may do that runs code in some language other than the shell's.
func (u *Unseen) Code(code string) {
	if !new(reader).onlyPrints(code) {
		u.Anything()
	}
}

// Shell notes what a tool may do that is handed text which could be a command line.
func (u *Unseen) Shell(text string) {
	if !strings.ContainsAny(text, " /") {
		return
	}
	r := newReader(Place{})
	r.supposing(func() { r.script(text) })
	u.Commands, u.Writes = append(u.Commands, r.Unseen.Commands...), append(u.Writes, r.Unseen.Writes...)
}

// Anywhere reports an unseen write that could be to any path.
func (w Write) Anywhere() bool { return w.Unseen && w.Path == "." && w.name == "" }

// mayChange notes that the paths, or anything in them, may change.
func (r *reader) mayChange(mayDelete bool, names ...string) {
	r.recordAs(Write{Deletes: mayDelete, Recursive: true, Unseen: true}, names...)
}

// supposing reads something that may or may not be run.
func (r *reader) supposing(read func()) {
	if r.err != nil {
		return
	}
	commands, writes, place := len(r.Commands), len(r.Writes), r.Place
	if read(); r.err != nil && r.work <= maxWork {
		r.err = nil
		r.Unseen.Anything()
	}
	for _, c := range r.Commands[commands:] {
		c.Unseen = true
		r.Unseen.Commands = append(r.Unseen.Commands, c)
	}
	r.Unseen.May(r.Writes[writes:]...)
	r.Commands, r.Writes, r.Place = r.Commands[:commands], r.Writes[:writes], place
}

const usualFolders = "/ /app /code /project /repo /src /testbed /work /workspace"

var (
	// knownStart is an expansion that leads to the working directory, or away from the work.
	knownStart   = regexp.MustCompile(`^\$(?:(\{?(?i:PWD|CD)\b\}?|\(pwd\))|\{?(?i:HOME|TMPDIR|(?:env:)?(?:TE?MP|USERPROFILE))\b(?::-/tmp)?\}?|\(mktemp(?: -d)?\))`)
	systemFolder = regexp.MustCompile(`^/(tmp|etc|usr|var|bin|lib|proc|sys|run)(/|$)`)
)

// doubtPath notes where else a write may land, since its path holds a variable or may be the working directory.
func (r *reader) doubtPath(w Write) {
	if deeper, found := r.found[w.Path]; found {
		deeper.Deletes = w.Deletes
		r.Unseen.May(deeper)
	}
	if start := knownStart.FindStringSubmatch(w.Path); start != nil && start[1] != "" {
		w.Path = path.Join(".", w.Path[len(start[0]):])
		if w.Path != "." || w.Deletes || w.Recursive {
			r.Unseen.May(w)
		}
	} else if start != nil {
		w.Path = "/tmp/" + w.Path[len(start[0]):]
	}
	if known, _, open := strings.Cut(w.Path, "$"); open && r.unexpanded {
		if w.Path, w.Recursive = known+"*", true; known == "" {
			w.Path = "."
		}
		r.Unseen.May(w)
	}
	folder, name := w.Path, "."
	if base := path.Base(folder); strings.ContainsAny(base, "*?") {
		folder, name = path.Dir(folder), base
	} else if !w.Deletes && !w.Recursive {
		return
	}
	// A rule's relative path starts at the usual working directory, which /app or the shell's own folder may be.
	if unanchored(folder) && !systemFolder.MatchString(folder) && (folder == r.Dir || among(folder, usualFolders)) || path.Base(folder) == ".." {
		w.Path = name
		r.Unseen.May(w)
	}
}

func (r *reader) isOpen(word string) bool { return r.unexpanded && strings.Contains(word, "$") }

func (r *reader) startedBy(c Command, from int) {
	for i := from; i < len(r.Unseen.Commands); i++ {
		r.Unseen.Commands[i].Starter = new(c)
	}
}

// doubt notes what a command may do unseen. understood means that its effects have been read from its words.
func (r *reader) doubt(c Command, input string, understood bool) {
	defer r.startedBy(c, len(r.Unseen.Commands))
	if slices.ContainsFunc(c.Args, r.isOpen) && !c.Inspects() && !quiet[c.Program] {
		r.Unseen.Commands = append(r.Unseen.Commands, Command{Program: c.Program, Path: c.Path, Unseen: true, UnseenArgs: true})
	}
	r.namedOutputs(c)
	switch {
	case r.isOpen(c.Program), isScript(c), c.Program == "deno" && slices.Contains(c.Args, "eval"),
		among(c.Program, "tox nox") && slices.ContainsFunc(c.Args, tidyingTarget.MatchString):
		r.Unseen.Anything()
	case len(c.Args) == 1 && among(c.Args[0], "--version -version -V --help -h") || len(c.Args) == 1 && c.Args[0] == "-v" && isKnown(c.Program):
	case interpreter.MatchString(c.Program):
		r.interprets(c, input)
	case among(c.Program, "awk gawk mawk nawk sed gsed"):
		r.filtersText(c)
	case c.Program == "source" || c.Program == ".":
		if len(c.Args) > 0 && !settingsFile.MatchString(c.Args[0]) {
			r.Unseen.Anything()
		}
	case slices.Contains(buildTools, c.Program) || among(c.Program, taskRunners):
		if !understood || c.Program == "go" {
			r.builds(c)
		}
	case understood, quiet[c.Program], c.Inspects(), !c.Runs(), slices.Contains(testRunners, c.Program):
	case among(c.Program, "docker podman") && len(c.Args) > 0 && among(c.Args[0], "build ps images pull logs inspect"):
	case among(c.Program, "fd fdfind"):
		if at := slices.IndexFunc(c.Args, func(arg string) bool { return among(arg, "-x -X --exec --exec-batch") }); at >= 0 {
			r.xargs(c.Args[at+1:], "")
		}
	case among(c.Program, checkers):
		if slices.ContainsFunc(c.Args, rewritingOption.MatchString) {
			r.rewrites(c.Args)
		}
	case among(c.Program, formatters):
		if !anyAmong(c.Args, "--check --check-only --diff --dry-run") {
			r.rewrites(c.Args)
		}
	case among(c.Program, installers) && !anyAmong(c.Args, "-x -X --extract"):
		r.mayChange(false, optionValue(c.Args, "-t", "--target"), optionValue(c.Args, "-d", "--dest"), optionValue(c.Args, "--prefix", "--prefix"))
	default:
		r.unknown(c)
	}
}

// unknown notes what a program may do whose options are not known.
func (r *reader) unknown(c Command) {
	words := operands(c.Args, "")
	verbs := words[:min(len(words), 2)]
	switch {
	case among(c.Program, "docker podman kubectl"):
	case among(c.Program, recipeRunners) && !anyAmong(verbs, lookingVerbs), anyAmong(verbs, "run exec") && slices.ContainsFunc(words, sourceFile.MatchString):
		r.Unseen.Anything()
	case anyAmong(verbs, "clean clobber revert restore checkout"), slices.ContainsFunc(words, archiveSuffix.MatchString) && !anyAmong(verbs, lookingVerbs):
		r.mayChange(true, ".")
	case anyAmong(c.Args, "--fix --write --write-changes --in-place"):
		r.rewrites(c.Args)
	}
	r.worksHere()
	r.handed(c.Args)
	r.mayWrap(c.Args)
}

// worksHere notes that a program may write to a folder of the work that the shell has entered.
func (r *reader) worksHere() {
	if r.Dir != "" && r.Dir != "." && r.Dir != ".." && !unanchored(r.Dir) {
		r.recordAs(Write{Unseen: true}, ".")
	}
}

// namedOutputs notes the reports and logs of programs that otherwise leave files alone.
func (r *reader) namedOutputs(c Command) {
	own := outputOptions[c.Program]
	if own == "" && !c.Tests() && !among(c.Program, checkers) {
		return
	}
	for i, arg := range c.Args {
		if option, _, _ := strings.Cut(arg, "="); among(option, own) || own == "" && reportOption.MatchString(option) {
			value := optionValue(c.Args[i:], option, option)
			// As in --cov-report html:out and type=local,dest=out.
			if value = value[strings.LastIndexAny(value, ":=")+1:]; !strings.HasPrefix(value, "-") {
				r.mayChange(false, value)
			}
		}
	}
}

// rewrites notes a formatter's files, which are all of them unless it is told otherwise.
func (r *reader) rewrites(args []string) {
	files := slices.DeleteFunc(operands(args, ""), func(word string) bool { return among(word, "check format fmt fix run") })
	if len(files) == 0 {
		files = []string{"."}
	}
	for _, file := range files {
		r.mayChange(false, strings.TrimSuffix(file, "..."))
	}
}

var (
	attachedValue = regexp.MustCompile(`^(--?[\w-]+[=:]|\w+=|-[A-Za-z]|@)`)
	wordInCode    = regexp.MustCompile(`[^\s"'(),;<>|=]+`)
)

// handed notes that a program which is not known may change any path among its arguments.
func (r *reader) handed(args []string) {
	for _, arg := range args {
		value := arg[len(attachedValue.FindString(arg)):]
		if strings.HasPrefix(value, "-") || strings.Contains(value, "://") {
			continue
		}
		words := wordInCode.FindAllString(value, -1)
		if len(words) > 1 {
			// Of a sentence or a piece of code, only what looks like a path counts.
			words = append(slices.DeleteFunc(words, func(word string) bool {
				return !strings.ContainsAny(strings.Trim(word, "./"), "./") && (len(word) < 2 || !strings.HasSuffix(word, "/")) &&
					!strings.Contains(value, "'"+word+"'") && !strings.Contains(value, `"`+word+`"`)
			}), value)
		}
		for _, word := range words {
			// The host's side of a mount, or the path on another host.
			before, after, _ := strings.Cut(word, ":")
			if hasDrive(word) {
				before, after = word, ""
			}
			r.mayChange(true, strings.TrimSuffix(before, "..."), after)
		}
	}
}

// mayWrap notes that a program which is not known may start a command that its arguments spell.
func (r *reader) mayWrap(args []string) {
	for i, arg := range args {
		first, _, isLine := strings.Cut(strings.TrimSpace(arg), " ")
		switch {
		case !isKnown(path.Base(first)) && (i == 0 || args[i-1] != "--") || first == "install":
		case i > 0 && among(args[i-1], "-s --shell") && strings.HasSuffix(arg, "sh"):
		case isLine:
			r.supposing(func() { r.script(arg) })
		default:
			r.supposing(func() { r.command(args[i:], "") })
			return
		}
	}
}
