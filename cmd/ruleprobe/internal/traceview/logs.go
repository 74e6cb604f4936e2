package traceview

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/ruleprobe/ruleprobe/traces"
)

// usualPlace is where an agent keeps its logs: a glob within a folder. A variable may stand for the folder, which otherwise lies in the home folder.
type usualPlace struct{ agent, variable, folder, glob, names, export string }

var usualPlaces = []usualPlace{
	{agent: "Claude Code", variable: "CLAUDE_CONFIG_DIR", folder: ".claude", glob: "projects", names: "*.jsonl"},
	{agent: "Codex", variable: "CODEX_HOME", folder: ".codex", glob: "sessions", names: "*.jsonl*"},
	{agent: "Copilot CLI", variable: "COPILOT_HOME", folder: ".copilot", glob: "session-state/**/*.jsonl", names: "*"},
	{agent: "Cursor", folder: ".cursor", glob: "projects/*/agent-transcripts/**/*.jsonl", names: "*"},
	{agent: "Droid", folder: ".factory", glob: "sessions", names: "*.jsonl"},
	{agent: "Gemini CLI", variable: "GEMINI_CLI_HOME", glob: ".gemini/tmp/*/chats", names: "*.json*"},
	{agent: "OpenCode", variable: "XDG_DATA_HOME", folder: ".local/share", glob: "opencode/opencode*.db", names: "*", export: exportOpenCode},
	{agent: "OpenCode", variable: "XDG_DATA_HOME", folder: ".local/share", glob: "opencode/storage/session", names: "*.json", export: exportOpenCode},
	{agent: "Pi", variable: "PI_CODING_AGENT_DIR", folder: ".pi/agent", glob: "sessions", names: "*.jsonl"},
}

const exportOpenCode = "opencode export SESSION > session.json"

// AgentLogs is the logs that one agent has left in its usual place.
type AgentLogs struct {
	Agent string `json:"agent"`
	// Path is a folder or a glob.
	Path   string `json:"path"`
	Files  int    `json:"files"`
	Newest string `json:"newest"`
	// Export is the command that makes traces of logs that cannot be read where they lie.
	Export string `json:"export,omitempty"`
}

// Found is the logs on this machine.
type Found struct {
	Logs []AgentLogs `json:"logs"`
}

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// FindLogs counts the files in the agents' usual places, and reads no trace.
func FindLogs(home string) Found {
	found := Found{Logs: []AgentLogs{}}
	for _, place := range usualPlaces {
		folder := cmp.Or(os.Getenv(place.variable), filepath.Join(home, place.folder))
		if strings.Contains(place.glob, "*") {
			folder = globEscaper.Replace(folder)
		}
		logs := AgentLogs{Agent: place.agent, Path: filepath.Join(folder, place.glob), Export: place.export}
		paths, _ := traces.Files(logs.Path) // Most agents are not installed.
		for _, path := range paths {
			info, err := os.Stat(path)
			if named, _ := filepath.Match(place.names, filepath.Base(path)); err != nil || !named {
				continue
			}
			logs.Files, logs.Newest = logs.Files+1, max(logs.Newest, info.ModTime().Format(time.DateOnly))
		}
		if logs.Files > 0 {
			found.Logs = append(found.Logs, logs)
		}
	}
	return found
}

// WriteText lists the logs, and says how to read them.
func (f Found) WriteText(w io.Writer) error {
	if len(f.Logs) == 0 {
		_, err := fmt.Fprintln(w, "No agent has left logs in its usual folder. Name a file, a folder or a glob: ruleprobe traces PATH")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row(table, "AGENT", "FILES", "NEWEST", "PATH")
	export := ""
	for _, logs := range f.Logs {
		row(table, logs.Agent, logs.Files, logs.Newest, logs.Path)
		if logs.Export != "" {
			export = fmt.Sprintf("%s's sessions must be exported first: %s\n", logs.Agent, logs.Export)
		}
	}
	fmt.Fprintf(table, "\nTo read them: ruleprobe traces 'PATH'\n%s", export)
	return table.Flush()
}
