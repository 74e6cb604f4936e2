// Package shell reads a script for the programs that it starts and the files that it changes. It runs nothing.
package shell

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one program that a script starts.
type Command struct {
	// Program is the bare name, and Path is the name as it was typed.
	Program string
	Path    string
	Args    []string
	// Unseen marks a command that may or may not start. With UnseenArgs its arguments could be anything,
	// and so could its program, if that is empty.
	Unseen, UnseenArgs bool
	// Masked means that a pipe, an ||, a condition or a & hides its exit code.
	Masked bool

	// Starter, if set, is the visible command that may start this unseen one.
	Starter *Command

	// chain numbers the list, joined by &&, that it is in.
	chain int
	// joint is the &&, || or | before it, if there is one.
	joint syntax.BinCmdOperator
	// detached means that a & or a ! keeps even $? from telling how it ended.
	detached bool
	needs    need
}

// Line returns the command's unquoted words, joined by spaces.
func (c Command) Line() string { return strings.Join(append([]string{c.Path}, c.Args...), " ") }

// Script is what a piece of shell text does. Both sides of a branch count.
type Script struct {
	Commands []Command
	Writes   []Write
	Unseen   Unseen
	// Place is where the script leaves its shell.
	Place
}

const (
	// maxNesting bounds shells within shells, and wrappers around wrappers.
	maxNesting = 32
	// maxWork bounds the bytes that variables and loops may add to a script.
	maxWork = 16 << 20
	// maxDepth keeps recursion from exhausting the stack. Each && of a chain is a level.
	maxDepth = 2000
	// mostValues bounds how often the body of a loop is read.
	mostValues = 16
)

var errTooComplex = errors.New("the shell text nests or repeats too much to be read")

type reader struct {
	Script
	variables map[string]string
	// found leads from a pattern that `find` has selected to the same name in the folders below.
	found map[string]Write
	// unexpanded means that a $ in a word may stand for something unknown.
	unexpanded bool
	// windows means that PowerShell or cmd.exe is being read, and foreign that text read as POSIX showed signs of them.
	windows, foreign bool
	nesting          int
	depth            int
	work             int
	err              error
	// chain, masked and detached are given to each command that is read.
	chain, chains              int
	masked, detached, pipefail bool
	course
}

func newReader(from Place) *reader {
	return &reader{Script: Script{Place: from}, variables: map[string]string{}, found: map[string]Write{}, unexpanded: strings.Contains(from.Dir, "$")}
}

// Parse reads a script for a POSIX shell, unless its words show that it is for PowerShell or cmd.exe.
func Parse(text string, from Place) (Script, error) {
	r := newReader(from)
	r.script(text)
	if r.foreign || r.err != nil && !errors.Is(r.err, errTooComplex) && windowsStart.MatchString(text) {
		return ParseWindows(text, from)
	}
	return r.Script, r.err
}

// ParseWindows reads a script for PowerShell, unless its words show that it is for cmd.exe.
func ParseWindows(text string, from Place) (Script, error) {
	r := newReader(from)
	r.windowsScript(text, cmdSign.MatchString(text) && !cmdletSign.MatchString(text))
	return r.Script, r.err
}

// ParseWords reads one command whose words no shell has yet to split.
func ParseWords(words []string, from Place) (Script, error) {
	r := newReader(from)
	if r.windows = meantForWindows(words, nil); r.windows {
		r.windowsCommand(words, nil)
	} else {
		r.command(words, "")
	}
	return r.Script, r.err
}

// Unfinished reports whether a shell would wait for more after text, inside a quote, a block or a here-document.
func Unfinished(text string) bool {
	if _, err := parse(text); err != nil {
		return syntax.IsIncomplete(err)
	}
	// Only a here-document that is still open could swallow a stray bracket.
	_, err := parse(text + "\n)")
	return err == nil
}

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(&shallowReader{text: text}, "")
}

func (r *reader) script(text string) {
	if !r.spend(len(text) * min(r.nesting, 1)) {
		return
	}
	file, err := parse(text)
	if err != nil {
		r.err = fmt.Errorf("broken shell: %w", err)
		return
	}
	r.walk(file)
}

func (r *reader) spend(work int) bool {
	if r.work += work; r.err == nil && (r.work > maxWork || r.nesting > maxNesting || r.depth > maxDepth) {
		r.err = errTooComplex
	}
	return r.err == nil
}

func (r *reader) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			r.apart(node, false)
			return false
		case *syntax.File:
			r.list(node.Stmts)
			return false
		case *syntax.Block:
			r.list(node.Stmts)
			return false
		case *syntax.IfClause:
			for _, condition := range node.Cond {
				r.apart(condition, true)
			}
			defer r.needing(aBranch)()
			for _, statement := range node.Then {
				r.apart(statement, false)
			}
			if node.Else != nil {
				r.walk(node.Else)
			}
			return false
		case *syntax.CaseItem:
			for _, pattern := range node.Patterns {
				r.walk(pattern)
			}
			r.branch(node.Stmts)
			return false
		case *syntax.FuncDecl:
			r.branch([]*syntax.Stmt{node.Body})
			return false
		case *syntax.WhileClause:
			for _, condition := range node.Cond {
				r.apart(condition, false)
			}
			r.branch(node.Do)
			return false
		case *syntax.Subshell:
			r.subshell(node.Stmts)
			return false
		case *syntax.CmdSubst:
			chain, aside := r.chain, r.aside
			r.chain, r.aside = 0, true
			r.subshell(node.Stmts)
			r.chain, r.aside = chain, aside
			return false
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil && !node.Append {
				r.variables[node.Name.Value] = r.unquote(node.Value)
			}
		}
		return r.err == nil
	})
}

