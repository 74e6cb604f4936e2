package traces

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/atif"
	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/claudecode"
	"github.com/ruleprobe/ruleprobe/traces/internal/codex"
	"github.com/ruleprobe/ruleprobe/traces/internal/inspect"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/openhands"
	"github.com/ruleprobe/ruleprobe/traces/internal/parquetrows"
	"github.com/ruleprobe/ruleprobe/traces/internal/recorded"
	"github.com/ruleprobe/ruleprobe/traces/internal/sessions"
	"github.com/ruleprobe/ruleprobe/traces/internal/spans"
	"github.com/ruleprobe/ruleprobe/traces/internal/sweagent"
	"github.com/ruleprobe/ruleprobe/traces/internal/tau"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// formats is in the order of trying. Plain chat is last, since many others hold one.
var formats = []*logfile.Format{
	&recorded.Format, &tau.V1, &tau.V2, &atif.V1, &atif.V2, &inspect.JSON, &claudecode.Transcript, &codex.Rollout,
	&sweagent.Mini, &sweagent.Full, &openhands.Events, &openhands.Evaluation,
	&sessions.Gemini, &sessions.OpenCode, &sessions.Cursor, &sessions.Copilot, &sessions.Pi, &sessions.Droid,
	&spans.Langfuse, &spans.LangSmith, &spans.Spans,
	&chat.Conversations, &codex.Responses, &chat.Lists,
}

// drafts reads a file in whichever built-in format it has. The head of its text is still to be read from text.
func drafts(f *logfile.File, source, text io.Reader, head []byte) logfile.Traces {
	switch {
	case bytes.HasPrefix(head, []byte(zipMark)):
		return zipDrafts(f, source, text)
	case bytes.HasPrefix(head, []byte(parquetrows.Mark)):
		return parquetDrafts(f, source, text)
	case bytes.HasPrefix(head, []byte("atif.jsonl\x00")), bytes.HasPrefix(head, []byte("./atif.jsonl\x00")),
		bytes.Contains(head[:min(len(head), 100)], []byte("PaxHeader")) && bytes.Contains(head[:min(len(head), 2048)], []byte("atif.jsonl\x00")):
		archive := tar.NewReader(text)
		if _, err := archive.Next(); err != nil {
			return logfile.One(nil, textfile.Mistake(f.Name, err))
		}
		f.Records, f.OnDisk = textfile.Records(f.Name, archive), false
		return atif.V2.Read(f)
	}
	return jsonDrafts(f, text, head)
}

const zipMark = "PK\x03\x04"

func zipDrafts(f *logfile.File, source, text io.Reader) logfile.Traces {
	return func(yield func(*trace.Draft, error) bool) {
		content, size, err := randomAccess(f.Name, zipMark, source, text)
		if err != nil {
			yield(nil, err)
			return
		}
		for t, err := range inspect.Archive(f, content, size) {
			if errors.Is(err, inspect.ErrOtherArchive) && !promisesTraces(f.Name) {
				err = mistake.At(f.Name, 0, "%w: %w", errNotTraces, err)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

func parquetDrafts(f *logfile.File, source, text io.Reader) logfile.Traces {
	content, size, err := randomAccess(f.Name, parquetrows.Mark, source, text)
	if err != nil {
		return logfile.One(nil, err)
	}
	return recordDrafts(f, parquetrows.Records(f.Name, content, size), true, false)
}

// randomAccess reads a file that begins with a mark into memory only if it does not lie on disk as it is.
func randomAccess(name, mark string, source, text io.Reader) (io.ReaderAt, int64, error) {
	if file, ok := source.(*os.File); ok {
		start := make([]byte, len(mark))
		_, _ = file.ReadAt(start, 0)
		if info, err := file.Stat(); err == nil && string(start) == mark {
			return file, info.Size(), nil
		}
	}
	content, err := textfile.ReadAll(name, text)
	return bytes.NewReader(content), int64(len(content)), err
}
