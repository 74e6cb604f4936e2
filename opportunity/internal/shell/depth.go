package shell

import (
	"io"
	"runtime"
)

// shallowReader feeds the parser, and stops it once it has recursed too far. The parser has no limit of its
// own, an exhausted stack cannot be recovered from, and counting brackets would trip on here-documents.
type shallowReader struct {
	text string
	read int
}

func (s *shallowReader) Read(buffer []byte) (int, error) {
	const framesPerLevel = 10
	if s.read == len(s.text) {
		return 0, io.EOF
	}
	var frame [1]uintptr
	if s.read >= maxDepth && runtime.Callers(maxDepth*framesPerLevel, frame[:]) > 0 {
		return 0, errTooComplex
	}
	n := copy(buffer, s.text[s.read:])
	s.read += n
	return n, nil
}
