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

// secrets are the credentials of one client, in each spelling in which a server might echo them.
type secrets [][]byte

// add ignores a stand-in such as "EMPTY" or "ollama": to blot out a common word would change what the model said.
func (s *secrets) add(secret string) {
	isWord := len(secret) < 12 && strings.TrimFunc(secret, unicode.IsLetter) == ""
	if isWord || len(secret) < 6 {
		return
	}
	quoted, _ := jsontext.AppendQuote(nil, secret) // Its only error is for bytes that it has replaced.
	for _, spelling := range slices.Compact([]string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret)}) {
		*s = append(*s, []byte(spelling))
	}
}

// scrub returns body itself unless it holds a secret.
func (s secrets) scrub(body []byte) []byte {
	if len(s) > 0 && (bytes.Contains(body, []byte(`\u00`)) || bytes.Contains(body, []byte(`\/`))) {
		plain, err := jsontext.AppendFormat(nil, body, lenient)
		if err == nil && s.foundIn(plain) {
			body = plain
		}
	}
	if s.foundIn(body) {
		for _, secret := range s {
			body = bytes.ReplaceAll(body, secret, []byte(redacted))
		}
	}
	return body
}

func (s secrets) foundIn(body []byte) bool {
	return slices.ContainsFunc(s, func(secret []byte) bool { return bytes.Contains(body, secret) })
}
