// Package answer says what a provider's response means for a call: a reply that settles it, or a fault.
package answer

import (
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

var stops = map[wire.Ending]model.Stop{
	wire.Whole: model.Finished, wire.CutOff: model.CutOff, wire.Refused: model.Refused,
	wire.Filtered: model.Filtered, wire.Overflow: model.Overflow, wire.Malformed: model.Malformed,
}

// Decode reads a response as a reply, or as a *model.Fault. The reply's Raw is body itself.
func Decode(api wire.API, status int, header http.Header, body []byte) (model.Reply, error) {
	if status/100 != 2 {
		return Classify(status, header, body)
	}
	decoded, err := wire.DecodeReply(api, body)
	switch other := errors.Is(err, wire.ErrOtherJSON); {
	case errors.Is(err, wire.ErrStated), other && readComplaint(body).stated:
		return Classify(status, header, body)
	case other:
		return model.Reply{}, Broken("the reply is not the JSON of the " + string(api) + " API: " + excerpt(string(body)))
	case err != nil:
		return model.Reply{}, Broken(excerpt(err.Error()))
	}
	reply := model.Reply{Message: decoded.Message, Stop: stops[decoded.Ending], Served: decoded.Model, Usage: (*model.Usage)(decoded.Usage), Raw: body}
	if decoded.Detail != "" {
		reply.Detail = excerpt(decoded.Detail)
	}
	if decoded.Host != "" {
		reply.Served += " via " + decoded.Host
	}
	if m := reply.Message; m != nil {
		m.Origin, m.Missing, m.Unfinished = traces.FromTrial, "", ""
		wire.NameCalls(m)
	}
	return reply, nil
}

// Broken is a response of success that holds no whole reply.
func Broken(message string) error {
	return &model.Fault{Kind: model.Passing, Message: message, MayBeBilled: true}
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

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
