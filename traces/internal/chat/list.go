package chat

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// messageList may also be held in a string, as in exports from data frames.
type messageList []wire.Message

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (l *messageList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*[]wire.Message)(l))
	}
	text, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if *l, err = loose.Decode[[]wire.Message](loose.Unquoted(text)); err != nil {
		return loose.Inside("text stands where a list is needed", err)
	}
	return nil
}

// Lists reads bare messages. Each array of them is a trace, and so is a file with one a line.
var Lists = logfile.Format{Recognise: wire.IsMessage, Read: EachList(readList)}

func readList(_ *logfile.File, list []byte) (*trace.Draft, error) {
	messages, err := loose.Decode[[]wire.Message](list)
	if err != nil {
		return nil, err
	}
	t := &trace.Draft{Stem: "chat", Format: dialect(messages)}
	if !slices.ContainsFunc(messages, func(m wire.Message) bool { return m.IsItem() }) {
		t.Messages, err = wire.Drafts(messages, "")
		return t, err
	}
	return t, (&wire.Items{Trace: t}).AddAll(loose.Maybe[[]loose.Raw](list))
}

// EachList reads a format whose traces are arrays, which a file's records have been split from.
func EachList(read func(f *logfile.File, list []byte) (*trace.Draft, error)) func(*logfile.File) logfile.Traces {
	return func(f *logfile.File) logfile.Traces {
		lists := *f
		lists.Records = rejoined(f)
		return logfile.TracePerRecord(read)(&lists)
	}
}

// rejoined keeps each item on its own line, so that errors name the right one.
func rejoined(f *logfile.File) func(func(textfile.Record, error) bool) {
	return func(yield func(textfile.Record, error) bool) {
		var list textfile.Record
		line := 0
		flush := func() bool {
			whole := list
			list = textfile.Record{}
			whole.Text = append(whole.Text, ']')
			return len(whole.Text) == 1 || yield(whole, nil)
		}
		for record, err := range f.Records {
			if err == nil && len(list.Text)+len(record.Text) > textfile.MaxRecord {
				err = textfile.ErrTooLarge
			}
			if record.Array != list.Array && (err == nil || record.Array != 0) && !flush() {
				return
			}
			if err != nil {
				yield(record, err)
				return
			}
			if loose.Raw(record.Text).Kind() == '[' {
				if !flush() || !yield(record, nil) {
					return
				}
				continue
			}
			if list.Text == nil {
				list, line = textfile.Record{Text: []byte("["), Line: record.Line, Array: record.Array}, record.Line
			} else {
				list.Text = append(list.Text, ',')
			}
			list.Text = append(append(list.Text, bytes.Repeat([]byte("\n"), max(record.Line-line, 0))...), record.Text...)
			line = record.Line + bytes.Count(record.Text, []byte("\n"))
		}
		flush()
	}
}
