// Package logfile is what the readers of formats share: an open file of records, and ways to go through it.
package logfile

import (
	"encoding/base64"
	"errors"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Traces is what a reader gives. It goes on after an error if the caller does.
type Traces = iter.Seq2[*trace.Draft, error]

// Format is a reader of JSON files.
type Format struct {
	// Recognise is shown a file's first records, one at a time.
	Recognise func(record loose.Object) bool
	Read      func(*File) Traces
}

// File is an open file of JSON records.
type File struct {
	Name string
	// OnDisk means that Name is a path, and that side files may lie near it.
	OnDisk bool
	// Named means that the user named this very file, so that it is no side file.
	Named bool
	// Records may be ranged over once.
	Records iter.Seq2[textfile.Record, error]
	// Sides lists the side files that have been read.
	Sides []string
	// LostCalls counts the calls of a recording that could not be read, and SideCalls those that are no steps.
	LostCalls, SideCalls int

	tools map[string]*trace.Toolset
}

// Mistake places an error at a record's line, or at the very line of damage inside it.
func (f *File) Mistake(line int, err error) error {
	if errors.Is(err, mistake.ErrBadInput) {
		return err
	}
	if line > 0 {
		line += loose.LinesBefore(err)
	}
	return mistake.At(f.Name, line, "%w", err)
}

// EachRecord reads a format in which every record stands alone.
func EachRecord(read func(f *File, text []byte) Traces) func(*File) Traces {
	return func(f *File) Traces {
		return func(yield func(*trace.Draft, error) bool) {
			for record, err := range f.Records {
				var found Traces
				if err != nil {
					found = One(nil, err)
				} else {
					found = read(f, record.Text)
				}
				for t, err := range found {
					if err != nil {
						err = f.Mistake(record.Line, err)
					} else {
						t.Line = record.Line
					}
					if !yield(t, err) {
						return
					}
				}
			}
		}
	}
}

// TracePerRecord is EachRecord where a record is exactly one trace.
func TracePerRecord(read func(f *File, text []byte) (*trace.Draft, error)) func(*File) Traces {
	return EachRecord(func(f *File, text []byte) Traces { return One(read(f, text)) })
}

// One is a sequence of a single trace or error.
func One(t *trace.Draft, err error) Traces {
	return func(yield func(*trace.Draft, error) bool) { yield(t, err) }
}

// Gather reads a format in which records make sense only together. After a damaged record no context
// can be trusted, so the file gives that error alone. A cut-off last record spoils nothing before it.
func (f *File) Gather(take func(record []byte) error, finish Traces) Traces {
	return func(yield func(*trace.Draft, error) bool) {
		var damaged error
		taken := 0
		for record, err := range f.Records {
			if damaged != nil {
				yield(nil, damaged)
				return
			}
			if err == nil {
				err = take(record.Text)
			}
			if err != nil {
				damaged = f.Mistake(record.Line, err)
			} else {
				taken++
			}
		}
		if damaged != nil && (!yield(nil, damaged) || taken == 0) {
			return
		}
		for t, err := range finish {
			if err != nil {
				err = f.Mistake(0, err)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

// sharedToolLists bounds what is remembered of a file in which every trace has its own tools.
const sharedToolLists = 64

// Tools is wire.ParseTools, but gives the same list for the same text.
func (f *File) Tools(text loose.Raw) (*trace.Toolset, error) {
	if tools, ok := f.tools[string(text)]; ok {
		return tools, nil
	}
	tools, err := wire.ParseTools(text)
	if err != nil {
		return nil, err
	}
	if f.tools == nil || len(f.tools) == sharedToolLists {
		f.tools = map[string]*trace.Toolset{}
	}
	f.tools[string(text)] = tools
	return tools, nil
}

// Beside reads a side file, and returns nil if it cannot. The trace names the file, so it must lie
// under the trace's own folder.
func (f *File) Beside(name string) []byte {
	if !f.OnDisk || name == "" {
		return nil
	}
	root, err := os.OpenRoot(filepath.Dir(f.Name))
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > textfile.MaxRecord {
		return nil
	}
	content, err := root.ReadFile(name)
	if err == nil {
		f.Sides = append(f.Sides, filepath.Join(filepath.Dir(f.Name), name))
	}
	return content
}

// Image returns a URL for a picture that may be a side file, or "" if there is none.
func (f *File) Image(source string) string {
	if trace.IsImageURL(source) {
		return source
	}
	content := f.Beside(source)
	if kind := http.DetectContentType(content); strings.HasPrefix(kind, "image/") {
		return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content)
	}
	return ""
}

// Stem is the file's name without folder or extensions.
func (f *File) Stem() string {
	name := filepath.Base(f.Name)
	for _, extension := range []string{".gz", ".zst", ".zstd", ".json", ".jsonl", ".ndjson", ".traj"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
