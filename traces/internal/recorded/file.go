// Package recorded writes and reads the files of `ruleprobe record`. A file has a line for each call, as it came.
// Calls are grouped into conversations only when it is read.
package recorded

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

const formatVersion = 1

// line is a file's first, a call, a note of a call that could not be read, or the task's success.
type line struct {
	Version  int    `json:"ruleprobe_record,omitzero"`
	ID       string `json:"id,omitempty"`
	Task     string `json:"task,omitempty"`
	Scaffold string `json:"scaffold,omitempty"`

	// Line counts the lines after the first, since each may lean on all before it.
	Line int `json:"line,omitzero"`
	Call
	Request *Packed `json:"request,omitzero"`
	Unread  string  `json:"unread,omitempty"`
	Success *bool   `json:"success,omitzero"`
}

// Call is what is kept beside a request.
type Call struct {
	// Number is the call's place in order of arrival.
	Number int64     `json:"call,omitzero"`
	Start  time.Time `json:"start,omitzero"`
	End    time.Time `json:"end,omitzero"`
	// Session is the agent's own id for the run, and Subagent for a conversation that the run began.
	Session  string `json:"session,omitempty"`
	Subagent string `json:"subagent,omitempty"`
	// Side means that the agent says that the call is no turn of its work.
	Side bool `json:"side,omitzero"`
	// Reply is the whole body, even if it was streamed.
	Reply loose.Raw `json:"reply,omitzero"`
}

// Writer appends to a file of its own. It is safe for concurrent use, and a failed write spoils nothing after it.
type Writer struct {
	mutex  sync.Mutex
	file   *os.File
	size   int64
	lines  int
	packer Packer
}

// Create starts a file in the folder. Both are private to the user.
func Create(folder, task, scaffold string) (*Writer, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	id := time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
	file, err := os.OpenFile(filepath.Join(folder, id+".jsonl"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file}
	if err := w.write(line{Version: formatVersion, ID: id, Task: task, Scaffold: scaffold}); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Path is where the file lies.
func (w *Writer) Path() string { return w.file.Name() }

// Call saves a call that was answered.
func (w *Writer) Call(call Call, r *trace.Request) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	packed := w.packer.Pack(r)
	err := w.write(line{Call: call, Request: packed})
	if err != nil {
		w.packer.takeBack(packed)
	}
	return err
}

// Unread notes why a call could not be saved.
func (w *Writer) Unread(why string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.write(line{Unread: why})
}

// Success notes whether the task was done.
func (w *Writer) Success(done bool) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.write(line{Success: &done})
}

func (w *Writer) write(l line) error {
	l.Line = w.lines
	text, err := json.Marshal(l, wire.AsSent)
	if err != nil {
		return err
	}
	n, err := w.file.WriteAt(append(bytes.ToValidUTF8(text, []byte("\uFFFD")), '\n'), w.size)
	if err != nil {
		return errors.Join(err, w.file.Truncate(w.size))
	}
	w.size, w.lines = w.size+int64(n), w.lines+1
	return nil
}

// Empty reports whether the file has only its first line.
func (w *Writer) Empty() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.lines <= 1
}

// Close removes a file that is Empty.
func (w *Writer) Close() error {
	if w.Empty() {
		return errors.Join(w.file.Close(), os.Remove(w.Path()))
	}
	return errors.Join(w.file.Sync(), w.file.Close())
}
