package traces

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// InstructionFile is a file of rules that an agent loads by itself, such as AGENTS.md.
type InstructionFile struct{ Name, Text string }

// InstructionTag is the tag that says, of a trace read with instruction files, where its rules come from.
const InstructionTag = "instruction_file"

// The values of InstructionTag.
const (
	// InstructionsLogged means that the log holds its own copy, which decides which rules were in force.
	InstructionsLogged = "logged"
	// InstructionsSupplied means that a file was put into the contexts.
	InstructionsSupplied = "supplied"
	// InstructionsAbsent means that the model's input was logged, and a file was not in it.
	InstructionsAbsent = "absent"
)

const missingInstructions = "its own copy of the instructions (supplied)"

// instructor gives instruction files to the traces of one read.
type instructor struct {
	files []InstructionFile
	// lines holds each file's longer lines, by which an unmarked copy is known.
	lines [][]string
	// made shares a message among the traces that lack the same files.
	made map[string]*Message
}

func newInstructor(files []InstructionFile) *instructor {
	const shortestLine = 20
	in := &instructor{files: files, lines: make([][]string, len(files)), made: map[string]*Message{}}
	for i, file := range files {
		for line := range strings.Lines(file.Text) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				in.lines[i] = append(in.lines[i], line)
			}
		}
	}
	return in
}

func (in *instructor) instruct(t *Trace) {
	opening := t.Messages
	if first := slices.IndexFunc(opening, (*Message).IsStep); first >= 0 {
		opening = opening[:first]
	}
	var lacking []InstructionFile
	for i, file := range in.files {
		// An agent that logs one of its files logs all that it loads.
		if slices.ContainsFunc(opening, func(m *Message) bool { return introduces(m.Text, filepath.Base(file.Name)) }) {
			lacking = nil
			break
		}
		if !slices.ContainsFunc(opening, func(m *Message) bool { return in.isCopy(i, m.Text) }) {
			lacking = append(lacking, file)
		}
	}
	state := InstructionsLogged
	switch {
	case lacking == nil:
	case t.Exact || len(t.Inputs) > 0 && t.Inputs[0].Step == 1 && t.Inputs[0].Exact:
		state = InstructionsAbsent
	default:
		state = InstructionsSupplied
		in.supply(t, lacking)
	}
	tags := map[string]string{}
	maps.Copy(tags, t.Tags)
	tags[InstructionTag], t.Tags = state, tags
}

// copyHeading is how Claude Code, OpenCode, Gemini CLI and Codex introduce a file. The last names only its folder.
var copyHeading = regexp.MustCompile(`(?:Contents of|Instructions from:|Context from:) [^\n]*?([^\s/\\]+\.\w+)(?:[ :]|\r?\n|$)|# (AGENTS\.md) instructions|<(user_instructions)>`)

func introduces(text, name string) bool {
	if strings.Contains(text, name) || name == "AGENTS.md" && strings.Contains(text, "<user_instructions>") {
		for _, heading := range copyHeading.FindAllStringSubmatch(text, -1) {
			// The user's own file, for all projects, has the same name as a project's.
			if !strings.Contains(heading[0], "/.claude/"+name) && (heading[1]+heading[2] == name || heading[3] != "" && name == "AGENTS.md") {
				return true
			}
		}
	}
	return false
}

func (in *instructor) isCopy(file int, text string) bool {
	lines, lacks := in.lines[file], 0
	for _, line := range lines {
		if !strings.Contains(text, line) {
			if lacks++; 2*lacks >= len(lines) {
				return false
			}
		}
	}
	return len(lines) > 0 || strings.Contains(text, strings.TrimSpace(in.files[file].Text))
}

// speaksAsUser matches the agents that give their files as a user message. Others add them to the system prompt.
var speaksAsUser = regexp.MustCompile(`(?i)claude\W?_?code|codex|gemini`)

// supply puts the files into every context, since agents load them again after compaction.
func (in *instructor) supply(t *Trace, files []InstructionFile) {
	role, names := System, ""
	if speaksAsUser.MatchString(t.Scaffold) {
		role = User
	}
	for _, file := range files {
		names += "\x00" + file.Name
	}
	given := in.made[string(role)+names]
	if given == nil {
		var parts []string
		for _, file := range files {
			parts = append(parts, "Instructions from: "+filepath.Base(file.Name)+"\n\n"+strings.TrimSpace(file.Text))
		}
		given = &Message{Role: role, Text: strings.Join(parts, "\n\n")}
		in.made[string(role)+names] = given
	}
	joined := map[*Message]*Message{}
	with := func(messages []*Message) []*Message {
		at := 0
		for at < len(messages) && (messages[at].Role == System || messages[at].Role == Developer) {
			at++
		}
		if role == User || at == 0 {
			return slices.Concat(messages[:at], []*Message{given}, messages[at:])
		}
		// Some chat templates take only one system message.
		own := messages[at-1]
		if joined[own] == nil {
			joined[own] = own.Clone()
			joined[own].Text += "\n\n" + given.Text
		}
		return slices.Concat(messages[:at-1], []*Message{joined[own]}, messages[at:])
	}
	t.Messages, t.Missing = with(t.Messages), append(slices.Clip(t.Missing), missingInstructions)
	for i, input := range t.Inputs {
		if t.Inputs[i].Messages, t.Inputs[i].Exact = with(input.Messages), false; input.Lineage != nil {
			t.Inputs[i].Lineage = with(input.Lineage)
		}
	}
}
