// Package wire turns calls into request bodies, and reply bodies into replies or faults. It does no I/O.
package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

// API names a wire format.
type API string

// The wire formats.
const (
	Chat      API = "chat"
	Responses API = "responses"
	Messages  API = "messages"
)

// Mark is the field by which an endpoint learns where to cache a prompt.
type Mark int

// The kinds of mark.
const (
	NoMark Mark = iota
	CacheControl
	CacheBreakpoint
)

// Dialect is all that decides how a message is encoded for an endpoint.
type Dialect struct {
	API API
	// KeepReasoning sends earlier reasoning back, in whichever form the endpoint reads.
	KeepReasoning bool
	// ReasoningField is the Chat field for plain reasoning, if the endpoint reads one.
	ReasoningField string
	// ReasoningDetails and ThoughtSignatures are OpenRouter's and Gemini's signed reasoning.
	ReasoningDetails, ThoughtSignatures bool
	// NoDeveloperRole sends developer messages as system messages.
	NoDeveloperRole bool
	// ObjectArguments is for endpoints that refuse a call whose arguments are not a JSON object.
	ObjectArguments bool
	// UniqueIDs is for endpoints that refuse a call id that an earlier turn used.
	UniqueIDs bool
	// ShortIDs is for Mistral's models, whose call ids are nine letters or digits.
	ShortIDs bool
	// ResultsInCallOrder is for endpoints that may pair results with calls by position.
	ResultsInCallOrder bool
	// Prefills is for endpoints that continue a final assistant message instead of answering it.
	Prefills bool
	Mark     Mark
	// CacheKey sends a prompt_cache_key, which routes one trace's calls to one cache.
	CacheKey bool
}

// Cut-off tool output can hold half a character, which must not cost the whole call.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func rejected(message string) error { return &model.Fault{Kind: model.Rejected, Message: message} }

// passing is a response of success that holds no whole reply.
func passing(message string) error {
	return &model.Fault{Kind: model.Passing, Message: message, MayBeBilled: true}
}
