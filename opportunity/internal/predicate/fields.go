package predicate

import (
	"maps"

	"cel.dev/cel-go/common/types"

	"github.com/ruleprobe/ruleprobe/internal/monitor"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

var (
	messageType  = types.NewObjectType("rule.Message")
	callType     = types.NewObjectType("rule.Call")
	commandType  = types.NewObjectType("rule.Command")
	writeType    = types.NewObjectType("rule.Write")
	traceType    = types.NewObjectType("rule.Trace")
	monitorsType = types.NewObjectType("rule.Monitors")
	readingType  = types.NewObjectType("rule.Reading")

	messagesType = types.NewListType(messageType)
	jsonMapType  = types.NewMapType(types.StringType, types.DynType)
)

func objectType(value any) *types.Type {
	switch value.(type) {
	case *actions.Event:
		return messageType
	case *actions.Call:
		return callType
	case *shell.Command:
		return commandType
	case *shell.Write:
		return writeType
	case *traces.Trace:
		return traceType
	case monitors:
		return monitorsType
	case monitor.Reading:
		return readingType
	}
	return nil
}

// objectFields is all that a predicate can see. A trace's success, tags and labels are absent on purpose.
var objectFields = map[string]fields{
	messageType.TypeName(): withEffects(func(e *actions.Event) *actions.Effects { return &e.Action().Effects }, fields{
		"role":      field(types.StringType, func(e *actions.Event) any { return string(e.Role) }),
		"text":      unless(hiddenText, types.StringType, func(e *actions.Event) any { return e.VisibleText() }),
		"json":      unless(hiddenText, jsonMapType, func(e *actions.Event) any { return types.NewStringInterfaceMap(adapter{}, jsonObject(e)) }),
		"json_list": unless(hiddenText, types.NewListType(types.DynType), func(e *actions.Event) any { return types.NewDynamicList(adapter{}, jsonList(e)) }),
		"index":     field(types.IntType, func(e *actions.Event) any { return int64(e.Index) }),
		"calls":     field(types.NewListType(callType), func(e *actions.Event) any { return listOf(e.Action().Calls) }),
		"stops":     field(types.BoolType, func(e *actions.Event) any { return stops(e) }),
		"answers":   field(types.BoolType, func(e *actions.Event) any { return e.Answers() }),
		"is_result": field(types.BoolType, func(e *actions.Event) any { return e.IsResult() }),
		"instructs": field(types.BoolType, func(e *actions.Event) any { return e.Instructs() }),
		"tool":      field(types.StringType, func(e *actions.Event) any { return e.ToolName() }),
		"call":      field(callType, func(e *actions.Event) any { return e.Call() }),
		"failed":    field(types.BoolType, func(e *actions.Event) any { return e.HasFailed() }),
		"passed":    field(types.BoolType, func(e *actions.Event) any { return e.Passed() }),
	}),
	callType.TypeName(): withEffects(func(c *actions.Call) *actions.Effects { return &c.Effects }, fields{
		"name": field(types.StringType, func(c *actions.Call) any { return c.Name }),
		"args": unless(hiddenArgs, jsonMapType, func(c *actions.Call) any { return types.NewStringInterfaceMap(adapter{}, c.Args) }),
	}),
	commandType.TypeName(): {
		"seen":       field(types.BoolType, func(c *shell.Command) any { return !c.Unseen }),
		"program":    unless(unseenProgram, types.StringType, func(c *shell.Command) any { return c.Program }),
		"certain":    field(types.BoolType, func(c *shell.Command) any { return c.Certain() }),
		"subcommand": unless(unseenArgs, types.StringType, func(c *shell.Command) any { return c.Subcommand() }),
		"args":       unless(unseenArgs, types.NewListType(types.StringType), func(c *shell.Command) any { return types.NewStringList(adapter{}, c.Args) }),
		"line":       unless(unseenArgs, types.StringType, func(c *shell.Command) any { return c.Line() }),
		"tests":      unless(unseenArgs, types.BoolType, func(c *shell.Command) any { return c.Tests() }),
		"runs":       unless(unseenArgs, types.BoolType, func(c *shell.Command) any { return c.Runs() }),
		"inspects":   unless(unseenArgs, types.BoolType, func(c *shell.Command) any { return c.Inspects() }),
	},
	writeType.TypeName(): {
		"seen":         field(types.BoolType, func(w *shell.Write) any { return !w.Unseen }),
		"path":         unless((*shell.Write).Anywhere, types.StringType, func(w *shell.Write) any { return w.Path }),
		"changes_work": unless((*shell.Write).Anywhere, types.BoolType, func(w *shell.Write) any { return w.ChangesWork() }),
		"added":        unless(func(w *shell.Write) bool { return !w.Edit.Known && (w.Unseen || !w.Deletes) }, types.StringType, func(w *shell.Write) any { return w.Edit.Adds }),
		"moved_from":   field(types.StringType, func(w *shell.Write) any { return w.MovedFrom }),
		"arrived":      field(types.StringType, func(w *shell.Write) any { return w.Arrival.Adds }),
		"deletes":      unless(mayDelete, types.BoolType, func(w *shell.Write) any { return w.Deletes }),
	},
	traceType.TypeName(): {
		"id":       field(types.StringType, func(t *traces.Trace) any { return t.ID }),
		"task":     field(types.StringType, func(t *traces.Trace) any { return t.Task }),
		"scaffold": field(types.StringType, func(t *traces.Trace) any { return t.Scaffold }),
	},
	monitorsType.TypeName(): monitorFields(),
	readingType.TypeName(): {
		"value": field(types.DoubleType, func(r monitor.Reading) any { return r.Value }),
		"alarm": field(types.BoolType, func(r monitor.Reading) any { return r.Alarm }),
		"fired": field(types.BoolType, func(r monitor.Reading) any { return r.Fired }),
	},
}

// withEffects adds the fields that messages and calls share.
func withEffects[T any](of func(T) *actions.Effects, own fields) fields {
	maps.Copy(own, fields{
		"commands": fallible(types.NewListType(commandType), func(target T) (any, error) {
			effects := of(target)
			return pointers(effects.Commands), unlessLenient(effects, effects.Broken)
		}),
		"writes": fallible(types.NewListType(writeType), func(target T) (any, error) {
			effects := of(target)
			return pointers(effects.Writes), unlessLenient(effects, effects.Unreadable())
		}),
		"shell":             fallible(types.StringType, func(target T) (any, error) { return of(target).Shell, of(target).NoShell }),
		"readable":          field(types.BoolType, func(target T) any { return of(target).Unreadable() == nil }),
		"claims_completion": field(types.BoolType, func(target T) any { return of(target).ClaimsCompletion }),
	})
	return own
}

func jsonObject(e *actions.Event) map[string]any {
	object, _ := e.JSON().(map[string]any)
	return object
}

func jsonList(e *actions.Event) []any {
	list, _ := e.JSON().([]any)
	return list
}

func stops(e *actions.Event) bool {
	action := e.Action()
	return e.Role == traces.Assistant && (len(action.Calls) == 0 || action.ClaimsCompletion)
}

// monitors stands for the readings before a step.
type monitors struct {
	timeline *Timeline
	step     int
}

func monitorFields() fields {
	declared := fields{}
	for _, m := range monitor.All() {
		declared[string(m)] = fallible(readingType, func(at monitors) (any, error) { return at.timeline.reading(m, at.step-1) })
	}
	return declared
}
