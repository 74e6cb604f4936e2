package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// quiet programs change no file that they are handed.
var quiet = setOf(`: [[ false yes export unset local declare readonly alias unalias shift return break continue wait jobs fg bg disown hash umask ulimit shopt
	pushd popd dirs history clear reset help man printenv uname hostname uptime free nproc lscpu lsblk lsof top basename dirname seq expr bc tac rev paste join
	comm column fold fmt expand strings base64 cksum shasum sha512sum md5 fgrep zgrep zcat bzcat xzcat zipinfo ag ack bat eza exa whereis locate getent groups
	lsattr getfacl ldd nm objdump readelf size ping dig nslookup host killall sync tput mktemp cloc pdfinfo identify ffprobe deactivate logout
	where findstr fc ver cls rem title pause chcp tasklist taskkill setlocal endlocal`)

const (
	checkers   = "ruff eslint prettier biome mypy pyright flake8 pylint shellcheck golangci-lint staticcheck gofmt goimports clang-format rubocop stylelint yamllint yq codespell"
	formatters = "black isort rustfmt"
	installers = "pip pip3 apt apt-get apt-cache dpkg apk dnf yum brew"
	// taskRunners start recipes of the project's own.
	taskRunners = "make gmake just rake task invoke ninja"
	// recipeRunners take what to do, and where, from files or a repository, unless they are given one of lookingVerbs.
	recipeRunners = "ansible-playbook terraform tofu pulumi pre-commit lefthook jupyter papermill dvc snakemake gulp grunt hg jj svn bzr at batch"
	lookingVerbs  = "status st log diff show list ls info plan validate version add commit push t l"
	fileTools     = `rm rmdir unlink shred rimraf truncate rsync dd tar unzip zip gzip git curl wget bash sh zsh pwsh powershell cmd`
)

var outputOptions = map[string]string{
	"curl": "-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr", "wget": "-o --output-file -a --append-output",
	"tree": "-o", "less": "-o -O", "base64": "-o --output", "mktemp": "-p --tmpdir", "docker": "-o --output", "podman": "-o --output",
}

