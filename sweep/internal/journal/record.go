package journal

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// ID identifies a call: its model entry, its sample and its request.
type ID [16]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// MarshalText gives what String does.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText reads what String gives.
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(id)) {
		return fmt.Errorf("%q is not the id of a call", text)
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// Record is a reply, or else the fault that left a call unanswered.
type Record struct {
	ID      ID
	Time    time.Time
	Purpose model.Purpose
	// Entry is the model entry that was called, and Trial the first trial that needed the call.
	Entry string
	Trial model.Trial
	Reply model.Reply
	// Cost is what the call counts for against a cap.
	Cost float64
	// Batch means that the reply came by a batch job, and so at that price.
	Batch bool
	Fault string
	// Result is set where the record is no call's, but holds what a sandbox or a hook gave.
	Result jsontext.Value
	// variantOf is set on a further reply to that call, which is filed under an id of its own.
	variantOf *ID
}

// A line begins {"sum":"8 hex","id":"32 hex","kind":"reply", so the index is built without parsing JSON.
// The sum covers all that follows it.
const (
	sumStart  = len(`{"sum":"`)
	sumEnd    = sumStart + 8
	idStart   = sumEnd + len(`","id":"`)
	idEnd     = idStart + 32
	kindStart = idEnd + len(`","kind":"`)
)

type line struct {
	Sum       string         `json:"sum"`
	ID        string         `json:"id"`
	Kind      string         `json:"kind"`
	Time      time.Time      `json:"time"`
	Entry     string         `json:"entry"`
	Purpose   string         `json:"purpose"`
	Trial     trial          `json:"trial"`
	Fault     string         `json:"fault,omitempty"`
	Message   *message       `json:"message,omitzero"`
	Stop      string         `json:"stop,omitempty"`
	Detail    string         `json:"detail,omitempty"`
	Served    string         `json:"served,omitempty"`
	Usage     *usage         `json:"usage,omitzero"`
	Cost      float64        `json:"cost,omitzero"`
	Batch     bool           `json:"batch,omitzero"`
	VariantOf *ID            `json:"variant_of,omitzero"`
	Result    jsontext.Value `json:"result,omitzero"`
}

type lineWithRaw struct {
	line
	Raw jsontext.Value `json:"raw,omitzero"`
}

type trial struct {
	Opportunity string `json:"opportunity"`
	Rule        string `json:"rule"`
	Model       string `json:"model"`
	Condition   string `json:"condition"`
	Overlay     string `json:"overlay"`
	Protocol    string `json:"protocol"`
	Sample      int    `json:"sample"`
	Position    int    `json:"position"`
}

type usage struct {
	Input          int      `json:"input"`
	Output         int      `json:"output"`
	CacheRead      int      `json:"cache_read,omitzero"`
	CacheWrite     int      `json:"cache_write,omitzero"`
	CacheWriteHour int      `json:"cache_write_hour,omitzero"`
	Charge         *float64 `json:"charge,omitzero"`
}

// message keeps a provider's JSON as strings, since later requests must hold the very same bytes.
type message struct {
	Text      string         `json:"text"`
	Reasoning string         `json:"reasoning,omitempty"`
	Calls     []call         `json:"calls,omitempty"`
	Signed    []signed       `json:"signed,omitempty"`
	Phases    []traces.Phase `json:"phases,omitempty"`
}

type call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Extra     string `json:"extra,omitempty"`
}

type signed struct {
	Wire string `json:"wire"`
	Data string `json:"data"`
}

var (
	tolerant   = jsonv2.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("its checksum does not match")
)

// Encode returns the record as one line, with its newline.
func (r *Record) Encode() ([]byte, error) {
	l := lineWithRaw{Raw: r.Reply.Raw, line: line{
		Sum: "00000000", ID: r.ID.String(), Kind: "reply", Time: r.Time.UTC().Truncate(time.Millisecond),
		Entry: r.Entry, Purpose: string(r.Purpose), Trial: trial(r.Trial), Fault: secret.Mask(r.Fault),
		Message: fromMessage(r.Reply.Message), Stop: string(r.Reply.Stop), Detail: r.Reply.Detail,
		Served: r.Reply.Served, Usage: (*usage)(r.Reply.Usage), Cost: r.Cost, Batch: r.Batch,
	}}
	if r.Fault != "" {
		l.Kind = "fault"
	} else if l.Result = r.Result; r.Result != nil {
		l.Kind = "errand"
	}
	text, err := jsonv2.Marshal(&l, tolerant)
	if err != nil {
		// A raw reply that is not JSON is no reason to lose the answer.
		if text, err = jsonv2.Marshal(&l.line, tolerant); err != nil {
			return nil, err
		}
	}
	copy(text[sumStart:], checksum(text))
	return append(text, '\n'), nil
}

