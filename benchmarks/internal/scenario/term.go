package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// term is a regular expression that some value of a call must match or, with the sign "!", that none may.
type term struct {
	sign, pattern string
	// parameter, if set, is the one value that counts.
	parameter string
	whole     bool
}

func readTerms(f *filler, written []string) []term {
	terms := make([]term, len(written))
	for i, text := range written {
		if rest, negated := strings.CutPrefix(text, "!"); negated {
			terms[i].sign, text = "!", rest
		}
		terms[i].pattern, terms[i].whole = strings.CutPrefix(text, "=")
		checkPattern(f, terms[i].pattern)
		if strings.HasPrefix(terms[i].pattern, "^") {
			f.failf("write =value, not %s, to match a whole value", text)
		}
	}
	return terms
}

var namedTerm = regexp.MustCompile(`^([a-z][a-z0-9_]*):(.+)$`)

// nameParameters reads the terms of the form parameter:pattern.
func nameParameters(f *filler, t *tool, terms []term) []term {
	for i, written := range terms {
		parts := namedTerm.FindStringSubmatch(written.pattern)
		if parts == nil || written.whole {
			continue
		}
		if !slices.Contains(t.parameters, parts[1]) && !slices.Contains(t.parameters, parts[1]+"?") {
			f.failf("%s has no parameter %q; write \\: for a plain colon", t.name, parts[1])
		}
		terms[i] = readTerms(f, []string{written.sign + parts[2]})[0]
		terms[i].parameter = parts[1]
	}
	return terms
}

func (t term) inCall() string {
	only := ""
	if t.parameter != "" {
		only = "k == " + strconv.Quote(t.parameter) + " && "
	}
	return "c.args.exists(k, " + only + "c.args[k] != null && string(c.args[k])" + t.matches() + ")"
}

func (t term) inFlags() string {
	if t.parameter == "" {
		return "m.args.exists(a, a" + t.matchesFlagValue() + ")"
	}
	flag := "--" + t.parameter
	return fmt.Sprintf("lists.range(size(m.args)).exists(i, i > 0 && m.args[i-1] == %q && m.args[i]%s || m.args[i].startsWith(%q) && m.args[i].substring(%d)%s)",
		flag, t.matches(), flag+"=", len(flag)+1, t.matches())
}

func checkPattern(f *filler, pattern string) {
	if _, err := regexp.Compile(pattern); err != nil {
		f.failf("%v", err)
	}
}

func (t term) matches() string {
	if t.whole {
		return matching("^(?:" + t.pattern + ")$")
	}
	return matching(t.pattern)
}

// matchesFlagValue sees the value in `--flag value` and `--flag=value`, but never the flag's own name.
func (t term) matchesFlagValue() string {
	if t.whole {
		return matching(`^(?:--[\w-]+=)?(?:` + t.pattern + ")$")
	}
	return matching(`^(?:--[\w-]+=.*|-?[^-].*|-)?(?:` + t.pattern + ")")
}

func matching(pattern string) string { return ".matches(" + strconv.Quote("(?is)"+pattern) + ")" }
