package provider

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// urlSecrets are the parts of a base URL that are sent but never recorded.
type urlSecrets struct {
	user  *url.Userinfo
	query url.Values
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	vertexPath   = regexp.MustCompile(`/projects/[^/]+/locations/[^/]+$`)
	headerName   = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	secretHeader = regexp.MustCompile(`(?i)auth|cookie|secret|password|credential|(key|token)$`)
)

// resolveURL never quotes the URL in a mistake, since it may hold a password.
func (c *Config) resolveURL(p profile) error {
	spelt, source := strings.TrimSpace(c.BaseURL), "base_url"
	if c.BaseURL = ""; spelt == "" {
		spelt, source = cmp.Or(firstVariable(p.baseURLEnv), p.baseURL), cmp.Or(p.baseURLEnv, source)
	}
	if spelt == "" && p.address != nil {
		spelt = p.address()
	}
	if spelt == "" {
		return mistake.New("provider %s needs a base_url, or %s", c.Provider, p.needs)
	}
	address, err := url.Parse(spelt)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || address.Fragment != "" {
		return mistake.New("%s must be an http or https address, such as http://127.0.0.1:8000/v1", source)
	}
	path := strings.TrimRight(address.Path, "/")
	for _, route := range []string{"/chat/completions", "/responses", "/messages", ":generateContent", "/invoke"} {
		if strings.HasSuffix(path, route) {
			return mistake.New("%s must stop before %s, which is added to it", source, route)
		}
	}
	if c.Provider == "azure" && strings.Contains(path, "/deployments/") {
		return mistake.New("base_url must end in /openai/v1 for azure; give the deployment's name as the model")
	}
	if c.Provider == "vertex" && !vertexPath.MatchString(path) {
		return mistake.New("base_url must end in /projects/PROJECT/locations/LOCATION for vertex")
	}
	if c.Provider == "gemini" && c.API == string(wire.Gemini) {
		path = strings.TrimSuffix(path, "/openai")
	}
	// The makers' own clients take a base without the version.
	if c.Provider == "anthropic" && !strings.HasSuffix(path, p.basePath) || source == "GOOGLE_GEMINI_BASE_URL" && !strings.Contains(path, "/v1") {
		path += p.basePath
	}
	address.Path, address.RawPath = cmp.Or(path, p.basePath), ""

	hidden, shown := address.Query(), url.Values{}
	if version, ok := hidden["api-version"]; ok {
		shown["api-version"] = version
		delete(hidden, "api-version")
	}
	if address.User != nil || len(hidden) > 0 {
		c.urlSecrets = &urlSecrets{user: address.User, query: hidden}
	}
	password, _ := address.User.Password()
	address.User, address.RawQuery, address.ForceQuery = nil, shown.Encode(), false
	c.BaseURL = address.String()
	secret.Remember(append(secret.InAddress(c.BaseURL), password)...)
	for _, values := range hidden {
		secret.Remember(values...)
	}
	return nil
}

func (c *Config) resolveKey(p profile) error {
	if c.APIKeyEnv != "" && (!variableName.MatchString(c.APIKeyEnv) || looksLikeKey(c.APIKeyEnv)) {
		c.APIKeyEnv = ""
		return mistake.New("api_key_env must be the name of an environment variable, such as %s, without a $, and not the key itself", cmp.Or(p.keyEnv, "TOKEN"))
	}
	if c.APIKeyEnv == "" && c.Auth == "" && !p.keyOptional && c.isAmong(p.keyHosts) {
		c.chooseCredentials(p)
	}
	if c.APIKeyHeader != "" && (!headerName.MatchString(c.APIKeyHeader) || c.APIKeyEnv == "") {
		return mistake.New("api_key_header must be the name of a header, and needs api_key_env")
	}
	if c.urlSecrets != nil && c.urlSecrets.user != nil && c.APIKeyEnv != "" && cmp.Or(c.APIKeyHeader, p.keyHeader) == "" {
		return mistake.New("the login in base_url and the key in %s would both go in the Authorization header: drop one, or set api_key_header", c.APIKeyEnv)
	}
	secret.Remember(os.Getenv(c.KeyVariable()))
	return nil
}

func (c Config) isAmong(hosts string) bool {
	return hosts == "" || strings.HasPrefix(c.BaseURL, "https:") && regexp.MustCompile("^"+hosts+"$").MatchString(c.host())
}

// chooseCredentials does as the maker's own clients do.
func (c *Config) chooseCredentials(p profile) {
	const anthropicToken = "ANTHROPIC_AUTH_TOKEN"
	hasLogin := c.urlSecrets != nil && c.urlSecrets.user != nil
	switch isCloud := c.Provider == "bedrock" || c.Provider == "vertex"; {
	case p.inherited && hasLogin && p.keyHeader == "":
	case p.inherited && c.Provider == "anthropic" && firstVariable(anthropicToken) != "":
		c.APIKeyEnv, c.APIKeyHeader = anthropicToken, cmp.Or(c.APIKeyHeader, "Authorization")
	case isCloud && firstVariable(p.keyEnv) == "":
		c.Auth = p.signIn
	case !p.inherited || firstVariable(p.keyEnv) != "" || c.isAmong(c.profile().keyHosts):
		c.APIKeyEnv = p.keyEnv
	}
}

// looksLikeKey spots a key that is a valid variable name too: it has a long run of mixed letters and digits.
func looksLikeKey(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
		return len(word) >= 20 && strings.ContainsAny(word, "0123456789") && word != strings.ToUpper(word)
	})
}

func (c *Config) resolveHeaders(p profile) error {
	given := c.Headers
	c.Headers = nil
	headers := map[string]string{}
	maps.Copy(headers, p.headers)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case !headerName.MatchString(name) || strings.ContainsFunc(given[name], unicode.IsControl):
			return mistake.New("headers: %q is not a valid header", name)
		case secretHeader.MatchString(name):
			return mistake.New("headers are recorded in the run folder, so %s cannot be one: use api_key_env, with api_key_header if need be", name)
		}
		headers[strings.ToLower(name)] = given[name]
	}
	if len(headers) > 0 {
		c.Headers = headers
	}
	return nil
}
