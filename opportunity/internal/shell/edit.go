package shell

import (
	"regexp"
	"slices"
	"strings"
)

// Edit is the text that a write puts into a file, and the text that it takes out, as far as the call spells them.
type Edit struct {
	Adds, Drops string
	// Known is false where the text comes from elsewhere, as from a program's output or another file.
	Known bool
}

// spelt is the Edit made by sending a command's output to a file.
func spelt(words []string, input string) Edit {
	switch {
	case len(words) == 0 || among(words[0], ": true"):
		return Edit{Known: true}
	case among(words[0], "echo printf"):
		return Edit{Adds: printed(words, ""), Known: true}
	case words[0] == "cat" && len(operands(words[1:], "")) == 0 && input != "":
		return Edit{Adds: input, Known: true}
	}
	return Edit{}
}

// credit completes the writes that the latest command's own words gave, from the index first on.
func (r *reader) credit(c Command, input string, first int) {
	var edit Edit
	switch {
	case first == len(r.Writes):
	case among(c.Program, "tee sponge"):
		edit = Edit{Adds: input, Known: input != ""}
	case among(c.Program, "touch mkdir truncate mkfifo ln chmod chown chgrp chattr chflags setfacl"):
		edit.Known = true
	case among(c.Program, "sed gsed perl"):
		edit = scriptedEdit(c.Args)
	}
	for i := first; i < len(r.Writes); i++ {
		if r.Writes[i].By = len(r.Commands) - 1; !r.Writes[i].Edit.Known {
			r.Writes[i].Edit = edit
		}
	}
}

var (
	sedAddress = regexp.MustCompile(`^\s*(?:(?:\d+|\$|/(?:[^/\\]|\\.)*/)\s*,?\s*){0,2}`)
	sedEscape  = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`, `\`, "")
)

// scriptedEdit reads the scripts of `sed -i` and `perl -pi`, where each is one substitution, insertion or deletion.
func scriptedEdit(args []string) Edit {
	var scripts []string
	for i, arg := range args[:max(0, len(args)-1)] {
		if takesValue(arg, "-e --expression") && strings.HasPrefix(arg, "-") {
			scripts = append(scripts, args[i+1])
		}
	}
	if words := slices.DeleteFunc(operands(args, ""), func(word string) bool { return word == "" }); scripts == nil && len(words) > 0 && !hasOption(args, 'f', "--file") {
		scripts = words[:1]
	}
	edit := Edit{Known: scripts != nil}
	for _, script := range scripts {
		switch script = script[len(sedAddress.FindString(script)):]; {
		case script == "d":
		case len(script) > 1 && among(script[:1], "a i c"):
			edit.Adds += sedEscape.Replace(strings.TrimLeft(script[1:], "\\ \n")) + "\n"
		case len(script) > 1 && script[0] == 's':
			parts := strings.Split(strings.ReplaceAll(script[2:], `\`+script[1:2], "\x00"), script[1:2])
			if len(parts) != 3 {
				return Edit{}
			}
			plain := func(part string) string {
				return sedEscape.Replace(strings.ReplaceAll(part, "\x00", script[1:2])) + "\n"
			}
			edit.Drops, edit.Adds = edit.Drops+plain(parts[0]), edit.Adds+plain(parts[1])
		default:
			return Edit{}
		}
	}
	return edit
}
