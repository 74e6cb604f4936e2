package atomicfile

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const mostLinks = 40

// follow returns where a path's links lead. Nothing need be there.
func follow(path string) (string, error) {
	for range mostLinks {
		// Join and Dir would cancel a ".." against the name of a link before it.
		folder, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(cmp.Or(folder, ".")); err == nil {
			path = filepath.Join(resolved, name)
		}
		next, _ := os.Readlink(path) // It is empty for anything but a link.
		if next == "" || isDescriptor(path) {
			return path, nil
		}
		if !filepath.IsAbs(next) {
			next = filepath.Dir(path) + string(filepath.Separator) + next
		}
		path = next
	}
	return "", errors.New("its symbolic links go round in a circle")
}

// isDescriptor finds where /dev/stdout and its like lead. The file behind it is the shell's, which may be appending.
func isDescriptor(path string) bool {
	folder := filepath.Dir(path)
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}
