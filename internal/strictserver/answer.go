package strictserver

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// Answer is what a server does with a request: a reply, a mishap, or a response spelt out in full.
type Answer struct {
	Text string
	// Calls without an ID are given one.
	Calls []Call
	// Reasoning is signed wherever the provider signs it.
	Reasoning string
	Finish    Finish
	// Phase is the text's, in Responses.
	Phase string
	// Served is the model to name in the reply, if not the one asked for.
	Served string

	Mishap Mishap
	// Header goes with a mishap or with Status.
	Header http.Header

	// Status, if set, is sent with Body in place of all the above.
	Status int
	Body   string
}

// Finish is how a reply ends.
type Finish int

// The ways to end.
const (
	Finished Finish = iota
	CutOff
	Refusal
	Filtered
)

// Mishap is a failure, which each provider reports in its own way.
type Mishap int

// The mishaps.
const (
	NoMishap Mishap = iota
	Throttle
	Quota
	ServerError
	// ErrorIn200 is an error in a response, or a stream, whose status is 200.
	ErrorIn200
	// BrokenReply stops half way.
	BrokenReply
	// Drop closes the connection. A batch line gets no result.
	Drop
	// Expire leaves a batch line unfinished until its job runs out of time. Any other request is dropped.
	Expire
)

type object = map[string]any

type response struct {
	status int
	header http.Header
	body   string
}

var (
	dropped = response{}
	expired = response{body: "expired"}
)

func (r response) write(w http.ResponseWriter) {
	if r.status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	fmt.Fprint(w, r.body)
}

func marshal(value any) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}

func success(value any) response { return response{status: http.StatusOK, body: marshal(value)} }

func (s *Server) stream(events ...string) response {
	if s.options.Provider == "bedrock" {
		return eventStream(events)
	}
	var body strings.Builder
	body.WriteString(": keep-alive\n\n")
	for _, event := range events {
		body.WriteString("data: " + event + "\n\n")
	}
	return response{status: http.StatusOK, header: http.Header{"Content-Type": {"text/event-stream"}}, body: body.String()}
}

func (s *Server) reply(r *Request, a Answer, u usage) response {
	a.Served, a.Calls = cmp.Or(a.Served, r.Model), slices.Clone(a.Calls)
	u.output = 1 + (len(a.Text)+len(a.Reasoning))/bytesPerToken
	for i := range a.Calls {
		a.Calls[i].ID = cmp.Or(a.Calls[i].ID, fmt.Sprintf("call_%d_%d", len(r.Messages), i))
	}
	reply := formats[r.API].reply(r, a, u, s.rules)
	if !r.Stream {
		return success(reply)
	}
	var events []string
	for _, event := range formats[r.API].events(r, reply) {
		events = append(events, marshal(event))
	}
	if r.API == "chat" {
		events = append(events, "[DONE]")
	}
	return s.stream(events...)
}

func (s *Server) mishap(r *Request, a Answer) response {
	failure := s.rules.errors.server
	switch a.Mishap {
	case Drop:
		return dropped
	case Expire:
		return expired
	case BrokenReply:
		broken := s.reply(r, Answer{Text: "This reply never reaches its end."}, usage{})
		broken.body = broken.body[:len(broken.body)/2]
		return broken
	case ErrorIn200:
		failure = openAIErrors.server
		if r.API == "messages" {
			failure = anthropicErrors.server
		}
		if r.Stream {
			return s.stream(failure.body)
		}
		failure.status = http.StatusOK
	case Throttle:
		failure = s.rules.errors.throttle
	case Quota:
		failure = s.rules.errors.quota
	}
	return response{failure.status, a.Header, failure.body}
}

// halves splits a string between two events, at the edge of a character.
func halves(value any) []string {
	characters := []rune(value.(string))
	return []string{string(characters[:len(characters)/2]), string(characters[len(characters)/2:])}
}

// Signature is the only signature, or encrypted content, that a server takes for a piece of reasoning.
func Signature(reasoning string) string { return fmt.Sprintf("signed-%x", reasoning) }

func isSignature(signature string) bool { return strings.HasPrefix(signature, Signature("")) }
