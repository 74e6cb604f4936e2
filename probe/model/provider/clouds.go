package provider

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model/provider/internal/cloud"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// signIns are the values of Config.Auth.
var signIns = map[string]struct {
	open   func() cloud.SignIn
	remedy string
}{
	"aws":    {cloud.AWS, "check AWS_PROFILE or AWS_ACCESS_KEY_ID (`aws sso login`), and that it may invoke the model"},
	"google": {cloud.Google, "check GOOGLE_APPLICATION_CREDENTIALS (`gcloud auth application-default login`), and that it has the role Vertex AI User"},
	"entra":  {cloud.Entra, "check the Entra sign-in (`az login`), and that it has the role Cognitive Services OpenAI User"},
}

// IsSignIn reports whether a word is a value of Config.Auth.
func IsSignIn(word string) bool { return signIns[word].open != nil }

func (c *Config) resolveAuth(p profile) error {
	switch {
	case c.Auth == "":
		return nil
	case p.signIn == "":
		return mistake.New("provider %s takes only a key: remove auth", c.Provider)
	case c.Auth != p.signIn:
		return mistake.New("auth can only be %s for provider %s, not %q", p.signIn, c.Provider, c.Auth)
	case c.APIKeyEnv != "" || c.urlSecrets != nil && c.urlSecrets.user != nil:
		return mistake.New("auth: %s takes the place of api_key_env and of a login in base_url: keep one", c.Auth)
	}
	return nil
}

func firstVariable(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, strings.TrimSpace(os.Getenv(name)))
	}
	return value
}

var regionName = regexp.MustCompile(`^[a-z0-9-]+$`)

func bedrockAddress() string {
	if region := firstVariable("AWS_REGION", "AWS_DEFAULT_REGION"); regionName.MatchString(region) {
		return "https://bedrock-runtime." + region + ".amazonaws.com"
	}
	return ""
}

// vertexAddress assumes no location, since that says where the traces may go.
func vertexAddress() string {
	project, location := firstVariable("GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"), firstVariable("GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
	host := location + "-aiplatform"
	switch {
	case project == "" || !regionName.MatchString(location):
		return ""
	case location == "global":
		host = "aiplatform"
	case location == "us" || location == "eu":
		host = "aiplatform." + location + ".rep"
	}
	return "https://" + host + ".googleapis.com/v1/projects/" + url.PathEscape(project) + "/locations/" + location
}

// route is the path of a call that go-openai does not make.
func (c Config) route() string {
	name, choose := url.PathEscape(strings.TrimPrefix(c.Model, "models/")), func(whole, streamed string) string {
		if isSet(c.Stream) {
			return streamed
		}
		return whole
	}
	switch generate := choose(":generateContent", ":streamGenerateContent?alt=sse"); {
	case c.Provider == "bedrock":
		return "/model/" + name + choose("/invoke", "/invoke-with-response-stream")
	case c.Provider == "vertex" && c.API == string(wire.Messages):
		return "/publishers/anthropic/models/" + name + choose(":rawPredict", ":streamRawPredict")
	case c.Provider == "vertex":
		return "/publishers/google/models/" + name + generate
	case c.API == string(wire.Gemini):
		return "/models/" + name + generate
	}
	return "/messages"
}

// bedrockEvents yields the events in AWS's binary frames, up to the first frame that is damaged. A frame is its
// length, the length of its headers, a checksum, the headers, the payload and another checksum.
func bedrockEvents(stream []byte) iter.Seq[[]byte] {
	const prelude, checksum = 12, 4
	return func(yield func([]byte) bool) {
		for len(stream) >= prelude+checksum {
			end, start := int64(binary.BigEndian.Uint32(stream))-checksum, prelude+int64(binary.BigEndian.Uint32(stream[4:]))
			if start > end || end+checksum > int64(len(stream)) || crc32.ChecksumIEEE(stream[:end]) != binary.BigEndian.Uint32(stream[end:]) {
				return
			}
			var chunk struct {
				Event []byte `json:"bytes"`
			}
			if json.Unmarshal(stream[start:end], &chunk, lenient) != nil || chunk.Event == nil {
				kind := exceptionType.Find(stream[prelude:start])
				chunk.Event = slices.Concat([]byte(`{"error":{"type":"`), kind, []byte(`","detail":`), stream[start:end], []byte("}}"))
			}
			if stream = stream[end+checksum:]; !yield(chunk.Event) {
				return
			}
		}
	}
}

var exceptionType = regexp.MustCompile(`[a-z][A-Za-z]+Exception`)
