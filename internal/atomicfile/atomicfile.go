// Package atomicfile replaces a file so that a crash leaves either the old one or the new one, whole.
// A new file obeys the umask, an old one keeps its mode and group, and a symbolic link is written through.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The modes of new files and folders, from which the umask takes away.
const (
	FileMode   = 0o666
	folderMode = 0o777
)

const draftMark = ".draft-"

// Write gives fill a buffered writer, and puts the result at path only if fill succeeds.
// A device, a pipe or an open descriptor cannot be replaced, and is written to as fill goes.
func Write(path string, fill func(io.Writer) error) error {
	target, err := follow(path)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	old, _ := os.Stat(target)
	if old != nil && (!old.Mode().IsRegular() || isDescriptor(target)) {
		return stream(target, fill)
	} else if old == nil {
		old, _ = os.Stat(placeholder(target))
	}
	draft, err := createDraft(hidden(target, draftMark+rand.Text()[:10]), old)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer forget(draft.Name())
	buffer := bufio.NewWriterSize(draft, 1<<16)
	if err := fill(buffer); err != nil {
		return errors.Join(err, draft.Close(), os.Remove(draft.Name()))
	}
	err = errors.Join(buffer.Flush(), draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", path, err), os.Remove(draft.Name()))
	}
	_ = os.Remove(placeholder(target)) // There seldom is one.
	SyncFolder(filepath.Dir(target))
	return nil
}

func stream(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	return errors.Join(fill(buffer), buffer.Flush(), file.Close())
}

// createLike makes a file that is at no moment more open than old, which may be nil.
func createLike(path string, old fs.FileInfo) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if old == nil {
		return os.OpenFile(path, flags, FileMode)
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	keepOwner(file, old)
	if err := file.Chmod(old.Mode().Perm()); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(path))
	}
	return file, nil
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Withdraw removes a file until the next Write, even that of another process, which gives it back its mode and its link.
func Withdraw(path string) error {
	target, err := follow(path)
	old, _ := os.Stat(target)
	if err != nil || old == nil || !old.Mode().IsRegular() || isDescriptor(target) {
		return err
	}
	_ = os.Remove(placeholder(target)) // There seldom is one.
	kept, err := createLike(placeholder(target), old)
	if err != nil {
		return err
	}
	return errors.Join(kept.Close(), os.Remove(target))
}

// placeholder is an empty file with the mode of one that was withdrawn.
func placeholder(path string) string { return hidden(path, ".mode") }

func hidden(path, ending string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+ending)
}

// IsDraft reports whether a file name is that of a Write that was killed.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.Contains(name, draftMark)
}

// MakeFolder makes a folder and its parents, also where a link points to one that does not exist yet.
func MakeFolder(path string) error {
	if target, err := follow(filepath.Clean(path)); err == nil {
		path = target
	}
	return os.MkdirAll(path, folderMode)
}

// SyncFolder makes new names in a folder durable. Some systems cannot, and that is no reason to fail.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
