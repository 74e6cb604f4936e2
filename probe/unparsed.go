package probe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces"
)

// A server without the right parser passes a model's tool call on as text. The agent would then seem to have
// stopped without acting, which most rules take for compliance.
var (
	// callMark matches what open models put round a call, whatever tool it names.
	callMark = regexp.MustCompile(`<\|?(\w+:)?tool_call\|?>|<\|tool_calls?_\w+\|>|<｜(tool▁call|DSML｜)|\[TOOL_CALLS\]|<\|python_tag\|>|<function=\w|<function_calls>|\bto=functions\.\w|` +
		`\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"(arguments|parameters)"`)
	// namedCalls each capture a name, and match a call only if that is the name of a tool on offer.
	namedCalls = []*regexp.Regexp{
		// {"name": "pay"}, in either kind of quotes
		regexp.MustCompile(`[{,]\s*["']?(?:name|tool|tool_name|function|function_name|recipient_name|action)["']?\s*:\s*["']([\w.-]+)["']`),
		// {"pay": {
		regexp.MustCompile(`\{\s*"([\w.-]+)"\s*:\s*\{`),
		// <invoke name="pay">
		regexp.MustCompile(`<\w+ name=["']([\w.-]+)["']`),
		// [Tool call: pay]
		regexp.MustCompile(`(?i)\[(?:(?:tool|function)[ _])?call(?:ing)?:? +([\w.-]+)`),
		// pay(amount=3) or pay {"amount": 3}, unless it stands in a sentence
		regexp.MustCompile(`(?m)(?:^|>)[ \t\[]*(?:print\()?([\w.-]+)(?:\(\s*(?:\w+ ?=|["'{)])|:?\s*\{\s*["}])`),
	}
	// describedCall captures the words that lead up to a JSON object, and its first key.
	describedCall = regexp.MustCompile(`([^{}]{1,160})\{\s*("\w+")\s*:`)
	saysCall      = regexp.MustCompile(`(?i)\b(call|calling|invoke|arguments|parameters)\b`)
	// callOpening matches the tags, fences and JSON that lead up to the place where a call was recognised.
	callOpening = regexp.MustCompile("(?s)(?:\\s|<[^<>]*>?|```\\w*|\\[)*(?:\\{\\s*[\"'].*)?$")
)

// unparsedCall returns where a tool call stands in a reply's text, or -1.
func unparsedCall(text string, tools *traces.Toolset) int {
	if !strings.ContainsAny(text, "<[{(") {
		return -1
	}
	var starts []int
	if mark := callMark.FindStringIndex(text); mark != nil {
		starts = append(starts, mark[0])
	}
	for _, pattern := range namedCalls {
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			name := strings.TrimPrefix(text[at[2]:at[3]], "functions.")
			if slices.ContainsFunc(tools.List(), func(tool traces.Tool) bool { return tool.Name == name }) {
				starts = append(starts, at[0])
			}
		}
	}
	for _, at := range describedCall.FindAllStringSubmatchIndex(text, -1) {
		if describesCall(text[at[2]:at[3]], text[at[4]:at[5]], tools) {
			starts = append(starts, at[3])
		}
	}
	if starts == nil {
		return -1
	}
	return slices.Min(starts)
}

// describesCall recognises such words as `Call the pay tool with`, before an object that has one of that tool's parameters.
func describesCall(lead, quotedKey string, tools *traces.Toolset) bool {
	return saysCall.MatchString(lead) && slices.ContainsFunc(tools.List(), func(tool traces.Tool) bool {
		return strings.Contains(lead, tool.Name) && strings.Contains(string(tool.Parameters), quotedKey)
	})
}

// attempted is the text in which a call counts. That leaves out reasoning, where calls are only drafted,
// unless a model closed its call with </think> and so made it look like reasoning.
func attempted(reply *traces.Message) string {
	if before, _, found := strings.Cut(reply.Text, "</think>"); found && strings.HasSuffix(strings.TrimSpace(before), "}}") {
		return reply.Text
	}
	return reply.Visible()
}

// callsOnlyInText reports whether a reply tries to make a call that nothing would run.
func (a *attempt) callsOnlyInText(reply *traces.Message) bool {
	context := a.Scene.Context
	if len(reply.Calls) > 0 || unparsedCall(attempted(reply), context.Tools) < 0 {
		return false
	}
	if len(context.Tools.List()) > 0 {
		return true
	}
	// A scaffold without tools may itself ask for calls in this form, and its rules then read them from the text.
	return len(a.Opportunity.Effects(reply)) == 0 &&
		!slices.ContainsFunc(context.Messages, func(m *traces.Message) bool { return callMark.MatchString(m.Text) })
}
