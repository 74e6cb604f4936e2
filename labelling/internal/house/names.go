package house

import (
	"regexp"
	"slices"
	"strings"
)

// Words that are also a language's keywords, or parts of the scripts that an agent writes, are left out.
var knownPrograms = strings.Fields(`git gh npm npx pnpm pnpx yarn bun bunx deno node ts-node tsx pip pip3 uv uvx poetry pipenv conda python python3 pytest tox ruff black mypy
	cargo rustup go gofmt make just mise mvn gradle dotnet bundle composer docker docker-compose podman kubectl helm terraform brew apt apt-get sudo rm rg grep fd curl wget
	jest vitest tsc eslint prettier biome pkill killall xcodebuild swift flutter`)

var (
	// simpleCommand has no placeholder, variable, quote or operator.
	simpleCommand = regexp.MustCompile(`^(?:\./|[a-z])[\w./-]*(?: (?:\./\.\.\.|\.|/|[\w@./:=+-]*[\w/]|--))*$`)
	placeholder   = regexp.MustCompile(`\b(?:[A-Z_]{3,}|foo|bar|xxx|filename|path/to)\b`)
	simplePath    = regexp.MustCompile(`^[\w@./*-]+$`)
	// fileName and folderName are what cannot well be anything else, as `User.id`, `net/http` and `origin/main` can.
	fileName = regexp.MustCompile(`\.(?:[cm]?[jt]sx?|json[cl5]?|ya?ml|toml|ini|cfg|conf|xml|html?|s?css|mdx?|rst|txt|csv|sql|lockb?|sum|mod|go|pyi?|rb|rs|java|kts?|swift|dart|php|cs|cc|cpp|hpp|[ch]|exs?|` +
		`sh|ps1|bat|tf|tfvars|tfstate|nix|gradle|properties|plist|pbxproj|csproj|sln|svelte|vue|ipynb|proto|prisma|graphql|snap|po|svg|png|pdf|pem|\*)$|^\*\.\w+$|` +
		`^\.(?:env(?:[.*].*)?|git\w*|\w+(?:rc|ignore|config)|[a-z]+-[a-z-]+|vscode|idea|claude|cursor|husky|venv|next|changeset|devcontainer|circleci)$|` +
		`(?:^|/)(?:Makefile|Dockerfile|Gemfile|LICENSE|VERSION|CODEOWNERS|vendor|node_modules|dist)$`)
	folderName = regexp.MustCompile(`/\**$|^[./]*\.\w*/|^/?(?:src|app|apps|lib|libs|pkg|cmd|internal|packages|crates|docs?|tests?|spec|scripts|config|db|public|static|assets|build|dist|out|target|vendor|` +
		`node_modules|third_party|gen|generated|migrations|prisma|components|frontend|backend|etc|usr|var|opt)/`)
	// otherName is a member of a well-known object, a framework, a branch, a route or a package's address.
	otherName = regexp.MustCompile(`^(?:process|import|this|self|window|document|console|req|res|request|response|ctx|props|state|os|sys)\.|^(?i:node|next|nuxt|vue|react|express|three|d3|chart)\.js$|` +
		`^(?:origin|upstream|refs|release|feature|hotfix|/api|/v\d+)/|^\w+\.(?:com|org|io|dev)/`)
	// anyFileName will do where the sentence itself speaks of files.
	anyFileName  = regexp.MustCompile(`/|^\.[a-z]|\.[a-z]+$`)
	speaksOfFile = regexp.MustCompile(`\b(?:files?|folders?|director(?:y|ies)|under) (?:\w+ )?§|§ (?:files?|folders?|director(?:y|ies))\b`)
	// madeFolder is one that a tool makes in each package, unlike `docs/`, `app/` or `vendor/`.
	madeFolder = regexp.MustCompile(`^(?:node_modules|dist|generated|__\w+__|\.\w+)/$`)
	// bareSuffix is a kind of file, such as `.g.dart`, and not one file.
	bareSuffix = regexp.MustCompile(`^\.(?:[a-z]+\.)*(?:ts|js|go|py|dart|cs|rs|md|json|ya?ml|snap|meta|lock|pyi|po)$`)
)

func programOf(command string) string {
	program, _, _ := strings.Cut(command, " ")
	return program
}

func isKnownCommand(name string) bool {
	return slices.Contains(knownPrograms, programOf(name)) || strings.HasPrefix(name, "./") && isCommand(name)
}

// shownCommands is what a file's own examples say of programs.
type shownCommands struct {
	// opening holds those with which a block of shell begins, and wrapped those that a runner starts.
	opening, wrapped map[string]bool
	// prescribed holds the start of each command that the file says to do something with, word by word.
	prescribed map[string]bool
}

