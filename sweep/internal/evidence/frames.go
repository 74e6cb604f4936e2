package evidence

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/ruleprobe/ruleprobe/internal/secret"
)

const (
	// pieceSize is how much text is handed over at once. Two pieces and one compressed frame are in memory.
	pieceSize = 256 << 10
	pieces    = 2
)

// A piece is text on its way to be compressed. It may begin and end in the middle of a trace, but not of a line.
type piece struct {
	text bytes.Buffer
	ends []traceEnd
}

type traceEnd struct {
	trace string
	at    int
}

// frameWriter masks, compresses and writes on a goroutine of its own, while the tally goes on.
type frameWriter struct {
	filling     *piece
	full, empty chan *piece
	done        chan error
}

func newFrameWriter(out io.Writer) *frameWriter {
	f := &frameWriter{filling: &piece{}, full: make(chan *piece, pieces), empty: make(chan *piece, pieces), done: make(chan error, 1)}
	for range pieces - 1 {
		f.empty <- &piece{}
	}
	go func() {
		c := compressor{out: out}
		c.encoder, c.err = zstd.NewWriter(&c.frame, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		for p := range f.full {
			c.add(p)
			p.text.Reset()
			p.ends = p.ends[:0]
			f.empty <- p
		}
		f.done <- c.err
	}()
	return f
}

// Write never fails: close reports any error.
func (f *frameWriter) Write(text []byte) (int, error) {
	if f.filling.text.Len() >= pieceSize {
		f.full <- f.filling
		f.filling = <-f.empty
	}
	return f.filling.text.Write(text)
}

// endFrame makes a frame of all that was written since the last.
func (f *frameWriter) endFrame(trace string) {
	f.filling.ends = append(f.filling.ends, traceEnd{trace, f.filling.text.Len()})
}

func (f *frameWriter) close() error {
	f.full <- f.filling
	close(f.full)
	return <-f.done
}

// compressor keeps its first error, and does nothing after it.
type compressor struct {
	out     io.Writer
	encoder *zstd.Encoder
	frame   bytes.Buffer
	err     error
}

func (c *compressor) add(p *piece) {
	text, start := p.text.Bytes(), 0
	for _, end := range p.ends {
		if c.write(c.encoder, secret.MaskBytes(text[start:end.at])); c.err != nil {
			return
		}
		c.err, start = c.encoder.Close(), end.at
		c.write(c.out, label(end.trace, c.frame.Len()))
		c.write(c.out, c.frame.Bytes())
		c.frame.Reset()
		c.encoder.Reset(&c.frame)
	}
	c.write(c.encoder, secret.MaskBytes(text[start:]))
}

func (c *compressor) write(w io.Writer, data []byte) {
	if c.err == nil {
		_, c.err = w.Write(data)
	}
}