func checksum(text []byte) string {
	return fmt.Sprintf("%08x", crc32.Checksum(text[sumEnd:], castagnoli))
}

// header checks a line, given without its newline, and reads what the index needs.
func header(text []byte) (id ID, isReply bool, err error) {
	if len(text) <= kindStart || string(text[sumStart:sumEnd]) != checksum(text) {
		return id, false, errDamaged
	}
	_, err = hex.Decode(id[:], text[idStart:idEnd])
	return id, text[kindStart] == 'r', err
}

// formatVersion is that of a journal without a line that names one.
const formatVersion = 1

// versionIn reads the line with which a later format must announce itself. It is 0 for any other line.
func versionIn(text []byte) int {
	var announced struct {
		Version int `json:"format_version"`
	}
	if json.Unmarshal(text, &announced) != nil {
		return 0
	}
	return announced.Version
}

// AsVariant files a copy of a line under another id, so that a journal can hold a second reply to its
// call. Get gives that reply the call's own id again.
func AsVariant(text []byte, id ID) []byte {
	text = bytes.TrimRight(text, "\r\n")
	text = fmt.Appendf(slices.Clone(text[:len(text)-1]), `,"variant_of":"%s"}`, text[idStart:idEnd])
	hex.Encode(text[idStart:idEnd], id[:])
	copy(text[sumStart:], checksum(text))
	return append(text, '\n')
}

// RawMatters reports whether a line's raw reply may say more than was read from it: that it has several choices, of
// which an earlier release read the first alone, or that it is Ollama's.
func RawMatters(text []byte) bool {
	return bytes.Count(text, []byte(`"message":`)) > 2 || bytes.Contains(text, []byte(`"fp_ollama"`))
}

// Decode reads a line, given without its newline. It leaves out the raw reply, unless that matters.
func Decode(text []byte) (*Record, error) {
	id, _, err := header(text)
	if err != nil {
		return nil, err
	}
	var l lineWithRaw
	var into any = &l.line
	if RawMatters(text) {
		into = &l
	}
	if err := jsonv2.Unmarshal(text, into, tolerant); err != nil {
		return nil, err
	}
	return &Record{
		ID: id, Time: l.Time, Purpose: model.Purpose(l.Purpose), Entry: l.Entry, Trial: model.Trial(l.Trial), Cost: l.Cost, Batch: l.Batch, variantOf: l.VariantOf, Result: l.Result, Fault: l.Fault,
		Reply: model.Reply{Message: l.Message.toMessage(), Stop: model.Stop(l.Stop), Detail: l.Detail, Served: l.Served, Usage: (*model.Usage)(l.Usage), Raw: l.Raw},
	}, nil
}

func fromMessage(m *traces.Message) *message {
	if m == nil {
		return nil
	}
	saved := &message{Text: m.Text, Reasoning: m.Reasoning, Phases: m.Phases}
	for _, c := range m.Calls {
		saved.Calls = append(saved.Calls, call{ID: c.ID, Name: c.Name, Arguments: c.Arguments, Extra: string(c.Extra)})
	}
	for _, s := range m.Signed {
		saved.Signed = append(saved.Signed, signed{Wire: s.Wire, Data: string(s.Data)})
	}
	return saved
}

func (saved *message) toMessage() *traces.Message {
	if saved == nil {
		return nil
	}
	m := &traces.Message{Role: traces.Assistant, Origin: traces.FromTrial, Text: saved.Text, Reasoning: saved.Reasoning, Phases: saved.Phases}
	for _, c := range saved.Calls {
		restored := traces.Call{ID: c.ID, Name: c.Name, Arguments: c.Arguments}
		if c.Extra != "" {
			restored.Extra = []byte(c.Extra)
		}
		m.Calls = append(m.Calls, restored)
	}
	for _, s := range saved.Signed {
		m.Signed = append(m.Signed, traces.Signed{Wire: s.Wire, Data: []byte(s.Data)})
	}
	return m
}
