package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// need is what must happen for a command to start, from the least.
type need int

const (
	nothing need = iota
	// success is that of earlier commands, which the script's own success would show, and unshownSuccess one that it would not.
	success
	unshownSuccess
	aBranch
)

// course is what the reader knows of the way to the command that it is at.
type course struct {
	// needs lasts for a part of a statement, and allNeed for the rest of the script.
	needs, allNeed need
	// aside means that the script may succeed though this statement fails.
	aside bool
}

// Certain reports a command that is known to have started. In a call that was not run, it is one that starts unless another fails.
func (c Command) Certain() bool { return c.needs < aBranch && !c.Unseen }

// Subcommand is the first of the arguments that is no option or option's value, or "".
func (c Command) Subcommand() string {
	subcommand, _ := subcommandOf(c.Program, c.Args, "")
	return subcommand
}

func (r *reader) needing(n need) (restore func()) {
	before := r.needs
	r.needs = max(before, n)
	return func() { r.needs = before }
}

func (r *reader) branch(statements []*syntax.Stmt) {
	defer r.needing(aBranch)()
	for _, statement := range statements {
		r.apart(statement, false)
	}
}

func (r *reader) needOfSecond(joined *syntax.BinaryCmd) need {
	switch {
	case joined.Op == syntax.OrStmt:
		return aBranch
	case joined.Op != syntax.AndStmt || entersWorkspace(joined.X):
		return nothing
	case r.aside || r.detached:
		return unshownSuccess
	}
	return success
}

// entersWorkspace knows the one first link of a chain that is both common and sure to hold.
func entersWorkspace(s *syntax.Stmt) bool {
	call, simple := s.Cmd.(*syntax.CallExpr)
	return simple && !s.Negated && len(call.Args) == 2 && call.Args[0].Lit() == "cd" && call.Args[1].Lit() == workspace
}

// isNeverEmpty reports a word that gives a loop at least one turn.
func isNeverEmpty(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part.(type) {
		case *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			return true
		}
		return false
	})
}

// meet returns what a command needs, and notes one that may cut the script short.
func (r *reader) meet(c Command) need {
	needs := max(r.needs, r.allNeed)
	switch {
	case c.Program == "set" && (hasOption(c.Args, 'e', "") || slices.Contains(c.Args, "errexit")):
		r.allNeed = max(r.allNeed, success)
	case c.Program == "exit" && len(c.Args) == 1 && c.Args[0] != "0" && !strings.Contains(c.Args[0], "$") && r.nesting == 0:
		r.allNeed = max(r.allNeed, success)
	case among(c.Program, "exit continue break"):
		r.allNeed = aBranch
	}
	return needs
}

// Settled returns the commands of a script that was run, of which those are certain that its result or its real writes vouch for.
func (s Script) Settled(succeeded bool, observed []Write) []Command {
	commands := slices.Clone(s.Commands)
	if !slices.ContainsFunc(commands, func(c Command) bool { return c.needs != nothing }) {
		return commands
	}
	// lastShown is, for each chain, the last command that is known to have started.
	shown, lastShown := s.wrote(observed), map[int]int{}
	for i, c := range commands {
		if shown[i] && c.needs < aBranch && c.chain != 0 {
			lastShown[c.chain] = i
		}
	}
	for i := range commands {
		c := &commands[i]
		if shown[i] || c.needs == success && succeeded || c.needs < aBranch && i < lastShown[c.chain] {
			c.needs = nothing
		} else if c.needs != nothing {
			c.needs = aBranch
		}
	}
	return commands
}

// wrote gives the places of the commands whose text, as the script spells it, reached its file.
func (s Script) wrote(observed []Write) map[int]bool {
	added, makers := map[string]string{}, map[[2]string][]int{}
	for _, w := range observed {
		added[Resolve(workspace, w.Path)] = w.Edit.Adds
	}
	for _, w := range s.Writes {
		if name, text := Resolve(workspace, w.Path), strings.TrimSpace(w.Edit.Adds); text != "" && strings.Contains(added[name], text) {
			makers[[2]string{name, text}] = append(makers[[2]string{name, text}], w.By)
		}
	}
	shown := map[int]bool{}
	for _, places := range makers {
		if len(places) == 1 {
			shown[places[0]] = true
		}
	}
	return shown
}
