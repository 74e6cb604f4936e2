package workspace

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces"
)

// clockTick is the most that a file's times lag behind the clock. A file as new as that may change again under the same stamp.
const clockTick = 20 * time.Millisecond

// scan is one comparison of the files with the tree, which it brings up to date.
type scan struct {
	*Tree
	// fresh means that the files are those of the source.
	fresh       bool
	gone, other []*difference
}

// difference is a path that may have changed. was is nil if it is new, and now is nil if it is gone.
type difference struct {
	name     string
	was, now *node
	// before is was's content.
	before []byte
}

// Scan returns what has changed since the last: as rules see it, and in the form that Apply takes.
func (t *Tree) Scan() ([]traces.Change, []byte, error) {
	s, began := &scan{Tree: t}, time.Now()
	if err := s.look(t.watcher.touched()); err != nil {
		return nil, nil, err
	}
	for _, d := range slices.Concat(s.gone, s.other) {
		if err := s.read(d); err != nil {
			return nil, nil, err
		}
		if d.now != nil && d.now.stamp.changed > began.Add(-clockTick).UnixNano() {
			d.now.stamp.changed = 0
		}
	}
	s.other = slices.DeleteFunc(s.other, func(d *difference) bool { return !d.alters() && d.was.stamp.modified == d.now.stamp.modified })
	delta, err := s.delta()
	return s.changes(), delta, err
}

// look reads no content, so that a workspace which is too large is refused at once.
func (s *scan) look(names []string) error {
	for _, name := range names {
		if err := s.lookAt(name); err != nil {
			return err
		}
	}
	if s.size > s.limit {
		return ErrTooLarge
	}
	return nil
}

func (s *scan) lookAt(name string) error {
	if name == "." {
		return s.compareFolder(name, s.top)
	}
	parent := s.top
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		if part == "." {
			continue
		} else if parent = parent.children[part]; parent == nil || !parent.mode.IsDir() {
			return nil
		}
	}
	var info fs.FileInfo
	err := s.reaching(name, func() (err error) {
		info, err = s.root.Lstat(name)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		s.forget(parent, name)
		return nil
	} else if err != nil {
		return err
	}
	return s.compare(parent, path.Dir(name), info)
}

func (s *scan) compareFolder(name string, folder *node) error {
	if len(name) > longestPath {
		return ErrTooLarge
	}
	var entries []fs.FileInfo
	err := s.reaching(name, func() (err error) {
		entries, err = s.list(name)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, info := range entries {
		if err := s.compare(folder, name, info); err != nil {
			return err
		}
	}
	if len(folder.children) == len(entries) {
		return nil
	}
	missing := maps.Clone(folder.children)
	for _, info := range entries {
		delete(missing, info.Name())
	}
	for base := range missing {
		s.forget(folder, path.Join(name, base))
	}
	return nil
}

func (s *scan) compare(parent *node, folder string, info fs.FileInfo) error {
	was, mode := parent.children[info.Name()], info.Mode().Type()|info.Mode().Perm()
	if was != nil && !info.IsDir() && was.mode == mode && was.stamp == stampOf(info) {
		return nil
	}
	name, now := path.Join(folder, info.Name()), &node{mode: mode, stamp: stampOf(info), asCopied: s.fresh}
	if was != nil && was.mode.Type() != mode.Type() {
		s.forget(parent, name)
		was = nil
	}
	if was != nil {
		s.size, now.children = s.size-was.weight(), was.children
	} else if info.IsDir() {
		now.children = map[string]*node{}
	}
	s.size, parent.children[info.Name()] = s.size+now.weight(), now
	s.other = append(s.other, &difference{name: name, was: was, now: now})
	if s.watcher.add(name, mode); info.IsDir() {
		return s.compareFolder(name, now)
	}
	return nil
}

func (s *scan) forget(parent *node, name string) {
	if was := parent.children[path.Base(name)]; was != nil {
		delete(parent.children, path.Base(name))
		was.each(name, func(name string, n *node) {
			s.size, s.gone = s.size-n.weight(), append(s.gone, &difference{name: name, was: n})
		})
	}
}

// read fetches the content on both sides.
func (s *scan) read(d *difference) (err error) {
	if d.was != nil {
		if d.before = d.was.data; d.was.asCopied && !d.was.mode.IsDir() {
			d.before, err = Content(s.source, strings.TrimPrefix(d.name, Top+"/"), d.was.mode)
		}
	}
	if err != nil || d.now == nil {
		return err
	}
	err = s.reaching(d.name, func() (err error) {
		d.now.data, err = s.content(d.name, d.now)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		// A server has removed it since, as the next scan will find.
		return nil
	}
	return err
}

func (s *scan) content(name string, n *node) ([]byte, error) {
	if n.mode.Type() == fs.ModeSymlink {
		target, err := s.root.Readlink(name)
		return []byte(target), err
	} else if !n.mode.IsRegular() {
		return nil, nil
	}
	f, err := s.root.OpenFile(name, openToRead, 0)
	if err != nil {
		return nil, err
	}
	data := make([]byte, n.stamp.size)
	read, err := io.ReadFull(f, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return data[:read], errors.Join(err, f.Close())
}

// alters reports a change of more than the time.
func (d *difference) alters() bool {
	return d.was == nil || d.now == nil || d.was.mode != d.now.mode || !bytes.Equal(d.before, d.now.data)
}
