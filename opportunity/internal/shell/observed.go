package shell

import (
	"path"
	"slices"
)

// workspace is the folder that an episode's relative paths begin in.
const workspace = "/workspace"

// reallyTouches has nothing to guess: the working directory is known, and the path is no pattern.
func (w Write) reallyTouches(target string) bool {
	written, wanted := components(Resolve(workspace, w.Path)), components(Resolve(workspace, target))
	for i := range min(len(written), len(wanted)) {
		if matches, _ := path.Match(wanted[i], written[i]); !matches && written[i] != wanted[i] {
			return false
		}
	}
	// What a deleted folder held has writes of its own.
	return len(written) >= len(wanted)
}

// Observe returns the write for a change that running the script made.
func (s Script) Observe(name string, deletes bool, edit Edit) Write {
	w := Write{Path: name, Deletes: deletes, Observed: true, Edit: edit}
	var makers []int
	for _, visible := range s.Writes {
		if visible.Recursive = true; visible.Touches(name) {
			makers = append(makers, visible.By)
		}
	}
	if makers != nil {
		w.By = slices.Max(makers)
		return w
	}
	// Tests and git are taken to have written only where nothing else can have.
	for i, c := range s.Commands {
		if c.Runs() && !c.Tests() && c.Program != "git" {
			makers = append(makers, i)
		}
	}
	if makers != nil {
		w.By, w.ByLast = makers[0], makers[len(makers)-1]
	} else if w.By = slices.IndexFunc(s.Commands, Command.Runs); w.By < 0 {
		w.By = len(s.Commands)
	}
	return w
}
