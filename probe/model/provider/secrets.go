package provider

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/internal/secret"
)

const redacted = secret.Mark

// secrets are the credentials of one client.
type secrets struct {
	all []string
	// spellings are the ways in which a server might echo those that no other text would hold.
	spellings [][]byte
	// words are stand-ins such as "EMPTY" or "123456". To blot one out of a reply could change what the model said.
	words []string
}

func (e *endpoint) secrets() *secrets { return e.known.Load() }

// keepSecret may be called during other calls, since a cloud's token is renewed.
func (e *endpoint) keepSecret(credential string) {
	e.learning.Lock()
	defer e.learning.Unlock()
	if s := *e.secrets(); !slices.Contains(s.all, credential) {
		s.add(credential)
		e.known.Store(&s)
		secret.Remember(credential)
	}
}

func (s *secrets) add(credential string) {
	const shortestWord = 6
	s.all = append(s.all, credential)
	spellings := secret.Spellings(credential)
	if spellings == nil && len(credential) >= shortestWord {
		s.words = append(s.words, credential)
	}
	for _, spelling := range spellings {
		s.spellings = append(s.spellings, []byte(spelling))
	}
}

// scrubMessage also removes stand-ins, since an error message is not measured.
func (s *secrets) scrubMessage(message string) string {
	for _, word := range s.words {
		message = strings.ReplaceAll(message, word, redacted)
	}
	return string(s.scrub([]byte(message)))
}

// scrub returns body itself unless it holds a secret.
func (s *secrets) scrub(body []byte) []byte {
	if len(s.spellings) > 0 && (bytes.Contains(body, []byte(`\u00`)) || bytes.Contains(body, []byte(`\/`))) {
		plain, err := jsontext.AppendFormat(nil, body, lenient)
		if err == nil && s.foundIn(plain) {
			body = plain
		}
	}
	if s.foundIn(body) {
		for _, spelling := range s.spellings {
			body = bytes.ReplaceAll(body, spelling, []byte(redacted))
		}
	}
	return body
}

func (s *secrets) foundIn(body []byte) bool {
	return slices.ContainsFunc(s.spellings, func(spelling []byte) bool { return bytes.Contains(body, spelling) })
}
