package draft

import (
	"regexp"
	"slices"
)

var (
	callWord   = regexp.MustCompile(`(?i)tool|call|function|invo[ck]|(^|[^a-z])action|(?-i:Action)|exec|command|shell|bash|code|patch|edit|write|delete|mcp|computer`)
	answerWord = regexp.MustCompile(`(?i)(result|response|output)s?$|list_?tools`)
	callKeys   = []string{"arguments", "args", "input", "parameters", "params", "command", "cmd", "tool", "toolName", "tool_name", "function"}
)

// MayBeCall reports whether a part of an unknown kind could have done something, going by its kind and its keys.
func MayBeCall(kind string, part Object) bool {
	if answerWord.MatchString(kind) {
		return false
	}
	return callWord.MatchString(kind) || slices.ContainsFunc(callKeys, func(key string) bool { return !IsNull(part[key]) })
}

// PassOver names a part that is left out of the message. If it may be a call, what the message did is not known.
func (m *Message) PassOver(kind string, part Object) {
	if m.Missing = kind + " content"; MayBeCall(kind, part) {
		m.Unfinished = Unreadable
	}
}
