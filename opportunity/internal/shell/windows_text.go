package shell

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

var errWindows = errors.New("broken shell: a quote or a bracket is not closed")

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
	assignment      = regexp.MustCompile(`^\$([\w:]+)(?:\s*([-+]?)=|\s+(?i:in)\s)`)
	// methodCall is the start of a call into .NET, and harmlessMethod one that only works on text or asks a question.
	methodCall     = regexp.MustCompile(`(?:::|\.)(\w+)$`)
	harmlessMethod = regexp.MustCompile(`(?i)^(to|get|read|trim|split|join|substring|contains|startswith|endswith|exists|round|combine|isnull|indexof|format|match)`)
)

// statements reads up to the closing bracket, or to the end if that is 0, and returns the paths that the last command lists.
func (t *windowsText) statements(closer byte) (listed []string) {
	t.depth++
	defer func() { t.depth-- }()
	var words, piped []string
	var invoked bool
	var assigned string
	finish := func() {
		if len(words) > 0 {
			listed = t.statement(words, piped, invoked)
		}
		if assigned != "" && len(words) > 0 {
			t.assign(assigned, listed)
		}
		if words, piped, invoked = nil, nil, false; !strings.HasPrefix(t.text, "|") {
			assigned = ""
		}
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
		case c == '$' && len(words) == 0 && !t.isCmd && assignment.MatchString(t.text):
			parts := assignment.FindStringSubmatch(t.text)
			t.skip(len(parts[0]))
			assigned = strings.ToLower(parts[1])
			if parts[2] != "" {
				// What it then holds is not followed.
				delete(t.variables, assigned)
				assigned = ""
			}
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
			word := t.word()
			if len(words) == 0 && strings.IndexByte(`"'$@`, c) >= 0 && !invoked && !t.isCmd {
				// A bare string or variable is output.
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

// statement passes over keywords, to the command that follows them.
func (t *windowsText) statement(words, piped []string, invoked bool) []string {
	first := strings.ToLower(words[0])
	after := func(n int) {
		if t.depth++; n < len(words) && t.spend(8) {
			t.statement(words[n:], nil, false)
		}
		t.depth--
	}
	switch {
	case t.isCmd && first == "set":
		if name, value, assigns := strings.Cut(strings.Join(words[1:], " "), "="); assigns {
			t.variables[strings.ToLower(name)] = value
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
	case first == "" || strings.Contains("$[-@!0123456789", first[:1]) && !among(first, "7z 7za") || strings.HasPrefix(first, ".") && !strings.ContainsAny(first, `/\`) && first != ".":
		// An expression.
		return nil
	default:
		return t.windowsCommand(words, piped)
	}
	return nil
}

// assign takes the paths that a variable is given, which are none if they are not known.
func (t *windowsText) assign(name string, paths []string) {
	if delete(t.variables, name); len(paths) > 0 {
		t.variables[name] = strings.Join(paths, arraySeparator)
	}
}
