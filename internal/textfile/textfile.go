// Package textfile reads text as people save it: compressed or not, in UTF-8 or UTF-16.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// MaxRecord is the most that is held in memory as one piece: a record, or a file that is read whole.
const MaxRecord = 256 << 20

// A compressed file may expand to freeExpansion plus maxRatio times its own size.
const (
	freeExpansion = 1 << 30
	maxRatio      = 500
)

const bufferSize = 64 << 10

// ErrTooLarge reports a piece of more than MaxRecord bytes.
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB for one record", MaxRecord>>20)

// Open returns a file's text as UTF-8 without a byte-order mark. Errors, those of reading too, are mistakes.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Mistake(path, err)
	}
	text, err := newReader(path, file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	text.closers = append(text.closers, file)
	return text, nil
}

// NewReader is Open for content that is not in a file. Closing the result does not close r.
func NewReader(name string, r io.Reader) (io.ReadCloser, error) {
	text, err := newReader(name, r)
	if err != nil {
		return nil, err
	}
	return text, nil
}

// Read returns all that Open would give.
func Read(path string) ([]byte, error) {
	text, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }()
	return ReadAll(path, text)
}

// ReadAll is io.ReadAll up to MaxRecord bytes.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, MaxRecord+1))
	if err == nil && len(content) > MaxRecord {
		err = ErrTooLarge
	}
	if err != nil {
		return nil, Mistake(name, err)
	}
	return content, nil
}

// Mistake turns a failure to open or read a file into a mistake that names it once.
func Mistake(name string, err error) error {
	if errors.Is(err, mistake.ErrBadInput) {
		return err
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return mistake.At(name, 0, "the file is cut off")
	}
	return mistake.At(name, 0, "%w", err)
}

type reader struct {
	name    string
	text    io.Reader
	closers []io.Closer
	// refusal waits for the first read, where it is damage like any other, and a stray file in a folder can be passed over.
	refusal error
}

func newReader(name string, source io.Reader) (*reader, error) {
	r := &reader{name: name}
	packed := &counter{Reader: source}
	buffered := bufio.NewReaderSize(packed, bufferSize)
	head, err := buffered.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, Mistake(name, err)
	}
	unpacked, err := unpack(head, buffered)
	if err != nil {
		return nil, Mistake(name, err)
	}
	if unpacked != nil {
		r.closers = append(r.closers, unpacked)
		buffered = bufio.NewReader(&expansion{unpacked: counter{Reader: unpacked}, packed: packed})
		if head, err = buffered.Peek(4); err != nil && !errors.Is(err, io.EOF) {
			_ = r.Close() // It would only repeat the error.
			return nil, Mistake(name, err)
		}
	}
	if string(head) == "\xff\xfe\x00\x00" || string(head) == "\x00\x00\xfe\xff" || unmarkedUTF16.Match(head) {
		r.refusal = mistake.At(name, 0, "the text is UTF-32, or UTF-16 without a byte-order mark; save it as UTF-8")
	}
	r.text = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	return r, nil
}

var unmarkedUTF16 = regexp.MustCompile(`^([\t-~]\x00){2}|^(\x00[\t-~]){2}`)

// unpack returns nil for content that is not compressed.
func unpack(head []byte, r io.Reader) (io.ReadCloser, error) {
	switch {
	case bytes.HasPrefix(head, []byte{0x1f, 0x8b}):
		return gzip.NewReader(r)
	case string(head) == "\x28\xb5\x2f\xfd", len(head) == 4 && head[0]&0xf0 == 0x50 && string(head[1:]) == "\x2a\x4d\x18":
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxRecord))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, nil
}

func (r *reader) Read(p []byte) (int, error) {
	if r.refusal != nil {
		return 0, r.refusal
	}
	n, err := r.text.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = Mistake(r.name, err)
	}
	return n, err
}

func (r *reader) Close() (err error) {
	for _, closer := range r.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

type expansion struct {
	unpacked counter
	packed   *counter
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.unpacked.bytes > freeExpansion+maxRatio*e.packed.bytes {
		return 0, fmt.Errorf("expands past the limit of %d GiB plus %d times its size; decompress it first", freeExpansion>>30, maxRatio)
	}
	return e.unpacked.Read(p)
}
