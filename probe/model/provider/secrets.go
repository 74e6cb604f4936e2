package provider

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

const redacted = "[redacted]"

// secrets are the credentials of one client.
type secrets struct {
	// spellings are the ways in which a server might echo those that no other text would hold.
	spellings [][]byte
	// words are stand-ins such as "EMPTY" or "123456". To blot one out of a reply could change what the model said.
	words []string
}

func (s *secrets) add(secret string) {
	const shortestSecret, longestWord = 6, 11
	isWord := strings.TrimFunc(secret, unicode.IsLetter) == "" || strings.TrimFunc(secret, unicode.IsDigit) == ""
	switch {
	case len(secret) < shortestSecret:
	case len(secret) <= longestWord && isWord:
		s.words = append(s.words, secret)
	default:
		quoted, _ := jsontext.AppendQuote(nil, secret) // Its only error is for bytes that it has replaced.
		for _, spelling := range slices.Compact([]string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret)}) {
			s.spellings = append(s.spellings, []byte(spelling))
		}
	}
}

// scrubMessage also removes stand-ins, since an error message is not measured.
func (s secrets) scrubMessage(message string) string {
	for _, word := range s.words {
		message = strings.ReplaceAll(message, word, redacted)
	}
	return string(s.scrub([]byte(message)))
}

// scrub returns body itself unless it holds a secret.
func (s secrets) scrub(body []byte) []byte {
	if len(s.spellings) > 0 && (bytes.Contains(body, []byte(`\u00`)) || bytes.Contains(body, []byte(`\/`))) {
		plain, err := jsontext.AppendFormat(nil, body, lenient)
		if err == nil && s.foundIn(plain) {
			body = plain
		}
	}
	if s.foundIn(body) {
		for _, secret := range s.spellings {
			body = bytes.ReplaceAll(body, secret, []byte(redacted))
		}
	}
	return body
}

func (s secrets) foundIn(body []byte) bool {
	return slices.ContainsFunc(s.spellings, func(secret []byte) bool { return bytes.Contains(body, secret) })
}
