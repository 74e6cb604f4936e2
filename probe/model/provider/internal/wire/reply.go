package wire

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Decode reads a response as a reply, or as a *model.Fault. The reply's Raw is body itself.
func Decode(api API, status int, header http.Header, body []byte) (model.Reply, error) {
	if status/100 != 2 {
		return Classify(status, header, body)
	}
	var document replyDocument
	switch api {
	case Responses:
		document = new(responsesReply)
	case Messages:
		document = new(messagesReply)
	default:
		document = new(chatReply)
	}
	if err := json.Unmarshal(body, document, lenient); err != nil {
		if readComplaint(body).stated {
			return Classify(status, header, body)
		}
		return model.Reply{}, passing("the reply is not the JSON of the " + string(api) + " API: " + excerpt(string(body)))
	}
	if document.failed() {
		return Classify(status, header, body)
	}
	reply, err := document.reply()
	if err != nil {
		return model.Reply{}, err
	}
	reply.Raw = body
	if m := reply.Message; m != nil {
		m.Role, m.Origin = traces.Assistant, traces.FromTrial
		for i, call := range m.Calls {
			if call.ID == "" {
				m.Calls[i].ID = shortHash(strconv.Itoa(i) + call.Name + call.Arguments)
			}
		}
	}
	return reply, nil
}

type replyDocument interface {
	// failed reports an error that came with a status of success.
	failed() bool
	reply() (model.Reply, error)
}

// count is a number of tokens, which some servers write with a decimal point.
type count = float64

// usage is nil unless the prompt was counted: servers that do not count send zeros or nothing.
func usage(input, output, cacheRead, cacheWrite count) *model.Usage {
	if input <= 0 {
		return nil
	}
	if cacheRead+cacheWrite > input {
		input += cacheRead + cacheWrite // A gateway has passed on Anthropic's way of counting.
	}
	return &model.Usage{Input: int(input), Output: int(max(output, 0)), CacheRead: int(max(cacheRead, 0)), CacheWrite: int(max(cacheWrite, 0))}
}

type cacheCounts struct {
	Read  count `json:"cached_tokens"`
	Write count `json:"cache_write_tokens"`
}

// text is a JSON string, or the JSON spelling of any other value: servers differ on the types of
// arguments, ids and error codes.
type text string

func (t *text) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if kind := dec.PeekKind(); kind == '"' {
		token, err := dec.ReadToken()
		if err == nil {
			*t = text(token.String())
		}
		return err
	}
	value, err := dec.ReadValue()
	if !isAbsent(value) {
		*t = text(value)
	}
	return err
}

// excerpt shortens a server's words to one line that fits in a message.
func excerpt(words string) string {
	const limit = 400
	words = strings.Join(strings.Fields(words[:min(len(words), 4*limit)]), " ")
	if len(words) > limit {
		words = words[:limit] + "…"
	}
	if words == "" {
		return "(empty)"
	}
	return strings.ToValidUTF8(words, "")
}

// addParagraph joins the pieces of a reply so that two blocks cannot run into one word.
func addParagraph(to *string, paragraph string) {
	if *to != "" && paragraph != "" {
		*to += "\n\n"
	}
	*to += paragraph
}
