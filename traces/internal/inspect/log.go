// Package inspect reads the logs of Inspect AI. Targets, scorers' calls and sample metadata, which hold
// gold answers, never reach a trace.
package inspect

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/klauspost/compress/zstd"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// JSON reads a log that is one JSON document.
var JSON = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return record.Has("eval") && (record.Has("version", "status") || record.At("eval", "task") != nil)
	},
	Read: logfile.EachRecord(func(f *logfile.File, text []byte) logfile.Traces {
		log, err := loose.Decode[struct {
			header
			Samples []loose.Raw `json:"samples"`
		}](text)
		if err != nil {
			return logfile.One(nil, err)
		}
		return func(yield func(*trace.Draft, error) bool) {
			for i, text := range log.Samples {
				s, err := loose.Decode[sample](text)
				if !yield(log.trace(f, fmt.Sprint("sample ", i+1), &s, err)) {
					return
				}
			}
		}
	}),
}

type header struct {
	Eval loose.Object `json:"eval"`
	Plan struct {
		Steps []loose.Object `json:"steps"`
	} `json:"plan"`
}

// ErrOtherArchive reports a zip file that is not a log.
var ErrOtherArchive = errors.New("the archive is not an Inspect log")

var (
	wholeEntry = regexp.MustCompile(`^samples/(.+_epoch_\d+)\.json$`)
	chunkEntry = regexp.MustCompile(`^samples/(.+_epoch_\d+)/(?:sample|(messages|events|attachments)/(\d+))\.json$`)
)

// entries are those of one sample: its shell, and the chunks of each sequence by first index.
type entries struct {
	shell  *zip.File
	chunks map[string]map[int]*zip.File
}

// Archive reads an .eval log, one sample at a time.
func Archive(f *logfile.File, r io.ReaderAt, size int64) logfile.Traces {
	archive, err := zip.NewReader(r, size)
	if archive == nil {
		return logfile.One(nil, fmt.Errorf("the archive is cut off or damaged: %w", err))
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderMaxWindow(textfile.MaxRecord)))
	headers, samples := index(archive)
	if headers == nil {
		return logfile.One(nil, ErrOtherArchive)
	}
	log, err := decodeEntry[header](headers)
	if err != nil {
		return logfile.One(nil, err)
	}
	return func(yield func(*trace.Draft, error) bool) {
		for _, name := range slices.SortedFunc(maps.Keys(samples), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
			s, err := samples[name].read()
			if !yield(log.trace(f, "sample "+name, &s, err)) {
				return
			}
		}
	}
}

// index keeps the last entry of a name, since a retried sample is written again.
func index(archive *zip.Reader) (header *zip.File, samples map[string]*entries) {
	samples = map[string]*entries{}
	for _, entry := range archive.File {
		if entry.Name == "header.json" || entry.Name == "_journal/start.json" && header == nil {
			header = entry
		}
		if whole := wholeEntry.FindStringSubmatch(entry.Name); whole != nil {
			samples[whole[1]] = &entries{shell: entry}
		}
		found := chunkEntry.FindStringSubmatch(entry.Name)
		if found == nil {
			continue
		}
		name, sequence := found[1], found[2]
		if samples[name] == nil || samples[name].chunks == nil {
			samples[name] = &entries{chunks: map[string]map[int]*zip.File{"messages": {}, "events": {}, "attachments": {}}}
		}
		if start, err := strconv.Atoi(found[3]); err == nil {
			samples[name].chunks[sequence][start] = entry
		} else if sequence == "" {
			samples[name].shell = entry
		}
	}
	return header, samples
}

// maxSample bounds the chunks of one sample together.
const maxSample = 4 * textfile.MaxRecord

func (e *entries) read() (s sample, err error) {
	if e.shell == nil {
		return s, errors.New("it has chunks, but no sample.json")
	}
	if s, err = decodeEntry[sample](e.shell); err != nil || e.chunks == nil {
		return s, err
	}
	var size uint64
	for _, sequence := range e.chunks {
		for _, chunk := range sequence {
			if size += min(chunk.UncompressedSize64, maxSample+1); size > maxSample {
				return s, fmt.Errorf("its chunks are larger than the limit of %d MiB together", maxSample>>20)
			}
		}
	}
	attachments, attachmentsErr := joinChunks[loose.Raw](e.chunks["attachments"])
	s.Attachments = make(map[string]loose.Raw, len(attachments))
	for i, text := range attachments {
		s.Attachments[strconv.Itoa(i)] = text
	}
	var eventsErr error
	s.Events, eventsErr = joinChunks[event](e.chunks["events"])
	s.Pool, err = joinChunks[loose.Raw](e.chunks["messages"])
	return s, cmp.Or(attachmentsErr, eventsErr, err)
}

func joinChunks[T any](chunks map[int]*zip.File) (all []T, _ error) {
	for _, start := range slices.Sorted(maps.Keys(chunks)) {
		if start != len(all) {
			return nil, fmt.Errorf("a chunk before %s is missing", chunks[start].Name)
		}
		items, err := decodeEntry[[]T](chunks[start])
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}

func decodeEntry[T any](entry *zip.File) (value T, err error) {
	defer func() {
		if err != nil {
			err = loose.Inside(entry.Name, err)
		}
	}()
	// The zip reader refuses content that is longer than this size.
	if entry.UncompressedSize64 > textfile.MaxRecord {
		return value, textfile.ErrTooLarge
	}
	content, err := entry.Open()
	if err != nil {
		return value, err
	}
	defer func() { _ = content.Close() }()
	text, err := io.ReadAll(content)
	if err != nil {
		return value, err
	}
	return loose.Decode[T](text)
}
