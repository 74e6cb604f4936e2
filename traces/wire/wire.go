// Package wire knows the providers' formats as they go to and from messages, for the readers, the clients and the proxy. It does no I/O.
//
// An [Encoder] writes requests. [Assemble] turns a stream into a whole body, and [DecodeReply] reads that. Every message,
// in a reply or a log, is read by one decoder: [Message], or [Items] for the Responses API.
package wire

import "github.com/ruleprobe/ruleprobe/traces/internal/loose"

// API names a wire format.
type API string

// The wire formats.
const (
	Chat      API = "chat"
	Responses API = "responses"
	Messages  API = "messages"
	// Gemini is Google's own generateContent.
	Gemini API = "gemini"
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
	// OneInstruction is for endpoints that lose or refuse any system message but a first. Gemini's own format implies it.
	OneInstruction bool
	// FlatSchemas is for endpoints that refuse anyOf, oneOf or allOf at the top of a tool's schema.
	FlatSchemas bool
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
var lenient = loose.Tolerant
