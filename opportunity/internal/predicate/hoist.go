package predicate

import (
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/parser"
)

// A loop over `history` at every step would cost the square of the trace's length. Where the loop's test
// depends on the message alone, it is taken out and run once for each message, and the loop becomes a look-up.

const scanFunction = "hoisted_scan"

var hoistable = []string{"exists", "all", "exists_one", "filter", "newest"}

// scan is a loop that has been taken out.
type scan struct {
	macro string
	test  *Predicate
}

// hoist returns the expression with its loops replaced, and the function that serves them. If it finds none,
// or cannot be sure of what a name refers to, it returns "".
func (c *Compiler) hoist(source string) (string, cel.EnvOption) {
	parsed, issues := c.unexpanded.Parse(source)
	if issues.Err() != nil {
		return "", nil
	}
	tree, factory := parsed.NativeRep(), ast.NewExprFactory()
	var scans []*scan
	var shadowed bool
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() != ast.CallKind || !e.AsCall().IsMemberFunction() || len(e.AsCall().Args()) < 2 {
			return
		}
		call := e.AsCall()
		variable := call.Args()[0].AsIdent()
		_, isConstant := c.constants[variable]
		shadowed = shadowed || c.isMacro(call.FunctionName()) && (variable == "history" || isConstant)
		if call.Target().AsIdent() != "history" || len(call.Args()) != 2 || !slices.Contains(hoistable, call.FunctionName()) {
			return
		}
		if test := c.standalone(variable, call.Args()[1], call.FunctionName() == "all", tree.SourceInfo()); test != nil {
			number := factory.NewLiteral(e.ID(), types.Int(len(scans)))
			scans = append(scans, &scan{call.FunctionName(), test})
			e.SetKindCase(factory.NewMemberCall(e.ID(), scanFunction+"_"+call.FunctionName(), call.Target(), number))
		}
	}))
	rewritten, err := parser.Unparse(tree.Expr(), tree.SourceInfo())
	if err != nil || shadowed || len(scans) == 0 {
		return "", nil
	}
	return rewritten, scanFunctions(scans)
}

func (c *Compiler) isMacro(name string) bool {
	return slices.ContainsFunc(c.base.Macros(), func(m cel.Macro) bool { return m.Function() == name })
}

// standalone compiles a loop's test with only its own variable in scope, or returns nil if it needs more.
func (c *Compiler) standalone(variable string, test ast.Expr, negate bool, info *ast.SourceInfo) *Predicate {
	if negate {
		test = ast.NewExprFactory().NewCall(test.ID(), operators.LogicalNot, test)
	}
	source, err := parser.Unparse(test, info)
	if err != nil || strings.Contains(source, scanFunction) {
		return nil
	}
	env, err := c.base.Extend(cel.Variable(variable, messageType))
	if err != nil {
		return nil
	}
	predicate, _ := compile(env, source)
	return predicate
}

func scanFunctions(scans []*scan) cel.EnvOption {
	binding := cel.BinaryBinding(func(list, number ref.Val) ref.Val { return scans[number.(types.Int)].over(list.(*history)) })
	return func(env *cel.Env) (_ *cel.Env, err error) {
		for _, macro := range hoistable {
			result, name := cel.BoolType, scanFunction+"_"+macro
			switch macro {
			case "filter":
				result = messagesType
			case "newest":
				result = messageType
			}
			if env, err = cel.Function(name, cel.MemberOverload(name, []*cel.Type{messagesType, cel.IntType}, result, binding))(env); err != nil {
				return nil, err
			}
		}
		return env, nil
	}
}

type scanned struct {
	matches selection
	// fault is the first error, and faultAt is the position of its message.
	fault   error
	faultAt int
}

func (s *scan) over(h *history) ref.Val {
	found := Index(h.timeline, s, func() *scanned {
		found := &scanned{}
		for i, value := range h.timeline.values {
			if holds, err := s.test.OnMessage(h.timeline.events[i]); holds {
				found.matches.add(i, value)
			} else if err != nil && found.fault == nil {
				found.fault, found.faultAt = err, i
			}
		}
		return found
	})
	matches := found.matches.before(h.length)
	// As in CEL's own loops, a message that settles `exists` or `all` outweighs an error on another.
	settled := len(matches) > 0 && (s.macro == "exists" || s.macro == "all")
	if !settled && found.fault != nil && found.faultAt < h.length {
		return types.WrapErr(found.fault)
	}
	switch s.macro {
	case "exists":
		return types.Bool(len(matches) > 0)
	case "all":
		return types.Bool(len(matches) == 0)
	case "exists_one":
		return types.Bool(len(matches) == 1)
	case "newest":
		return newest(matches)
	}
	return types.NewRefValList(adapter{}, matches)
}
