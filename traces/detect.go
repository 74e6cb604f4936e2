package traces

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

var errNotTraces = errors.New("not a known trace format")

// A file may open with bookkeeping or damage. This much of it is searched for a record of a known format.
const (
	searchedRecords = 500
	searchedBytes   = 32 << 20
)

func jsonDrafts(f *logfile.File, in io.Reader, head []byte) logfile.Traces {
	return func(yield func(*trace.Draft, error) bool) {
		start, promised := bytes.TrimSpace(head), promisesTraces(f.Name)
		switch {
		case len(start) == 0 && len(head) < headSize && promised:
			if _, err := io.Copy(io.Discard, in); err == nil {
				yield(nil, mistake.At(f.Name, 0, "the file is empty"))
				return
			}
		case len(start) > 0 && !promised && start[0] != '{' && start[0] != '[':
			yield(nil, mistake.At(f.Name, 0, "%w: it is not JSON", errNotTraces))
			return
		}
		recordDrafts(f, textfile.Records(f.Name, in), promised, opensObject.Match(start))(yield)
	}
}

func recordDrafts(f *logfile.File, records iter.Seq2[textfile.Record, error], promised, opensAsJSON bool) logfile.Traces {
	return func(yield func(*trace.Draft, error) bool) {
		next, stop := iter.Pull2(records)
		defer stop()
		format, err := recognise(f, next, promised, opensAsJSON)
		if err != nil {
			yield(nil, err)
		} else if format != nil {
			format.Read(f)(yield)
		}
	}
}

var opensObject = regexp.MustCompile(`^(\[\s*)?\{\s*"`)

func promisesTraces(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson", ".traj", ".eval"}, extensionOf(name))
}

func extensionOf(name string) string {
	name = strings.ToLower(name)
	for _, packing := range []string{".gz", ".zst", ".zstd"} {
		name = strings.TrimSuffix(name, packing)
	}
	return filepath.Ext(name)
}

type readRecord struct {
	textfile.Record
	err error
}

// recognise sets f.Records, and returns no format for a file without records. Damage in a file of
// no known format is reported as damage if its name has promised JSON, or if it opens as JSON and breaks
// off, since it may have been a trace.
func recognise(f *logfile.File, next func() (textfile.Record, error, bool), promised, opensAsJSON bool) (*logfile.Format, error) {
	var (
		seen    []readRecord
		size    int
		damaged error
	)
	f.Records = func(yield func(textfile.Record, error) bool) {
		for i, record := range seen {
			if seen[i].Text = nil; !yield(record.Record, record.err) {
				return
			}
		}
		for record, err, ok := next(); ok && yield(record, err); record, err, ok = next() {
		}
	}
	for len(seen) < searchedRecords && size < searchedBytes {
		record, err, ok := next()
		if !ok {
			break
		}
		seen = append(seen, readRecord{record, err})
		members := loose.Members(record.Text)
		for _, format := range formats {
			if format.Recognise(members) {
				return format, nil
			}
		}
		if err == nil {
			_, err = loose.Decode[loose.Raw](record.Text)
		} else if opensAsJSON {
			promised = true
		}
		if err != nil && damaged == nil {
			damaged = f.Mistake(record.Line, err)
		}
		if size += len(record.Text); len(record.Text) < searchedBytes {
			seen[len(seen)-1].Text = bytes.Clone(record.Text)
		}
	}
	if len(seen) == 0 {
		return nil, nil
	}
	if damaged != nil && promised {
		return nil, damaged
	}
	first := loose.Members(seen[0].Text)
	if f.Named && chat.IsNative(first) && first.Has("id") {
		return &chat.Conversations, nil
	}
	if damaged != nil {
		return nil, fmt.Errorf("%w (%w)", damaged, errNotTraces)
	}
	return nil, mistake.At(f.Name, seen[0].Line, "%w%s", errNotTraces, hint(first))
}

func hint(record loose.Object) string {
	keys := slices.Sorted(maps.Keys(record))
	for _, key := range keys {
		if near := mistake.Suggest(key, []string{"messages"}); near != "" {
			return fmt.Sprintf(": it has the key %q%s", key, near)
		}
	}
	return `: a native trace is an object with a list of "messages", each with a "role" and a "content"`
}
