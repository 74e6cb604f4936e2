package actions

import (
	"regexp"
	"slices"
	"strings"
)

// Cline and its forks write a call as an XML element named for the tool, which holds an element for each argument.
var (
	clineEditors = strings.Fields("write_to_file replace_in_file apply_diff insert_content search_and_replace edit_file new_rule")
	// clineQuestions are answered by the user, and not by a tool.
	clineQuestions = strings.Fields("attempt_completion ask_followup_question plan_mode_respond")
	clineOthers    = strings.Fields(`execute_command read_file list_files search_files list_code_definition_names codebase_search
		browser_action web_fetch use_mcp_tool access_mcp_resource new_task switch_mode update_todo_list`)

	clineTool     = regexp.MustCompile(`<(` + strings.Join(slices.Concat(clineEditors, clineQuestions, clineOthers), "|") + `)>\s*<`)
	clineArgument = regexp.MustCompile(`<(\w+)>`)
	clinePath     = regexp.MustCompile(`<path>([^<]+)</path>`)
)

func clineCalls(text string) (calls []*Call) {
	for at := clineTool.FindStringSubmatchIndex(text); at != nil; at = clineTool.FindStringSubmatchIndex(text) {
		name := text[at[2]:at[3]]
		var body string
		body, text, _ = strings.Cut(text[at[1]-1:], "</"+name+">")
		call := &Call{Name: name, Args: clineArguments(body), raw: body}
		switch {
		case name == "execute_command":
			call.readShell("command")
		case slices.Contains(clineEditors, name):
			if path := clinePath.FindStringSubmatch(body); path != nil && call.Args["path"] == nil {
				call.Args["path"] = strings.TrimSpace(path[1])
			}
			call.readPaths("path", false)
		}
		call.ClaimsCompletion = name == "attempt_completion"
		calls = append(calls, call)
	}
	return calls
}

var xmlEntities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`)

func clineArguments(body string) map[string]any {
	args := map[string]any{}
	for at := clineArgument.FindStringSubmatchIndex(body); at != nil; at = clineArgument.FindStringSubmatchIndex(body) {
		name := body[at[2]:at[3]]
		var value string
		if value, body, _ = strings.Cut(body[at[1]:], "</"+name+">"); name == "command" {
			value = xmlEntities.Replace(value) // The scaffold undoes these before it runs a command.
		}
		args[name] = strings.TrimSpace(value)
	}
	return args
}

func awaitsUser(a *Action) bool { return slices.Contains(clineQuestions, a.Calls[len(a.Calls)-1].Name) }

// holdsFeedback reports a result to which the user has added words of their own, on approving or refusing the call.
func holdsFeedback(result string) bool {
	return strings.HasPrefix(result, "[") && strings.Contains(result, "feedback:\n<feedback>")
}
