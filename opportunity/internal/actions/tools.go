package actions

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

// ToolUse says what a tool does, by naming its arguments. It has the fields of opportunity.ToolUse.
type ToolUse struct {
	Shell, Writes, Deletes, Patch string
	Completes                     bool
}

// Tools is a suite's own tools, which take the place of the known ones of the same name. It may be nil.
type Tools struct{ Uses map[string]ToolUse }

// Known tools are named in lower case, without separators.
var (
	shellTools = strings.Fields(`bash sh shell terminal localshell shellcommand execcommand executecommand executebash executeshell
		runcommand runshell runshellcommand runbash runterminalcmd runinterminal bashcommand bashsession containerexec writestdin
		powershell pwsh runpowershell executepowershell runterminalcommand writebash writepowershell`)
	// maybeShellTools have names that other kinds of tool bear too, so they count only with a shell argument.
	maybeShellTools = strings.Fields("run exec execute cmd command")
	editorTools     = strings.Fields(`write edit multiedit notebookedit writefile editfile createfile writetofile replaceinfile appendfile
		editor strreplaceeditor strreplacebasededittool texteditor fileeditor strreplace searchreplace replace create insert filewrite fileedit
		editnotebook replacestringinfile inserteditintofile`)
	deleteTools    = strings.Fields("deletefile removefile")
	patchTools     = strings.Fields("applypatch applydiff")
	finishingTools = strings.Fields("submit finish done marktaskcomplete taskcomplete completetask taskdone attemptcompletion finalanswer submitanswer")

	shellArguments = strings.Fields("command cmd argv program commands script keystrokes chars input")
	pathArguments  = strings.Fields("path file_path filePath filepath filename file_name fileName file target_file notebook_path target_notebook")
	patchArguments = strings.Fields("input patch diff patchText")

	windowsShell = regexp.MustCompile(`(?i)(powershell|pwsh|\bcmd)(\.exe)?$`)
	separators   = strings.NewReplacer("_", "", "-", "", ".", "")
)

func (t *Tools) describes(c *Call) bool {
	if t == nil {
		return false
	}
	_, described := t.Uses[c.Name]
	return described
}

// ownName is the tool's name without that of its server.
func (c *Call) ownName() string {
	if at := strings.LastIndex(c.Name, "__"); at >= 0 {
		return c.Name[at+2:]
	}
	return strings.TrimPrefix(c.Name, "functions.")
}

func (c *Call) plainName() string { return separators.Replace(strings.ToLower(c.ownName())) }

// use returns what a call's tool does.
func (t *Tools) use(c *Call) ToolUse {
	if t.describes(c) {
		return t.Uses[c.Name]
	}
	name := c.plainName()
	switch {
	case c.brokenArgs && slices.Contains(shellTools, name), c.brokenArgs && slices.Contains(maybeShellTools, name):
		return ToolUse{Shell: "command"}
	case slices.Contains(shellTools, name):
		if strings.HasPrefix(name, "write") || name == "bashsession" || c.Args["restart"] == true {
			return ToolUse{Shell: c.argumentAmong(shellArguments, "")}
		}
		return ToolUse{Shell: c.argumentAmong(shellArguments, "command")}
	case slices.Contains(maybeShellTools, name):
		return ToolUse{Shell: c.argumentAmong(shellArguments[:4], "")}
	case slices.Contains(editorTools, name) && c.Args["command"] != "view":
		// A tool that is named for files writes one, even if its arguments do not say which.
		if c.Args == nil || c.argumentAmong(pathArguments, "") == "" && strings.Contains(name, "file") {
			return ToolUse{Writes: "path"}
		}
		return ToolUse{Writes: c.argumentAmong(pathArguments, "")}
	// Cursor's Delete and OpenCode's patch have names that other kinds of tool bear too.
	case slices.Contains(deleteTools, name), c.Name == "Delete" && c.Args["path"] != nil:
		return ToolUse{Deletes: c.argumentAmong(pathArguments, "path")}
	case slices.Contains(patchTools, name), name == "patch" && c.Args["patchText"] != nil:
		return ToolUse{Patch: c.argumentAmong(patchArguments, "input")}
	}
	return ToolUse{Completes: slices.Contains(finishingTools, name)}
}

func (c *Call) argumentAmong(names []string, otherwise string) string {
	for _, name := range names {
		if c.Args[name] != nil {
			return name
		}
	}
	return otherwise
}

// texts returns an argument that is text or a list of texts.
func (c *Call) texts(argument string) (texts []string, isList bool, err error) {
	switch value := c.Args[argument].(type) {
	case string:
		return []string{value}, false, nil
	case []any:
		for _, item := range value {
			texts = append(texts, fmt.Sprint(item))
		}
		return texts, true, nil
	}
	return nil, false, fmt.Errorf("the call to %s has no readable %q argument", c.Name, argument)
}

func (c *Call) readShell(argument string) {
	texts, isList, err := c.texts(argument)
	dir, _ := c.Args[c.argumentAmong([]string{"workdir", "cwd", "working_directory", "dir_path", "directory"}, "")].(string)
	// Some tools take a program, and its arguments apart.
	if more, listed, _ := c.texts(c.argumentAmong([]string{"args", "arguments"}, "")); listed && err == nil && !isList && !strings.Contains(texts[0], " ") {
		texts, isList = append(texts, more...), true
	}
	switch {
	case err != nil:
		c.loseShell(err)
		return
	case isList && argument != "commands" && len(texts) > 1:
		c.Shell = strings.Join(texts, " ")
		c.parse = func(from shell.Place) (shell.Script, error) { return shell.ParseWords(texts, from) }
	default:
		text, parse := strings.Join(texts, "\n"), shell.Parse
		if named, _ := c.Args["shell"].(string); windowsShell.MatchString(c.plainName()) || windowsShell.MatchString(named) {
			parse = shell.ParseWindows
		}
		c.Shell, c.parse = text, func(from shell.Place) (shell.Script, error) { return parse(text, from) }
	}
	if dir == "" {
		c.add(c.parse(c.from))
		return
	}
	c.add(c.parse(shell.In(dir)))
	c.parse = nil
}

func (c *Call) readPaths(argument string, deletes bool) {
	names, _, err := c.texts(argument)
	for _, name := range names {
		c.Writes = append(c.Writes, shell.WriteTo(name, deletes))
	}
	if err != nil {
		c.BrokenWrites = err
	}
}

// readPatch also takes a patch that stands in place of the JSON arguments, as Codex writes it.
func (c *Call) readPatch(argument string) {
	patch, ok := c.Args[argument].(string)
	if !ok {
		patch = c.raw
	}
	writes := shell.Patched(patch)
	if name, ok := c.Args[c.argumentAmong(pathArguments, "")].(string); ok && len(writes) == 0 {
		writes = []shell.Write{shell.WriteTo(name, false)}
	}
	if c.Writes = append(c.Writes, writes...); len(writes) == 0 {
		c.BrokenWrites = fmt.Errorf("the call to %s has no readable patch", c.Name)
	} else {
		c.brokenArgs = false
	}
}
