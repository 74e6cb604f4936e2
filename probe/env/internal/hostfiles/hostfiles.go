// Package hostfiles lists and hashes the files that the user's programs may be made of.
package hostfiles

import (
	"fmt"
	"hash"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// Under yields the files in root, or root if it is one, in a fixed order. It leaves out what changes as programs run: logs, bytecode,
// git's folder and run folders. So it does any folder within root that holds one of markers. Unless it followsLinks, it yields them.
func Under(root string, followsLinks bool, markers []string) iter.Seq[string] {
	markers = append([]string{"journal.jsonl"}, markers...)
	return func(yield func(string) bool) {
		linked := map[string]bool{}
		var walk func(path string) bool
		walk = func(path string) bool {
			name := filepath.Base(path)
			info, err := os.Lstat(path)
			if err == nil && info.Mode()&fs.ModeSymlink != 0 && (followsLinks || path == root) {
				target, _ := filepath.EvalSymlinks(path)
				if info, err = os.Stat(path); err == nil && info.IsDir() && linked[target] {
					return true
				}
				linked[target] = true
			}
			switch {
			case err != nil || name == ".git" || name == "__pycache__" || !info.IsDir() && filepath.Ext(name) == ".log":
				return true
			case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
				return yield(path)
			case !info.IsDir():
				return true
			}
			// What cannot be read here cannot be read by the program either.
			entries, _ := os.ReadDir(path)
			if path != root && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(markers, e.Name()) }) {
				return true
			}
			return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !walk(filepath.Join(path, e.Name())) })
		}
		walk(root)
	}
}

// Add puts a file into a sum under a name, with its target if it is a link.
func Add(sum hash.Hash, name, path string) {
	var size int64
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(path); err == nil {
			size, _ = io.Copy(sum, f)
			_ = f.Close() // It was only read.
		}
	}
	target, _ := os.Readlink(path)
	fmt.Fprintf(sum, "%q%q%d", filepath.ToSlash(name), target, size)
}
