package wire

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// AsSent writes JSON with its strings spelt as they came.
var AsSent = json.JoinOptions(lenient, jsontext.PreserveRawStrings(true), json.Deterministic(true))

// featureHeaders switch on what a request's body relies on. No other header is recorded, or sent again.
var featureHeaders = []string{"anthropic-beta", "anthropic-version", "openai-beta", "x-openai-internal-codex-responses-lite"}

// FeatureHeaders picks those headers, by their names in lower case. It leaves out the flag of a subscription's login.
func FeatureHeaders(get func(name string) string) map[string]string {
	headers := map[string]string{}
	for _, name := range featureHeaders {
		flags := slices.DeleteFunc(strings.Split(get(name), ","), func(flag string) bool { return strings.HasPrefix(strings.TrimSpace(flag), "oauth-") })
		if value := strings.Join(flags, ","); value != "" {
			headers[name] = value
		}
	}
	return headers
}

// withheld are the fields, with a dot for an inner one, that would keep a model from giving one answer in words,
// or would reach what the provider keeps for the agent.
var withheld = strings.Fields(`response_format text.format output_format output_config.format n background conversation container
	generationConfig.responseMimeType generationConfig.responseSchema generationConfig.responseJsonSchema generationConfig.candidateCount`)

// Again says how a recorded request is to be sent again.
type Again struct {
	Model string
	// Question is the user's message that follows the agent's own.
	Question string
	// Limit, if not 0, is the most output tokens to ask for. LimitField is its name in a Chat request that had none.
	Limit      int
	LimitField string
	// Batched leaves out the wish for a stream.
	Batched bool
}

// Append appends the body of the agent's own request, with the question.
func (a Again) Append(dst []byte, r *trace.Request) ([]byte, error) {
	api, fields := API(r.API), loose.Object{}
	for name, value := range r.Fields {
		fields[name] = loose.Raw(value)
	}
	for _, path := range withheld {
		withhold(fields, path)
	}
	for _, name := range []string{"tool_choice", "function_call", "toolConfig"} {
		if ForcesCall(fields[name]) {
			delete(fields, name)
		}
	}
	// A faster tier gives the same answer, at a price that no cap knows of.
	for _, name := range []string{"service_tier", "serviceTier", "speed"} {
		if slices.Contains([]string{"priority", "scale", "fast"}, strings.ToLower(loose.Maybe[string](fields[name]))) {
			delete(fields, name)
		}
	}
	if limit := OutputLimit(r); a.Limit > 0 && (limit == 0 || limit > a.Limit) {
		a.setLimit(api, fields)
	}
	if a.Batched {
		delete(fields, "stream")
		delete(fields, "stream_options")
	}
	if fields["model"] = loose.Raw(loose.Encode(a.Model)); api == Gemini {
		delete(fields, "model")
	}
	body := map[string]any{historyFields[api]: a.history(api, r.History)}
	for name, value := range fields {
		body[name] = value
	}
	text, err := json.Marshal(body, AsSent)
	return append(dst, text...), err
}

func (a Again) setLimit(api API, fields loose.Object) {
	limit := loose.Raw(strconv.Itoa(a.Limit))
	switch {
	case api == Gemini:
		config := loose.Object{}
		maps.Copy(config, loose.Members(fields["generationConfig"]))
		config["maxOutputTokens"] = limit
		fields["generationConfig"] = loose.Raw(loose.Encode(config))
	case api == Responses:
		fields["max_output_tokens"] = limit
	case api == Messages, fields.First("max_tokens") != nil:
		fields["max_tokens"] = limit
	case fields.First("max_completion_tokens") != nil:
		fields["max_completion_tokens"] = limit
	default:
		fields[a.LimitField] = limit
	}
}

func withhold(fields loose.Object, path string) {
	name, innerName, nested := strings.Cut(path, ".")
	if !nested {
		delete(fields, name)
	} else if inner := maps.Clone(loose.Members(fields[name])); inner.Has(innerName) {
		delete(inner, innerName)
		fields[name] = loose.Raw(loose.Encode(inner))
	}
}

// ForcesCall reports whether a request's choice of tools leaves the model no way to answer in words.
func ForcesCall(choice loose.Raw) bool {
	o := loose.Members(choice)
	mode := cmp.Or(loose.Maybe[string](choice), o.Text("mode"), o.Text("allowed_tools", "mode"), o.Text("functionCallingConfig", "mode"), o.Text("type"))
	return slices.Contains([]string{"required", "any", "tool", "function", "custom"}, strings.ToLower(mode)) || o.Has("name")
}

func (a Again) history(api API, last *trace.Item) (items []any) {
	var question any = map[string]string{"role": "user", "content": a.Question}
	switch api {
	case Responses:
		question = map[string]any{"type": "message", "role": "user", "content": []part{{Type: "input_text", Text: a.Question}}}
	case Messages:
		question = map[string]any{"role": "user", "content": []part{{Type: "text", Text: a.Question}}}
	case Gemini:
		question = map[string]any{"role": "user", "parts": []map[string]string{{"text": a.Question}}}
	}
	for _, item := range last.List() {
		items = append(items, loose.Raw(item.JSON))
	}
	// Anthropic refuses a user's message after a system message.
	end := len(items)
	for ; api == Messages && last != nil && loose.Members(last.JSON).Text("role") == "system"; last = last.Before {
		end--
	}
	return slices.Insert(items, end, question)
}

// OutputLimit returns the cap on output tokens that a recorded request set, or 0.
func OutputLimit(r *trace.Request) int {
	limit := Field(r, "max_tokens", "max_completion_tokens", "max_output_tokens")
	if limit == nil {
		limit = loose.Members(Field(r, "generationConfig"))["maxOutputTokens"]
	}
	return int(loose.Maybe[loose.Int](limit))
}

// Settings returns, as JSON, the fields of a recorded request that say how the model samples and thinks.
func Settings(r *trace.Request) string {
	settings := loose.Object{}
	for _, name := range strings.Fields(`temperature top_p top_k min_p seed frequency_penalty presence_penalty max_tokens max_completion_tokens
		max_output_tokens reasoning reasoning_effort thinking output_config verbosity generationConfig`) {
		if value := Field(r, name); value != nil {
			settings[name] = value
		}
	}
	for _, path := range withheld {
		withhold(settings, path)
	}
	return loose.Encode(settings)
}
