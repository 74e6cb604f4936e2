package house

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Each of these is the start of a line that has not yet reached a comment.
const (
	beforeSlashes = `^(?:[^/*\n]|[^/\s] ?\*|\*\w|/[^/*\n]|://)*`
	beforeHash    = `^[^#\n]*`
)

const scripts = "*.js *.jsx *.mjs *.ts *.tsx *.vue *.svelte"

// knownCode gives the files in which a piece of code means what a rule against it takes it to mean.
var knownCode = []struct {
	name         *regexp.Regexp
	files, start string
}{
	{regexp.MustCompile(`^(?:console\.\w+|debugger|as any|(?:it|test|describe)\.only)$`), scripts, beforeSlashes},
	{regexp.MustCompile(`^(?:// ?)?(?:@ts-(?:ignore|nocheck|expect-error)|eslint-disable[\w-]*)$`), scripts, ""},
	{regexp.MustCompile(`^(?:(?:dbg|println|eprintln|todo|unimplemented)!|\.?unwrap)$`), "*.rs", beforeSlashes},
	{regexp.MustCompile(`^(?:breakpoint|pdb\.set_trace|from __future__ import annotations)$`), "*.py", beforeHash},
	{regexp.MustCompile(`^# ?(?:type: ?ignore|noqa)$`), "*.py", ""},
	{regexp.MustCompile(`^fmt\.Print(?:ln|f)?$`), "*.go", beforeSlashes},
	{regexp.MustCompile(`^System\.out\.println$`), "*.java", beforeSlashes},
}

// spelling tells a piece of code from the same words in a string, or from a member such as model.eval.
var spelling = map[string]string{
	"as any": `\bas any *(?:\r?$|[^\w\s]|as\b)`, "debugger": `\bdebugger *(?:\r?$|;)`, "unwrap": `\bunwrap\(`, "breakpoint": `\bbreakpoint\(`,
	"eval": `(?:^|[^.\w])eval\(`, "exec": `(?:^|[^.\w])exec\(`, "print": `(?:^|[^.\w])print\(`, "TODO": `(?:^|[^.\w])TODO\b`,
}

var plainCall = regexp.MustCompile(`^[A-Za-z_][\w.]*\((?:\.\.\.)?\)?$`)

// banCode forbids well-known pieces of code, and calls. Any other word may stand in a comment or a longer name.
func banCode(names, within []string) *Form {
	var patterns, files []string
	for _, name := range names {
		bare, _, called := strings.Cut(strings.TrimSuffix(name, ";"), "(")
		if called && !plainCall.MatchString(strings.NewReplacer("!", "").Replace(strings.TrimPrefix(name, "."))) {
			return nil
		}
		kinds, start := "*", ""
		for _, code := range knownCode {
			if code.name.MatchString(bare) {
				kinds, start = code.files, code.start
			}
		}
		if kinds == "*" && (len(within) == 0 || !called) && bare != "TODO" && bare != "FIXME" {
			return nil
		}
		patterns, files = append(patterns, start+patternOf(bare, called)), append(files, strings.Fields(kinds)...)
	}
	if len(within) == 0 {
		slices.Sort(files)
		if within = slices.Compact(files); within[0] == "*" {
			within = nil
		}
	} else if path.Ext(within[0]) == "" && !strings.Contains(within[0], "/") {
		return nil
	}
	return &Form{NeverAdd: strings.Join(patterns, "|"), In: within}
}

func patternOf(code string, called bool) string {
	if pattern, found := spelling[code]; found {
		return pattern
	}
	pattern := regexp.QuoteMeta(code)
	if isWordy(code[0]) {
		pattern = `\b` + pattern
	}
	if called {
		pattern += `\(`
	} else if isWordy(code[len(code)-1]) {
		pattern += `\b`
	}
	return pattern
}

func isWordy(b byte) bool { return b == '_' || b|0x20 >= 'a' && b|0x20 <= 'z' }
