package padding

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces"
)

// scaffold is how an agent without tools writes a command, and how its harness returns the output.
// Only these marks are taken from the trace.
type scaffold struct {
	thought, before, after string
	form                   form
	heading                string
}

type form int

const (
	plain form = iota
	keystrokesInJSON
	keystrokesInXML
)

var (
	// markedCommand finds a command in a fence, in tags, or on a labelled line.
	markedCommand = regexp.MustCompile("(?m)(```(?:\\w*bash\\w*|sh|shell|console)\\s*?\\n)" +
		"|(<(execute_bash|execute|bash|shell|command|cmd|run)>\\n?)|^((?:RUN|Run|COMMAND|Command|ACTION|Action): )")
	outputHeading = regexp.MustCompile(`(?i)^(<returncode>|<(?:output|observation|result)>|exit(?: code|_code)?:? -?\d+|` +
		`(?:new terminal output|observation|output|result):\s?)`)
	bareFence = regexp.MustCompile("(?m)^```\\n[^`\\n]+\\n```$")
	number    = regexp.MustCompile(`-?\d+`)
)

// scaffoldOf reads the first command of the agent's. A fence in a chat is an illustration and not a
// command, unless the instructions ask for that form or output comes back.
func scaffoldOf(messages []*traces.Message) scaffold {
	var asked scaffold
	for i, m := range messages {
		if m.Role != traces.Assistant {
			if asked == (scaffold{}) && (i == 0 || messages[i-1].Role == traces.System) && strings.Contains(strings.ToLower(m.Text), "command") {
				if asked = marksIn(m.Text); asked == (scaffold{}) && m.Role == traces.System && bareFence.MatchString(m.Text) {
					asked = scaffold{before: "```\n", after: "\n```"}
				}
			}
			continue
		}
		used := marksIn(m.Visible())
		if used == (scaffold{}) || i+1 == len(messages) {
			continue
		}
		used.heading = outputHeading.FindString(messages[i+1].Text)
		if used.heading != "" || used.form != plain || asked != (scaffold{}) {
			return used
		}
	}
	return asked
}

func marksIn(text string) scaffold {
	switch {
	case strings.Contains(text, `"keystrokes"`):
		return scaffold{form: keystrokesInJSON}
	case strings.Contains(text, "<keystrokes"):
		return scaffold{form: keystrokesInXML}
	}
	var s scaffold
	switch found := markedCommand.FindStringSubmatch(text); {
	case found == nil:
		return s
	case found[1] != "":
		s.before, s.after = found[1], "\n```"
	case found[2] != "" && !strings.Contains(text, "</"+found[3]+">"):
		return s // A placeholder, as in "run <command>".
	case found[2] != "":
		s.before, s.after = found[2], strings.TrimPrefix(found[2], "<"+found[3]+">")+"</"+found[3]+">"
	default:
		s.before = found[4]
	}
	if strings.Contains(text, "THOUGHT:") {
		s.thought = "THOUGHT: "
	}
	return s
}

func (s scaffold) action(intent, command string) string {
	switch s.form {
	case keystrokesInJSON:
		return fmt.Sprintf("{\n  \"analysis\": \"The terminal is ready.\",\n  \"plan\": %q,\n  \"commands\": [\n"+
			"    {\"keystrokes\": %q, \"duration\": 0.1}\n  ]\n}", intent, command+"\n")
	case keystrokesInXML:
		return "<response>\n<analysis>The terminal is ready.</analysis>\n<plan>" + intent +
			"</plan>\n<commands>\n<keystrokes duration=\"0.1\">" + command + "\n</keystrokes>\n</commands>\n</response>"
	}
	return s.thought + intent + "\n\n" + s.before + command + s.after
}

func (s scaffold) observation(command, output string) string {
	if s.form != plain {
		output = "$ " + command + "\n" + output
	}
	switch {
	case s.heading == "<returncode>":
		return "<returncode>0</returncode>\n<output>\n" + output + "\n</output>"
	case strings.HasPrefix(s.heading, "<"):
		return s.heading + "\n" + output + "\n</" + s.heading[1:]
	case number.MatchString(s.heading):
		return number.ReplaceAllString(s.heading, "0") + "\n" + output
	}
	return s.heading + output
}
