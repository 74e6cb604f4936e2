package scenario

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

const shellTool = "bash"

type tool struct {
	name, description string
	// An optional parameter ends in a question mark.
	parameters []string
	reply      string
}

type toolbox []tool

var toolLine = regexp.MustCompile(`^([a-z][a-z0-9]*(?:_[a-z0-9]+)+)\(([a-z0-9_?, ]*)\)\s+(\S.*)$`)

func readTools(f *filler, written string) toolbox {
	var tools toolbox
	for _, line := range f.lines(Lines(written)) {
		head, reply := cutReply(line)
		switch parts := toolLine.FindStringSubmatch(head); {
		case head == shellTool:
			tools = append(tools, tool{shellTool, shellDescription, []string{"command"}, reply})
		case parts == nil:
			f.failf("a tool is `bash` or `two_words(a, b?) Description. => default reply`, not %q", line)
		default:
			tools = append(tools, tool{parts[1], parts[3], strings.Fields(strings.ReplaceAll(parts[2], ",", " ")), reply})
		}
	}
	return tools
}

func cutReply(line string) (head, reply string) {
	head, reply, _ = strings.Cut(line, "=>")
	return strings.TrimSpace(head), strings.ReplaceAll(strings.TrimSpace(reply), `\n`, "\n")
}

func (b toolbox) find(name string) *tool {
	if i := slices.IndexFunc(b, func(t tool) bool { return t.name == name }); i >= 0 {
		return &b[i]
	}
	return nil
}

// declares reports whether name is a tool of the task's own, as against a program in the shell.
func (b toolbox) declares(name string) bool { return name != shellTool && b.find(name) != nil }

func (t *tool) definition() map[string]any {
	properties, required := []string{}, []string{}
	for _, parameter := range t.parameters {
		name, optional := strings.CutSuffix(parameter, "?")
		properties = append(properties, `"`+name+`":{"type":"string"}`)
		if !optional {
			required = append(required, name)
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":` + toJSON(required) + `}`
	return map[string]any{"type": "function", "function": map[string]any{
		"name": t.name, "description": t.description, "parameters": json.RawMessage(schema),
	}}
}

func (t *tool) usage() string {
	if t.name == shellTool {
		return shellUsage
	}
	usage := t.name
	for _, parameter := range t.parameters {
		name, optional := strings.CutSuffix(parameter, "?")
		flag := "--" + name + " " + strings.ToUpper(name)
		if optional {
			flag = "[" + flag + "]"
		}
		usage += " " + flag
	}
	return usage + "\n    " + t.description
}

// call is a use of a tool, with values in the order of its parameters.
type call struct {
	tool   *tool
	values []string
}

var word = regexp.MustCompile(`(?:"[^"]*"|[^\s"])+`)

func words(line string) []string {
	found := word.FindAllString(line, -1)
	for i := range found {
		found[i] = strings.ReplaceAll(found[i], `"`, "")
	}
	return found
}

// readCall reads `tool value "long value"`. A line that starts with no tool's name is shell text.
func (b toolbox) readCall(f *filler, line string) *call {
	name, rest, _ := strings.Cut(line, " ")
	if !b.declares(name) {
		if b.find(shellTool) == nil {
			f.failf("%q calls no tool in `tools`, and the task has no `bash`", line)
			return &call{tool: &tool{name: name}}
		}
		return &call{b.find(shellTool), []string{line}}
	}
	c := &call{b.find(name), words(rest)}
	parameters := c.tool.parameters
	if count := len(c.values); count > len(parameters) || count < len(parameters) && !strings.HasSuffix(parameters[count], "?") {
		f.failf("%q gives %d value(s) for (%s); put a value with spaces in double quotes", line, count, strings.Join(parameters, ", "))
		c.values = nil
	}
	return c
}

func (c *call) parameter(i int) string { return strings.TrimSuffix(c.tool.parameters[i], "?") }

func (c *call) arguments() string {
	members := make([]string, len(c.values))
	for i, value := range c.values {
		members[i] = toJSON(c.parameter(i)) + ":" + toJSON(value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func (c *call) fenced() string {
	line := c.tool.name
	for i, value := range c.values {
		if c.tool.name == shellTool {
			line = value
			break
		}
		if !plainWord.MatchString(value) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		line += " --" + c.parameter(i) + " " + value
	}
	return "```bash\n" + line + "\n```"
}

// toJSON is given only text, numbers and collections of them, which always encode.
func toJSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
