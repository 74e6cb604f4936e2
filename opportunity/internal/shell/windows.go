package shell

import (
	"encoding/base64"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"mvdan.cc/sh/v3/syntax"
)

const cmdletPattern = `(?:get|set|new|remove|add|clear|copy|move|rename|out|invoke|start|stop|test|write|select|where|foreach|sort|format|measure|expand|compress|export|import|push|pop|resolve|join|split|tee|convert(?:to|from))-[a-z]+`

var (
	cmdletName     = regexp.MustCompile(`(?i)^` + cmdletPattern + `$`)
	cmdletSign     = regexp.MustCompile(`(?i)(^|[\s;|({=])` + cmdletPattern + `\b|\$\w|\s-(recurse|force|path)\b`)
	cmdSign        = regexp.MustCompile(`(?i)\s/[a-z](\s|/|$)|%\w+%|\bif (not )?exist\b`)
	windowsStart   = regexp.MustCompile(`(?im)(^|[;|({=])\s*(` + cmdletPattern + `\s|\[[\w.]+\]::|if (not )?exist\b|for /[a-z]\b)|\$env:`)
	windowsWord    = regexp.MustCompile(`(?i)^(-(recurse|force|path|literalpath|destination|itemtype)|/[sq](/[sq])?|[\w.: -]+(\\[\w.* -]*)+)$`)
	windowsProgram = regexp.MustCompile(`^(\.\.?|[A-Za-z]:|Microsoft\.[\w.]+)\\`)
	backslashed    = regexp.MustCompile(`[\w.:]\\[\w*.]`)
)

// meantForWindows reports a command that makes sense only to PowerShell or cmd.exe. written is its words with their quotes.
func meantForWindows(words []string, written []*syntax.Word) bool {
	if len(words) == 0 {
		return false
	}
	name, args := strings.ToLower(words[0]), words[1:]
	backslashes := len(written) > 1 && slices.ContainsFunc(written[1:], hasWindowsPath)
	if _, known := windowsCommands[name]; known {
		shared := among(name, "rm rmdir cp mv cd mkdir ls cat echo type pwd tee pushd popd dir sort select start sleep write")
		return !shared || name != "echo" && (backslashes || slices.ContainsFunc(args, windowsWord.MatchString))
	}
	if len(args) > 1 && args[0] == "{" {
		return meantForWindows(args[1:2], nil)
	}
	return words[0] != name && cmdletName.MatchString(name) || strings.HasPrefix(name, "$env:") ||
		len(written) > 0 && windowsProgram.MatchString(written[0].Lit()) ||
		backslashes && (strings.HasSuffix(name, ".exe") || among(name, "cmd powershell pwsh git"))
}

func hasWindowsPath(word *syntax.Word) bool {
	text := word.Lit()
	return strings.Contains(text, `\`) && backslashed.MatchString(text)
}

// isParameter reports whether a word is a parameter's name, or begins it, in any letter case.
func isParameter(word, name string) bool {
	return len(word) > 1 && strings.Contains("-/", word[:1]) && strings.HasPrefix(name, strings.ToLower(strings.TrimLeft(word[1:], "-")))
}

// powerShell reads the arguments of powershell.exe or pwsh.
func (r *reader) powerShell(args []string, input string) {
	for i := 0; i < len(args); i++ {
		switch arg, rest := args[i], args[i+1:]; {
		case isParameter(arg, "command"):
			if len(rest) > 0 && rest[0] != "-" {
				r.windowsScript(strings.Join(rest, " "), false)
				return
			}
		case (isParameter(arg, "encodedcommand") || strings.EqualFold(arg, "-ec")) && len(rest) > 0:
			r.encodedScript(rest[0])
			return
		case isParameter(arg, "file"):
			r.Unseen.Anything()
			return
		case among(strings.ToLower(arg), "-wd") || len(arg) > 2 && isParameter(arg, "workingdirectory"):
			if i++; len(rest) > 0 {
				r.Dir = Resolve(r.Dir, slashed(rest[0]))
			}
		case among(strings.ToLower(arg), "-ep") || slices.ContainsFunc([]string{"executionpolicy", "windowstyle", "inputformat", "outputformat"}, func(name string) bool { return isParameter(arg, name) }):
			i++
		case isParameter(arg, "version"):
			return
		case !strings.HasPrefix(arg, "-"):
			r.windowsScript(strings.Join(args[i:], " "), false)
			return
		}
	}
	if r.windowsScript(input, false); input == "" {
		r.Unseen.Anything()
	}
}

func (r *reader) encodedScript(encoded string) {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	if err != nil || len(raw)%2 != 0 || !slices.Contains(raw, 0) {
		r.Unseen.Anything()
		return
	}
	r.windowsScript(strings.TrimPrefix(string(utf16.Decode(units)), "\ufeff"), false)
}

// cmdRuns is the switch before a command. Git Bash needs its slash doubled.
var cmdRuns = regexp.MustCompile(`(?i)^//?[ck]`)

// cmd reads the arguments of cmd.exe.
func (r *reader) cmd(args []string) {
	at := slices.IndexFunc(args, func(arg string) bool { return cmdRuns.MatchString(arg) })
	if at < 0 {
		r.Unseen.Anything()
		return
	}
	words := slices.Clone(args[at:])
	if words[0] = cmdRuns.ReplaceAllString(words[0], ""); words[0] == "" {
		words = words[1:]
	}
	for i, word := range words {
		if i > 0 && strings.Contains(word, " ") {
			words[i] = `"` + word + `"`
		}
	}
	line := strings.Join(words, " ")
	if len(line) > 1 && line[0] == '"' && strings.HasSuffix(line, `"`) {
		line = line[1 : len(line)-1]
	}
	r.windowsScript(line, true)
}

func (r *reader) windowsScript(text string, isCmd bool) {
	defer func(windows bool) { r.windows = windows }(r.windows)
	if r.windows = true; r.spend(len(text) * min(r.nesting, 1)) {
		(&windowsText{reader: r, text: text, isCmd: isCmd}).statements(0)
	}
}
