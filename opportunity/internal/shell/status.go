package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// list reads statements of which only the last gives the whole its exit code.
func (r *reader) list(statements []*syntax.Stmt) {
	for i, statement := range statements {
		if i < len(statements)-1 {
			r.apart(statement, false)
		} else {
			r.statement(statement, "")
		}
	}
}

// apart reads a statement that is no link in the chain around it.
func (r *reader) apart(s *syntax.Stmt, masks bool) {
	chain, masked, aside := r.chain, r.masked, r.aside
	r.chain, r.masked, r.aside = 0, masked || masks, true
	r.statement(s, "")
	r.chain, r.masked, r.aside = chain, masked, aside
}

// joined reads the two sides of an &&, an || or a pipe.
func (r *reader) joined(command *syntax.BinaryCmd, input string) (output string) {
	chain, masked, place, joint := r.chain, r.masked, r.Place, command.Op
	if joint == syntax.PipeAll {
		joint = syntax.Pipe
	}
	if joint == syntax.OrStmt || joint == syntax.Pipe && !r.pipefail {
		r.masked = true
	} else if chain == 0 {
		r.chains++
		r.chain = r.chains
	}
	aside := r.aside
	r.aside = aside || joint != syntax.AndStmt
	if output = r.statement(command.X, input); joint == syntax.Pipe {
		r.masked, r.Place = masked, place
	} else {
		output = ""
	}
	r.aside = aside
	defer r.needing(r.needOfSecond(command))()
	second := len(r.Commands)
	if output = r.statement(command.Y, output); second < len(r.Commands) {
		r.Commands[second].joint = joint
	}
	// Each side of a pipe is a subshell, so its `cd` does not last.
	if r.chain, r.masked = chain, masked; joint == syntax.Pipe {
		r.Place = place
	}
	return output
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

// Run is a command in its script, for telling from the script's exit code and output how the command ended.
type Run struct {
	Command
	// later leaves out what the command itself starts.
	earlier, later []Command
}

// RunOf takes the command at a place.
func RunOf(commands []Command, at int) Run {
	r := Run{commands[at], commands[:at], commands[at+1:]}
	for len(r.later) > 0 && r.Wraps(r.later[0]) {
		r.later = r.later[1:]
	}
	return r
}

// PassesIfAllDoes reports whether the script's exit code is 0 only if the command's is.
func (r Run) PassesIfAllDoes() bool {
	return !r.Masked && (len(r.later) == 0 || r.Leads(r.later[len(r.later)-1]))
}

// FailsIfAllDoes reports whether nothing after the command can have made the script fail.
func (r Run) FailsIfAllDoes() bool {
	return r.PassesIfAllDoes() && !slices.ContainsFunc(r.later, func(c Command) bool { return !among(c.Program, "echo printf true tail tee") })
}

func (c Command) says() string {
	if !among(c.Program, "echo printf") {
		return ""
	}
	words := afterOptions(c.Args, "")
	if c.Program == "printf" && len(words) == 2 {
		words = []string{strings.NewReplacer("%d", words[1], "%s", words[1]).Replace(words[0])}
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(words, " "), `\n`, ""))
}

var (
	lastStatus  = regexp.MustCompile(`(?i)\$\{?(?:\?|LASTEXITCODE)\}?`)
	firstStatus = regexp.MustCompile(`\$\{PIPESTATUS\[0\]\}|\$\{pipestatus\[1\]\}`)
)

// Echoed reads how the command ended from what the script prints for that purpose: `echo $?`, or `&& echo yes || echo no`.
func (r Run) Echoed(lines []string) (passed, known bool) {
	later, status := r.later, lastStatus
	for len(later) > 0 && later[0].joint == syntax.Pipe {
		later, status = later[1:], firstStatus
	}
	if len(later) == 0 || r.detached || status == firstStatus && r.joint == syntax.Pipe {
		return false, false
	}
	said := later[0].says()
	alike := func(commands []Command) (n int) {
		for _, c := range commands {
			if c.says() == said {
				n++
			}
		}
		return n
	}
	if around := status.Split(said, 2); len(around) == 2 {
		var codes []string
		for _, line := range lines {
			rest, begins := strings.CutPrefix(line, around[0])
			if code, ends := strings.CutSuffix(rest, around[1]); begins && ends && code != "" && strings.Trim(code, "0123456789") == "" {
				codes = append(codes, code)
			}
		}
		// The command's own output comes first.
		if n := alike(later); len(codes) >= n+alike(r.earlier) {
			return codes[len(codes)-n] == "0", true
		}
		return false, false
	}
	if status == firstStatus || said == "" || alike(later)+alike(r.earlier) > 1 {
		return false, false
	}
	switch shown := slices.Contains(lines, said); {
	case later[0].joint == syntax.AndStmt && shown:
		return true, true
	case later[0].joint == syntax.OrStmt && shown:
		return false, true
	case later[0].joint == syntax.AndStmt && len(later) > 1 && later[1].joint == syntax.OrStmt && later[1].says() != "":
		return false, slices.Contains(lines, later[1].says())
	}
	return false, false
}

// Own drops the lines that the script's own words gave.
func (r Run) Own(lines []string) []string {
	said := map[string]bool{}
	for _, c := range slices.Concat(r.earlier, r.later) {
		said[c.says()] = true
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return said[line] })
}

// Rivals reports whether words of success, and words of failure, may be another program's. same picks further runs of this one.
func (r Run) Rivals(same func(Command) bool) (inSuccess, inFailure bool) {
	for i, c := range slices.Concat(r.earlier, r.later) {
		_, wraps := wrappers[c.Program]
		if !c.Runs() || quiet[c.Program] || among(c.Program, "git source . bash sh zsh") || wraps && c.Wraps(r.Command) || same(c) {
			continue
		}
		// If one before it in its chain failed, this one has not succeeded either.
		inSuccess, inFailure = inSuccess || c.Tests() || !r.Tests(), inFailure || i >= len(r.earlier) || !c.Leads(r.Command)
	}
	return inSuccess, inFailure
}

var lineCount = regexp.MustCompile(`^(?:-n|-|--lines=)?(\d+)$`)

// MayHideFailure reports whether a filter that left so many lines may have dropped those that tell of a failure.
func (r Run) MayHideFailure(lines int) bool {
	return slices.ContainsFunc(r.later, func(c Command) bool {
		switch {
		case c.Program == "head":
			most := 10
			for _, arg := range c.Args {
				if count := lineCount.FindStringSubmatch(arg); count != nil {
					most, _ = strconv.Atoi(count[1])
				}
			}
			return lines >= most || hasOption(c.Args, 'c', "--bytes")
		case among(c.Program, "grep egrep rg"):
			return strings.Contains(strings.ToLower(c.Line()), "fail") == hasOption(c.Args, 'v', "--invert-match")
		}
		return c.joint == syntax.Pipe && !among(c.Program, "tail tee cat sort uniq tr")
	})
}
