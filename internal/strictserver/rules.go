package strictserver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// rules are one provider's demands and habits.
type rules struct {
	basePath string
	apis     []string
	// keyHeader is empty for a bearer token.
	keyHeader string
	errors    errorShapes
	// mark is the name of the provider's cache mark.
	mark            string
	cachesOnlyMarks bool
	// reasoningField is where Chat replies carry reasoning, and where requests may.
	reasoningField string
	// refusedFields are refused or, worse, ignored.
	refusedFields []string

	developerRole, objectArguments, uniqueIDs, orderedResults bool
	thoughtSignatures, reasoningDetails, prefills             bool
	// oneSystem refuses a system message in any place but the first. Gemini silently loses all but the last.
	oneSystem bool
	// version is the anthropic_version that a cloud wants in the body.
	version string
}

var (
	chatOnly      = []string{"chat"}
	bothAPIs      = []string{"chat", "responses"}
	notAnthropics = []string{"max_completion_tokens", "max_output_tokens", "seed", "stream_options", "prompt_cache_key", "store", "reasoning_effort"}
)

var providers = map[string]rules{
	"openai": {basePath: "/v1", apis: bothAPIs, errors: openAIErrors, mark: "prompt_cache_breakpoint", developerRole: true},
	"azure": {basePath: "/openai/v1", apis: bothAPIs, keyHeader: "Api-Key", errors: azureErrors, mark: "prompt_cache_breakpoint",
		developerRole: true, refusedFields: []string{"max_tokens"}},
	"anthropic": {basePath: "/v1", apis: []string{"messages"}, keyHeader: "X-Api-Key", errors: anthropicErrors, cachesOnlyMarks: true,
		objectArguments: true, uniqueIDs: true, prefills: true,
		refusedFields: append([]string{"anthropic_version"}, notAnthropics...)},
	"bedrock": {apis: []string{"messages"}, errors: bedrockErrors, cachesOnlyMarks: true, version: "bedrock-2023-05-31",
		objectArguments: true, uniqueIDs: true, prefills: true, refusedFields: append([]string{"model", "stream"}, notAnthropics...)},
	"vertex": {basePath: "/v1/projects/p/locations/global", apis: []string{"messages", "gemini"}, errors: vertexErrors, cachesOnlyMarks: true,
		version: "vertex-2023-10-16", objectArguments: true, uniqueIDs: true, prefills: true, refusedFields: append([]string{"model"}, notAnthropics...)},
	"gemini": {basePath: "/v1beta/openai", apis: []string{"chat", "gemini"}, errors: geminiErrors, oneSystem: true, objectArguments: true, orderedResults: true,
		thoughtSignatures: true, refusedFields: []string{"prompt_cache_key", "store"}},
	"openrouter": {basePath: "/api/v1", apis: chatOnly, errors: openRouterErrors, mark: "cache_control", reasoningField: "reasoning",
		reasoningDetails: true, objectArguments: true, uniqueIDs: true},
	"vllm": {basePath: "/v1", apis: chatOnly, errors: vllmErrors, oneSystem: true, reasoningField: "reasoning", objectArguments: true},
	"ollama": {basePath: "/v1", apis: chatOnly, errors: ollamaErrors, oneSystem: true, reasoningField: "reasoning", objectArguments: true,
		refusedFields: []string{"max_completion_tokens"}},
	"llama-server": {basePath: "/v1", apis: chatOnly, errors: llamaErrors, oneSystem: true, reasoningField: "reasoning_content", objectArguments: true, prefills: true},
}

var (
	validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	validID   = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,40}$`)
	mistralID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
)

const maxMarks = 4

// check applies the rules that do not depend on the format.
func (rs rules) check(r *Request) error {
	if err := r.refuseFields(append([]string{"n"}, rs.refusedFields...)...); err != nil {
		return err
	}
	if len(r.Messages) == 0 {
		return errors.New("there are no messages")
	}
	if r.Fields["tools"] != nil && len(r.Tools) == 0 {
		return errors.New("tools cannot be empty")
	}
	for i, name := range r.Tools {
		if !validName.MatchString(name) || slices.Contains(r.Tools[:i], name) {
			return fmt.Errorf("the tool name %q is not valid, or not unique", name)
		}
	}
	if rs.prefills && r.Last().Role == "assistant" {
		return errors.New("the conversation must end with a user message")
	}
	marks := 0
	for i, m := range r.Messages {
		marks += m.Marks
		if i > 0 && m.Role == "system" && (rs.oneSystem || r.API != "messages" && strings.Contains(r.Model, "Qwen")) {
			return errors.New("the system message must be at the beginning")
		}
		if !oneOf(m.Role, "system", "user", "assistant", "tool") && (m.Role != "developer" || !rs.developerRole) {
			return fmt.Errorf("unknown role %q", m.Role)
		}
		if len(m.Images) > 0 && m.Role != "user" && (m.Role != "tool" || r.API == "chat") {
			return fmt.Errorf("a %s message cannot hold an image", m.Role)
		}
	}
	if marks > maxMarks {
		return fmt.Errorf("%d cache marks, but at most %d are allowed", marks, maxMarks)
	}
	return rs.checkCalls(r)
}

func (rs rules) checkCalls(r *Request) error {
	idPattern := validID
	if strings.Contains(strings.ToLower(r.Model), "mistral") {
		idPattern = mistralID
	}
	var waiting []string
	used := map[string]bool{}
	for _, m := range r.Messages {
		if m.Role == "tool" {
			i := slices.Index(waiting, m.CallID)
			if i < 0 || i > 0 && rs.orderedResults {
				return fmt.Errorf("the result of %q does not follow its call", m.CallID)
			}
			waiting = slices.Delete(waiting, i, i+1)
		} else if len(waiting) > 0 {
			break
		}
		for _, call := range m.Calls {
			arguments := jsontext.Value(call.Arguments)
			switch {
			case !idPattern.MatchString(call.ID), slices.Contains(waiting, call.ID), used[call.ID] && (rs.uniqueIDs || r.API == "responses"):
				return fmt.Errorf("the call id %q is not valid, or not unique", call.ID)
			case !validName.MatchString(call.Name):
				return fmt.Errorf("the called name %q is not valid", call.Name)
			case call.Arguments == "", rs.objectArguments && (arguments.Kind() != '{' || !arguments.IsValid()):
				return fmt.Errorf("the arguments of %q are not a JSON object", call.ID)
			}
			waiting, used[call.ID] = append(waiting, call.ID), true
		}
	}
	if len(waiting) > 0 {
		return fmt.Errorf("the call %q is not followed by its result", waiting[0])
	}
	return nil
}
