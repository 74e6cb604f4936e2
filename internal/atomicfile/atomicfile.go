// Package atomicfile replaces a file so that a crash leaves either the old one or the new one, whole.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const draftMark = ".draft-"

// Write gives fill a buffered writer, and puts the result at path only if fill succeeds.
func Write(path string, fill func(io.Writer) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+draftMark)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	buffer := bufio.NewWriterSize(draft, 1<<16)
	if err := fill(buffer); err != nil {
		return errors.Join(err, draft.Close(), os.Remove(draft.Name()))
	}
	err = errors.Join(buffer.Flush(), draft.Chmod(0o644), draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", path, err), os.Remove(draft.Name()))
	}
	SyncFolder(filepath.Dir(path))
	return nil
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// IsDraft reports whether a file name is that of a Write that was killed.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.Contains(name, draftMark)
}

// SyncFolder makes new names in a folder durable. Some systems cannot, and that is no reason to fail.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
