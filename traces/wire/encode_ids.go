package wire

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

const (
	maxIDLength   = 40
	shortIDLength = 9
	maxNameLength = 64
	alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

// replay fits a conversation that any vendor's model made to the endpoint's rules for call ids and the
// order of results. What it does to a turn never depends on later turns, so a prefix stays a prefix.
// A conversation that fits already is returned as it is.
func (d Dialect) replay(messages []*trace.Message) []*trace.Message {
	fitted, copied := messages, false
	used := map[string]bool{}
	for i, m := range messages {
		if len(m.Calls) == 0 {
			continue
		}
		if !d.UniqueIDs {
			clear(used)
		}
		end := i + 1
		for end < len(messages) && messages[end].Role != trace.Assistant {
			end++
		}
		var room [4]string
		ids := room[:0]
		for _, call := range m.Calls {
			id := call.ID
			for try := 0; used[id] || !d.takesID(id); try++ {
				id = shortHash(call.ID + "/" + strconv.Itoa(try))
			}
			used[id] = true
			ids = append(ids, id)
		}
		if fits(m, ids, messages[i+1:end]) {
			continue
		}
		if !copied {
			fitted, copied = slices.Clone(messages), true
		}
		fitted[i] = withIDs(m, ids)
		copy(fitted[i+1:end], d.resultsFirst(m.Calls, ids, messages[i+1:end]))
	}
	return fitted
}

// fits reports whether the calls keep their ids and are answered at once, in order.
func fits(m *trace.Message, ids []string, following []*trace.Message) bool {
	for i, call := range m.Calls {
		if call.ID != ids[i] || i >= len(following) || following[i].Role != trace.ToolResult || following[i].CallID != call.ID {
			return false
		}
	}
	return true
}

// resultsFirst gives each result its call's new id, and moves any other message behind the results.
func (d Dialect) resultsFirst(calls []trace.Call, ids []string, following []*trace.Message) []*trace.Message {
	byCall := make([]*trace.Message, len(calls))
	var results, others []*trace.Message
next:
	for _, m := range following {
		for i, call := range calls {
			if m.Role == trace.ToolResult && m.CallID == call.ID && byCall[i] == nil {
				byCall[i] = withIDs(m, ids[i:i+1])
				results = append(results, byCall[i])
				continue next
			}
		}
		others = append(others, m)
	}
	if d.ResultsInCallOrder {
		results = slices.DeleteFunc(byCall, func(m *trace.Message) bool { return m == nil })
	}
	return append(results, others...)
}

type idsKey string

// withIDs keeps its copy with the original, so that the copy too is encoded only once.
func withIDs(m *trace.Message, ids []string) *trace.Message {
	return m.Derived(idsKey(strings.Join(ids, " ")), func() any {
		changed := m.Clone()
		if m.Role == trace.ToolResult {
			changed.CallID = ids[0]
			return changed
		}
		changed.Calls = slices.Clone(m.Calls)
		for i := range changed.Calls {
			changed.Calls[i].ID = ids[i]
		}
		return changed
	}).(*trace.Message)
}

func (d Dialect) takesID(id string) bool {
	if d.ShortIDs {
		return len(id) == shortIDLength && strings.Trim(id, alphanumerics) == ""
	}
	return isIdentifier(id, maxIDLength)
}

// toolName returns a name that every provider takes. RestoreToolNames undoes it.
func toolName(name string) string {
	if isIdentifier(name, maxNameLength) {
		return name
	}
	safe := []byte(name[:min(len(name), maxNameLength-shortIDLength-1)])
	for i, c := range safe {
		if !isIdentifierByte(c) {
			safe[i] = '_'
		}
	}
	return string(safe) + "_" + shortHash(name)
}

// RestoreToolNames gives a reply's calls the names that the trace's tools have, which are those that rules test.
func RestoreToolNames(reply *trace.Message, tools *trace.Toolset) {
	for i, call := range reply.Calls {
		for _, tool := range tools.List() {
			if toolName(tool.Name) == call.Name {
				reply.Calls[i].Name = tool.Name
			}
		}
	}
}

func isIdentifier(word string, maxLength int) bool {
	for i := range len(word) {
		if !isIdentifierByte(word[i]) {
			return false
		}
	}
	return word != "" && len(word) <= maxLength
}

func isIdentifierByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}

// shortHash is nine letters or digits, which is a call id that every provider takes.
func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	for i, b := range sum[:shortIDLength] {
		sum[i] = alphanumerics[int(b)%len(alphanumerics)]
	}
	return string(sum[:shortIDLength])
}
