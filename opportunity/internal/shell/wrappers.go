package shell

import (
	"cmp"
	"slices"
	"strings"
)

// wrapper is a program that starts the command in its arguments.
type wrapper struct {
	// verbs lists the subcommands that do so, if only some do.
	verbs string
	// valued lists the options that take a value. Those in folder name the working directory,
	// those in script hold shell text, and those in output name a file that the wrapper writes.
	valued, folder, script, output string
	// after lists the words that come just before the command, for one whose other options are too many to know.
	after string
	// operands counts the words between the options and the command.
	operands int
}

var (
	conda      = wrapper{verbs: "run", valued: "-n --name -p --prefix -r --root-prefix", folder: "--cwd"}
	uv         = wrapper{verbs: "run", valued: "--with --with-requirements --from --python -p --project --extra --group --package --env-file --index", folder: "--directory"}
	nodeRunner = wrapper{verbs: "exec dlx x", valued: "-p --package --filter -F --workspace --prefix", folder: "-C --dir --cwd", script: "-c --call --shell-mode"}
	npx        = wrapper{valued: "-p --package", script: "-c --call"}
	run        = wrapper{verbs: "run", valued: "-e --environment -p --project -P --spec --manifest-path", folder: "-C --directory"}
	executor   = wrapper{verbs: "exec"}
	tracer     = wrapper{valued: "-e -p -s -u -E -P -a -I -b -n -l --trace", output: "-o --output"}
	container  = wrapper{verbs: "exec", valued: "-u --user -e --env --env-file -n --namespace -c --container", folder: "-w --workdir", operands: 1}
)

var wrappers = map[string]wrapper{
	"sudo":    {valued: "-u -g -h -p -C -R -T -U -r -t --user --group --host --prompt --role --type", folder: "-D --chdir"},
	"doas":    {valued: "-u -C"},
	"env":     {valued: "-u -S --unset --split-string", folder: "-C --chdir"},
	"timeout": {valued: "-s -k --signal --kill-after", operands: 1},
	"nice":    {valued: "-n --adjustment"},
	"ionice":  {valued: "-c -n --class --classdata"},
	"stdbuf":  {valued: "-i -o -e"},
	"time":    {valued: "-f --format", output: "-o --output"},
	"exec":    {valued: "-a"},
	"flock":   {valued: "-w -E --timeout --wait", script: "-c --command", operands: 1},
	"chroot":  {operands: 1}, "taskset": {operands: 1}, "chrt": {operands: 1}, "gosu": {operands: 1}, "su-exec": {operands: 1},
	"faketime": {operands: 1}, "setarch": {operands: 1},
	"nohup": {}, "setsid": {}, "builtin": {}, "command": {}, "busybox": {}, "toybox": {}, "coreutils": {}, "unbuffer": {}, "fakeroot": {}, "eatmydata": {}, "chronic": {},
	"valgrind": {}, "firejail": {}, "prlimit": {}, "unshare": {}, "dbus-run-session": {}, "torsocks": {}, "winpty": {}, "shx": {},
	"cross-env": {}, "corepack": {}, "ccache": {}, "tini": {}, "dumb-init": {}, "rlwrap": {}, "numactl": {valued: "-N -m -C"},
	"caffeinate": {valued: "-t -w"}, "proxychains": {valued: "-f"}, "proxychains4": {valued: "-f"}, "dotenv": {valued: "-e -f -v"},
	"pkexec": {valued: "--user"}, "nsenter": {valued: "-t --target"}, "sshpass": {valued: "-p -f"},
	"systemd-run": {valued: "-u --unit -p --property -E --setenv", folder: "--working-directory"},
	"runuser":     {valued: "-u --user -g --group", script: "-c --command"},
	"wsl":         {valued: "-d --distribution -u --user", folder: "--cd"},
	"xvfb-run":    {valued: "-n -s -f -p -w --server-num --server-args --auth-file --xauth-protocol --wait", output: "-e --error-file"},
	"strace":      tracer, "ltrace": tracer, "dtruss": tracer,
	"perf":  {verbs: "stat record trace", valued: "-e -r -F --event", output: "-o --output"},
	"conda": conda, "mamba": conda, "micromamba": conda, "uv": uv, "uvx": {valued: uv.valued, folder: uv.folder},
	"poetry": run, "pipenv": run, "pdm": run, "hatch": run, "rye": run, "pixi": run, "pipx": run,
	"npm": nodeRunner, "pnpm": nodeRunner, "yarn": nodeRunner, "bun": nodeRunner, "npx": npx, "pnpx": npx, "bunx": npx,
	"bundle": executor, "rbenv": executor, "pyenv": executor, "asdf": executor, "opam": executor, "composer": executor,
	"direnv": {verbs: "exec", operands: 1}, "rustup": {verbs: "run", operands: 1},
	"gtimeout": {valued: "-s -k", operands: 1}, "arch": {}, "sandbox-exec": {valued: "-f -p -n"},
	"mise": {after: "--"}, "nix": {after: "-c --command"}, "gdb": {after: "--args"}, "doppler": {after: "--"}, "devbox": run,
	"nix-shell": {valued: "-p", script: "--run --command"},
	"docker":    container, "podman": container, "kubectl": container,
}

