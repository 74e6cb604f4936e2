package shell

import "slices"

// trail is where `cd -` and `popd` lead. Where the script does not say, that is taken for the usual working directory.
type trail struct {
	previous string
	pushed   []string
}

// move follows a change of the working directory.
func (r *reader) move(c Command) {
	from := r.Dir
	switch to := operands(c.Args, ""); {
	case c.Program == "popd":
		r.Dir = ""
		if last := len(r.trail.pushed) - 1; last >= 0 {
			r.Dir, r.trail.pushed = r.trail.pushed[last], r.trail.pushed[:last]
		}
	case c.Program == "pushd" && len(to) > 0 && r.spend(len(r.trail.pushed)):
		r.Dir, r.trail.pushed = Resolve(from, to[0]), append(slices.Clip(r.trail.pushed), from)
	case c.Program != "cd":
		return
	case len(to) == 0:
		r.Dir = "~"
	case to[0] == "-":
		r.Dir = r.trail.previous
	default:
		r.Dir = Resolve(from, to[0])
	}
	r.trail.previous = from
}

// within reads what a program does after an option such as `git -C` has sent it to a folder, which may be empty.
func (r *reader) within(folder string, read func()) {
	if folder != "" {
		defer func(dir string) { r.Dir = dir }(r.Dir)
		r.Dir = Resolve(r.Dir, folder)
	}
	read()
}
