package predicate

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"github.com/ruleprobe/ruleprobe/traces"
)

// Limit stands for the traces that have one value in a field.
type Limit struct{ field, value string }

// TaskLimit stands for the traces of one task.
func TaskLimit(task string) Limit { return Limit{"task", task} }

// LimitsMet lists the limits that a trace lies within.
func LimitsMet(t *traces.Trace) []Limit {
	return []Limit{{"task", t.Task}, {"id", t.ID}, {"scaffold", t.Scaffold}}
}

// limitsOf returns limits outside all of which the expression is false, or nil if it sees none.
func (c *Compiler) limitsOf(e ast.Expr) []Limit {
	if e.Kind() != ast.CallKind || len(e.AsCall().Args()) != 2 {
		return nil
	}
	left, right := e.AsCall().Args()[0], e.AsCall().Args()[1]
	switch e.AsCall().FunctionName() {
	case operators.LogicalAnd:
		// Many rules share a scaffold, so a task or an id is the narrower limit.
		a, b := c.limitsOf(left), c.limitsOf(right)
		if a == nil || b != nil && a[0].field == "scaffold" {
			return b
		}
		return a
	case operators.LogicalOr:
		if a, b := c.limitsOf(left), c.limitsOf(right); a != nil && b != nil {
			return slices.Concat(a, b)
		}
	case operators.Equals, operators.In:
		return slices.Concat(c.limitsTo(left, right), c.limitsTo(right, left))
	}
	return nil
}

func (c *Compiler) limitsTo(field, values ast.Expr) (limits []Limit) {
	if field.Kind() != ast.SelectKind || field.AsSelect().IsTestOnly() || field.AsSelect().Operand().AsIdent() != "trace" {
		return nil
	}
	items := []ast.Expr{values}
	if values.Kind() == ast.ListKind {
		items = values.AsList().Elements()
	}
	for _, item := range items {
		value := c.constants[item.AsIdent()]
		if item.Kind() == ast.LiteralKind {
			value = item.AsLiteral().Value()
		}
		texts, known := value.([]string)
		if text, isText := value.(string); isText {
			texts = []string{text}
		} else if !known {
			return nil
		}
		for _, text := range texts {
			limits = append(limits, Limit{field.AsSelect().FieldName(), text})
		}
	}
	return limits
}
