// Package evidence keeps a run's transcripts in one file, so that its folder needs no traces or rules beside it.
//
// The file is plain zstd over the JSON Lines of package transcript. Each trace has a frame of its own,
// behind a skippable frame that holds the length of that frame and the trace's id. So an index is built
// without decompressing anything, and files are joined by concatenation.
package evidence

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
)

const (
	// zstd skips frames with any of 16 magic numbers. A label has the first in format version 1, the second in 2, and so on.
	skippableMagic, magics = 0x184D2A50, 16
	// A label is the magic number, the size of its own rest, the length of the next frame, and then the id.
	labelStart   = 4 + 4 + 8
	largestFrame = 1 << 30
)

var errDamaged = errors.New("the evidence is damaged or cut short; run the same suite again to rewrite it, which makes no new calls")

func label(trace string, length int) []byte {
	start := binary.LittleEndian.AppendUint32(nil, skippableMagic)
	start = binary.LittleEndian.AppendUint32(start, uint32(8+len(trace)))
	return append(binary.LittleEndian.AppendUint64(start, uint64(length)), trace...)
}

// File is an open evidence file. It is safe for concurrent use.
type File struct {
	handle  *os.File
	size    int64
	decoder *zstd.Decoder
	seed    maphash.Seed
	// index is in order of hash, and then of place. It holds no ids, to stay small at a million traces.
	index []entry
}

type entry struct {
	hash uint64
	at   int64
}

// frame is where one trace's compressed lines lie.
type frame struct {
	trace      string
	start, end int64
}

// Open indexes a file. If there is none, the error is fs.ErrNotExist.
func Open(path string) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{handle: handle, seed: maphash.MakeSeed()}
	if f.size, err = handle.Seek(0, io.SeekEnd); err == nil {
		err = f.eachFrame(func(at int64, found frame) error {
			f.index = append(f.index, entry{maphash.String(f.seed, found.trace), at})
			return nil
		})
	}
	if err == nil {
		f.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(largestFrame))
	}
	if err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	slices.SortFunc(f.index, func(a, b entry) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.at, b.at)) })
	return f, nil
}

// Close releases the file.
func (f *File) Close() error {
	f.decoder.Close()
	return f.handle.Close()
}

func (f *File) damaged() error { return mistake.At(f.handle.Name(), 0, "%w", errDamaged) }

func (f *File) eachFrame(visit func(at int64, found frame) error) error {
	for at := int64(0); at < f.size; {
		found, err := f.frameAt(at)
		if err == nil {
			err = visit(at, found)
		}
		if err != nil {
			return err
		}
		at = found.end
	}
	return nil
}

func (f *File) frameAt(at int64) (frame, error) {
	var start [labelStart]byte
	_, err := f.handle.ReadAt(start[:], at)
	switch later := binary.LittleEndian.Uint32(start[:]) - skippableMagic; {
	case later > 0 && later < magics:
		return frame{}, mistake.At(f.handle.Name(), 0, "this evidence has format version %d, and this ruleprobe reads up to 1; upgrade ruleprobe", 1+later)
	case err != nil || later > 0:
		return frame{}, f.damaged()
	}
	idLength, length := int64(binary.LittleEndian.Uint32(start[4:]))-8, binary.LittleEndian.Uint64(start[8:])
	found := frame{start: at + labelStart + idLength}
	if found.end = found.start + int64(length); idLength < 0 || length > largestFrame || found.end > f.size {
		return frame{}, f.damaged()
	}
	id, err := f.read(at+labelStart, found.start)
	found.trace = string(id)
	return found, err
}

func (f *File) read(start, end int64) ([]byte, error) {
	data := make([]byte, end-start)
	_, err := f.handle.ReadAt(data, start)
	return data, err
}

// Transcripts returns a trace's JSON Lines, or nil if the file has none.
func (f *File) Transcripts(trace string) (lines []byte, err error) {
	hash := maphash.String(f.seed, trace)
	i, _ := slices.BinarySearchFunc(f.index, hash, func(e entry, hash uint64) int { return cmp.Compare(e.hash, hash) })
	for ; i < len(f.index) && f.index[i].hash == hash; i++ {
		found, err := f.frameAt(f.index[i].at)
		if err != nil {
			return nil, err
		} else if found.trace != trace {
			continue
		}
		if lines, err = f.unpack(found, lines); err != nil {
			return nil, err
		}
	}
	// An earlier release masked nothing, and a later one may know more shapes.
	return secret.MaskBytes(lines), nil
}

func (f *File) unpack(found frame, onto []byte) ([]byte, error) {
	packed, err := f.read(found.start, found.end)
	if err != nil {
		return nil, err
	}
	if onto, err = f.decoder.DecodeAll(packed, onto); err != nil {
		return nil, f.damaged()
	}
	return onto, nil
}

// Join writes the files as one, masked, and leaves out frames that it has written already. Where files differ on a
// trial, a page shows the first transcript whose verdicts are those of the outcome row.
func Join(w io.Writer, paths ...string) (err error) {
	written, frames := map[[sha256.Size]byte]bool{}, newFrameWriter(w)
	defer func() { err = errors.Join(err, frames.close()) }()
	var lines []byte
	for _, path := range paths {
		f, err := Open(path)
		if err != nil {
			return err
		}
		err = f.eachFrame(func(_ int64, found frame) (err error) {
			lines, err = f.unpack(found, lines[:0])
			if digest := sha256.Sum256(lines); err == nil && !written[digest] {
				written[digest] = true
				_, err = frames.Write(lines)
				frames.endFrame(found.trace)
			}
			return err
		})
		if err = errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}
