package predicate

import (
	"fmt"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/parser"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

func helpers() []cel.EnvOption {
	keyed := []*cel.Type{messagesType, cel.StringType, cel.DynType}
	return []cel.EnvOption{
		cel.Function("latest", cel.MemberOverload("messages_latest", keyed, jsonMapType, cel.FunctionBinding(latest))),
		cel.Function("results_for", cel.MemberOverload("messages_results_for", keyed, messagesType, cel.FunctionBinding(resultsFor))),
		cel.Function("ran", cel.MemberOverload("messages_ran", keyed[:2], cel.BoolType, cel.BinaryBinding(ran))),
		cel.Function("newest", cel.MemberOverload("messages_newest", []*cel.Type{messagesType}, messageType, cel.UnaryBinding(newestOf))),
		cel.Macros(cel.ReceiverMacro("newest", 2, expandNewest)),
		cel.Function("unseen", cel.Overload("unseen", nil, cel.BoolType, cel.FunctionBinding(func(...ref.Val) ref.Val { return types.WrapErr(errSaidUnseen) }))),
		cel.Function("touches", cel.MemberOverload("write_touches", []*cel.Type{writeType, cel.StringType}, cel.BoolType,
			cel.BinaryBinding(func(write, target ref.Val) ref.Val {
				if write.Value().(*shell.Write).Anywhere() {
					return types.WrapErr(actions.ErrUnseen)
				}
				return types.Bool(write.Value().(*shell.Write).Touches(target.Value().(string)))
			}))),
	}
}

// expandNewest makes list.newest(m, test) short for list.filter(m, test).newest().
func expandNewest(helper parser.ExprHelper, list ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	filtered, err := parser.MakeFilter(helper, list, args)
	if err != nil {
		return nil, err
	}
	return helper.NewMemberCall("newest", filtered), nil
}

func newestOf(messages ref.Val) ref.Val {
	list := messages.(traits.Lister)
	if size := list.Size().(types.Int); size > 0 {
		return list.Get(size - 1)
	}
	return newest(nil)
}

// selection is some of a timeline's messages, in order.
type selection struct {
	positions []int
	values    []ref.Val
}

func (s *selection) add(position int, value ref.Val) {
	s.positions, s.values = append(s.positions, position), append(s.values, value)
}

func (s *selection) before(length int) []ref.Val {
	if s == nil {
		return nil
	}
	count, _ := slices.BinarySearch(s.positions, length)
	return s.values[:count:count]
}

type lookupKey struct{ helper, key string }

// lookUp returns the messages of a list that are filed under a name. For `history` it uses an index.
func lookUp(list ref.Val, key lookupKey, namesOf func(*actions.Event) []string, wanted string) []ref.Val {
	group := func(messages []ref.Val) map[string]*selection {
		groups := map[string]*selection{}
		for i, message := range messages {
			event, ok := message.Value().(*actions.Event)
			if !ok {
				continue
			}
			for _, name := range namesOf(event) {
				if groups[name] == nil {
					groups[name] = &selection{}
				}
				groups[name].add(i, message)
			}
		}
		return groups
	}
	if h, ok := list.(*history); ok {
		groups := Index(h.timeline, key, func() map[string]*selection { return group(h.timeline.values) })
		return groups[wanted].before(h.length)
	}
	var messages []ref.Val
	for items := list.(traits.Lister).Iterator(); items.HasNext() == types.True; {
		messages = append(messages, items.Next())
	}
	return group(messages)[wanted].before(len(messages))
}

// resultsWith takes a list, a key and a value, and returns the results whose record has that value under the key.
func resultsWith(helper string, record func(*actions.Event) map[string]any, args []ref.Val) []ref.Val {
	key := args[1].Value().(string)
	return lookUp(args[0], lookupKey{helper, key}, func(e *actions.Event) []string {
		if !e.IsResult() {
			return nil
		}
		if value, ok := record(e)[key]; ok {
			return []string{comparableValue(value)}
		}
		return nil
	}, comparableValue(args[2].Value()))
}

func ran(list, line ref.Val) ref.Val {
	return types.Bool(len(lookUp(list, lookupKey{helper: "ran"}, func(e *actions.Event) []string {
		var lines []string
		for _, command := range e.Action().Commands {
			lines = append(lines, command.Line())
		}
		return lines
	}, line.Value().(string))) > 0)
}

// comparableValue spells 3 and 3.0 alike, and "3" otherwise.
func comparableValue(value any) string {
	if text, ok := value.(string); ok {
		return `"` + text
	}
	return fmt.Sprint(value)
}

func latest(args ...ref.Val) ref.Val {
	found := newest(resultsWith("latest", jsonObject, args))
	return types.NewStringInterfaceMap(adapter{}, jsonObject(found.Value().(*actions.Event)))
}

func resultsFor(args ...ref.Val) ref.Val {
	return types.NewRefValList(adapter{}, resultsWith("results_for", func(e *actions.Event) map[string]any { return e.Call().Args }, args))
}
