// Package clip keeps the two ends of an output of any length.
package clip

import (
	"fmt"
	"strings"
	"sync"
)

// Buffer is a writer that holds a bounded part of what it is given. It is safe for concurrent use.
type Buffer struct {
	mu         sync.Mutex
	limit      int
	head, tail []byte
	total      int64
}

// New returns a buffer that keeps limit bytes.
func New(limit int) *Buffer { return &Buffer{limit: limit} }

// Text is text as a buffer would give it back.
func Text(text string, limit int) string {
	b := New(limit)
	_, _ = b.Write([]byte(text))
	return b.String()
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := min(len(p), b.limit/2-len(b.head))
	b.head, b.tail, b.total = append(b.head, p[:n]...), append(b.tail, p[n:]...), b.total+int64(len(p))
	if extra := len(b.head) + len(b.tail) - b.limit; extra > 0 {
		b.tail = b.tail[extra:]
	}
	return len(p), nil
}

// String is valid UTF-8 without NUL, which providers take, and says what it left out.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	gap := ""
	if lost := b.total - int64(b.limit); lost > 0 {
		gap = fmt.Sprintf("\n[%d bytes are left out here: the output limit is %d bytes.]\n", lost, b.limit)
	}
	return strings.ToValidUTF8(strings.ReplaceAll(string(b.head)+gap+string(b.tail), "\x00", "\uFFFD"), "\uFFFD")
}
