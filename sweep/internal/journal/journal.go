// Package journal keeps every reply that a run has bought, in an append-only file of checksummed JSON lines.
package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
)

// syncInterval bounds what a power cut can lose. A killed process loses nothing that Append accepted.
const syncInterval = time.Second

// file is what a journal needs of *os.File.
type file interface {
	io.ReaderAt
	io.WriterAt
	io.Seeker
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// Journal is safe for concurrent use. The caller makes sure that only one process writes to it.
type Journal struct {
	// Damage describes each line that could not be read. Their calls count as unanswered.
	Damage []string

	path, absolute string
	unreadable     int

	mu   sync.RWMutex
	file file
	// identity is nil unless the file is open for writing.
	identity  fs.FileInfo
	retired   []file
	events    []string
	last      ID
	lastSum   [sumEnd - sumStart]byte
	index     index
	size      int64
	written   bool
	syncTimer *time.Timer
	// failure stays, and ends the run.
	failure error
}

// Open opens or creates a journal for writing, and removes a last record that was torn by a crash.
func Open(path string) (*Journal, error) {
	return OpenIf(path, func(*Journal) error { return nil })
}

// OpenIf is Open, but changes nothing unless check accepts the journal as it was found.
func OpenIf(path string, check func(*Journal) error) (*Journal, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := check(Empty()); err != nil {
			return nil, err
		}
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, atomicfile.FileMode)
	if err != nil {
		return nil, err
	}
	j := &Journal{path: path, file: f}
	torn, err := j.scan(f)
	if err == nil {
		err = check(j)
	}
	if err == nil {
		j.absolute, err = filepath.Abs(path)
	}
	if err == nil {
		j.identity, err = f.Stat()
	}
	if err == nil && torn != nil {
		err = j.mendEnd(torn)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	atomicfile.SyncFolder(filepath.Dir(path))
	return j, nil
}

// Began returns the time of a journal's first readable record, which is zero if the file is no journal.
func Began(path string) time.Time {
	f, err := os.Open(path)
	if err != nil {
		return time.Time{}
	}
	defer func() { _ = f.Close() }()
	for text := range lines(f) {
		if record, err := Decode(bytes.TrimRight(text, "\r\n")); err == nil {
			return record.Time
		}
	}
	return time.Time{}
}

// OpenToRead opens a journal that another process may be writing. An absent file is an empty journal.
func OpenToRead(path string) (*Journal, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Empty(), nil
	} else if err != nil {
		return nil, err
	}
	j := &Journal{path: path, file: f}
	if _, err := j.scan(f); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return j, nil
}

// Empty returns a journal that has no file and no records.
func Empty() *Journal { return &Journal{} }

// scan indexes the whole lines, and returns what follows the last of them.
func (j *Journal) scan(r io.Reader) ([]byte, error) {
	number := 0
	for text, err := range lines(r) {
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", j.path, err)
		}
		number++
		id, isReply, err := header(bytes.TrimRight(text, "\r\n"))
		if err != nil {
			if version := versionIn(text); version > formatVersion {
				return nil, mistake.At(j.path, number, "this journal has format version %d, and this ruleprobe reads up to %d; upgrade ruleprobe", version, formatVersion)
			}
		}
		if text[len(text)-1] != '\n' {
			j.unreadable++
			return text, nil
		}
		if err != nil {
			j.unreadable++
			j.Damage = append(j.Damage, fmt.Sprintf("%s:%d: this record is damaged (%v), so its call counts as unanswered", j.path, number, err))
		} else {
			j.note(id, isReply, text)
		}
		j.size += int64(len(text))
	}
	return nil, nil
}

func (j *Journal) mendEnd(torn []byte) error {
	if id, isReply, err := header(torn); err == nil {
		_, err := j.file.WriteAt([]byte{'\n'}, j.size+int64(len(torn)))
		j.note(id, isReply, torn)
		j.size += int64(len(torn)) + 1
		return err
	}
	j.Damage = append(j.Damage, j.path+": the last record was torn by a crash or a full disk; its call will be made again, and all earlier records are kept")
	return j.file.Truncate(j.size)
}

// lines yields each line with its newline, valid until the next.
func lines(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(r, 1<<16)
		var long []byte
		for {
			text, err := reader.ReadSlice('\n')
			if errors.Is(err, bufio.ErrBufferFull) {
				long = append(long, text...)
				continue
			}
			if long != nil {
				text, long = append(long, text...), nil
			}
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, err)
				return
			}
			if len(text) == 0 || !yield(text, nil) {
				return
			}
		}
	}
}

// Append saves a record. After an error, the journal is as it was before.
func (j *Journal) Append(r *Record) error {
	text, err := r.Encode()
	if err != nil {
		return err
	}
	return j.AppendLine(text)
}

// AppendResult saves what a sandbox or a hook gave, which is JSON. It is not counted as a call, and a later one replaces it.
func (j *Journal) AppendResult(id ID, kind model.Purpose, owner model.Trial, result []byte) error {
	return j.Append(&Record{ID: id, Time: time.Now(), Purpose: kind, Trial: owner, Result: result})
}

