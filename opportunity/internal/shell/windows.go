package shell

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"mvdan.cc/sh/v3/syntax"
)

const cmdletPattern = `(?:get|set|new|remove|add|clear|copy|move|rename|out|invoke|start|stop|test|write|select|where|foreach|sort|format|measure|expand|compress|export|import|push|pop|resolve|join|split|tee|convert(?:to|from))-[a-z]+`

var (
	cmdletName   = regexp.MustCompile(`(?i)^` + cmdletPattern + `$`)
	cmdletSign   = regexp.MustCompile(`(?i)(^|[\s;|({=])` + cmdletPattern + `\b|\$\w|\s-(recurse|force|path)\b`)
	cmdSign      = regexp.MustCompile(`(?i)\s/[a-z](\s|/|$)|%\w+%|\bif (not )?exist\b`)
	windowsStart = regexp.MustCompile(`(?im)(^|[;|({=])\s*(` + cmdletPattern + `\s|\[[\w.]+\]::|if (not )?exist\b|for /[a-z]\b)|\$env:`)
	windowsWord  = regexp.MustCompile(`(?i)^(-(recurse|force|path|literalpath|destination|itemtype)|/[sq](/[sq])?)$`)
	backslashed  = regexp.MustCompile(`[\w.:]\\[\w*.]`)
	errWindows   = errors.New("broken shell: a quote or a bracket is not closed")
)

