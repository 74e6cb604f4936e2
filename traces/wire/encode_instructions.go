package wire

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// absorbed holds the place of an instruction that is sent as part of another, so that prefixes keep their lengths.
var absorbed = &trace.Message{Role: trace.System}

type (
	joinedKey trace.Digest
	quotedKey struct{}
)

// oneInstruction joins the opening instructions. A later one keeps its place, as a user turn that says who it is from.
func oneInstruction(messages []*trace.Message) []*trace.Message {
	if !slices.ContainsFunc(messages[1:], func(m *trace.Message) bool { return isInstruction(m.Role) }) {
		return messages
	}
	fitted, opening := slices.Clone(messages), true
	for i, m := range messages {
		switch opening = opening && isInstruction(m.Role); {
		case opening && i > 0:
			fitted[i-1], fitted[i] = absorbed, joinInstructions(fitted[i-1], m)
		case !opening && isInstruction(m.Role):
			fitted[i] = quoteInstruction(m)
		}
	}
	return fitted
}

func joinInstructions(first, next *trace.Message) *trace.Message {
	return next.Derived(joinedKey(first.Digest()), func() any {
		return &trace.Message{Role: trace.System, Text: first.Text + paragraphs + next.Text, Images: slices.Concat(first.Images, next.Images)}
	}).(*trace.Message)
}

func quoteInstruction(m *trace.Message) *trace.Message {
	if len(m.Images) > 0 {
		return m // It is refused when it is encoded.
	}
	return m.Derived(quotedKey{}, func() any {
		return &trace.Message{Role: trace.User, Text: "<system>\n" + m.Text + "\n</system>", Origin: m.Origin}
	}).(*trace.Message)
}