// AppendLine is Append for a record that is already encoded.
func (j *Journal) AppendLine(text []byte) error {
	id, isReply, err := header(bytes.TrimRight(text, "\r\n"))
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err = j.checkEnd(); err == nil {
		_, err = j.file.WriteAt(text, j.size)
	}
	if err != nil {
		// If this fails too, the next Open removes the torn record.
		_ = j.file.Truncate(j.size)
		return fmt.Errorf("a reply could not be saved, though all earlier ones are; run the same command again once this is mended: %w", err)
	}
	j.note(id, isReply, text)
	j.size, j.written = j.size+int64(len(text)), true
	if j.syncTimer == nil {
		j.syncTimer = time.AfterFunc(syncInterval, j.syncInBackground)
	}
	return j.failure
}

func (j *Journal) syncInBackground() {
	// A record that comes during the sync may miss it, and must set a timer of its own.
	j.mu.Lock()
	j.syncTimer = nil
	j.mu.Unlock()
	_ = j.Sync() // The next Append, or Close, reports a failure.
}

// Sync makes every record so far durable under the journal's name.
func (j *Journal) Sync() error {
	j.mu.Lock()
	if j.identity == nil {
		j.mu.Unlock()
		return nil
	}
	err := cmp.Or(j.checkEnd(), j.putBack())
	j.mu.Unlock()
	if syncErr := j.current().Sync(); syncErr != nil && !errors.Is(syncErr, os.ErrClosed) {
		err = fmt.Errorf("the journal could not be flushed to disk: %w", syncErr)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.failure = cmp.Or(j.failure, err)
	return j.failure
}

func (j *Journal) current() file {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return j.file
}

// Has reports whether a call is answered, and if not, whether it has failed before.
func (j *Journal) Has(id ID) (answered, failed bool) {
	j.mu.RLock()
	defer j.mu.RUnlock()
	p, found := j.index.find(id)
	return found && p.isReply(), found && !p.isReply()
}

var readBuffers = sync.Pool{New: func() any { return new(make([]byte, 2048)) }}

// Get returns a call's reply, or else its latest fault, or else nil.
func (j *Journal) Get(id ID) (*Record, error) {
	j.mu.RLock()
	p, found := j.index.find(id)
	from, failure := j.file, j.failure
	j.mu.RUnlock()
	if !found {
		return nil, nil
	}
	pooled := readBuffers.Get().(*[]byte)
	defer readBuffers.Put(pooled)
	for buffer := *pooled; ; buffer = make([]byte, 4*len(buffer)) {
		n, err := from.ReadAt(buffer, p.offset())
		if text, _, whole := bytes.Cut(buffer[:n], []byte("\n")); whole {
			var record *Record
			if record, err = Decode(bytes.TrimRight(text, "\r")); err == nil {
				record.ID = *cmp.Or(record.variantOf, &record.ID)
				return record, nil
			}
		}
		if err != nil {
			return nil, cmp.Or(failure, fmt.Errorf("reading %s at byte %d: %w", j.path, p.offset(), err))
		}
	}
}

// Replies yields the reply of every answered call, oldest first.
func (j *Journal) Replies() iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		for text, err := range j.Lines() {
			var record *Record
			if err == nil {
				record, err = Decode(bytes.TrimRight(text, "\r\n"))
			}
			if (err != nil || record.Fault == "" && record.Result == nil) && !yield(record, err) {
				return
			}
		}
	}
}

// Lines yields the encoded record that Get would return for each call, oldest first and valid until the next.
func (j *Journal) Lines() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		j.mu.RLock()
		size := j.size
		j.mu.RUnlock()
		var offset int64
		for text, err := range lines(io.NewSectionReader(j.current(), 0, size)) {
			if (err != nil || j.isCurrent(text, offset)) && !yield(text, err) {
				return
			}
			offset += int64(len(text))
		}
	}
}

func (j *Journal) isCurrent(text []byte, offset int64) bool {
	id, _, err := header(bytes.TrimRight(text, "\r\n"))
	j.mu.RLock()
	defer j.mu.RUnlock()
	p, found := j.index.find(id)
	return err == nil && found && p.offset() == offset
}

// Answered counts the answered calls.
func (j *Journal) Answered() int {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return j.index.count
}

// DropIndex frees the index's memory. Only Answered, Mark, Sync and Close may follow it.
func (j *Journal) DropIndex() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.index = index{count: j.index.count}
}

// Close flushes the journal to disk.
func (j *Journal) Close() error {
	if j.current() == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.syncTimer != nil {
		j.syncTimer.Stop()
	}
	var err error
	if j.written && j.identity != nil {
		err = cmp.Or(j.checkEnd(), j.putBack(), j.file.Sync())
	}
	j.identity = nil
	for _, f := range append(j.retired, j.file) {
		err = errors.Join(err, f.Close())
	}
	return errors.Join(j.failure, err)
}
