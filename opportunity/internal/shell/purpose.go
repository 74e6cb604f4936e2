package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	testRunners  = strings.Fields("pytest py.test unittest tox nox nosetests jest vitest mocha rspec phpunit ctest bats prove")
	buildTools   = strings.Fields("go cargo npm yarn pnpm bun deno make just mvn gradle gradlew dotnet bazel mix rake swift dune stack cabal")
	interpreters = regexp.MustCompile(`^(python[\d.]*|bash|sh|node|ruby|perl|Rscript)$`)
	testName     = regexp.MustCompile(`(?i)(^|[-_.:])(tests?|runtests|check|checker|verify|verifier|validate|validator|eval|evaluate|evaluator|grade|grader)($|[-_.:\d])`)
	inspectors   = strings.Fields(`ls cat head tail wc stat file test [ du df find grep egrep rg diff cmp md5sum sha1sum sha256sum
		pwd cd echo printf true which type tree less more sort uniq cut tr nl od xxd hexdump jq sed awk ps realpath readlink
		sudo timeout time env xargs date whoami id sleep ss netstat pgrep`)
	housekeepers = strings.Fields(`mkdir touch cp mv rm rmdir ln tee chmod chown chgrp kill pkill exit set read submit
		apply_patch patch str_replace_editor create open goto find_file search_dir search_file scroll_up scroll_down`)
)

// Tests reports whether the command runs a test runner, a build tool's test target, or a script named as a check.
func (c Command) Tests() bool {
	switch rest := operands(c.Args, "-C"); {
	case slices.Contains(c.Args, "--version") || slices.Contains(c.Args, "--help"):
		return false
	case slices.Contains(testRunners, c.Program):
		return true
	case slices.Contains(buildTools, c.Program):
		if len(rest) > 0 && rest[0] == "run" {
			rest = rest[1:]
		}
		return len(rest) > 0 && testName.MatchString(rest[0])
	case interpreters.MatchString(c.Program):
		if len(rest) == 0 || hasOption(c.Args[:slices.Index(c.Args, rest[0])], 'c', "") || slices.Contains(c.Args, "-e") {
			return false
		}
		return slices.Contains(testRunners, rest[0]) || testName.MatchString(path.Base(rest[0]))
	}
	return c.Path != "test" && c.Path != "eval" && testName.MatchString(c.Program)
}

// Inspects reports whether the program is a common one for looking around. A redirection may still write.
func (c Command) Inspects() bool {
	if c.Program == "git" {
		rest := afterOptions(c.Args, gitValued)
		return len(rest) > 0 && slices.Contains([]string{"status", "diff", "log", "show"}, rest[0])
	}
	return slices.Contains(inspectors, posixName(c.Program))
}

// TestScript returns the bare name of the file that a testing command runs, or "".
func (c Command) TestScript() string {
	if !c.Tests() {
		return ""
	}
	for _, word := range append([]string{c.Path}, operands(c.Args, "-k")...) {
		if name := path.Base(word); testName.MatchString(name) && (path.Ext(name) != "" || word == c.Path) {
			return name
		}
	}
	return ""
}

// Runs reports whether the command does more than look at files, or move them about.
func (c Command) Runs() bool {
	return !c.Inspects() && !slices.Contains(housekeepers, posixName(c.Program))
}

// ChangesWork reports whether the write makes or edits a file that is not scratch, a log or a note.
func (w Write) ChangesWork() bool {
	_, inProject := w.Local()
	return (!w.Deletes || w.Unseen) && (!strings.HasPrefix(w.Path, "/tmp/") || inProject && w.Root != "/tmp") && !slices.Contains([]string{".log", ".md", ".pid"}, path.Ext(w.Path))
}
