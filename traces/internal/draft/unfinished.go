package draft

import "strings"

// The values of Message.Unfinished.
const (
	CutOff   = "cut_off"
	Filtered = "filtered"
	Refused  = "refused"
	// Unreadable means that the response has a part that may be a call, and cannot be read.
	Unreadable = "unreadable"
)

var stopReasons = map[string]string{
	"length": CutOff, "max_tokens": CutOff, "max_output_tokens": CutOff, "model_length": CutOff, "model_context_window_exceeded": CutOff,
	"content_filter": Filtered, "safety": Filtered, "recitation": Filtered, "prohibited_content": Filtered,
	"refusal": Refused,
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
