package shell

import "strings"

// Place is a shell's working directory, with where `cd -` and `popd` lead. The zero value is the usual
// working directory, which also stands in where a script does not say.
type Place struct {
	Dir      string
	previous string
	// pushed holds each folder after a NUL, so that places can be compared.
	pushed string
}

// In returns the place of a shell that starts in a folder, which may be empty.
func In(folder string) Place {
	if folder == "" {
		return Place{}
	}
	return Place{Dir: WriteTo(folder, false).Path}
}

// move follows a change of the working directory.
func (r *reader) move(c Command) {
	const longestPath = 4096
	if !among(c.Program, "cd pushd popd") {
		return
	}
	from := r.Dir
	switch to := operands(c.Args, ""); {
	case c.Program == "popd":
		r.Dir = ""
		if last := strings.LastIndexByte(r.pushed, 0); last >= 0 {
			r.Dir, r.pushed = r.pushed[last+1:], r.pushed[:last]
		}
	case c.Program == "pushd" && len(to) == 0:
		return
	case c.Program == "pushd":
		r.Dir, r.pushed = r.folder(to[0]), r.pushed+"\x00"+from
	case len(to) == 0:
		r.Dir = "~"
	case to[0] == "-":
		r.Dir = r.previous
	default:
		r.Dir = r.folder(to[0])
	}
	if r.previous = from; len(r.Dir)+len(r.pushed) > longestPath {
		r.Place, r.unexpanded = Place{Dir: "$FOLDER"}, true
	}
}

func (r *reader) folder(name string) string {
	if r.windows {
		name = slashed(name)
	}
	return Resolve(r.Dir, name)
}

// within reads what a program does after an option such as `git -C` has sent it to a folder, which may be empty.
func (r *reader) within(folder string, read func()) {
	if folder != "" {
		defer func(dir string) { r.Dir = dir }(r.Dir)
		r.Dir = r.folder(folder)
	}
	read()
}
