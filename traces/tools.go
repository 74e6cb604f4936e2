package traces

import (
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// ReadTools reads a JSON list of tool definitions, as OpenAI, Anthropic or MCP spell them, or an object with one under "tools".
func ReadTools(path string) (*Toolset, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	file := logfile.File{Name: path}
	list, err := loose.Decode[loose.Raw](text)
	if err != nil {
		return nil, file.Mistake(1, err)
	}
	if list.Kind() == '{' {
		list = loose.Members(list)["tools"]
	}
	tools, err := wire.ParseTools(list)
	if err != nil {
		return nil, file.Mistake(0, err)
	}
	if len(tools.List()) == 0 {
		return nil, mistake.At(path, 0, "it holds no list of tool definitions")
	}
	return tools, nil
}
