package strictserver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	gpt            = regexp.MustCompile(`^gpt-\d`)
	responsesOnly  = regexp.MustCompile(`^gpt-(5\.6|6)`)
	withoutSamples = regexp.MustCompile(`claude-(opus-4-[78]|\w+-5)`)
)

// checkHabits applies the rules that depend on the model. It also refuses what a provider would take, and then
// quietly do harm with.
func (s *Server) checkHabits(r *Request) error {
	provider, says := s.options.Provider, func(name, value string) bool { return string(r.Fields[name]) == value }
	switch {
	case r.API == "chat" && responsesOnly.MatchString(r.Model) && len(r.Tools) > 0 && !says("reasoning_effort", `"none"`):
		return fmt.Errorf("function tools with reasoning_effort are not supported for %s in /v1/chat/completions. To use function tools, use /v1/responses", r.Model)
	case r.API != "messages" && r.Fields["store"] == nil && (provider == "azure" || provider == "openai" && gpt.MatchString(r.Model)):
		return errors.New("without store: false, the request would be kept")
	case provider == "openrouter" && !strings.Contains(string(r.Fields["plugins"]), `{"enabled":false,"id":"context-compression"}`):
		return errors.New("the middle of the prompt could be cut")
	case r.API != "messages":
		return nil
	case withoutSamples.MatchString(r.Model) && r.refuseFields("temperature", "top_p", "top_k") != nil:
		return errors.New("`temperature` is deprecated for this model")
	case strings.Contains(string(r.Fields["thinking"]), `"enabled"`) && !r.turnOpensWithThinking():
		return errors.New("thinking would be turned off, since the turn in progress has no thinking block")
	}
	return nil
}

func (r *Request) turnOpensWithThinking() bool {
	thinks := true
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			break
		} else if m.Role == "assistant" {
			thinks = len(m.Reasoning) > 0
		}
	}
	return thinks
}

// checkSchema is for Anthropic's and OpenAI's own models.
func checkSchema(tool string, schema jsontext.Value) error {
	var fields map[string]jsontext.Value
	if json.Unmarshal(schema, &fields) == nil && (fields["anyOf"] != nil || fields["oneOf"] != nil || fields["allOf"] != nil) {
		return fmt.Errorf("tools.%s: the schema does not support oneOf, allOf, or anyOf at the top level", tool)
	}
	return nil
}
