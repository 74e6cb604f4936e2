package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unique"

	"github.com/go-json-experiment/json"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// maxMarks is the most cache marks that any provider takes in one request.
const maxMarks = 4

// Encoder writes the request bodies of one model entry. It encodes each message and tool list once for
// its dialect, so that a request costs little more than a copy.
type Encoder struct {
	dialect Dialect
	format  format
	// head is the model and the params, as a JSON object that is still open.
	head []byte
	key  unique.Handle[Dialect]
}

// format is the part of encoding that differs between APIs.
type format interface {
	tool(trace.Tool) any
	message(m *trace.Message, mark Mark) encoded
	// join appends the fields that hold the conversation.
	join(dst []byte, turns []turn) []byte
}

// encoded is a message or a tool list as JSON values with commas between them.
type encoded struct {
	values []byte
	// after must wait until the last of the neighbouring tool results.
	after []byte
	err   error
}

type turn struct {
	role trace.Role
	*encoded
}

// Keys under which encodings are kept. Each is one pointer wide, so that using it allocates nothing.
type (
	plainKey  unique.Handle[Dialect]
	markedKey unique.Handle[Dialect]
)

// NewEncoder returns an encoder whose requests hold the given fields.
func NewEncoder(d Dialect, fields map[string]any) (*Encoder, error) {
	head, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	formats := map[API]format{Chat: chatFormat{d}, Responses: responsesFormat{d}, Messages: messagesFormat{d}, Gemini: geminiFormat{d}}
	return &Encoder{dialect: d, format: formats[d.API], head: head[:len(head)-1], key: unique.Make(d)}, nil
}

// Request is what a model is sent.
type Request struct {
	Tools    *trace.Toolset
	Messages []*trace.Message
	// SharedPrefixes are lengths of Messages, in rising order, at which the prompt cache should be marked.
	SharedPrefixes []int
}

// Append appends a request's body. An error means that no provider would take it.
func (e *Encoder) Append(dst []byte, r Request) ([]byte, error) {
	if len(r.Messages) == 0 {
		return dst, errors.New("the request has no messages")
	}
	if e.dialect.Prefills && r.Messages[len(r.Messages)-1].Role == trace.Assistant {
		return dst, errors.New("the context ends on an assistant turn, which this provider would continue instead of answering")
	}
	dst = append(dst, e.head...)
	if e.dialect.CacheKey {
		dst = appendCacheKey(dst, r.Messages)
	}
	if len(r.Tools.List()) > 0 {
		tools := e.tools(r.Tools)
		if tools.err != nil {
			return dst, fmt.Errorf("a tool's schema is not JSON: %w", tools.err)
		}
		dst = append(append(appendValues(dst, []byte(`"tools":[`)), tools.values...), ']')
	}
	turns := turnBuffers.Get().(*[]turn)
	defer recycleTurns(turns)
	messages := e.dialect.replay(r.Messages)
	if e.dialect.API == Gemini {
		messages = withToolNames(messages)
	}
	if e.dialect.OneInstruction || e.dialect.API == Gemini {
		messages = oneInstruction(messages)
	}
	marks := e.marks(messages, r.SharedPrefixes)
	for i, m := range messages {
		if m == absorbed {
			continue
		}
		message := e.message(m, slices.Contains(marks, i))
		if message.err != nil {
			return dst, message.err
		}
		*turns = append(*turns, turn{m.Role, message})
	}
	return append(e.format.join(dst, *turns), '}'), nil
}

var turnBuffers = sync.Pool{New: func() any { return new([]turn) }}

func recycleTurns(turns *[]turn) {
	clear(*turns)
	*turns = (*turns)[:0]
	turnBuffers.Put(turns)
}

func (e *Encoder) tools(set *trace.Toolset) *encoded {
	return set.Derived(plainKey(e.key), func() any {
		var tools encoded
		for _, tool := range set.Tools {
			if tool.Name = toolName(tool.Name); e.dialect.FlatSchemas {
				tool = flattened(tool)
			}
			tools.add(e.format.tool(tool))
		}
		if e.dialect.API == Gemini {
			tools.values = slices.Concat([]byte(`{"functionDeclarations":[`), tools.values, []byte("]}"))
		}
		return &tools
	}).(*encoded)
}

func (e *Encoder) message(m *trace.Message, marked bool) *encoded {
	key, mark := any(plainKey(e.key)), NoMark
	if marked {
		key, mark = markedKey(e.key), e.dialect.Mark
	}
	return m.Derived(key, func() any {
		if len(m.Images) > 0 && m.Role != trace.User && m.Role != trace.ToolResult {
			return &encoded{err: fmt.Errorf("a message of the role %s holds an image, which no provider takes", m.Role)}
		}
		message := e.format.message(m, mark)
		return &message
	}).(*encoded)
}

// marks returns the indexes of the messages to mark: the ends of the longest shared prefixes and, if a mark
// is left over, the end of the instructions, which other traces share.
func (e *Encoder) marks(messages []*trace.Message, prefixes []int) []int {
	if e.dialect.Mark == NoMark || len(prefixes) == 0 {
		return nil
	}
	limit := maxMarks
	if e.dialect.Mark == CacheBreakpoint {
		limit-- // OpenAI's implicit breakpoint counts as one.
	}
	instructions := 0
	for instructions < len(messages) && isInstruction(messages[instructions].Role) {
		instructions++
	}
	var marks []int
	for _, length := range slices.Backward(append([]int{instructions}, prefixes...)) {
		last := min(length, len(messages)) - 1
		for last >= 0 && !e.dialect.canMark(messages[last]) {
			last--
		}
		if last >= 0 && len(marks) < limit && !slices.Contains(marks, last) {
			marks = append(marks, last)
		}
	}
	return marks
}

func (d Dialect) canMark(m *trace.Message) bool {
	if d.API == Messages {
		return !isBlank(m.Text) || !isInstruction(m.Role)
	}
	return !isBlank(m.Text) && len(m.Images) == 0 && (d.API == Chat || m.Role != trace.Assistant)
}

// appendCacheKey names the trace by its first user message, which its probes, actions and later steps share.
func appendCacheKey(dst []byte, messages []*trace.Message) []byte {
	for _, m := range messages {
		if m.Role == trace.User && m.Origin == trace.FromTrace {
			digest := m.Digest()
			return append(hex.AppendEncode(append(dst, `,"prompt_cache_key":"`...), digest[:12]), '"')
		}
	}
	return dst
}

func (e *encoded) add(value any) {
	text, err := json.Marshal(value, lenient)
	if err != nil {
		e.err = err
	}
	if len(e.values) == 0 {
		e.values = text
		return
	}
	e.values = slices.Concat(e.values, []byte{','}, text)
}

// appendValues continues a JSON array or object that is open at the end of dst.
func appendValues(dst, values []byte) []byte {
	if len(values) > 0 && dst[len(dst)-1] != '[' && dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(dst, values...)
}

func isInstruction(role trace.Role) bool { return role == trace.System || role == trace.Developer }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func isAbsent(raw []byte) bool { return len(raw) == 0 || bytes.Equal(raw, []byte("null")) }
