package wire

import (
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

var stopReasons = map[string]string{
	"length": trace.CutOff, "max_tokens": trace.CutOff, "max_output_tokens": trace.CutOff, "model_length": trace.CutOff, "model_context_window_exceeded": trace.CutOff,
	"content_filter": trace.Filtered, "safety": trace.Filtered, "recitation": trace.Filtered, "prohibited_content": trace.Filtered,
	"refusal": trace.Refused,
}

// Unfinished reads the reasons that a log gives for the end of a response. Harnesses have many words
// for an ordinary end, so one that is not known is taken for that, and gives "".
func Unfinished(reasons ...string) string {
	for _, reason := range reasons {
		if why := stopReasons[strings.ToLower(reason)]; why != "" {
			return why
		}
	}
	return ""
}
