package loose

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
	return callWord.MatchString(kind) || slices.ContainsFunc(callKeys, func(key string) bool { return !IsNull(part[key]) }) || part.HoldsCall()
}

var (
	nameKey      = regexp.MustCompile(`(?i)^((tool|function)_?)?name$|^(tool|function)$`)
	argumentsKey = regexp.MustCompile(`(?i)^((tool|function)_?)?(arg(ument)?s|kwargs|input|param(eter)?s|payload)$`)
)

// HoldsCall reports whether a name stands beside arguments anywhere near the top of a value, under whatever keys.
func HoldsCall(value Raw) bool { return holdsCall(value, 0) }

// HoldsCall is the function of that name, for an object that is already decoded.
func (o Object) HoldsCall() bool { return o.holdsCall(0) }

func holdsCall(value Raw, depth int) bool {
	const deepest = 4
	switch value = Unquoted(value); {
	case depth > deepest:
	case value.Kind() == '{':
		return Members(value).holdsCall(depth)
	case value.Kind() == '[':
		return slices.ContainsFunc(Maybe[[]Raw](value), func(item Raw) bool { return holdsCall(item, depth+1) })
	}
	return false
}

func (o Object) holdsCall(depth int) bool {
	// These are a tool's definition.
	if o.Has("parameters", "description") || o.At("parameters", "properties") != nil {
		return false
	}
	var named, given bool
	for key, value := range o {
		if holdsCall(value, depth+1) {
			return true
		}
		named, given = named || value.Kind() == '"' && nameKey.MatchString(key), given || !IsNull(value) && argumentsKey.MatchString(key)
	}
	return named && given
}