// meantForWindows reports a command that makes sense only to PowerShell or cmd.exe. written is its words with their quotes.
func meantForWindows(words []string, written []*syntax.Word) bool {
	if len(words) == 0 {
		return false
	}
	name, backslashes := strings.ToLower(words[0]), len(written) > 1 && slices.ContainsFunc(written[1:], hasWindowsPath)
	if _, known := windowsCommands[name]; !known {
		return words[0] != name && cmdletName.MatchString(name) || strings.HasPrefix(name, "$env:") || len(written) > 0 && strings.HasPrefix(written[0].Lit(), `.\`) ||
			(strings.HasSuffix(name, ".exe") || among(name, "cmd powershell pwsh git")) && backslashes
	}
	shared := among(name, "rm rmdir cp mv cd mkdir ls cat echo type pwd tee pushd popd dir sort select set sleep write where")
	return !shared || name != "echo" && (slices.ContainsFunc(words[1:], windowsWord.MatchString) || backslashes)
}

func hasWindowsPath(word *syntax.Word) bool { return backslashed.MatchString(word.Lit()) }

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

// cmd reads the arguments of cmd.exe. Git Bash needs the slash of /c doubled.
func (r *reader) cmd(args []string) {
	at := slices.IndexFunc(args, func(arg string) bool { return among(strings.ToLower(arg), "/c /k //c") })
	if at < 0 {
		r.Unseen.Anything()
		return
	}
	words := slices.Clone(args[at+1:])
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

// windowsText splits PowerShell or cmd.exe text into commands. text is what is still to be read.
type windowsText struct {
	*reader
	text  string
	isCmd bool
}

var (
	windowsRedirect = regexp.MustCompile(`^(?:[\d*]?>&\d|[\d*]?>>?|<)`)
	cmdVariable     = regexp.MustCompile(`^(?:%(\w+)(?::[^%\s]*)?%|%%?(~?\w+)|!(\w+)!)`)
	psVariable      = regexp.MustCompile(`^\$(?:\{([\w:]+)\}|((?i:env:)?\w+))(?i:\.(?:FullName|Path)\b)?`)
	// methodCall is the start of a call into .NET, and harmlessMethod one that only works on text or asks a question.
	methodCall     = regexp.MustCompile(`(?:::|^\.|^\$.*\.)(\w+)$`)
	harmlessMethod = regexp.MustCompile(`(?i)^(to|get|read|trim|split|join|substring|contains|startswith|endswith|exists|round|combine|isnull|indexof|format|match)`)
)

// statements reads up to the closing bracket, or to the end if that is 0, and returns the paths that the last command lists.
func (t *windowsText) statements(closer byte) (listed []string) {
	t.depth++
	defer func() { t.depth-- }()
	var words, piped []string
	var invoked bool
	finish := func() {
		if len(words) > 0 {
			listed = t.statement(words, piped, invoked)
		}
		words, piped, invoked = nil, nil, false
	}
	for t.spend(8) {
		t.text = strings.TrimLeft(t.text, " \t\r")
		if t.text == "" || t.text[0] == closer {
			if finish(); t.text == "" && closer != 0 {
				t.err = errWindows
			}
			t.skip(1)
			break
		}
		switch c, redirect := t.text[0], windowsRedirect.FindString(t.text); {
		case !t.isCmd && strings.HasPrefix(t.text, "<#"):
			_, t.text, _ = strings.Cut(t.text, "#>")
		case !t.isCmd && c == '#':
			finish()
			_, t.text, _ = strings.Cut(t.text, "\n")
		case c == t.escape() && strings.HasPrefix(strings.TrimLeft(t.text[1:], "\r"), "\n"):
			_, t.text, _ = strings.Cut(t.text, "\n")
		case redirect != "":
			if t.skip(len(redirect)); !strings.Contains(redirect, "&") {
				t.text = strings.TrimLeft(t.text, " \t")
				if target := t.word(); redirect != "<" && !among(strings.ToLower(target), "nul $null") {
					t.record(false, target)
				}
			}
		case c == '|' && !strings.HasPrefix(t.text, "||"):
			finish()
			piped, t.text = listed, strings.TrimLeft(t.text[1:], " \r\n")
		case c == '&' && !t.isCmd && len(words) == 0:
			invoked = true
			t.skip(1)
		case strings.IndexByte("\n;|&", c) >= 0:
			finish()
			t.text = strings.TrimPrefix(t.text[1:], string(c))
		case c == '{' && !t.isCmd:
			t.skip(1)
			t.variables["_"] = "$_"
			if len(piped) == 1 {
				t.variables["_"] = piped[0]
			}
			t.statements('}')
		case c == '(':
			words = append(words, t.bracketed(words)...)
		case c == ',' && len(words) > 0:
			// An array stays one word, so that a parameter takes all of it.
			t.text = strings.TrimLeft(t.text[1:], " \t\r\n")
			words[len(words)-1] += arraySeparator + t.word()
			t.spend(len(words[len(words)-1]))
		case strings.IndexByte(",)}", c) >= 0:
			t.skip(1)
		case c == '@' && strings.HasPrefix(t.text, "@("), c == '@' && t.isCmd:
			t.skip(1)
		default:
			quoted := c == '"' || c == '\''
			word := t.word()
			if len(words) == 0 && quoted && !invoked && !t.isCmd {
				// A bare string is output.
				words = append(words, "echo")
			}
			if words = append(words, word); strings.HasPrefix(t.text, "(") {
				if method := methodCall.FindStringSubmatch(word); method != nil && !harmlessMethod.MatchString(method[1]) {
					t.Unseen.Anything()
				}
			}
		}
	}
	return listed
}

const arraySeparator = "\x00"

// bracketed reads what is in round brackets, and returns the word that it gives, if it is an argument.
func (t *windowsText) bracketed(before []string) []string {
	t.skip(1)
	listed := t.statements(')')
	switch {
	case t.isCmd:
		return nil
	case len(before) == 0:
		return []string{"echo", strings.Join(listed, arraySeparator)}
	case len(listed) == 0:
		t.unexpanded = true
		return []string{"$(...)"}
	}
	return []string{strings.Join(listed, arraySeparator)}
}

func (t *windowsText) skip(n int) { t.text = t.text[min(n, len(t.text)):] }

func (t *windowsText) escape() byte {
	if t.isCmd {
		return '^'
	}
	return '`'
}

// word reads one word, without its quotes and with the variables that the script has set.
func (t *windowsText) word() string {
	if !t.isCmd && (strings.HasPrefix(t.text, "@'") || strings.HasPrefix(t.text, `@"`)) {
		body, rest, closed := strings.Cut(t.text[2:], "\n"+t.text[1:2]+"@")
		if t.text = rest; !closed {
			t.err = errWindows
		}
		return body
	}
	ends, variable := " \t\r\n;|&,()>}{", psVariable
	if t.isCmd {
		ends, variable = " \t\r\n;|&,()><", cmdVariable
	}
	var word strings.Builder
	var quote byte
	for t.text != "" && t.err == nil {
		c := t.text[0]
		var name []string
		if quote != '\'' && strings.IndexByte("$%!", c) >= 0 {
			name = variable.FindStringSubmatch(t.text)
		}
		switch {
		case quote == 0 && strings.IndexByte(ends, c) >= 0:
			return word.String()
		case name != nil:
			key := strings.ToLower(strings.Join(name[1:], ""))
			value, set := t.variables[key]
			if !set {
				value = "$" + key
			}
			t.unexpanded = t.unexpanded || strings.Contains(value, "$")
			t.spend(len(value))
			word.WriteString(value)
			t.skip(len(name[0]) - 1)
		case !t.isCmd && quote != '\'' && strings.HasPrefix(t.text, "$("):
			t.skip(1)
			word.WriteString(t.bracketed([]string{"$"})[0])
			continue
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' && !t.isCmd):
			quote = c
		case c == t.escape() && len(t.text) > 1 && (quote == 0 || quote == '"' && !t.isCmd):
			t.skip(1)
			word.WriteByte(t.text[0])
		default:
			word.WriteByte(c)
		}
		t.skip(1)
	}
	if quote != 0 && !t.isCmd && t.err == nil {
		t.err = errWindows
	}
	return word.String()
}

// statement passes over keywords and assignments, to the command that follows them.
func (t *windowsText) statement(words, piped []string, invoked bool) []string {
	first := strings.ToLower(words[0])
	after := func(n int) []string {
		if t.depth++; n >= len(words) || !t.spend(8) {
			t.depth--
			return nil
		}
		defer func() { t.depth-- }()
		return t.statement(words[n:], nil, false)
	}
	name, value, assigns := strings.Cut(strings.Join(words[:min(len(words), 3)], " "), "=")
	switch {
	case t.isCmd && first == "set":
		if name = strings.ToLower(strings.TrimSpace(name[len(first):])); assigns {
			t.variables[name] = strings.TrimSpace(value)
		}
	case t.isCmd && first == "if":
		condition := 1
		for condition < len(words) && among(strings.ToLower(words[condition]), "not /i exist defined errorlevel") {
			condition++
		}
		after(condition + 1)
	case t.isCmd && first == "for":
		if at := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, "do") }); at >= 0 {
			after(at + 1)
		}
	case among(first, "call else return"):
		after(1)
	case among(first, "if elseif foreach for while do switch try catch finally function param throw break continue exit") && len(piped) == 0:
	case invoked || t.isCmd:
		return t.windowsCommand(words, piped)
	case assigns && strings.HasPrefix(first, "$") && len(strings.Fields(name)) == 1:
		t.assign(strings.ToLower(strings.TrimSpace(name[1:])), words)
	case len(words) > 2 && strings.HasPrefix(first, "$") && strings.EqualFold(words[1], "in"):
		t.assign(first[1:], words[1:])
	case first == "" || strings.Contains("$[-@!0123456789", first[:1]) && !among(first, "7z 7za") || methodCall.MatchString(first):
		// An expression.
		return nil
	default:
		return t.windowsCommand(words, piped)
	}
	return nil
}

// assign takes the words of `$name = value`, or those from the `in` of a loop.
func (t *windowsText) assign(name string, words []string) {
	values := slices.Clone(words[1:])
	if at := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "=") }); at >= 0 {
		values = slices.Clone(words[at:])
		if _, values[0], _ = strings.Cut(values[0], "="); values[0] == "" {
			values = values[1:]
		}
	}
	if len(values) > 1 || len(values) == 1 && (cmdletName.MatchString(values[0]) || scriptSuffix.MatchString(values[0]) && strings.HasPrefix(values[0], ".")) {
		t.depth++
		if t.spend(8 * len(values)) {
			values = t.statement(values, nil, false)
		}
		t.depth--
	}
	if delete(t.variables, name); len(values) > 0 {
		t.variables[name] = strings.Join(values, arraySeparator)
	}
}
