package chat

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// messageList may also be held in a string, as in exports from data frames.
type messageList []Message

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (l *messageList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*[]Message)(l))
	}
	text, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if *l, err = draft.Decode[[]Message](draft.Unquoted(text)); err != nil {
		return draft.Inside("text stands where a list is needed", err)
	}
	return nil
}

// Lists reads bare messages. Each array of them is a trace, and so is a file with one a line.
var Lists = draft.Format{Recognise: IsMessage, Read: EachList(readList)}

func readList(_ *draft.File, list []byte) (*draft.Trace, error) {
	messages, err := draft.Decode[[]Message](list)
	if err != nil {
		return nil, err
	}
	t := &draft.Trace{Stem: "chat", Format: dialect(messages)}
	if !slices.ContainsFunc(messages, func(m Message) bool {
		return m.Role == "exit" || m.Role == "" && m.From == "" && langChainRoles[m.Type] == "" && m.Type != "constructor"
	}) {
		t.Messages, err = Drafts(messages, "")
		return t, err
	}
	return t, (&Items{Trace: t}).AddAll(draft.Maybe[[]draft.Raw](list))
}

// EachList reads a format whose traces are arrays, which a file's records have been split from.
func EachList(read func(f *draft.File, list []byte) (*draft.Trace, error)) func(*draft.File) draft.Traces {
	return func(f *draft.File) draft.Traces {
		lists := *f
		lists.Records = rejoined(f)
		return draft.TracePerRecord(read)(&lists)
	}
}

// rejoined keeps each item on its own line, so that errors name the right one.
func rejoined(f *draft.File) func(func(textfile.Record, error) bool) {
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
			if draft.Raw(record.Text).Kind() == '[' {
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
