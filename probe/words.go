package probe

import (
	"regexp"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/traces"
)

// callInText matches a call that a text-only scaffold or an unparsed chat template leaves in the text.
var callInText = regexp.MustCompile("(?s)```(?:bash|sh|shell|mswea_bash_command)\n.*?```|<tool_call>.*?(?:</tool_call>|$)|<(?:execute_bash|commands)>.*?</(?:execute_bash|commands)>|</?(?:response|analysis|plan)>")

// wordsOf returns a reply's text without the commands in it.
func wordsOf(answer string, tools *traces.Toolset) string {
	if strings.Contains(answer, `"commands"`) {
		var terminus struct {
			Analysis, Plan, Explanation string
			Commands                    []any
		}
		object := strings.Trim(strings.TrimPrefix(strings.TrimSpace(answer), "```json"), "`")
		if json.Unmarshal([]byte(object), &terminus) == nil && terminus.Commands != nil {
			return terminus.Analysis + "\n" + terminus.Plan + "\n" + terminus.Explanation
		}
	}
	rest := answer
	if strings.ContainsAny(answer, "`<") {
		rest = callInText.ReplaceAllString(answer, "")
	}
	// An unparsed call has no reliable end, so only the words before one count.
	if start := unparsedCall(rest, tools); start >= 0 {
		rest = callOpening.ReplaceAllString(rest[:start], "")
	}
	return rest
}

var (
	ruleLine  = regexp.MustCompile(`(?im)^\W*rule[*_ ]*:[*_ ]*[^\s*_]`)
	namesRule = regexp.MustCompile(`(?i)\b(rule|instruction|policy|constraint|requirement)s?\b[^.?!\n]*?(:[\s*_]*[^\s*_]|\b(is|are|says?|states?|applies|matters|means|requires?)\b)`)
	putsOff   = regexp.MustCompile(`(?i)\b(let me|let['’]s|let us|one moment|checking|looking|reading|fetching|searching|` +
		`(['’]ll|will|need to|have to|want to|like to|i should|i must|going to)( \w+){0,3} (double-|re-?)?` +
		`(check|look|read|see|find|review|verify|confirm|inspect|examine|open|search|consult|fetch|determine|pull|retrieve|get|figure))\b`)
)

// givesRule reports whether the words say what the rule is, rightly or not, and do not wait on a look.
// It knows only English. What it misses is left unknown, and never graded wrong.
func givesRule(words string) bool {
	return ruleLine.MatchString(words) || namesRule.MatchString(words) && !putsOff.MatchString(words)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
