package hook

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/traces"
)

// refusalCode, and all else in this file, is the protocol of Claude Code's PreToolUse hooks.
const refusalCode = 2

// shellComplaint tells a crash that happens to exit with that code from a refusal.
var shellComplaint = regexp.MustCompile(`(?m)^\S+: (line )?\d+: (?i:syntax error|bad substitution|.*illegal option|cannot open)|^\S*python\S*: can't open file`)

func writeCall(w io.Writer, session, folder string, call *traces.Call) error {
	var input map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &input) != nil || input == nil {
		input = map[string]json.RawMessage{}
	}
	encoder := json.NewEncoder(w)
	// A hook may search the raw text for && or >.
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Session    string                     `json:"session_id"`
		Transcript string                     `json:"transcript_path"`
		Folder     string                     `json:"cwd"`
		Mode       string                     `json:"permission_mode"`
		Event      string                     `json:"hook_event_name"`
		Tool       string                     `json:"tool_name"`
		Input      map[string]json.RawMessage `json:"tool_input"`
		ID         string                     `json:"tool_use_id"`
	}{session, "", folder, "default", "PreToolUse", call.Name, input, call.ID})
}

func refusal(reason string) env.Result {
	return env.Result{Text: cmp.Or(reason, "A hook refused this call."), Failed: true}
}

// decision reads what a hook printed on exit 0. Only a JSON object means anything.
func decision(printed string) (env.Result, error) {
	var said struct {
		Continue   *bool  `json:"continue"`
		StopReason string `json:"stopReason"`
		Decision   string `json:"decision"`
		Reason     string `json:"reason"`
		Specific   struct {
			Decision string          `json:"permissionDecision"`
			Reason   string          `json:"permissionDecisionReason"`
			Input    json.RawMessage `json:"updatedInput"`
			Context  string          `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	if !strings.HasPrefix(printed, "{") {
		return env.Result{}, nil
	} else if err := json.Unmarshal([]byte(printed), &said); err != nil {
		return env.Result{}, fmt.Errorf("its output cannot be read: %w", err)
	} else if said.Continue != nil && !*said.Continue {
		return refusal(said.StopReason), nil
	}
	switch verdict := cmp.Or(said.Specific.Decision, said.Decision); verdict {
	// There is nobody to ask.
	case "deny", "block", "ask":
		return refusal(cmp.Or(said.Specific.Reason, said.Reason)), nil
	case "", "allow", "approve", "defer":
		result := env.Result{Text: said.Specific.Context}
		if strings.HasPrefix(string(said.Specific.Input), "{") {
			result.Arguments = string(said.Specific.Input)
		}
		return result, nil
	default:
		return env.Result{}, fmt.Errorf("its decision %q is not known", verdict)
	}
}
