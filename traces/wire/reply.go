package wire

import (
	"bytes"
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Reply is what a provider answered.
type Reply struct {
	// ID is the provider's name for the reply.
	ID string
	// Model is the model that answered, and Host is where a gateway had it run.
	Model, Host string
	// Message may be nil unless the reply is Whole. Its Missing and Unfinished say what of it could not be read.
	Message *trace.Message
	Ending  Ending
	// Detail is the provider's own account of an ending that is not Whole.
	Detail string
	// Usage is nil if the provider did not count.
	Usage *Usage
}

// Ending says how a reply ended.
type Ending int

// The endings.
const (
	Whole Ending = iota
	// CutOff is the token limit, and any reason that does not say that the reply is whole.
	CutOff
	Refused
	Filtered
	// Overflow is a full context window.
	Overflow
	// Malformed is a call that the server could not read.
	Malformed
)

// Usage counts tokens. Input includes CacheRead and CacheWrite, which includes CacheWriteHour.
type Usage struct {
	Input, Output                         int
	CacheRead, CacheWrite, CacheWriteHour int
	// Charge is what the provider says that the call cost, if it does.
	Charge *float64
}

// The errors of DecodeReply for a body that is no reply at all.
var (
	ErrStated    = errors.New("the body states an error")
	ErrOtherJSON = errors.New("the reply is not the JSON of its API")
)

// DecodeReply reads the body of a response of success. Its calls may lack ids.
func DecodeReply(api API, body []byte) (Reply, error) {
	var document replyDocument
	switch api {
	case Responses:
		document = new(responsesReply)
	case Messages:
		document = new(messagesReply)
	case Gemini:
		document = new(geminiReply)
	default:
		document = new(chatReply)
	}
	if !utf8.Valid(body) {
		body = bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	if json.Unmarshal(body, document, lenient) != nil {
		return Reply{}, ErrOtherJSON
	}
	if document.failed() {
		return Reply{}, ErrStated
	}
	return document.reply()
}

// NameCalls gives an id to each call of a reply that has none.
func NameCalls(reply *trace.Message) {
	for i, call := range reply.Calls {
		if call.ID == "" {
			reply.Calls[i].ID = shortHash(strconv.Itoa(i) + call.Name + call.Arguments)
		}
	}
}

// paragraphs goes between the texts of a reply, so that two blocks cannot run into one word.
const paragraphs = "\n\n"

// add takes a further part of the turn, without what it only repeats.
func (r *Reply) add(parts []*trace.Message) {
	if r.Message == nil {
		r.Message = &trace.Message{Role: trace.Assistant}
	}
	turn := r.Message
	for _, part := range parts {
		if part.Role != trace.Assistant {
			turn.Missing = cmp.Or(turn.Missing, part.Missing, "result of a provider's own tool")
			continue
		}
		if part.Unfinished == trace.Refused {
			r.Ending, r.Detail = Refused, part.Text
			continue
		}
		addParagraph(&turn.Text, part.Text)
		trace.AbsorbPhases(turn, part)
		addParagraph(&turn.Reasoning, part.Reasoning)
		turn.Calls, turn.Signed = appendNew(turn.Calls, part.Calls), appendNew(turn.Signed, part.Signed)
		turn.Missing, turn.Unfinished = cmp.Or(turn.Missing, part.Missing), cmp.Or(turn.Unfinished, part.Unfinished)
	}
}

func addParagraph(to *string, paragraph string) {
	if *to == "" {
		*to = paragraph
	} else if paragraph != "" && paragraph != *to {
		*to += paragraphs + paragraph
	}
}

func appendNew[T any](earlier, more []T) []T {
	all := earlier
	for _, item := range more {
		if !slices.ContainsFunc(earlier, func(other T) bool { return reflect.DeepEqual(other, item) }) {
			all = append(all, item)
		}
	}
	return all
}

type replyDocument interface {
	// failed reports an error that came with a status of success.
	failed() bool
	reply() (Reply, error)
}

// count is a number of tokens, which some servers write with a decimal point.
type count = float64

// usage is nil unless the prompt was counted: servers that do not count send zeros or nothing.
func usage(input, output, cacheRead, cacheWrite count) *Usage {
	if input <= 0 {
		return nil
	}
	if cacheRead+cacheWrite > input {
		input += cacheRead + cacheWrite // A gateway has passed on Anthropic's way of counting.
	}
	return &Usage{Input: int(input), Output: int(max(output, 0)), CacheRead: int(max(cacheRead, 0)), CacheWrite: int(max(cacheWrite, 0))}
}

type cacheCounts struct {
	Read  count `json:"cached_tokens"`
	Write count `json:"cache_write_tokens"`
}

// charge is the cost that a gateway reports with the usage.
type charge struct {
	Cost loose.Raw `json:"cost"`
	// With the user's own key, OpenRouter's cost is only its fee.
	OwnKey  loose.Raw `json:"is_byok"`
	Details loose.Raw `json:"cost_details"`
}

func (c charge) addTo(u *Usage) {
	if u == nil || c.Cost.Kind() != '0' {
		return
	}
	cost := loose.Maybe[float64](c.Cost)
	if c.OwnKey.Kind() == 't' {
		upstream := loose.Members(c.Details)["upstream_inference_cost"]
		if upstream.Kind() != '0' {
			return
		}
		cost += loose.Maybe[float64](upstream)
	}
	if cost >= 0 {
		u.Charge = &cost
	}
}
