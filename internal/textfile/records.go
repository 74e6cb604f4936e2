package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// MaxDepth is the deepest nesting of JSON that is read. It is also the JSON decoder's own limit.
const MaxDepth = 10000

// Record is the text of one JSON value, which has been delimited but not checked.
type Record struct {
	// Text is valid only until the next record is read.
	Text []byte
	Line int
	// Array counts, from 1, the top-level array that holds the record. It is 0 outside one.
	Array int
}

// Records splits JSON Lines, indented JSON documents and top-level arrays into their values.
// An error ends the sequence, except that of a line that is too long.
func Records(name string, r io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		s := splitter{in: bufio.NewReaderSize(r, bufferSize), line: 1}
		for {
			record, err := s.next()
			if errors.Is(err, io.EOF) {
				return
			}
			if err == nil {
				if !yield(record, nil) {
					return
				}
				continue
			}
			goOn := s.byLine && errors.Is(err, ErrTooLarge)
			if inner, ok := errors.AsType[*mistake.Error](err); ok {
				err = inner.Cause
			}
			if !yield(record, mistake.At(name, record.Line, "%w", err)) || !goOn {
				return
			}
			s.skipLine()
		}
	}
}

var byteOrderMark = []byte("\uFEFF")

var errCutOff = errors.New("the file is cut off: it ends before this record does")

type splitter struct {
	in      *bufio.Reader
	text    []byte
	line    int
	arrays  int
	inArray bool
	// byLine is set once the file is known to hold a record a line. Lines then need no scan, and damage stays in its line.
	byLine bool
}

func (s *splitter) next() (Record, error) {
	for {
		c, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && s.inArray:
			return Record{Line: s.line}, errors.New("the file is cut off: its array is not closed")
		case err != nil:
			return Record{Line: s.line}, err
		case c == '\n', c == ' ', c == '\t', c == '\r':
			_ = s.in.UnreadByte()
			s.skipSpace()
		case c == 0x1a, c == 0x1e, c == ',':
		case c == '[' && !s.inArray:
			s.inArray = true
			s.arrays++
		case c == ']' && s.inArray:
			s.inArray = false
		default:
			_ = s.in.UnreadByte()
			if c == byteOrderMark[0] && s.skipMark() {
				continue
			}
			return s.record(c)
		}
	}
}

func (s *splitter) skipSpace() {
	window, _ := s.in.Peek(s.in.Buffered())
	space := window[:len(window)-len(bytes.TrimLeft(window, " \t\r\n"))]
	s.line += bytes.Count(space, []byte("\n"))
	_, _ = s.in.Discard(len(space))
}

// skipMark passes the mark of a file that was joined onto another.
func (s *splitter) skipMark() bool {
	head, _ := s.in.Peek(len(byteOrderMark))
	if !bytes.Equal(head, byteOrderMark) {
		return false
	}
	_, _ = s.in.Discard(len(head))
	return true
}

func (s *splitter) record(first byte) (Record, error) {
	record := Record{Line: s.line}
	s.text = s.text[:0]
	var err error
	if s.inArray {
		record.Array = s.arrays
		err = s.scanValue()
	} else if s.byLine || first != '{' {
		err = s.readLine()
	} else {
		err = s.scanValue()
	}
	record.Text = bytes.TrimRight(s.text, " \t\r\n,")
	return record, err
}

func (s *splitter) readLine() error {
	for {
		piece, err := s.in.ReadSlice('\n')
		if err == nil {
			_ = s.in.UnreadByte()
		}
		if len(s.text)+len(piece) > MaxRecord {
			return ErrTooLarge
		}
		s.keep(piece)
		if err == nil || errors.Is(err, io.EOF) {
			return nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// keep doubles the buffer, since append's gentler growth would copy a long record many times.
func (s *splitter) keep(piece []byte) {
	if need := len(s.text) + len(piece); need > cap(s.text) {
		s.text = append(make([]byte, 0, max(need, min(2*need, MaxRecord))), s.text...)
	}
	s.text = append(s.text, piece...)
}

func (s *splitter) skipLine() {
	for {
		if _, err := s.in.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
			s.line++
			return
		}
	}
}

// scanValue reads up to the bracket that closes the value.
func (s *splitter) scanValue() error {
	var scan scanner
	start := s.line
	for {
		if _, err := s.in.Peek(1); errors.Is(err, io.EOF) {
			return errCutOff
		} else if err != nil {
			return err
		}
		window, _ := s.in.Peek(s.in.Buffered())
		used, stop := scan.advance(window)
		if len(s.text)+used > MaxRecord {
			return ErrTooLarge
		}
		s.keep(window[:used])
		_, _ = s.in.Discard(used)
		switch stop {
		case tooDeep:
			return fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
		case valueEnd:
			s.byLine = s.byLine || !s.inArray && s.line == start && s.comesNext("\n", "\r\n")
			return nil
		case lineEnd:
			s.line++
			if !s.inArray && s.line == start+1 && (scan.inString || s.recordComesNext()) {
				s.byLine = true
				return nil
			}
		}
	}
}

// recordComesNext tells a first line that breaks off from the first line of a long document.
func (s *splitter) recordComesNext() bool {
	ahead, _ := s.in.Peek(s.in.Size())
	if !bytes.HasPrefix(ahead, []byte("{")) {
		return false
	}
	if read := bytes.TrimSpace(s.text); !bytes.ContainsAny(read[len(read)-1:], "[,:") {
		return true
	}
	used, why := new(scanner).advance(ahead)
	after := bytes.TrimSpace(ahead[used:])
	return why == valueEnd && (len(after) == 0 || after[0] == '{')
}

func (s *splitter) comesNext(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if head, _ := s.in.Peek(len(prefix)); string(head) == prefix {
			return true
		}
	}
	return false
}

type stop int

const (
	windowEnd stop = iota
	lineEnd
	valueEnd
	tooDeep
)

// scanner only counts brackets. jsontext would stop for good at the first NaN or damaged item of an array, and lose the rest.
type scanner struct {
	depth             int
	inString, escaped bool
}

var structural = [256]bool{'"': true, '\\': true, '\n': true, '{': true, '}': true, '[': true, ']': true, ',': true}

func (s *scanner) advance(window []byte) (used int, why stop) {
	for i := 0; i < len(window); i++ {
		if !s.escaped {
			for i < len(window)-1 && !structural[window[i]] {
				i++
			}
		}
		switch c := window[i]; {
		case c == '\n':
			s.escaped = false
			return i + 1, lineEnd
		case s.escaped:
			s.escaped = false
		case c == '"':
			s.inString = !s.inString
		case s.inString:
			s.escaped = c == '\\'
		case c == '{', c == '[':
			if s.depth++; s.depth > MaxDepth {
				return i, tooDeep
			}
		case s.depth == 0 && (c == ',' || c == ']'):
			return i, valueEnd
		case c == '}', c == ']':
			if s.depth--; s.depth <= 0 {
				return i + 1, valueEnd
			}
		}
	}
	return len(window), windowEnd
}
