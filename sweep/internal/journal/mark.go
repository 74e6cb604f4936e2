package journal

import (
	"fmt"
	"io"
)

// Mark says what a journal held at some time. A journal only grows, so it holds that ever after.
type Mark struct {
	Replies int `json:"replies"`
	// Last is the latest reply's call, and Sum its checksum, which another purchase of that call would not have.
	Last ID     `json:"last,omitzero"`
	Sum  string `json:"sum,omitempty"`
}

// note indexes a line that begins where the journal ends.
func (j *Journal) note(id ID, isReply bool, text []byte) {
	before := j.index.count
	if j.index.add(id, placeOf(j.size, isReply)); j.index.count > before {
		j.last = id
		copy(j.lastSum[:], text[sumStart:sumEnd])
	}
}

// Mark returns what the journal holds now. It is on disk after the next Sync.
func (j *Journal) Mark() Mark {
	j.mu.RLock()
	defer j.mu.RUnlock()
	if j.index.count == 0 {
		return Mark{}
	}
	return Mark{Replies: j.index.count, Last: j.last, Sum: string(j.lastSum[:])}
}

// Since counts the replies that the journal has lost since a mark, or reports that it is another journal.
func (j *Journal) Since(m Mark) (lost int, replaced bool, err error) {
	j.mu.RLock()
	defer j.mu.RUnlock()
	lost = max(m.Replies-j.index.count, 0)
	p, found := j.index.find(m.Last)
	switch {
	case m.Replies == 0:
		return 0, false, nil
	case !found || !p.isReply():
		return max(lost, 1), lost == 0 && j.unreadable == 0, nil
	}
	var start [sumEnd]byte
	if _, err := io.ReadFull(io.NewSectionReader(j.file, p.offset(), int64(sumEnd)), start[:]); err != nil {
		return 0, false, fmt.Errorf("reading %s: %w", j.path, err)
	}
	return lost, string(start[sumStart:]) != m.Sum, nil
}

// Unreadable counts the lines that were damaged or torn when the journal was opened.
func (j *Journal) Unreadable() int { return j.unreadable }
