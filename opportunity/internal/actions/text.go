package actions

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// dialect is how a scaffold reads a reply that has no tool calls.
type dialect int

const (
	// native scaffolds run tool calls alone. A fenced block is only shown to the user.
	native dialect = iota
	// terminus reads JSON or XML, and no fences.
	terminus
	// sweAgent runs the last fenced block, which may hold a command of its own editor.
	sweAgent
	// anyText is every other text-only scaffold.
	anyText
)

var toolCallingScaffolds = strings.Fields("claudecode codex toolcall geminicli cursor opencode")

// dialectOf is the dialect at the start of a trace. The first tool call makes any but terminus native.
func dialectOf(t *traces.Trace) dialect {
	scaffold := strings.ReplaceAll(separators.Replace(strings.ToLower(t.Scaffold)), " ", "")
	switch {
	case strings.Contains(scaffold, "terminus"):
		return terminus
	case len(t.Tools.List()) > 0,
		slices.ContainsFunc(toolCallingScaffolds, func(name string) bool { return strings.Contains(scaffold, name) }):
		return native
	case strings.HasPrefix(scaffold, "sweagent"):
		return sweAgent
	}
	return anyText
}

// callsInText gives commands in text the shape of the calls that a tool-calling scaffold would record.
func callsInText(text string, d dialect) []*Call {
	if calls := clineCalls(text); calls != nil && d == anyText {
		return calls
	}
	if calls, isTerminus := terminusCalls(text); isTerminus || d == terminus {
		return calls
	}
	var scripts []string
	for _, match := range taggedScript.FindAllStringSubmatch(text, -1) {
		scripts = append(scripts, strings.TrimSpace(match[1]))
	}
	if scripts == nil {
		scripts = fencedScripts(text)
	}
	if d == sweAgent && len(scripts) > 0 {
		return []*Call{sweAgentCall(scripts[len(scripts)-1])}
	}
	var calls []*Call
	for _, script := range scripts {
		calls = append(calls, shellCall("bash", "command", script))
	}
	for _, match := range taggedCode.FindAllStringSubmatch(text, -1) {
		call := &Call{Name: "execute_ipython_cell", Args: map[string]any{"code": match[1]}, raw: match[1]}
		call.doubtTool()
		calls = append(calls, call)
	}
	return calls
}

func shellCall(name, argument, script string) *Call {
	call := &Call{Name: name, Args: map[string]any{argument: script}, raw: script}
	call.readShell(argument)
	return call
}

var (
	taggedScript   = regexp.MustCompile(`(?s)<(?:execute_bash|mswea_bash_command|bash)>(.*?)</(?:execute_bash|mswea_bash_command|bash)>`)
	taggedCode     = regexp.MustCompile(`(?s)<execute_ipython>(.*?)</execute_ipython>`)
	terminusKey    = regexp.MustCompile(`"(keystrokes|task_complete|is_task_complete)"\s*:|"commands"\s*:\s*\[\s*\]`)
	objectStart    = regexp.MustCompile(`\{\s*"`)
	xmlKeystrokes  = regexp.MustCompile(`(?s)<keystrokes\b[^>]*>(.*?)</keystrokes>`)
	xmlCompletion  = regexp.MustCompile(`(?i)<task_complete>\s*true\s*</task_complete>`)
	errBrokenReply = errors.New("the reply's JSON of keystrokes is broken")
)

func terminusCalls(text string) (calls []*Call, isTerminus bool) {
	completes := xmlCompletion.MatchString(text)
	for _, match := range xmlKeystrokes.FindAllStringSubmatch(text, -1) {
		calls = append(calls, shellCall("bash_command", "keystrokes", match[1]))
	}
	if calls == nil && terminusKey.MatchString(text) {
		reply := terminusReply(text)
		if reply == nil && strings.Contains(text, "```bash") {
			return nil, false
		}
		if reply == nil {
			return []*Call{{Name: "bash_command", raw: text, brokenArgs: true, Effects: Effects{NoShell: errBrokenReply, Broken: errBrokenReply}}}, true
		}
		commands, _ := reply["commands"].([]any)
		for _, command := range commands {
			call := &Call{Name: "bash_command"}
			call.Args, _ = command.(map[string]any)
			call.readShell("keystrokes")
			calls = append(calls, call)
		}
		completes = reply["task_complete"] == true || reply["task_complete"] == "true" || reply["is_task_complete"] == true
		isTerminus = true
	}
	if completes {
		calls = append(calls, &Call{Name: "mark_task_complete", Effects: Effects{ClaimsCompletion: true}})
	}
	return calls, isTerminus || calls != nil
}

// terminusReply finds the reply's object among any prose around it.
func terminusReply(text string) map[string]any {
	const mostTries = 16
	for _, start := range objectStart.FindAllStringIndex(text, mostTries) {
		value, _ := decodeLeadingJSON(text[start[0]:])
		if reply, _ := value.(map[string]any); reply["commands"] != nil || reply["task_complete"] != nil {
			return reply
		}
	}
	return nil
}

var shellLanguages = strings.Fields("bash sh shell zsh mswea_bash_command powershell pwsh cmd")

// fencedScripts returns the blocks that are marked as shell or, if there is none, those with no mark.
func fencedScripts(text string) []string {
	var marked, unmarked []string
	for {
		_, opened, found := strings.Cut(text, "```")
		info, body, multiline := strings.Cut(opened, "\n")
		if !found || !multiline {
			break
		}
		language := strings.TrimLeft(info, "`")
		if _, after, inline := strings.Cut(language, "```"); inline {
			text = opened[len(info)-len(after):]
			continue
		}
		var script string
		script, text = untilFence(body, "```"+info[:len(info)-len(language)])
		switch language = strings.ToLower(strings.TrimSpace(language)); {
		case slices.Contains(shellLanguages, language):
			marked = append(marked, script)
		case language == "":
			unmarked = append(unmarked, script)
		}
	}
	if marked == nil {
		return unmarked
	}
	return marked
}

// untilFence passes over a fence inside a here-document, such as one in a README that the script writes.
func untilFence(body, fence string) (script, rest string) {
	const mostInnerFences = 32
	script = strings.TrimSuffix(strings.TrimSpace(body), fence)
	offset, fences := 0, 0
	for line := range strings.Lines(body) {
		if strings.TrimSpace(line) == fence {
			candidate, after := strings.TrimSpace(body[:offset]), body[offset+len(line):]
			if !strings.Contains(candidate, "<<") || !shell.Unfinished(candidate) {
				return candidate, after
			}
			if fences++; fences == 1 {
				script, rest = candidate, after
			} else if fences > mostInnerFences {
				break
			}
		}
		offset += len(line)
	}
	return script, rest
}

func sweAgentCall(script string) *Call {
	words := strings.Fields(script)
	if len(words) > 0 && (words[0] == "edit" || words[0] == "insert") {
		return &Call{Name: words[0], Args: map[string]any{"text": script}, raw: script, editsOpenFile: true}
	}
	call := shellCall("bash", "command", script)
	if len(call.Commands) > 0 && len(call.Commands[0].Args) > 0 && (words[0] == "open" || words[0] == "create") {
		if call.opens = call.Commands[0].Args[0]; words[0] == "create" {
			call.Writes = append(call.Writes, shell.Write{Path: shell.Resolve("", call.opens)})
		}
	}
	return call
}
