package predicate

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

var (
	undeclared     = regexp.MustCompile(`^undeclared reference to '([^']+)'`)
	undefinedField = regexp.MustCompile(`^undefined field '([^']+)'`)
)

// CompileError is a mistake on a line of an expression, counted from 0.
type CompileError struct {
	Line    int
	message string
}

func (e *CompileError) Error() string { return e.message }

// explain words the compiler's complaint for a rule's author, and points at its place.
func (c *Compiler) explain(source string, scope Scope, issue *cel.Error) error {
	message := strings.ReplaceAll(issue.Message, "rule.", "")
	if match := undeclared.FindStringSubmatch(message); match != nil {
		message = c.unknownName(match[1], scope)
	} else if match := undefinedField.FindStringSubmatch(message); match != nil {
		message = fmt.Sprintf("unknown field %q%s", match[1], c.fieldHint(source, scope, match[1], issue.ExprID))
	}
	if strings.HasSuffix(message, "'\u00a0'") {
		message += ", which is a no-break space; type a plain one"
	}
	lines, line := strings.Split(source, "\n"), issue.Location.Line()-1
	if line < 0 || line >= len(lines) {
		return &CompileError{0, message}
	}
	const reach = 60
	text := []rune(lines[line])
	column := max(0, min(issue.Location.Column(), len(text)))
	start := max(0, column-reach)
	excerpt := string(text[start:min(len(text), column+reach)])
	return &CompileError{line, fmt.Sprintf("%s\n    %s\n    %s^", message, excerpt, strings.Repeat(" ", column-start))}
}

func (c *Compiler) unknownName(name string, scope Scope) string {
	visible := variablesIn[scope]
	switch {
	case name == "action":
		return `"action" cannot be used here, as an opportunity is chosen without seeing the action`
	case IsVariable(name):
		return fmt.Sprintf("%q cannot be used here; this predicate sees %s", name, strings.Join(visible, ", "))
	}
	known := slices.Concat(visible, slices.Sorted(maps.Keys(c.constants)), slices.Sorted(maps.Keys(c.base.Functions())))
	for _, macro := range c.base.Macros() {
		known = append(known, macro.Function())
	}
	if near := mistake.Suggest(name, known); near != "" && len(name) > 2 {
		return fmt.Sprintf("unknown name %q%s", name, near)
	}
	return fmt.Sprintf("unknown name %q; this predicate sees %s", name, strings.Join(visible, ", "))
}

// fieldHint offers the fields of the operand's type. The checker does not say which type that was,
// so each is tried in turn: the right one is that whose every field is accepted in this place.
func (c *Compiler) fieldHint(source string, scope Scope, name string, id int64) string {
	accepts := func(candidate string) bool {
		_, issues := c.scopes[scope].Compile(regexp.MustCompile(`([.?])`+regexp.QuoteMeta(name)+`\b`).ReplaceAllString(source, "${1}"+candidate))
		return issues == nil || !slices.ContainsFunc(issues.Errors(), func(e *cel.Error) bool {
			return e.ExprID == id && undefinedField.MatchString(e.Message)
		})
	}
	var best []string
	for _, declared := range objectFields {
		names := slices.Sorted(maps.Keys(declared))
		if len(names) > len(best) && !slices.ContainsFunc(names, func(candidate string) bool { return !accepts(candidate) }) {
			best = names
		}
	}
	return mistake.Choices(name, best)
}

var roles = []string{"system", "developer", "user", "assistant", "tool"}

// checkSense refuses what passes the type checker, but could only give a wrong answer without a word of warning.
func checkSense(checked *cel.Ast) error {
	if result := checked.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return fmt.Errorf("it gives a %s, not true or false", strings.ReplaceAll(result.String(), "rule.", ""))
	}
	tree := checked.NativeRep()
	var err error
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if text, _ := e.AsLiteral().(types.String); strings.Contains(string(text), "\b") {
			err = errors.New(`in a CEL string \b is a backspace; for a word boundary write r"\b", and do not put the expression in YAML's double quotes`)
		}
		if name := e.AsCall().FunctionName(); name != operators.Equals && name != operators.NotEquals {
			return
		}
		selected := e.AsCall().Args()[0].AsSelect()
		role, _ := e.AsCall().Args()[1].AsLiteral().(types.String)
		if selected.FieldName() == "role" && tree.GetType(selected.Operand().ID()).IsExactType(messageType) &&
			role != "" && !slices.Contains(roles, string(role)) {
			err = fmt.Errorf("no message has the role %q%s", string(role), mistake.Choices(string(role), roles))
		}
	}))
	return err
}
