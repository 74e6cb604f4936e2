package shell

import (
	"slices"
	"strings"
)

// wrapper is a program that starts the command in its arguments.
type wrapper struct {
	// valued lists the options that take a value.
	valued string
	// operands counts the words between the options and the command.
	operands int
}

var wrappers = map[string]wrapper{
	"sudo":    {valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --role --type"},
	"doas":    {valued: "-u -C"},
	"env":     {valued: "-u -C -S --unset --chdir --split-string"},
	"timeout": {valued: "-s -k --signal --kill-after", operands: 1},
	"nice":    {valued: "-n --adjustment"},
	"ionice":  {valued: "-c -n --class --classdata"},
	"stdbuf":  {valued: "-i -o -e"},
	"time":    {valued: "-f -o --format --output"},
	"exec":    {valued: "-a"},
	"flock":   {valued: "-w -E --timeout --wait", operands: 1},
	"chroot":  {operands: 1},
	"taskset": {operands: 1},
	"nohup":   {}, "setsid": {}, "builtin": {}, "command": {}, "busybox": {}, "unbuffer": {},
	"npx": {valued: "-p --package"},
}

const xargsValued = "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-lines --max-chars"

// unwrap reads the commands that a command starts in its turn.
func (r *reader) unwrap(c Command, input string) {
	dir := r.Dir
	switch c.Program {
	case "bash", "sh", "zsh", "dash", "ksh", "ash":
		switch rest := afterOptions(c.Args, "-o -O --rcfile"); {
		case len(rest) > 0 && hasOption(c.Args[:len(c.Args)-len(rest)], 'c', ""):
			r.innerScript(rest[0], rest[1:])
		case len(rest) == 0 || rest[0] == "-" || slices.Contains(c.Args, "-s"):
			r.script(input)
		}
	case "su", "runuser":
		r.script(optionValue(c.Args, "-c", "--command"))
	case "watch":
		r.script(strings.Join(afterOptions(c.Args, "-n --interval"), " "))
	case "eval":
		r.script(strings.Join(c.Args, " "))
		return
	case "trap":
		if rest := afterOptions(c.Args, ""); len(rest) > 1 && rest[0] != "-" {
			r.script(rest[0])
		}
	case "uv", "poetry", "pipenv", "bundle":
		if len(c.Args) > 0 && (c.Args[0] == "run" || c.Args[0] == "exec") {
			r.command(afterOptions(c.Args[1:], "--with --python -p --project --directory --extra --group"), input)
		}
	case "xargs":
		r.xargs(c.Args, input)
	case "find":
		r.findExec(c.Args)
	default:
		r.wrapped(c, input)
		return
	}
	r.Dir = dir
}

func (r *reader) innerScript(text string, parameters []string) {
	for i, value := range parameters[:min(len(parameters), 10)] {
		r.variables[string(rune('0'+i))] = value
	}
	r.script(text)
}

func (r *reader) wrapped(c Command, input string) {
	w, ok := wrappers[c.Program]
	if !ok {
		return
	}
	rest := afterOptions(c.Args, w.valued)
	options := c.Args[:len(c.Args)-len(rest)]
	if c.Program == "command" && (hasOption(options, 'v', "") || hasOption(options, 'V', "")) {
		return
	}
	rest = rest[min(w.operands, len(rest)):]
	for len(rest) > 0 && (rest[0] == "-" || rest[0] == "--" || strings.Contains(rest[0], "=")) {
		rest = rest[1:]
	}
	switch split := optionValue(options, "-S", "--split-string"); {
	case c.Program == "env" && split != "":
		r.script(split + " " + strings.Join(rest, " "))
	case c.Program == "flock" && len(rest) > 1 && rest[0] == "-c":
		r.script(rest[1])
	case c.Program == "env":
		r.within(optionValue(options, "-C", "--chdir"), func() { r.command(rest, input) })
	default:
		r.command(rest, input)
	}
}

func (r *reader) xargs(args []string, input string) {
	words := slices.Clone(afterOptions(args, xargsValued))
	if mark := xargsMark(args[:len(args)-len(words)]); mark != "" {
		for i, word := range words {
			words[i] = strings.Replace(word, mark, "{}", 8)
		}
	}
	switch items := strings.Fields(input); {
	case len(words) == 0:
	case len(items) > 0 && hasPlaceholder(words):
		for _, item := range items {
			r.command(filledIn(words, item), "")
		}
	default:
		r.command(slices.Concat(words, items), "")
	}
}

// xargsMark returns the placeholder that -I names, or "".
func xargsMark(options []string) string {
	for i, option := range options {
		if option == "-I" && i+1 < len(options) {
			return options[i+1]
		} else if mark, attached := strings.CutPrefix(option, "-I"); attached {
			return mark
		}
	}
	return ""
}

func (r *reader) findExec(args []string) {
	for i := 0; i < len(args); i++ {
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i]) {
			continue
		}
		words := args[i+1:]
		if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
			words = words[:end]
		}
		i += len(words)
		for _, found := range foundPaths(args) {
			r.command(filledIn(words, found), "")
		}
	}
}

func hasPlaceholder(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "{}") })
}

func filledIn(words []string, item string) []string {
	filled := make([]string, len(words))
	for i, word := range words {
		filled[i] = strings.Replace(word, "{}", item, 8)
	}
	return filled
}