const xargsValued = "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-lines --max-chars"

// unwrap reads the commands that a command starts in its turn, and reports whether it is one that starts others.
func (r *reader) unwrap(c Command, input string) bool {
	place := r.Place
	switch c.Program {
	case "bash", "sh", "zsh", "dash", "ksh", "mksh", "ash":
		r.innerShell(c.Args, input)
	case "powershell", "pwsh":
		r.powerShell(c.Args, input)
	case "cmd":
		r.cmd(c.Args)
	case "su", "script", "sg":
		r.script(optionValue(c.Args, "-c", "--command"))
	case "watch":
		r.script(strings.Join(afterOptions(c.Args, "-n --interval"), " "))
	case "eval":
		r.script(strings.Join(c.Args, " "))
		return true
	case "trap":
		if rest := afterOptions(c.Args, ""); len(rest) > 1 && rest[0] != "-" {
			r.script(rest[0])
		}
	case "xargs":
		r.xargs(c.Args, input)
	case "parallel":
		words, items := c.Args, input
		if at := slices.Index(words, ":::"); at >= 0 {
			words, items = words[:at], strings.Join(words[at+1:], " ")
		}
		r.xargs(strings.Fields(strings.Join(afterOptions(words, "-j -n --jobs"), " ")), items)
		return false
	case "bwrap", "proot", "nsjail":
		// Their mounts may give a path another name, so what they are handed stays in doubt.
		if at := slices.IndexFunc(c.Args, isKnown); at >= 0 && !anyAmong(c.Args[:at], "--chdir --cwd -w") {
			r.command(c.Args[at:], input)
		}
		r.Place = place
		return false
	case "find":
		r.findExec(c.Args)
	default:
		return r.wrapped(c, input)
	}
	r.Place = place
	return true
}

func (r *reader) innerShell(args []string, input string) {
	defer func(windows bool) { r.windows = windows }(r.windows)
	r.windows = false
	rest := afterOptions(args, "-o -O --rcfile")
	switch options := args[:len(args)-len(rest)]; {
	case len(rest) > 0 && hasOption(options, 'c', ""):
		for i, value := range rest[1:min(len(rest), 11)] {
			r.variables[string(rune('0'+i))] = value
		}
		r.script(rest[0])
	case hasOption(options, 'n', "--version"):
	case input != "" && (len(rest) == 0 || rest[0] == "-" || slices.Contains(args, "-s")):
		r.script(input)
	default:
		r.Unseen.Anything()
	}
}

func (r *reader) wrapped(c Command, input string) bool {
	w, ok := wrappers[c.Program]
	if !ok {
		return false
	}
	valued := strings.Join([]string{w.valued, w.folder, w.script, w.output}, " ")
	rest := afterOptions(c.Args, valued)
	if w.after != "" {
		at := slices.IndexFunc(c.Args, func(arg string) bool { return among(arg, w.after) })
		if at < 0 {
			return false
		}
		rest = c.Args[at+1:]
	}
	// yarn and pnpm take a program's name for `exec` of it.
	if w.verbs != "" && (!among(c.Program, "yarn pnpm") || len(rest) == 0 || rest[0] != "rimraf" && rest[0] != "shx") {
		if len(rest) > 1 && among(rest[0], "tool compose") {
			rest = rest[1:]
		}
		if len(rest) == 0 || !among(rest[0], w.verbs) {
			return false
		}
		rest = afterOptions(rest[1:], valued)
	}
	rest = afterOptions(rest[min(w.operands, len(rest)):], valued)
	options := c.Args[:len(c.Args)-len(rest)]
	value := func(names string) (found string) {
		for name := range strings.FieldsSeq(names) {
			found = cmp.Or(found, optionValue(options, name, name))
		}
		return found
	}
	for len(rest) > 0 && (rest[0] == "-" || rest[0] == "--" || strings.Contains(rest[0], "=")) {
		rest = rest[1:]
	}
	r.record(false, value(w.output))
	r.within(value(w.folder), func() {
		switch {
		case c.Program == "command" && (hasOption(options, 'v', "") || hasOption(options, 'V', "")):
		case c.Program == "env" && value("-S --split-string") != "":
			r.script(value("-S --split-string") + " " + strings.Join(rest, " "))
		case value(w.script) != "":
			r.script(value(w.script) + " " + strings.Join(rest, " "))
		case len(rest) == 1 && strings.Contains(rest[0], " "):
			r.script(rest[0])
		case c.Program == "uv" && hasOption(options, 'm', "--module"):
			r.command(slices.Concat([]string{"python", "-m"}, rest), input)
		default:
			r.command(rest, input)
		}
	})
	return true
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
	case len(items) == 0:
		r.command(words, "")
		r.unexpanded = true
		r.supposing(func() { r.command(append(filledIn(words, "$ITEM"), "$ITEM"), "") })
	case hasPlaceholder(words):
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
