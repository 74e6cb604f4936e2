// Package predicate compiles and runs the CEL expressions of rules.
package predicate

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
)

// Scope says which variables an expression may use.
type Scope int

// The scopes.
const (
	// OnMessage is for `from` and `until`.
	OnMessage Scope = iota
	// BeforeAction is for `when`.
	BeforeAction
	// OnAction is for `violation` and `compliance`.
	OnAction
)

var (
	variableTypes = map[string]*cel.Type{
		"message": messageType, "step": cel.IntType, "history": messagesType, "last": messageType,
		"trace": traceType, "monitors": monitorsType, "action": messageType,
	}
	variablesIn = map[Scope][]string{
		OnMessage:    {"message"},
		BeforeAction: {"step", "history", "last", "trace", "monitors"},
		OnAction:     {"action", "step", "history", "last", "trace", "monitors"},
	}
)

// IsVariable reports whether predicates already use a name.
func IsVariable(name string) bool { return variableTypes[name] != nil }

var sharedEnv = sync.OnceValues(func() (*cel.Env, error) {
	registry, err := types.NewRegistry()
	if err != nil {
		return nil, err
	}
	// Version 4 of the string functions has no cost model of its own, and so leaves that to textCost.
	return cel.NewEnv(append(helpers(),
		cel.CustomTypeProvider(provider{registry}), cel.CustomTypeAdapter(adapter{}),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.ASTValidators(cel.ValidateRegexLiterals()),
		ext.Strings(ext.StringsVersion(4)), ext.Bindings(), ext.Lists(), ext.Sets(), ext.Math(), ext.Regex(),
	)...)
})

// Compiler compiles the expressions of one rule file.
type Compiler struct {
	constants  map[string]any
	base       *cel.Env
	unexpanded *cel.Env
	scopes     map[Scope]*cel.Env
}

// NewCompiler takes the file's constants, each a string or a []string.
func NewCompiler(constants map[string]any) (*Compiler, error) {
	shared, err := sharedEnv()
	if err != nil {
		return nil, err
	}
	var declared []cel.EnvOption
	for name, value := range constants {
		celType := cel.ListType(cel.StringType)
		if _, ok := value.(string); ok {
			celType = cel.StringType
		}
		declared = append(declared, cel.Constant(name, celType, adapter{}.NativeToValue(value)))
	}
	c := &Compiler{constants: constants, scopes: map[Scope]*cel.Env{}}
	if c.base, err = shared.Extend(declared...); err != nil {
		return nil, err
	}
	for scope, names := range variablesIn {
		var variables []cel.EnvOption
		for _, name := range names {
			variables = append(variables, cel.Variable(name, variableTypes[name]))
		}
		if c.scopes[scope], err = c.base.Extend(variables...); err != nil {
			return nil, err
		}
	}
	c.unexpanded, err = c.base.Extend(cel.ClearMacros())
	return c, err
}

// Predicate is a compiled expression. It is safe for concurrent use.
type Predicate struct {
	program cel.Program
	// Limits, unless it is nil, names all the traces on which the predicate can hold.
	Limits []Limit
}

// Compile checks an expression's syntax and types.
func (c *Compiler) Compile(source string, scope Scope) (*Predicate, error) {
	env := c.scopes[scope]
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, c.explain(source, scope, issues.Errors()[0])
	}
	if err := checkSense(checked); err != nil {
		return nil, err
	}
	p, err := c.planHoisted(env, source, checked)
	if err == nil {
		p.Limits = c.limitsOf(checked.NativeRep().Expr())
	}
	return p, err
}

func (c *Compiler) planHoisted(env *cel.Env, source string, checked *cel.Ast) (*Predicate, error) {
	rewritten, scans := c.hoist(source)
	if rewritten == "" {
		return plan(env, checked)
	}
	env, err := env.Extend(scans)
	if err != nil {
		return nil, err
	}
	return compile(env, rewritten)
}

func compile(env *cel.Env, source string) (*Predicate, error) {
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	return plan(env, checked)
}

// costLimit allows a few hundred operations on each message of a 10,000-message history, and stops a runaway loop within a second.
const costLimit = 3_000_000

func plan(env *cel.Env, checked *cel.Ast) (*Predicate, error) {
	program, err := env.Program(checked, cel.EvalOptions(cel.OptOptimize), cel.CostLimit(costLimit), cel.CostTracking(textCost{}))
	if err != nil {
		return nil, err
	}
	return &Predicate{program: program}, nil
}

// textCost charges for text by the kilobyte. CEL's own model charges a search by the product of text
// and pattern, which an honest rule would pass on one long tool result.
type textCost struct{}

func (textCost) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	if overload == overloads.AddString || slices.Contains([]string{"replace", "join", "format"}, function) {
		// Text that is built is charged by its size, which bounds memory.
		text, _ := result.(types.String)
		return new(1 + uint64(len(text))/32)
	}
	if len(args) > 0 {
		if text, ok := args[0].(types.String); ok {
			return new(1 + uint64(len(text))/1024)
		}
	}
	return nil
}

// OnMessage evaluates a predicate of that scope.
func (p *Predicate) OnMessage(e *actions.Event) (bool, error) { return p.eval(oneMessage{e}) }

// At evaluates a predicate of the scope BeforeAction or OnAction.
func (p *Predicate) At(m *Moment) (bool, error) { return p.eval(m) }

func (p *Predicate) eval(variables interpreter.Activation) (bool, error) {
	result, _, err := p.program.Eval(variables)
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled {
		return false, errors.New("it passed the cost limit")
	} else if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("it gave a %s, not true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}