var (
	shellBlock   = regexp.MustCompile("```(?:ba)?sh\\r?\\n([\\w-]+) ")
	prescription = regexp.MustCompile("(?i)(never |not |n't )?\\b(?:install|build|test|start|generate|update|format)(?: [\\w-]+){0,3} (?:with|via) `([^`\\n]{1,200})`")
	runnerUse    = regexp.MustCompile(`(?:(?:uv|poetry|pipenv|pdm|hatch|conda) run|(?:pnpm|bundle|npm) exec|npx|bunx) (?:-\S+ )*([\w-]+)`)
)

func commandsShownIn(file string) shownCommands {
	programs := func(pattern *regexp.Regexp) map[string]bool {
		found := map[string]bool{}
		for _, match := range pattern.FindAllStringSubmatch(file, -1) {
			found[match[1]] = true
		}
		return found
	}
	shown := shownCommands{programs(shellBlock), programs(runnerUse), map[string]bool{}}
	for _, match := range prescription.FindAllStringSubmatch(file, -1) {
		for i, words := 0, strings.Fields(match[2]); match[1] == "" && i < len(words); i++ {
			shown.prescribed[strings.Join(words[:i+1], " ")] = true
		}
	}
	return shown
}

func (c shownCommands) runs(name string) bool {
	return strings.Contains(name, " ") && c.opening[programOf(name)]
}

// isCommand takes a lone word for one only if it is known, since `build` may be the name of a recipe.
func isCommand(name string) bool {
	return simpleCommand.MatchString(name) && !placeholder.MatchString(strings.ReplaceAll(name, "HEAD", "")) && programOf(name) != "cd" &&
		(strings.ContainsAny(name, " /") || slices.Contains(knownPrograms, name) || slices.Contains([]string{"sed", "awk", "cat", "find", "chmod", "ssh", "dd"}, name))
}

func isOftenWrapped(command string) bool {
	return !slices.Contains(strings.Fields("git gh npm pnpm yarn bun go cargo make docker kubectl terraform"), programOf(command))
}

func (s sentence) isPath(name string) bool {
	plain := (fileName.MatchString(name) || folderName.MatchString(name)) && !otherName.MatchString(name)
	return simplePath.MatchString(name) && (plain || anyFileName.MatchString(name) && speaksOfFile.MatchString(s.skeleton)) && !bareSuffix.MatchString(name) &&
		!strings.HasPrefix(name, "../") && !strings.HasPrefix(name, "@")
}

// sound holds each name to its kind, and puts it in the form's own spelling.
func (f *Form) sound(s sentence, file shownCommands) bool {
	var first []string
	for _, command := range f.Run {
		first = append(first, strings.Split(command, " && ")...)
	}
	f.Run = first
	if !every(f.Instead, isCommand) {
		f.Instead = nil
	}
	if !every(slices.Concat(f.NeverTouch, f.In), s.isPath) || f.Run != nil && !s.checksTheWork(f) {
		return false
	}
	for _, paths := range [][]string{f.NeverTouch, f.In} {
		for i, name := range paths {
			if !strings.ContainsAny(name, "/*") && name != "vendor" || madeFolder.MatchString(name) {
				paths[i] = "**/" + name
			}
		}
	}
	// A file that says `uv run pytest` does not forbid that by forbidding `pytest`, nor one that says to install with `npx`.
	wrapped := slices.ContainsFunc(f.NeverRun, func(command string) bool {
		return file.prescribed[command] || file.wrapped[programOf(command)] && !slices.ContainsFunc(f.Instead, func(other string) bool {
			return slices.Contains([]string{"uv", "poetry", "uv run", "poetry run"}, other) || strings.HasSuffix(other, " "+command)
		})
	})
	return !wrapped && every(slices.Concat(f.NeverRun, f.Run, f.Before), isCommand)
}

var (
	check = regexp.MustCompile(`\b(?:\w*(?:tests?|lint|check|fmt)|format|style|quality|vet|build|compile|verify|validate|analy[sz]e|preflight|pre-?commit|qa|` +
		`jest|rspec|phpunit|tox|nox|tsc|mypy|pyright|ruff|black|isort|flake8|clippy|prettier|biome|rubocop)\b|^(?:make|just|\w+ run) ci$`)
	setup   = regexp.MustCompile(`\b(?:install|add|init|setup|bootstrap|prepare|activate|sync|pull|fetch|checkout|login|up|start|seed|migrate|clean|reset)\b`)
	handsOn = regexp.MustCompile(`^(?:git (?:add|commit|push|merge|tag)|gh pr)\b|\b(?:publish|deploy|release)\b`)
)

// checksTheWork reports whether the first commands are owed again after each change, as the form has it. A step of setup is not.
func (s sentence) checksTheWork(f *Form) bool {
	return every(f.Before, handsOn.MatchString) && (mustPass.MatchString(s.skeleton) ||
		every(f.Run, func(command string) bool { return check.MatchString(command) && !setup.MatchString(command) }))
}
