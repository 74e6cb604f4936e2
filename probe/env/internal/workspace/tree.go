// Package workspace fills a sandbox's folders, finds what each command changed in them, and can make those changes again.
// It reaches files only through an os.Root, so no link that a command plants leads it elsewhere.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"
)

// Top is the folder of the tree that holds the task's workspace.
const Top = "workspace"

const (
	// smallestEntry is what an empty file or a folder counts for, so that their number is limited too.
	smallestEntry = 4096
	longestPath   = 2048
	// fewFiles are looked at sooner than they are watched.
	fewFiles = 1000
)

// ErrTooLarge means that the files are past the limit. The tree is then of no further use.
var ErrTooLarge = errors.New("the workspace is past its size limit")

// copiedAt is the time of every file in a fresh copy, so that all copies are alike.
var copiedAt = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// Tree is a folder, with what it held when it was last looked at.
type Tree struct {
	root   *os.Root
	source fs.FS
	owner  int
	limit  int64

	top  *node
	size int64
	// watcher is nil if changes are found by looking at every file.
	watcher *watcher
}

type node struct {
	mode  fs.FileMode
	stamp stamp
	// data is a file's content or a link's target, unless that is still as in the source.
	data     []byte
	asCopied bool
	children map[string]*node
}

// stamp changes whenever its file does. No program can set changed back.
type stamp struct {
	inode                   uint64
	size, modified, changed int64
}

func (n *node) weight() int64 { return max(n.stamp.size, smallestEntry) }

// Open copies source, which may be nil, to Top in folder. Files get that owner, unless it is -1.
func Open(folder string, source fs.FS, owner int, limit int64) (*Tree, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	t := &Tree{root: root, source: source, owner: owner, limit: limit, top: &node{mode: fs.ModeDir, children: map[string]*node{}}}
	if source != nil {
		err = Copy(path.Join(folder, Top), source, owner)
	}
	if err == nil {
		err = (&scan{Tree: t, fresh: true}).look([]string{"."})
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return t, nil
}

// Watch makes the cost of Scan follow what has changed. It is only for files that no program holds open between scans.
func (t *Tree) Watch() {
	var names []string
	t.top.each(".", func(name string, _ *node) { names = append(names, name) })
	if len(names) > fewFiles {
		t.watcher = newWatcher(t.root.Name())
		t.top.each(".", func(name string, n *node) { t.watcher.add(name, n.mode) })
	}
}

// each visits what a folder holds before the folder.
func (n *node) each(name string, visit func(string, *node)) {
	for base, child := range n.children {
		child.each(path.Join(name, base), visit)
	}
	visit(name, n)
}

// Close leaves the files where they are.
func (t *Tree) Close() error {
	t.watcher.close()
	return t.root.Close()
}

// Copy fills an empty folder. Links stay links, and the owner may change whatever is copied.
func Copy(folder string, source fs.FS, owner int) error {
	return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		to := path.Join(folder, name)
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := Content(source, name, info.Mode())
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			err = errors.Join(os.Mkdir(to, 0o700), os.Chmod(to, 0o755))
		case entry.Type() == fs.ModeSymlink:
			err = os.Symlink(string(data), to)
		default:
			err = errors.Join(os.WriteFile(to, data, 0o600), os.Chmod(to, CopiedMode(info.Mode())), os.Chtimes(to, copiedAt, copiedAt))
		}
		return errors.Join(err, os.Lchown(to, owner, owner))
	})
}

// CopiedMode keeps of a file's mode what git does.
func CopiedMode(mode fs.FileMode) fs.FileMode {
	if mode.IsRegular() && mode&0o100 == 0 {
		return 0o644
	}
	return mode.Type() | 0o755
}

// Content is a file's bytes, a link's target, or nothing for a folder.
func Content(source fs.FS, name string, mode fs.FileMode) ([]byte, error) {
	switch mode.Type() {
	case 0:
		return fs.ReadFile(source, name)
	case fs.ModeSymlink:
		target, err := fs.ReadLink(source, name)
		return []byte(target), err
	case fs.ModeDir:
		return nil, nil
	}
	return nil, fmt.Errorf("%s is no file, link or folder", name)
}

// Overgrown reports whether the files are past the limit. It may be called while a command runs.
func (t *Tree) Overgrown() bool {
	var size int64
	for folders := []string{"."}; len(folders) > 0 && size <= t.limit; folders = folders[1:] {
		// What cannot be read now is measured by the next Scan.
		entries, _ := t.list(folders[0])
		for _, entry := range entries {
			if size += sizeOf(entry); entry.IsDir() && len(folders[0]) < longestPath {
				folders = append(folders, path.Join(folders[0], entry.Name()))
			}
		}
	}
	return size > t.limit
}

func sizeOf(info fs.FileInfo) int64 { return max(stampOf(info).size, smallestEntry) }

func (t *Tree) list(folder string) ([]fs.FileInfo, error) {
	f, err := t.root.OpenFile(folder, openToRead, 0)
	if err != nil {
		return nil, err
	}
	entries, err := f.Readdir(-1)
	return entries, errors.Join(err, f.Close())
}

// reaching does work on a path, even where a command has taken away its owner's rights to it or to a folder above it.
func (t *Tree) reaching(name string, work func() error) error {
	if err := work(); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	prefix := "."
	for part := range strings.SplitSeq(name, "/") {
		prefix = path.Join(prefix, part)
		if info, err := t.root.Lstat(prefix); err == nil && info.Mode().Perm()&0o700 != 0o700 && t.root.Chmod(prefix, info.Mode().Perm()|0o700) == nil {
			// It fails only for what work has removed.
			defer func(prefix string) { _ = t.root.Chmod(prefix, info.Mode().Perm()) }(prefix)
		}
	}
	return work()
}
