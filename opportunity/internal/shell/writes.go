package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Write is a change to a file or folder. Path may hold wildcards.
type Write struct {
	Path    string
	Deletes bool
	// Recursive means that it reaches all that the folder holds, as a deletion does anyway.
	Recursive bool
	// AnyCase means that it is made on Windows, where names match whatever their letter case.
	AnyCase bool
	// Root is the folder that the agent was started in, if its log says.
	Root string
	// Unseen marks a write that may or may not happen. Deletes then means that it may be a deletion.
	Unseen bool
	// By is the place, among the script's commands, of the one that makes it.
	By   int
	Edit Edit
	// Observed marks a write that really happened, to exactly this path. Any command from By to ByLast may have made it.
	Observed bool
	ByLast   int
	// MovedFrom is where an observed write's file was before, if it was moved. Edit then leaves out what it brought along, and Arrival does not.
	MovedFrom string
	Arrival   Edit

	// name, if set, limits an unseen write to what has that name, at any depth, outside the folders in except.
	name, except string
}

// WriteTo is a tool's write to a path, which may be spelt as on Windows.
func WriteTo(name string, deletes bool) Write {
	windows := strings.Contains(name, `\`) || hasDrive(name)
	if windows {
		name = slashed(name)
	}
	return Write{Path: Resolve("", name), Deletes: deletes, AnyCase: windows}
}

func hasDrive(name string) bool {
	if len(name) < 3 || name[1:3] != ":/" && name[1:3] != `:\` {
		return false
	}
	return 'A' <= name[0] && name[0] <= 'Z' || 'a' <= name[0] && name[0] <= 'z'
}

// slashed spells a Windows path so that C:\app is the absolute path /C:/app.
func slashed(name string) string {
	if hasDrive(name) {
		name = "/" + name
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// Resolve returns the clean path of name as seen from dir, which may be empty.
func Resolve(dir, name string) string {
	if name != "" && strings.Contains("/~$", name[:1]) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// Touches reports whether the write reaches target. Where the root leaves that in doubt, it goes by the paths alone.
func (w Write) Touches(target string) bool {
	reach := w.Reaches(target)
	if reach == Perhaps {
		w.Root = ""
		reach = w.Reaches(target)
	}
	return reach == Whole
}

// endsAlike is for want of a root: a relative path may then stand for the end of an absolute one.
func (w Write) endsAlike(target string) bool {
	written, wanted := components(w.Path), components(target)
	if path.IsAbs(w.Path) == path.IsAbs(target) && w.overlaps(written, wanted) {
		return true
	}
	for i := 0; unanchored(w.Path) && !path.IsAbs(target) && i < len(written); i++ {
		if len(wanted) > 0 && written[i] == wanted[0] && w.overlaps(written[i:], wanted) {
			return true
		}
	}
	for i := 0; path.IsAbs(target) && !path.IsAbs(w.Path) && i < len(wanted); i++ {
		if len(written) > 0 && (written[0] == wanted[i] || i == len(wanted)-1) && w.overlaps(written, wanted[i:]) {
			return true
		}
	}
	return false
}

// unanchored paths begin somewhere other than the working directory.
func unanchored(name string) bool {
	return name != "" && strings.Contains("/~$", name[:1]) || strings.HasPrefix(name, "../")
}

func (w Write) overlaps(written, wanted []string) bool {
	for i := range min(len(written), len(wanted)) {
		covers, _ := path.Match(written[i], wanted[i])
		covered, _ := path.Match(wanted[i], written[i])
		if !covers && !covered && written[i] != wanted[i] {
			return false
		}
	}
	return len(written) >= len(wanted) || w.Deletes || w.Recursive
}

func components(name string) []string {
	return slices.DeleteFunc(strings.Split(path.Clean(name), "/"), func(part string) bool { return part == "" || part == "." })
}

func (r *reader) record(deletes bool, names ...string) {
	r.recordAs(Write{Deletes: deletes}, names...)
}

// recordAs records a write of the same kind to each name.
func (r *reader) recordAs(w Write, names ...string) {
	for _, name := range names {
		if r.windows {
			name = slashed(name)
		}
		if name == "" || name == "-" || strings.HasPrefix(name, "/dev/") || !r.spend(len(r.Dir)+len(name)) {
			continue
		}
		if w.Path, w.AnyCase, w.By = Resolve(r.Dir, name), r.windows, len(r.Commands); w.Unseen {
			r.Unseen.Writes = append(r.Unseen.Writes, w)
		} else {
			r.Writes = append(r.Writes, w)
		}
		r.doubtPath(w)
	}
}

// redirect records a write, or returns the text that the redirection supplies as input.
func (r *reader) redirect(redirect *syntax.Redirect) (input string, isInput bool) {
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		var text strings.Builder
		if redirect.Hdoc != nil {
			escapable := "$`\\"
			if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
				escapable = "\x00"
			}
			r.writeParts(&text, redirect.Hdoc.Parts, escapable)
		}
		return text.String(), true
	case syntax.WordHdoc:
		return r.unquote(redirect.Word), true
	case syntax.RdrIn, syntax.DplIn:
	default:
		r.foreign = r.foreign || r.nesting == 0 && hasWindowsPath(redirect.Word)
		if target := r.unquote(redirect.Word); redirect.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "" {
			r.record(false, target)
		}
	}
	return "", false
}
