package inspect

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// messageSource resolves a sample's pools and attachments. It decodes each message once, however many inputs repeat it.
type messageSource struct {
	model       string
	pool        []loose.Raw
	pooled      []*trace.Message
	attachments map[string]loose.Raw
	decoded     map[string]*trace.Message
}

func newMessageSource(s *sample, model string) *messageSource {
	source := &messageSource{model: model, pool: s.Pool, attachments: s.Attachments, decoded: map[string]*trace.Message{}}
	if len(s.EventsData.Messages) > 0 {
		source.pool = s.EventsData.Messages
	}
	if len(s.Attachments) == 0 {
		source.attachments = s.Transcript.Content
	}
	source.pooled = make([]*trace.Message, len(source.pool))
	return source
}

// messages returns shared messages, which must be copied before they join a history.
func (s *messageSource) messages(written []loose.Raw, refs [][2]int) (all []*trace.Message, err error) {
	for _, span := range refs {
		if span[0] < 0 || span[1] > len(s.pool) || len(all) > maxInput {
			return nil, fmt.Errorf("the range %v is not within the pool of %d messages", span, len(s.pool))
		}
		for i := span[0]; i < span[1]; i++ {
			if s.pooled[i] == nil {
				if s.pooled[i], err = s.message(s.pool[i]); err != nil {
					return nil, err
				}
			}
			all = append(all, s.pooled[i])
		}
	}
	if len(refs) > 0 {
		return all, nil
	}
	for _, text := range written {
		m, err := s.message(text)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

// maxInput bounds what ranges can make of a small pool.
const maxInput = 1 << 20

type message struct {
	Role     string       `json:"role"`
	Content  wire.Content `json:"content"`
	Source   string       `json:"source"`
	CallID   loose.Text   `json:"tool_call_id"`
	Function string       `json:"function"`
	Error    loose.Object `json:"error"`
	OldError string       `json:"tool_error"`
	Calls    []struct {
		ID        loose.Text `json:"id"`
		Function  string     `json:"function"`
		Arguments loose.Text `json:"arguments"`
	} `json:"tool_calls"`
}

func (s *messageSource) message(text loose.Raw) (*trace.Message, error) {
	if m := s.decoded[string(text)]; m != nil {
		return m, nil
	}
	resolved, whole, err := s.resolve(text)
	if err != nil {
		return nil, err
	}
	written, err := loose.Decode[message](resolved)
	if err != nil {
		return nil, err
	}
	role, err := wire.Role(written.Role)
	if err != nil {
		return nil, err
	}
	m := &trace.Message{Role: role, Scripted: role == trace.Assistant && written.Source == "input"}
	written.Content.Fill(m, "\n")
	for _, call := range written.Calls {
		m.Calls = append(m.Calls, trace.Call{ID: string(call.ID), Name: call.Function, Arguments: string(call.Arguments)})
	}
	if role == trace.ToolResult {
		m.CallID, m.Tool = string(written.CallID), written.Function
		// The model is sent the error in place of the content, with a prefix where the API has no flag for it.
		if m.Failed = written.Error != nil || written.OldError != ""; m.Failed {
			m.Text, m.Images = written.Error.Text("message")+written.OldError, nil
			if !strings.HasPrefix(s.model, "anthropic/") {
				m.Text = "Error: " + m.Text
			}
		}
	}
	if !whole {
		m.Missing = "attachment"
	}
	s.decoded[string(text)] = m
	return m, nil
}

var reference = regexp.MustCompile(`"(?:attachment|tc)://\w+"`)

// resolve puts attachments in the place of the strings that refer to them, and reports whether all were there.
func (s *messageSource) resolve(text loose.Raw) (_ loose.Raw, whole bool, err error) {
	if !bytes.Contains(text, []byte("://")) {
		return text, true, nil
	}
	whole = true
	var resolved loose.Raw
	done := 0
	for _, at := range reference.FindAllIndex(text, -1) {
		if at[0] > 0 && text[at[0]-1] == '\\' {
			continue
		}
		_, name, _ := bytes.Cut(text[at[0]:at[1]-1], []byte("://"))
		content, ok := s.attachments[string(name)]
		if !ok {
			whole = false
			continue
		}
		if len(resolved)+len(content) > textfile.MaxRecord {
			return nil, false, textfile.ErrTooLarge
		}
		resolved, done = append(append(resolved, text[done:at[0]]...), content...), at[1]
	}
	return append(resolved, text[done:]...), whole, nil
}
