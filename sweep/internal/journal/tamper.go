package journal

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
)

// putBack mends what a program that syncs folders does to an open journal: it puts another file in its place,
// and later replies would go to a file that has no name. The caller holds the lock.
func (j *Journal) putBack() error {
	there, err := os.Stat(j.absolute)
	if err == nil && os.SameFile(there, j.identity) {
		return nil
	}
	event := j.path + " was removed or replaced during the run, and has been put back whole"
	if err == nil && !j.beginsWith(j.absolute) {
		aside := j.absolute + time.Now().UTC().Format(".found-20060102T150405.000")
		err, event = os.Rename(j.absolute, aside), event+"; the file that stood in its place is now "+aside
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = j.rewrite()
	}
	if err != nil {
		return fmt.Errorf("%s was removed or replaced during the run, and its replies could not be put back: %w", j.path, err)
	}
	j.events = append(j.events, event)
	return nil
}

func (j *Journal) rewrite() error {
	err := atomicfile.Write(j.absolute, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(j.file, 0, j.size))
		return err
	})
	if err != nil {
		return err
	}
	fresh, err := os.OpenFile(j.absolute, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	// A reader may still be at the old file.
	j.file, j.retired = fresh, append(j.retired, j.file)
	j.identity, err = fresh.Stat()
	return err
}

// beginsWith reports whether a file is an earlier copy of the journal.
func (j *Journal) beginsWith(path string) bool {
	other, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = other.Close() }()
	theirs, ours := sha256.New(), sha256.New()
	size, err := io.Copy(theirs, other)
	_, ownErr := io.Copy(ours, io.NewSectionReader(j.file, 0, size))
	return err == nil && ownErr == nil && bytes.Equal(theirs.Sum(nil), ours.Sum(nil))
}

// checkEnd finds a journal that was cut or written over in place. Nothing can bring those replies back, so the
// run must stop, and the replies still to come go on a line of their own after what is left. The caller holds the lock.
func (j *Journal) checkEnd() error {
	end, err := j.file.Seek(0, io.SeekEnd)
	if err != nil || end == j.size {
		return err
	}
	j.failure = fmt.Errorf("another program cut or wrote over %s during the run; keep it away from this folder, and run the same command again to see what is lost", j.path)
	last := []byte{'\n'}
	if end > 0 {
		_, err = j.file.ReadAt(last, end-1)
	}
	if j.size = end; err == nil && last[0] != '\n' {
		_, err = j.file.WriteAt([]byte{'\n'}, end)
		j.size++
	}
	return err
}

// Events says what was done to the file while it was open, and has been mended.
func (j *Journal) Events() []string {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return j.events
}
