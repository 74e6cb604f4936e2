package shell

import (
	"path"
	"strings"
)

// patch records the files that a patch names. One that is not written out may change any.
func (r *reader) patch(text string) {
	writes := Patched(text)
	for _, write := range writes {
		r.record(write.Deletes, write.Path)
	}
	if len(writes) == 0 {
		r.mayChange(true, ".")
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
