package actions

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

var (
	addedArgument   = setOf("content contents file_text text new_string newString new_str new_text newText new_source replace replacement replacement_text insert_text code_edit")
	droppedArgument = setOf("old_string oldString old_str old_text oldText search")
	// searchAndReplace is the block in which Cline and its forks write an edit.
	searchAndReplace = regexp.MustCompile(`(?s)SEARCH\r?\n(.*?)(?m:^={5,}\r?\n)(.*?)(?m:^[+>]{5,} REPLACE)`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// EditOf returns the text of one of the call's writes.
func (c *Call) EditOf(w shell.Write) shell.Edit {
	switch {
	case w.Deletes:
		return shell.Edit{Known: true}
	case w.Edit.Known || len(c.Commands) > 0:
		return w.Edit
	}
	var edit shell.Edit
	readEdit(c.Args, &edit)
	return edit
}

// readEdit reads an editor's arguments, which may hold a list of edits.
func readEdit(args map[string]any, edit *shell.Edit) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		switch value := args[name].(type) {
		case []any:
			for _, item := range value {
				inner, _ := item.(map[string]any)
				readEdit(inner, edit)
			}
		case string:
			switch {
			case addedArgument[name]:
				edit.Adds, edit.Known = edit.Adds+value+"\n", true
			case droppedArgument[name]:
				edit.Drops += value + "\n"
			case name == "diff":
				for _, block := range searchAndReplace.FindAllStringSubmatch(value, -1) {
					edit.Drops, edit.Adds, edit.Known = edit.Drops+block[1], edit.Adds+block[2], true
				}
			}
		}
	}
}
