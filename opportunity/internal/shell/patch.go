package shell

import (
	"path"
	"strings"
)

// patch records the files that a patch names. One that is not written out may change any.
func (r *reader) patch(text string) {
	writes := Patched(text)
	for _, write := range writes {
		r.recordAs(write, write.Path)
	}
	if len(writes) == 0 {
		r.mayChange(true, ".")
	}
}

// Patched lists the files that a patch changes, be it a unified diff or in the format of apply_patch.
func Patched(patch string) []Write {
	var writes []Write
	var adds, drops strings.Builder
	// endFile gives the lines so far to the latest of the files before a new one.
	endFile := func(files int) {
		if files > 0 {
			writes[files-1].Edit = Edit{Adds: adds.String(), Drops: drops.String(), Known: true}
		}
		adds.Reset()
		drops.Reset()
	}
	previous := ""
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		files := len(writes)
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
		case strings.HasPrefix(line, "+"):
			adds.WriteString(line[1:] + "\n")
		case strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- "):
			drops.WriteString(line[1:] + "\n")
		}
		if previous = line; len(writes) > files {
			endFile(files)
		}
	}
	endFile(len(writes))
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
