package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// The credentials belong to the process, as its environment and its terminal do.
var (
	known  atomic.Pointer[[]string]
	adding sync.Mutex
)

// A command that has no suite still knows the providers' usual variables.
func init() {
	known.Store(&[]string{})
	Remember(InEnvironment(os.Environ())...)
}

var (
	providersKey   = regexp.MustCompile(`(?:_API_KEY|AUTH_TOKEN)$`)
	credentialName = regexp.MustCompile(`(?i)(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASSWORD|PAT)(?:_|$)`)
)

// InEnvironment returns the credentials that an agent shows by running env. Under a name that is less sure, as TOKEN_URL
// and KEY_TYPE are, the value must be long and no path or address.
func InEnvironment(variables []string) (credentials []string) {
	const shortest = 16
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		isPlace := filepath.IsAbs(value) || strings.Contains(value, "://") || strings.HasPrefix(value, "~") || strings.HasPrefix(value, ".")
		if providersKey.MatchString(name) || credentialName.MatchString(name) && len(value) >= shortest && !isPlace {
			credentials = append(credentials, value)
		}
	}
	return credentials
}

func spellings() []string { return *known.Load() }

// Remember has credentials masked from now on, whatever their shape.
func Remember(credentials ...string) {
	adding.Lock()
	defer adding.Unlock()
	all := slices.Clone(spellings())
	for _, credential := range credentials {
		all = append(all, Spellings(strings.TrimSpace(credential))...)
	}
	slices.Sort(all)
	known.Store(new(slices.Compact(all)))
}

// Spellings are the ways in which text might hold a credential. A stand-in such as "EMPTY" or "123456" has none,
// since other text holds it too.
func Spellings(credential string) []string {
	const shortest, longestWord = 6, 11
	isWord := strings.TrimFunc(credential, unicode.IsLetter) == "" || strings.TrimFunc(credential, unicode.IsDigit) == ""
	if len(credential) < shortest || len(credential) <= longestWord && isWord {
		return nil
	}
	quoted, _ := jsontext.AppendQuote(nil, credential) // Its only error is for bytes that it has replaced.
	return slices.Compact([]string{credential, string(quoted[1 : len(quoted)-1]), url.QueryEscape(credential)})
}

var (
	// namePart is a piece of a name such as Meta-Llama-3.1-8B-Instruct or gpt-4o-20241120.
	namePart = regexp.MustCompile(`^(?:.{0,4}|[A-Z]?[a-z]{3,15}(?:[A-Z][a-z]{3,15})?(?:[0-9]{1,2}|[0-9](?:alpha|beta)[0-9]?)?|[0-9]{1,8}[A-Za-z]?|[0-9]x[0-9]+[Bb])$`)
	keyPart  = regexp.MustCompile(`(?i)^(?:sk|tok|(?:api)?key|token|secret)$`)
)

// InAddress returns the segments of a URL's path that may be credentials, as the URL spells them: all long ones that are not names.
func InAddress(address string) (tokens []string) {
	const shortest = 12
	_, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "?")
	for _, segment := range strings.Split(rest, "/")[1:] {
		parts := strings.FieldsFunc(segment, func(r rune) bool { return strings.ContainsRune("-_.:=", r) })
		if len(segment) >= shortest && !strings.Contains(segment, "redacted") &&
			slices.ContainsFunc(parts, func(part string) bool { return !namePart.MatchString(part) || keyPart.MatchString(part) }) {
			tokens = append(tokens, segment)
		}
	}
	return tokens
}

// MaskAddress is Mask for an address that ruleprobe calls, whose path may hold a token of any shape.
func MaskAddress(address string) string {
	for _, token := range InAddress(address) {
		address = strings.ReplaceAll(address, "/"+token, "/"+Mark)
	}
	return Mask(address)
}
