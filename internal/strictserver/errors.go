package strictserver

import "strings"

// errorShapes are a provider's error responses. A "…" stands for the detail of the case.
type errorShapes struct {
	invalid, badKey, unknownModel, overflow, throttle, quota, server shape
}

type shape struct {
	status int
	body   string
}

func (s shape) saying(detail string) response {
	quoted := marshal(strings.ToValidUTF8(detail, ""))
	return response{status: s.status, body: strings.Replace(s.body, "…", quoted[1:len(quoted)-1], 1)}
}

func openAIError(status int, kind string, code any, message string) shape {
	return shape{status, marshal(object{"error": object{"message": message, "type": kind, "param": nil, "code": code}})}
}

func anthropicError(status int, kind, message string) shape {
	return shape{status, marshal(object{"type": "error", "error": object{"type": kind, "message": message}})}
}

func geminiError(status int, kind, message string, details ...object) shape {
	return shape{status, marshal([]object{{"error": object{"code": status, "message": message, "status": kind, "details": details}}})}
}

func numberedError(status int, kind, message string) shape {
	return shape{status, marshal(object{"error": object{"code": status, "message": message, "type": kind}})}
}

var openAIErrors = errorShapes{
	invalid:      openAIError(400, "invalid_request_error", nil, "…"),
	badKey:       openAIError(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided: …"),
	unknownModel: openAIError(404, "invalid_request_error", "model_not_found", "The model `…` does not exist."),
	overflow:     openAIError(400, "invalid_request_error", "context_length_exceeded", "The messages come to … tokens."),
	throttle:     openAIError(429, "tokens", "rate_limit_exceeded", "Rate limit reached."),
	quota:        openAIError(429, "insufficient_quota", "credit_balance_exhausted", "No credit is left."),
	server:       openAIError(500, "server_error", nil, "The server had an error."),
}

var azureErrors = errorShapes{
	invalid:      openAIErrors.invalid,
	badKey:       shape{401, `{"error":{"code":"401","message":"Access denied for the subscription key …"}}`},
	unknownModel: shape{404, `{"error":{"code":"DeploymentNotFound","message":"There is no deployment …"}}`},
	overflow:     openAIErrors.overflow,
	throttle:     shape{429, `{"error":{"code":"429","message":"Token rate limit exceeded. Ask for a quota increase."}}`},
	quota:        shape{403, `{"statusCode":403,"message":"Token quota is exceeded."}`},
	server:       openAIErrors.server,
}

var anthropicErrors = errorShapes{
	invalid:      anthropicError(400, "invalid_request_error", "…"),
	badKey:       anthropicError(401, "authentication_error", "invalid x-api-key …"),
	unknownModel: anthropicError(404, "not_found_error", "model: …"),
	overflow:     anthropicError(400, "invalid_request_error", "prompt is too long: … tokens"),
	throttle:     anthropicError(429, "rate_limit_error", "Too many input tokens a minute."),
	quota:        anthropicError(400, "invalid_request_error", "Your credit balance is too low."),
	server:       anthropicError(500, "api_error", "Internal server error"),
}

var geminiErrors = errorShapes{
	invalid:      geminiError(400, "INVALID_ARGUMENT", "…"),
	badKey:       geminiError(400, "INVALID_ARGUMENT", "The key … is refused.", object{"reason": "API_KEY_INVALID"}),
	unknownModel: geminiError(404, "NOT_FOUND", "models/… is not found"),
	overflow:     geminiError(400, "INVALID_ARGUMENT", "The input token count (…) exceeds the maximum number of tokens allowed."),
	throttle: geminiError(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details.",
		object{"violations": []object{{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}}}),
	quota: geminiError(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details.",
		object{"violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}}}, object{"retryDelay": "30s"}),
	server: geminiError(500, "INTERNAL", "An internal error has occurred."),
}

var bedrockErrors = errorShapes{
	invalid:      shape{400, `{"message":"…"}`},
	badKey:       shape{403, `{"Message":"The security token included in the request is invalid. …"}`},
	unknownModel: shape{400, `{"message":"The provided model identifier is invalid: …"}`},
	overflow:     shape{400, `{"message":"Input is too long for requested model: … tokens."}`},
	throttle:     shape{429, `{"message":"Too many requests, please wait before trying again."}`},
	quota:        shape{429, `{"message":"Too many tokens per day, please wait before trying again."}`},
	server:       shape{503, `{"message":"Bedrock is unable to process your request."}`},
}

var vertexErrors = errorShapes{
	invalid:      geminiErrors.invalid,
	badKey:       geminiError(401, "UNAUTHENTICATED", "Request had invalid authentication credentials: …"),
	unknownModel: geminiError(404, "NOT_FOUND", "Publisher Model `…` was not found or your project does not have access to it."),
	overflow:     geminiErrors.overflow,
	throttle:     geminiError(429, "RESOURCE_EXHAUSTED", "Resource exhausted. Please try again later."),
	quota:        geminiError(403, "PERMISSION_DENIED", "This API method requires billing to be enabled.", object{"reason": "BILLING_DISABLED"}),
	server:       geminiErrors.server,
}

var openRouterErrors = errorShapes{
	invalid:      numberedError(400, "", "…"),
	badKey:       numberedError(401, "", "No user has the key …"),
	unknownModel: numberedError(400, "", "… is not a valid model ID"),
	overflow:     numberedError(400, "", "This endpoint's maximum context length is below … tokens."),
	throttle:     numberedError(429, "", "Provider returned error"),
	quota:        numberedError(402, "", "This request requires more credits."),
	server:       numberedError(502, "", "Provider returned error"),
}

// A server of one's own has no bill, so its quota error is that of a gateway in front of it.
var (
	vllmErrors = errorShapes{
		invalid:      numberedError(400, "BadRequestError", "…"),
		badKey:       shape{401, `{"error":"Unauthorized"}`},
		unknownModel: numberedError(404, "NotFoundError", "The model `…` does not exist."),
		overflow:     shape{400, `{"object":"error","message":"This model's maximum context length is below … tokens.","code":400}`},
		throttle:     shape{429, "Too Many Requests"},
		quota:        openAIErrors.quota,
		server:       shape{500, "Internal Server Error"},
	}
	ollamaErrors = errorShapes{
		invalid:      openAIErrors.invalid,
		badKey:       shape{401, `{"error":"unauthorized"}`},
		unknownModel: openAIError(404, "not_found_error", nil, "model '…' not found"),
		throttle:     openAIError(503, "api_error", nil, "server busy, please try again"),
		quota:        openAIErrors.quota,
		server:       openAIError(500, "api_error", nil, "the model runner has stopped"),
	}
	llamaErrors = errorShapes{
		invalid:      numberedError(400, "invalid_request_error", "…"),
		badKey:       numberedError(401, "authentication_error", "Invalid API Key"),
		unknownModel: numberedError(400, "invalid_request_error", "model '…' not found"),
		overflow:     numberedError(400, "exceed_context_size_error", "The request has … tokens."),
		throttle:     vllmErrors.throttle,
		quota:        openAIErrors.quota,
		server:       numberedError(503, "unavailable_error", "Loading model"),
	}
)
