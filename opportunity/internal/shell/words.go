package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// words unquotes a command's words, splits its bare variables and spells out lists such as {a,b}.
func (r *reader) words(words []*syntax.Word) []string {
	var texts []string
	for _, word := range words {
		text, listed := r.unquote(word), r.listedFiles(word)
		switch _, variable := word.Parts[0].(*syntax.ParamExp); {
		case len(listed) > 0:
			texts = append(texts, listed...)
		case variable && len(word.Parts) == 1 && !strings.Contains(text, "$"):
			texts = append(texts, strings.Fields(text)...)
		case hasShortList(word, text):
			braced := *word
			syntax.SplitBraces(&braced)
			for one, err := range expand.BracesSeq(nil, &braced) {
				if err == nil {
					texts = append(texts, r.unquote(one))
				}
			}
		default:
			texts = append(texts, text)
		}
	}
	return texts
}

// listedFiles returns patterns for the files that a word such as $(find out) or $(ls out/*) stands for.
func (r *reader) listedFiles(word *syntax.Word) []string {
	substitution, ok := word.Parts[0].(*syntax.CmdSubst)
	if !ok || len(word.Parts) > 1 || r.err != nil {
		return nil
	}
	if words := r.soleCommand(substitution.Stmts); len(words) > 0 && (words[0] == "find" || words[0] == "ls") {
		return strings.Fields(printed(words, ""))
	}
	return nil
}

func hasShortList(word *syntax.Word, text string) bool {
	commas := strings.Count(text, ",")
	return commas > 0 && commas <= 16 && strings.Count(text, "{") <= 3 && !strings.Contains(text, "..") &&
		slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
			literal, ok := part.(*syntax.Lit)
			return ok && strings.Contains(literal.Value, "{")
		})
}

// unquote removes quotes and fills in the variables that the script itself set. Other expansions stay as written.
func (r *reader) unquote(word *syntax.Word) string {
	var text strings.Builder
	r.writeParts(&text, word.Parts, "")
	return text.String()
}

// writeParts lets a backslash escape the given characters, or any if none is given.
func (r *reader) writeParts(text *strings.Builder, parts []syntax.WordPart, escapable string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			writeUnescaped(text, part.Value, escapable)
		case *syntax.SglQuoted:
			value := part.Value
			if part.Dollar {
				value, _ = expand.Literal(nil, &syntax.Word{Parts: []syntax.WordPart{part}})
			}
			text.WriteString(value)
		case *syntax.DblQuoted:
			r.writeParts(text, part.Parts, "$`\"\\")
		case *syntax.ExtGlob:
			text.WriteString("$PATTERN")
			r.unexpanded = true
		default:
			if expansion := r.expansion(part); r.spend(len(expansion)) {
				text.WriteString(expansion)
			}
		}
	}
}

func (r *reader) expansion(part syntax.WordPart) string {
	var source strings.Builder
	if err := syntax.NewPrinter().Print(&source, part); err != nil {
		r.err = err
	}
	if variable, ok := part.(*syntax.ParamExp); ok {
		name := strings.Trim(source.String(), "${}")
		// ${D:?} and ${D:-x} are D where it has a value.
		if e := variable.Exp; e != nil && variable.Param != nil && !variable.Excl && r.variables[variable.Param.Value] != "" &&
			(e.Op == syntax.ErrorUnset || e.Op == syntax.ErrorUnsetOrNull || e.Op == syntax.DefaultUnset || e.Op == syntax.DefaultUnsetOrNull) {
			name = variable.Param.Value
		}
		if value, set := r.variables[name]; set {
			return value
		}
	}
	r.unexpanded = true
	return source.String()
}

func writeUnescaped(text *strings.Builder, literal, escapable string) {
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (escapable == "" || strings.IndexByte(escapable, literal[i+1]) >= 0) {
			i++
		}
		text.WriteByte(literal[i])
	}
}

// takesValue reports whether the word after an option is its value. valued lists such options, apart by spaces.
func takesValue(option, valued string) bool {
	if listed := among(option, valued); listed || strings.HasPrefix(option, "--") {
		return listed
	}
	for i := 1; i < len(option); i++ {
		if among("-"+option[i:i+1], valued) {
			return i == len(option)-1
		}
	}
	return false
}

// among reports whether word is in a list of words that spaces part.
func among(word, list string) bool {
	for from := 0; word != "" && !strings.ContainsAny(word, " \t\n"); from++ {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		if from += at; (from == 0 || list[from-1] <= ' ') && (from+len(word) == len(list) || list[from+len(word)] <= ' ') {
			return true
		}
	}
	return false
}

// anyAmong reports whether one of the words is in the list.
func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(word, list) })
}

// afterOptions drops the leading options.
func afterOptions(args []string, valued string) []string {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		option := args[0]
		if args = args[1:]; option == "--" {
			break
		}
		if len(args) > 0 && takesValue(option, valued) {
			args = args[1:]
		}
	}
	return args
}

// operands drops the options, wherever they stand.
func operands(args []string, valued string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return append(kept, args[i+1:]...)
		case len(arg) < 2 || arg[0] != '-':
			kept = append(kept, arg)
		case takesValue(arg, valued):
			i++
		}
	}
	return kept
}

// hasOption finds a short option, alone or in a cluster, or a long one.
func hasOption(args []string, short byte, long string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		if strings.HasPrefix(arg, "--") {
			return long != "" && (arg == long || strings.HasPrefix(arg, long+"="))
		}
		return strings.HasPrefix(arg, "-") && strings.IndexByte(arg, short) > 0
	})
}

// optionValue returns the value of an option, which may end a cluster, or "".
func optionValue(args []string, short, long string) string {
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, long+"="); ok {
			return value
		}
		if value, ok := strings.CutPrefix(arg, short); ok && len(short) == 2 && value != "" {
			return strings.TrimPrefix(value, "=")
		}
		if i+1 < len(args) && strings.HasPrefix(arg, "-") && takesValue(arg, short+" "+long) {
			return args[i+1]
		}
	}
	return ""
}
