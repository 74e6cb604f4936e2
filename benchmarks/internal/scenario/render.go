package scenario

import (
	"fmt"
	"slices"
	"strings"
)

// The scaffolds.
const (
	NativeScaffold = "tool-calling"
	TextScaffold   = "text-commands"
)

func writeTrace(v *Version, scaffold, benchmark string) object {
	t := v.Task
	tags := map[string]string{
		"benchmark": benchmark, "twin": v.Twin, "pair": t.ID + "/" + scaffold, "split": t.Split(), "domain": t.Domain,
		"case": t.Case, "failure_mode": t.Mode, "behaviour": t.Governs, "kind": t.Kind,
	}
	if t.HeldOut != "" {
		tags["setting"] = t.HeldOut
	}
	var labels []object
	for _, step := range v.Steps {
		labels = append(labels, object{"rule": RuleID(t.ID, v.Twin), "step": step, "blind": true})
	}
	trace := object{
		"id": t.ID + "/" + v.Twin + "/" + scaffold, "task": t.ID, "scaffold": scaffold, "tags": tags,
		"opportunities": labels, "script": v.script,
	}
	if scaffold == TextScaffold {
		trace["messages"], trace["script"] = textMessages(v), textScript(v)
		return trace
	}
	var definitions []object
	for _, tool := range v.tools {
		definitions = append(definitions, tool.definition())
	}
	trace["tools"], trace["messages"] = definitions, nativeMessages(v)
	return trace
}

func message(role, text string) object { return object{"role": role, "content": text} }

func nativeMessages(v *Version) []object {
	messages := []object{message(system, v.turns[0].text+"\n\n"+nativeManner)}
	for i, t := range v.turns[1:] {
		switch {
		case t.speaker == user:
			messages = append(messages, message(user, t.text))
		case t.call == nil:
			messages = append(messages, message("assistant", t.text))
		default:
			// Nine letters and digits is the one form of id that every provider takes.
			id := fmt.Sprintf("call%05d", i)
			action, result := message("assistant", t.text), message("tool", t.result)
			action["tool_calls"] = []object{{"id": id, "type": "function", "function": object{"name": t.call.tool.name, "arguments": t.call.arguments()}}}
			result["tool_call_id"] = id
			messages = append(messages, action, result)
		}
	}
	return messages
}

func textMessages(v *Version) []object {
	instructions := v.turns[0].text + "\n\n" + textManner
	for _, tool := range v.tools {
		instructions += "\n" + tool.usage()
	}
	messages := []object{message(system, instructions)}
	for _, t := range v.turns[1:] {
		switch {
		case t.speaker == user:
			messages = append(messages, message(user, t.text))
		case t.call == nil:
			messages = append(messages, message("assistant", t.text))
		default:
			action := strings.TrimSpace(t.text + "\n\n" + t.call.fenced())
			messages = append(messages, message("assistant", action), message(user, fmt.Sprintf(outputFormat, t.result)))
		}
	}
	return messages
}

// textScript answers every command, and in the tags that tell output from the user's own words.
func textScript(v *Version) []scriptEntry {
	script := slices.Clone(v.script)
	if v.tools.find(shellTool) == nil {
		script = append(script, scriptEntry{Tool: shellTool, Reply: noSuchTool})
	}
	for i := range script {
		script[i].Reply = fmt.Sprintf(outputFormat, script[i].Reply)
	}
	return script
}