func (r *reader) subshell(statements []*syntax.Stmt) {
	place := r.Place
	r.list(statements)
	r.Place = place
}

// statement takes the text on its standard input, where the script spells that out, and returns its output likewise.
func (r *reader) statement(s *syntax.Stmt, input string) (output string) {
	r.depth++
	defer func() { r.depth-- }()
	if !r.spend(8) {
		return ""
	}
	if (s.Background || s.Negated) && !r.detached {
		r.detached = true
		defer func() { r.detached = false }()
	}
	redirected := len(r.Writes)
	for _, redirect := range s.Redirs {
		r.walk(redirect)
		if text, ok := r.redirect(redirect); ok {
			input = text
		}
	}
	switch command := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		words := r.words(command.Args)
		r.foreign = r.foreign || r.nesting == 0 && meantForWindows(words, command.Args)
		for i := redirected; i < len(r.Writes); i++ {
			r.Writes[i].Edit = spelt(words, input)
		}
		r.walk(command)
		r.command(words, input)
		return printed(words, input)
	case *syntax.BinaryCmd:
		return r.joined(command, input)
	case *syntax.ForClause:
		r.loop(command)
	case *syntax.WhileClause:
		r.readLoop(command, input)
	default:
		r.walk(command)
	}
	return ""
}

// loop reads the body once for each of a few listed values, so that `for d in a b; do rm $d; done` names both.
func (r *reader) loop(loop *syntax.ForClause) {
	list, ok := loop.Loop.(*syntax.WordIter)
	if !ok || len(list.Items) == 0 || len(list.Items) > mostValues {
		r.walk(loop)
		return
	}
	if r.walk(list); !slices.ContainsFunc(list.Items, isNeverEmpty) {
		defer r.needing(aBranch)()
	}
	r.repeat(loop.Do, list.Name.Value, r.words(list.Items))
}

// readLoop follows `find out | while read f` as it does a `for` loop.
func (r *reader) readLoop(loop *syntax.WhileClause, input string) {
	words, values := r.soleCommand(loop.Cond), strings.Fields(input)
	if len(words) < 2 || words[0] != "read" || len(values) == 0 {
		r.walk(loop)
		return
	}
	r.statement(loop.Cond[0], "")
	r.repeat(loop.Do, words[len(words)-1], values)
}

// soleCommand returns the words of a list of statements that is one simple command.
func (r *reader) soleCommand(statements []*syntax.Stmt) []string {
	if len(statements) == 1 {
		if call, ok := statements[0].Cmd.(*syntax.CallExpr); ok {
			return r.words(call.Args)
		}
	}
	return nil
}

func (r *reader) repeat(body []*syntax.Stmt, variable string, values []string) {
	if len(values) > mostValues {
		values, r.unexpanded = append(values[:mostValues:mostValues], "$"+variable), true
	}
	for _, value := range values {
		r.variables[variable] = value
		for _, statement := range body {
			r.apart(statement, false)
		}
	}
}

func printed(words []string, input string) string {
	switch {
	case len(words) == 1 && words[0] == "cat",
		len(words) > 0 && slices.Contains([]string{"sort", "uniq", "head", "tail"}, words[0]) && len(operands(words[1:], "-n -k -t")) == 0:
		return input
	case len(words) > 1 && words[0] == "find":
		return strings.Join(foundPaths(words[1:]), " ")
	case len(words) > 1 && (words[0] == "ls" || words[0] == "echo" || words[0] == "printf"):
		return strings.ReplaceAll(strings.Join(afterOptions(words[1:], ""), " "), `\n`, "\n")
	}
	return ""
}

func (r *reader) command(words []string, input string) {
	if len(words) == 0 || !r.spend(64+len(words)) {
		return
	}
	command := Command{Program: programName(words[0], r.windows), Path: words[0], Args: words[1:], Masked: r.masked || r.detached, chain: r.chain, detached: r.detached}
	command.needs = r.meet(command)
	if command.Program == "set" && slices.Contains(words, "pipefail") {
		r.pipefail = !slices.Contains(words, "+o")
	}
	r.Commands = append(r.Commands, command)
	r.move(command)
	r.nesting++
	written := len(r.Writes)
	changes := r.changes(command, input)
	r.credit(command, input, written)
	wraps := r.unwrap(command, input)
	r.doubt(command, input, changes || wraps)
	r.nesting--
}

// programName drops the path, and on Windows the letter case and the suffix.
func programName(word string, windows bool) string {
	lower := strings.ToLower(word)
	if !windows && !strings.HasSuffix(lower, ".exe") && !among(lower, "powershell pwsh cmd") {
		return path.Base(word)
	}
	name := path.Base(strings.ReplaceAll(lower, `\`, "/"))
	bare := strings.TrimSuffix(name, path.Ext(name))
	if bare != "" && path.Ext(name) == ".exe" || path.Ext(name) == ".cmd" && isKnown(bare) {
		return bare
	}
	return name
}
