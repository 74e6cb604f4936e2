package main

import (
	"bytes"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// screen keeps control codes and secrets from a terminal, in any format. It passes on whole lines, so that neither is split.
type screen struct {
	to      io.Writer
	pending []byte
}

func (s *screen) Write(text []byte) (int, error) {
	whole := bytes.LastIndexByte(text, '\n') + 1
	var err error
	if s.pending = append(s.pending, text[:whole]...); whole > 0 {
		err = s.flush()
	}
	s.pending = append(s.pending, text[whole:]...)
	return len(text), err
}

func (s *screen) flush() error {
	_, err := io.WriteString(s.to, safetext.Terminal(string(s.pending)))
	s.pending = s.pending[:0]
	return err
}

// terminalWidth is 0 unless w is a terminal.
func terminalWidth(w io.Writer) int {
	if s, ok := w.(*screen); ok {
		w = s.to
	}
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// isFile is false for a pipe, which often ends at a terminal.
func isFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// isStandardOutput knows its other names, such as /dev/stdout.
func isStandardOutput(path string) bool {
	named, _ := os.Stat(path)
	own, _ := os.Stdout.Stat()
	return path == "-" || named != nil && own != nil && os.SameFile(named, own)
}
