package answer

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

// What providers say, in an error's message or codes. The status alone misleads: a lack of money comes
// as 400, 402, 403 or 429, and a bad key as 400 or 401.
var (
	saysOverflow = anyOf("context_length_exceeded", "exceed_context_size", "request_too_large", "string_above_max_length",
		"maximum context length", "exceeds? (the )?(available |model's )?context (window|size|length|limit)",
		"input tokens exceed the configured limit", "(prompt|input) is too long",
		"exceeds the maximum number of tokens", "longer than the maximum model length", "(greater|longer|larger) than the (model's )?context (length|window|size)",
		"exceed(s|ed) (the )?max(imum)? context", "context (size|length|window) (has been |was )?exceeded")
	saysFiltered = anyOf("content_filter", "policy_?violation", "prohibited_content",
		"(was|been) flagged", "content filtering policy", "(bio|cyber)_policy")
	// saysBlocked is a gateway's guardrail, which stops one prompt.
	saysBlocked = anyOf("guardrail", "prompt injection", "moderation", `^(request|prompt|content|input|message) (was )?blocked( by content filter)?:`, "content filter")
	saysBarred  = anyOf("allow-?list", "not (allowed|permitted|available)", "no endpoints", `\b(ip|region|country|budget)\b`)
	// saysBadJSON is the bare error that some of Ollama's parsers pass on for the model's call.
	saysBadJSON = anyOf(`^(failed to parse JSON|invalid character '|unexpected end of JSON input|json: cannot unmarshal).* api_error$`)
	// saysUnparsed is a server that could not read the model's own call. The model's words may follow, and can say anything.
	saysUnparsed = anyOf("failed to parse input at pos", `does not match the expected \S+ format`, "tool_use_failed", "^failed to call a function", "output_parse_failed",
		"(error|failed) (parsing|to parse) (the )?(tool|function)[ _]?call", "(tool[ _]call|function[ _]call) (parsing|parse) (failed|error)",
		"malformed_function_call", "model produced invalid (sequence|content)", "^xml syntax error on line",
		"invalid tool call arguments for", "unexpected tokens remaining in message header")
	saysQuota = anyOf("insufficient_quota", "credit_balance_exhausted", "(spend|usage)_limit_(exceeded|reached)", "billing_(error|disabled|hard_limit|not_active)",
		"credit balance is too low", "insufficient (credits|balance)", "reached your specified .*usage limits",
		"key limit exceeded", "spend(ing)? (cap|limit)", "(credits?|balance|funds) (are|is|have been|has been) (depleted|exhausted)",
		"budget (limit |has been )?(exceeded|reached)", "billing (account )?(is |has been )?(disabled|not enabled|suspended|closed)",
		"organization_on_hold", "organization has been disabled")
	saysDaily  = anyOf("per[-_ ]?day")
	saysBadKey = anyOf("invalid_api_key", "api_key_invalid", "authentication_error", "api key (not valid|expired)",
		"(incorrect|invalid) (api key|x-api-key)", "account_deactivated")
	saysUnknownModel = anyOf("model_not_found", "deploymentnotfound", "not a valid model", "invalid model",
		`model \S+ (does not exist|not found)`, "model identifier is invalid", "on-demand throughput isn.t supported")
	saysThrottled = anyOf("rate.?limit", "slow_down", "overloaded", "resource_exhausted", "too many requests", "server busy", "throttlingexception")
	// saysAboveLimit is one request larger than a whole minute's allowance, which waiting cannot cure.
	saysAboveLimit = anyOf("request too large for")
	saysInvalid    = anyOf("invalid_request_error", "invalid_prompt", "validationexception", "data_residency_mismatch", `image_|_image\b`)
	saysWait       = regexp.MustCompile(`(?i)(?:try again|retry) in ((?:[0-9.]+(?:ms|s|m|h))+)`)
)

func anyOf(patterns ...string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + strings.Join(patterns, "|")) })
	return func(words string) bool { return compiled().MatchString(words) }
}

// Classify reads an error response. One that settles the call, such as an overflow, is a reply.
func Classify(status int, header http.Header, body []byte) (model.Reply, error) {
	c := readComplaint(body)
	message := excerpt(cmp.Or(c.message, string(body)))
	if len(c.codes) > 0 {
		message += " (" + excerpt(strings.Join(c.codes, ", ")) + ")"
	}
	message = fmt.Sprintf("HTTP %d: %s", status, message)
	began := status/100 == 2
	if began && c.status != 0 {
		status = c.status
	}
	words := c.message + " " + strings.Join(c.codes, " ")
	if c.message == "" && status/100 == 4 && !strings.HasPrefix(strings.TrimSpace(string(body)), "<") {
		words += excerpt(string(body))
	}

	settled := model.Reply{Detail: message}
	switch {
	case status == http.StatusTooManyRequests:
	case saysUnparsed(words), status/100 != 4 && saysBadJSON(words):
		settled.Stop = model.Malformed
	case saysOverflow(words):
		settled.Stop = model.Overflow
	case saysFiltered(words) && status < http.StatusInternalServerError, blocksOnePrompt(status, words, c):
		settled.Stop = model.Filtered
	}
	if settled.Stop != model.Finished {
		if jsontext.Value(body).IsValid(lenient) {
			settled.Raw = body
		}
		return settled, nil
	}
	fault := &model.Fault{Message: message, RetryAfter: retryAfter(header, c)}
	fault.Kind = faultKind(status, header, words, fault.RetryAfter)
	fault.MayBeBilled = fault.Kind == model.Passing && (began || slices.Contains(lostOnTheWay, status))
	switch {
	case status/100 == 3:
		fault.Message = fmt.Sprintf("HTTP %d: the server redirects, and only the configured address is contacted: correct base_url", status)
	case strings.Contains(words, "bound to a different conversation"), strings.Contains(words, "invalid_encrypted_content"):
		fault.Message += "; set `reasoning: strip` for this model"
	}
	return model.Reply{}, fault
}

