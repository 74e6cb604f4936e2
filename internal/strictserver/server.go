// Package strictserver runs loopback model servers for tests. Each speaks one provider's wire formats and
// batch interface, refuses what that provider is known to refuse, and models a prefix cache. It shares no
// code with the client that it tests.
package strictserver

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
)

// Options set a server up. The zero value is an OpenAI server that answers "ok" to anyone.
type Options struct {
	// Provider is openai, azure, anthropic, bedrock, vertex, gemini, openrouter, vllm, ollama or llama-server.
	Provider string
	// API is "gemini" for a server of Google's own format, which has other routes and another header for the key.
	API string
	// AWSSecret, if set, must have signed every request, in place of a Key.
	AWSSecret string
	// Key, if set, must come with every request, in the provider's own header.
	Key string
	// Models, if set, are the only models served.
	Models []string
	// Window, if set, is the context size in tokens. Ollama truncates a longer prompt; the others refuse it.
	Window int
	// Answer decides the reply to each request that is not refused. It is called concurrently, and may sleep.
	Answer func(*Request) Answer
	// CacheLifetime, if set, is the number of requests after which an unused prefix leaves the cache.
	CacheLifetime int
	// Forget keeps no requests, for long runs. Totals still counts them.
	Forget bool
	Batch  BatchOptions
}

// Totals count what a server has done.
type Totals struct {
	// Requests were not refused; Answered of them met no mishap.
	Requests, Answered int
	// InputTokens and CachedTokens are those of the answered requests.
	InputTokens, CachedTokens int
}

// Server is a running server.
type Server struct {
	// URL is the base URL for a model entry.
	URL string

	options Options
	rules   rules
	http    *httptest.Server

	mu       sync.Mutex
	requests []*Request
	refusals []string
	totals   Totals
	cache    prefixCache
	jobs     []*job
	files    map[string][]byte
}

// New starts a server, which the caller must Close.
func New(o Options) *Server {
	o.Provider = cmp.Or(o.Provider, "openai")
	r, known := providers[o.Provider]
	if !known {
		panic("strictserver: no provider " + o.Provider)
	}
	if o.API == "gemini" {
		r.apis, r.cachesOnlyMarks, r.orderedResults, r.prefills = []string{"gemini"}, false, true, true
		if o.Provider == "gemini" {
			r.basePath, r.keyHeader = "/v1beta", "X-Goog-Api-Key"
		}
	}
	s := &Server{options: o, rules: r, files: map[string][]byte{}, cache: prefixCache{lifetime: o.CacheLifetime, lastUsed: map[uint64]int{}}}
	routes := http.NewServeMux()
	route := func(method, path string, handle func(*http.Request) response) {
		routes.HandleFunc(method+" "+r.basePath+path, func(w http.ResponseWriter, request *http.Request) {
			if refusal := s.authorise(request.Header); refusal != nil {
				refusal.write(w)
			} else {
				handle(request).write(w)
			}
		})
	}
	for _, api := range r.apis {
		route(http.MethodPost, s.pathOf(api), func(request *http.Request) response {
			body, err := io.ReadAll(request.Body)
			if err != nil {
				return dropped
			}
			call := &Request{API: api, Header: request.Header, Body: body}
			if o.AWSSecret != "" && !signedForAWS(request, body, o.AWSSecret) {
				return r.errors.badKey.saying("")
			}
			if err := call.readAddress(request); err != nil {
				return s.refuse(err.Error())
			}
			return s.call(call)
		})
	}
	s.routeBatches(route)
	s.http = httptest.NewServer(routes)
	s.URL = s.http.URL + r.basePath
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns the requests that were not refused, in order of arrival.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refusals says what was wrong with each malformed request.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

// Totals returns the counts so far.
func (s *Server) Totals() Totals {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.totals
}

func (s *Server) authorise(header http.Header) *response {
	given, want := header.Get(s.rules.keyHeader), s.options.Key
	// Azure also takes an Entra token.
	if s.rules.keyHeader == "" || s.options.Provider == "azure" && given == "" {
		given, want = header.Get("Authorization"), "Bearer "+want
	}
	if s.options.Key != "" && given != want {
		return new(s.rules.errors.badKey.saying(given))
	}
	if s.options.Provider == "anthropic" && header.Get("Anthropic-Version") == "" {
		return new(s.refuse("anthropic-version: header is required"))
	}
	return nil
}

func (s *Server) refuse(reason string) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals = append(s.refusals, reason)
	return s.rules.errors.invalid.saying(reason)
}

func (s *Server) call(r *Request) response {
	if err := s.read(r); err != nil {
		return s.refuse(err.Error())
	}
	if len(s.options.Models) > 0 && !slices.Contains(s.options.Models, r.Model) {
		return s.rules.errors.unknownModel.saying(r.Model)
	}
	if !s.fitWindow(r) {
		return s.rules.errors.overflow.saying(fmt.Sprint(r.tokens()))
	}
	prefixes := r.prefixes(s.rules.cachesOnlyMarks)

	s.mu.Lock()
	s.totals.Requests++
	r.Number = s.totals.Requests
	u := s.cache.read(prefixes, r.Number)
	if !s.options.Forget {
		s.requests = append(s.requests, r)
	}
	s.mu.Unlock()

	a := Answer{Text: "ok"}
	if s.options.Answer != nil {
		a = s.options.Answer(r)
	}
	if a.Status != 0 {
		return response{status: a.Status, header: a.Header, body: a.Body}
	}
	if a.Mishap != NoMishap {
		return s.mishap(r, a)
	}
	// A prefix can be read only once its reply has begun, so calls sent side by side all pay for it.
	s.mu.Lock()
	s.cache.write(prefixes, r.Number)
	s.totals.Answered++
	s.totals.InputTokens += u.input
	s.totals.CachedTokens += u.read
	s.mu.Unlock()
	return s.reply(r, a, u)
}

func (s *Server) fitWindow(r *Request) bool {
	for s.options.Window > 0 && r.tokens() > s.options.Window {
		oldest := slices.IndexFunc(r.Messages, func(m Message) bool { return m.Role != "system" })
		if s.options.Provider != "ollama" {
			return false
		}
		if oldest < 0 || oldest == len(r.Messages)-1 {
			break
		}
		r.Messages = slices.Delete(r.Messages, oldest, oldest+1)
	}
	return true
}