var (
	reportOption  = regexp.MustCompile(`(?i)^--?(basetemp|html|junit-?xml|\w+profile|(cov-)?report(-log)?|(output|log|cache|coverage|results)[-_]?(file|dir|directory)|output|out)$`)
	sourceFile    = regexp.MustCompile(`^[\w./-]+\.[a-z]+$`)
	archiveSuffix = regexp.MustCompile(`(?i)\.(zip|rar|7z|tar(\.\w+)?|t[gbx]z2?|cab|cpio|deb|rpm|a)$`)
	interpreter   = regexp.MustCompile(`^(python[\d.]*|py|pypy3?|ipython3?|node(js)?|tsx|ts-node|ruby|irb|perl[\d.]*|php|lua(jit)?|[Rr]script|R|julia|java|groovy|kotlin|scala|` +
		`elixir|escript|runghc|runhaskell|ocaml|racket|guile|sbcl|tclsh|expect|osascript|octave|fish|t?csh|nu|[cw]script)$`)
	scriptSuffix    = regexp.MustCompile(`\.(sh|bash|zsh|py|js|mjs|cjs|ts|rb|pl|php|ps1|bat|cmd)$`)
	installedFolder = regexp.MustCompile(`(?i)^(/usr(/local)?|/opt/.*|/usr/l.*|.*env[^/]*(/[^/]+)?|.*/\.(local|cargo)|)/s?bin$|node_modules/\.bin$|^/[a-z]:/(windows|program files)|env/scripts$`)
	settingsFile    = regexp.MustCompile(`(?i)(^|/)(activate(\.\w+)?|\.?env(\.\w+)?|\.\w*(rc|profile)|profile|(conda|nvm)\.sh|os-release)$`)
	rewritingOption = regexp.MustCompile(`^(--(fix|write|in-?place|apply|auto-?correct)\b.*|-[wiaA]|format|fmt)$`)
	// routineTarget names the recipes and subcommands that build, check or fetch, and are taken to leave other files alone.
	routineTarget = regexp.MustCompile(`(?i)^(all|build|compile|assemble|package|docs?|html|lint|vet|clippy|type-?check|types|coverage|bench|help|list|ls|info|view|version|env|` +
		`install|i|ci|add|get|mod|fetch|restore|update|audit|outdated|tree|why|config|init|\d+)($|[-_:])`)
	tidyingTarget = regexp.MustCompile(`(?i)clean|clobber|purge|prune|wipe|nuke|reset|fix`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// isKnown reports whether a word names a program that does things, so that it may begin a command.
func isKnown(name string) bool {
	_, wraps := wrappers[name]
	return wraps || among(name, fileTools) || among(name, "cp mv ln tee touch mkdir chmod chown sed find xargs cd") || among(name, installers) ||
		interpreter.MatchString(name) || slices.Contains(buildTools, name) || slices.Contains(testRunners, name) || scriptSuffix.MatchString(name)
}

// isScript reports a program of the project's own, as against an installed one.
func isScript(c Command) bool {
	name := slashed(c.Path)
	return scriptSuffix.MatchString(c.Program) ||
		strings.Contains(name, "/") && !installedFolder.MatchString(path.Dir(name)) && !among(c.Program, "gradlew mvnw pwsh powershell cmd") && !slices.Contains(testRunners, c.Program)
}

func (r *reader) interprets(c Command, input string) {
	rest := afterOptions(c.Args, "-W -X")
	options := c.Args[:len(c.Args)-len(rest)]
	python := strings.Contains(c.Program, "py")
	switch {
	case python && len(rest) > 0 && hasOption(options, 'm', ""):
		switch module, files := rest[0], operands(rest[1:], "--indent"); {
		case among(module, "py_compile compileall http.server site"), module == "json.tool" && len(files) < 2:
		case among(module, "zipfile tarfile"):
			if anyAmong(rest, "-e --extract") {
				r.unpacks(strings.Join(files[min(len(files), 1):], ""))
			} else if anyAmong(rest, "-c --create") {
				r.packs(files, false)
			}
		case slices.Contains(testRunners, module) || among(module, "venv "+checkers+" "+formatters+" "+installers):
			r.supposing(func() { r.command(rest, "") })
		default:
			r.Unseen.Anything()
		}
	case python && len(rest) > 0 && hasOption(options, 'c', "") && r.onlyPrints(rest[0]):
	case python && (len(rest) == 0 || rest[0] == "-") && input != "" && r.onlyPrints(input):
	case c.Program == "node" && anyAmong(options, "--test --check -c"):
	case c.Program == "perl" && len(rest) > 0 && hasOption(options, 'p', "") && substitution.MatchString(rest[0]):
	default:
		r.Unseen.Anything()
	}
}

var (
	substitution = regexp.MustCompile(`^s/(?:[^/\\]|\\.)*/(?:[^/\\]|\\.)*/[gimsx]*;?$`)
	pythonName   = regexp.MustCompile(`[A-Za-z_]\w*`)
	pythonText   = regexp.MustCompile(`(^|[^\w])(?:'[^'\\\n]*'|"[^"\\\n]*")`)
	pythonRead   = regexp.MustCompile(`\bopen\(\s*(?:'[^'\n]*'|"[^"\n]*")\s*(?:,\s*['"]rb?['"]\s*)?\)`)
	printingName = setOf(`print import as with for in f x i len str int float sum min max sorted range repr round list json load loads dumps read readlines
		strip split keys sys version version_info executable platform math sqrt pi __version__ numpy np pandas pd torch scipy`)
)

// onlyPrints reports Python whose every name is one for reading and printing.
func (r *reader) onlyPrints(code string) bool {
	bare := pythonText.ReplaceAllString(pythonRead.ReplaceAllString(code, ""), "$1")
	return !r.isOpen(code) && !slices.ContainsFunc(pythonName.FindAllString(bare, -1), func(name string) bool { return !printingName[name] })
}

var (
	awkEffect = regexp.MustCompile(`\bsystem\s*\(|\bprintf?\b[^;}]*(>|\|)\s*["A-Za-z($]|\|\s*getline|^inplace$|^-f$`)
	sedRuns   = regexp.MustCompile(`^[\d$]*e( |$)|^s/.*/.*/[gip]*e[gip]*$`)
	sedWrite  = regexp.MustCompile(`(?:^|[/;{\d$])[gp]*w +([^\s;}]+)\s*(?:$|[;}\n])`)
)

// filtersText notes the effects of the little programs that awk and sed are given.
func (r *reader) filtersText(c Command) {
	for _, arg := range c.Args {
		if strings.HasSuffix(c.Program, "awk") && awkEffect.MatchString(arg) || strings.HasSuffix(c.Program, "sed") && sedRuns.MatchString(arg) {
			r.Unseen.Anything()
		} else if file := sedWrite.FindStringSubmatch(arg); file != nil {
			r.mayChange(false, file[1])
		}
	}
}

// builds notes what a build tool may do. Its usual work is taken to leave alone the files that it is not handed.
func (r *reader) builds(c Command) {
	words := operands(c.Args, "-C -f -j -p -w -o --prefix --dir --cwd --filter --workspace --file --directory")
	words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "=") })
	targets := words[:min(len(words), 1)]
	switch {
	case among(c.Program, taskRunners) || among(c.Program, "mvn gradle gradlew"):
		targets = words
	case among(c.Program, "npm yarn pnpm bun") && len(words) > 1 && among(words[0], "run run-script"):
		targets = words[1:2]
	case anyAmong(targets, "fmt format"):
		if !slices.Contains(c.Args, "--check") {
			r.rewrites(words)
		}
		return
	}
	for _, target := range targets {
		if tidyingTarget.MatchString(target) || scriptSuffix.MatchString(target) || !routineTarget.MatchString(target) && !testName.MatchString(target) {
			r.Unseen.Anything()
			return
		}
	}
	if !c.Tests() {
		r.worksHere()
	}
	for i, arg := range c.Args {
		_, value, assigned := strings.Cut(arg, "=")
		if assigned && !strings.HasPrefix(arg, "-") {
			r.mayChange(false, value)
		} else if option, _, _ := strings.Cut(arg, "="); among(option, "-C --directory --prefix --outDir --out-dir --outdir --target-dir --output") {
			r.mayChange(false, optionValue(c.Args[i:], option, option))
		}
	}
}