// blocksOnePrompt tells a guardrail that read the prompt from one that bars the key, the model or further spending.
func blocksOnePrompt(status int, words string, c complaint) bool {
	return (status == http.StatusForbidden || status == http.StatusBadRequest) && (c.namesContent || saysBlocked(words)) &&
		!saysQuota(words) && !saysBadKey(words) && !saysBarred(words)
}

// lostOnTheWay are the statuses of a gateway that gave up on a model which may have gone on. The last two are Cloudflare's.
var lostOnTheWay = []int{http.StatusRequestTimeout, http.StatusBadGateway, http.StatusGatewayTimeout, 520, 524}

// longestWait is the longest pause that still counts as throttling when a daily quota is named.
const longestWait = 5 * time.Minute

func faultKind(status int, header http.Header, words string, wait time.Duration) model.FaultKind {
	switch {
	case status == http.StatusPaymentRequired && wait > 0:
		return model.Throttled // OpenRouter's budget for calls in flight.
	case strings.Contains(words, "rate_limit_exceeded") && wait > 0 && wait <= longestWait:
		return model.Throttled // OpenAI's daily limits refill by the second.
	case status == http.StatusPaymentRequired, saysQuota(words), status == http.StatusTooManyRequests && saysDaily(words),
		status == http.StatusForbidden && strings.Contains(strings.ToLower(words), "quota"):
		return model.QuotaExhausted
	case saysUnknownModel(words):
		return model.UnknownModel
	case status == http.StatusUnauthorized, status == http.StatusForbidden, saysBadKey(words):
		return model.KeyRefused
	case status == http.StatusNotFound:
		return model.UnknownModel
	case saysAboveLimit(words), header.Get("X-Should-Retry") == "false":
		return model.Rejected
	case status == http.StatusTooManyRequests, status/100 != 4 && saysThrottled(words):
		return model.Throttled
	case status/100 == 2 && saysInvalid(words):
		return model.Rejected
	case status/100 == 2, status/100 == 5, status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusFailedDependency,
		header.Get("X-Should-Retry") == "true":
		return model.Passing
	}
	return model.Rejected
}

func retryAfter(header http.Header, c complaint) time.Duration {
	waits := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s", c.retryDelay}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		// The server's own clock is the one to trust.
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		waits[1] = date.Sub(now).String()
	}
	if said := saysWait.FindStringSubmatch(c.message); said != nil {
		waits = append(waits, said[1])
	}
	for _, spelt := range waits {
		if wait, err := time.ParseDuration(spelt); err == nil && wait > 0 {
			return wait
		}
	}
	return 0
}

// complaint is what an error body says, whichever of the many shapes it has.
type complaint struct {
	// stated is whether the body has an `error`.
	stated  bool
	message string
	codes   []string
	// status is an HTTP status given as the error's code.
	status     int
	retryDelay string
	// namesContent is whether the error points to what it found in the prompt.
	namesContent bool
}

func readComplaint(body []byte) (c complaint) {
	var document any
	if json.Unmarshal(body, &document, lenient) != nil {
		return c
	}
	if list, ok := document.([]any); ok && len(list) > 0 {
		document = list[0]
	}
	fields, _ := document.(map[string]any)
	if choices, ok := fields["choices"].([]any); ok {
		for i := 0; i < len(choices) && fields["error"] == nil; i++ {
			fields, _ = choices[i].(map[string]any)
		}
	}
	if c.stated = fields["error"] != nil; c.stated {
		c.read("error", fields["error"])
	} else {
		c.read("", document)
	}
	return c
}

// read takes only the fields that describe the error: others may quote the prompt, which can say anything.
func (c *complaint) read(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		c.namesContent = c.namesContent || key == "metadata" && (value["patterns"] != nil || value["flagged_input"] != nil)
		for _, key := range []string{"message", "Message", "detail", "msg", "error", "type", "code", "status", "error_code", "error_type",
			"reason", "quotaId", "retryDelay", "details", "violations", "innererror", "metadata", "raw"} {
			c.read(key, value[key])
		}
	case []any:
		for _, element := range value {
			c.read(key, element)
		}
	case float64:
		if key == "code" && value >= 400 && value < 600 {
			c.status = int(value)
		}
	case string:
		switch key {
		case "", "message", "Message", "detail", "msg", "error", "raw":
			c.message = strings.TrimSpace(c.message + " " + value)
		case "retryDelay":
			c.retryDelay = value
		default:
			if number, err := strconv.Atoi(value); err == nil {
				c.read(key, float64(number))
			} else if value != "" && !slices.Contains(c.codes, value) {
				c.codes = append(c.codes, value)
			}
		}
	}
}
