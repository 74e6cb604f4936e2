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
}

// Resolve returns the clean path of name as seen from dir, which may be empty.
func Resolve(dir, name string) string {
	if name != "" && strings.Contains("/~$", name[:1]) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// Touches reports whether the write changes target, something in it, or (by deleting) a folder that holds it.
// The working directory is seldom known, so a relative path may stand for the end of an absolute one.
func (w Write) Touches(target string) bool {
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
	return len(written) >= len(wanted) || w.Deletes
}

func components(name string) []string {
	return slices.DeleteFunc(strings.Split(path.Clean(name), "/"), func(part string) bool { return part == "" || part == "." })
}

func (r *reader) record(deletes bool, names ...string) {
	for _, name := range names {
		if name != "" && name != "-" && !strings.HasPrefix(name, "/dev/") && r.spend(len(r.Dir)+len(name)) {
			r.Writes = append(r.Writes, Write{Path: Resolve(r.Dir, name), Deletes: deletes})
		}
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
		if target := r.unquote(redirect.Word); redirect.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "" {
			r.record(false, target)
		}
	}
	return "", false
}

// changes records the writes of the common file utilities.
func (r *reader) changes(c Command, input string) {
	switch c.Program {
	case "rm", "rmdir", "unlink", "shred":
		r.record(true, operands(c.Args, "-n -s")...)
	case "touch":
		r.record(false, operands(c.Args, "-d -r -t --date --reference")...)
	case "tee", "mkdir", "truncate":
		r.record(false, operands(c.Args, "-s -m -r --size --mode --reference")...)
	case "cp", "mv", "ln", "install", "rsync":
		r.copies(c)
	case "sed", "perl":
		r.editsInPlace(c)
	case "gzip", "bzip2", "xz", "gunzip", "bunzip2", "unxz":
		if !slices.ContainsFunc([]byte("cklt"), func(short byte) bool { return hasOption(c.Args, short, "--keep") }) {
			r.record(true, operands(c.Args, "")...)
		}
	case "dd":
		for _, arg := range c.Args {
			if name, ok := strings.CutPrefix(arg, "of="); ok {
				r.record(false, name)
			}
		}
	case "curl", "sort", "gcc", "g++", "cc", "clang", "rustc", "go":
		r.record(false, optionValue(c.Args, "-o", "--output"))
	case "wget":
		r.record(false, optionValue(c.Args, "-O", "--output-document"))
	case "find":
		if slices.Contains(c.Args, "-delete") {
			r.record(true, foundPaths(c.Args)...)
		}
	case "git":
		rest := afterOptions(c.Args, "-C -c")
		r.within(optionValue(c.Args[:len(c.Args)-len(rest)], "-C", "-C"), func() { r.git(rest, input) })
	case "apply_patch", "applypatch", "patch":
		r.patch(input + "\n" + strings.Join(c.Args, "\n"))
		if files := operands(c.Args, "-p -i -d -o"); c.Program == "patch" && len(files) > 0 {
			r.record(false, files[0])
		}
	case "str_replace_editor":
		if len(c.Args) > 1 && c.Args[0] != "view" {
			r.record(false, c.Args[1])
		}
	}
}

func (r *reader) copies(c Command) {
	sources, folder := operands(c.Args, "-S -m -e --exclude --target-directory"), ""
	if c.Program != "rsync" {
		sources, folder = operands(c.Args, "-t -S -m -o -g --target-directory"), optionValue(c.Args, "-t", "--target-directory")
	}
	if folder == "" && len(sources) > 1 {
		last := sources[len(sources)-1]
		if sources = sources[:len(sources)-1]; len(sources) > 1 || last == "." || strings.HasSuffix(last, "/") {
			folder = last
		} else {
			r.record(false, last)
		}
	}
	for _, source := range sources {
		if folder != "" {
			r.record(false, path.Join(folder, path.Base(source)))
		}
		if c.Program == "mv" {
			r.record(true, source)
		}
	}
}

func (r *reader) editsInPlace(c Command) {
	inPlace := slices.ContainsFunc(c.Args, func(arg string) bool {
		return strings.HasPrefix(arg, "--in-place") || strings.HasPrefix(arg, "-") && strings.HasPrefix(strings.TrimLeft(arg[1:], "Enprslzw0"), "i")
	})
	files := slices.DeleteFunc(operands(c.Args, "-e -f --expression --file"), func(file string) bool { return file == "" })
	if len(files) > 0 && optionValue(c.Args, "-e", "--expression") == "" && optionValue(c.Args, "-f", "--file") == "" {
		files = files[1:]
	}
	if inPlace {
		r.record(false, files...)
	}
}

func (r *reader) git(args []string, input string) {
	if len(args) == 0 {
		return
	}
	switch files := operands(args[1:], "-e -s --source --exclude"); args[0] {
	case "rm":
		if !slices.Contains(args, "--cached") {
			r.record(true, files...)
		}
	case "clean":
		if len(files) == 0 {
			files = []string{"."}
		}
		if !hasOption(args, 'n', "--dry-run") {
			r.record(true, files...)
		}
	case "mv":
		r.copies(Command{Program: "mv", Args: args[1:]})
	case "restore":
		if !slices.Contains(args, "--staged") {
			r.record(false, files...)
		}
	case "checkout":
		if at := slices.Index(args, "--"); at >= 0 {
			r.record(false, args[at+1:]...)
		}
	case "apply":
		r.patch(input)
	}
}

func (r *reader) patch(text string) {
	for _, write := range Patched(text) {
		r.record(write.Deletes, write.Path)
	}
}

// Patched lists the files that a patch changes, be it a unified diff or in the format of apply_patch.
func Patched(patch string) []Write {
	var writes []Write
	previous := ""
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		switch header, name, _ := strings.Cut(line, ": "); {
		case header == "*** Add File", header == "*** Update File", header == "*** Delete File":
			writes = append(writes, Write{Path: path.Clean(name), Deletes: header == "*** Delete File"})
		case header == "*** Move to" && len(writes) > 0:
			writes[len(writes)-1].Deletes = true
			writes = append(writes, Write{Path: path.Clean(name)})
		case strings.HasPrefix(line, "+++ /dev/null") && strings.HasPrefix(previous, "--- "):
			writes = append(writes, Write{Path: diffPath(previous, "--- a/"), Deletes: true})
		case strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "):
			writes = append(writes, Write{Path: diffPath(line, "+++ b/")})
		}
		previous = line
	}
	return writes
}

func diffPath(header, gitPrefix string) string {
	name, isGit := strings.CutPrefix(header, gitPrefix)
	if !isGit {
		name = header[len("+++ "):]
	}
	name, _, _ = strings.Cut(name, "\t")
	return path.Clean(name)
}
