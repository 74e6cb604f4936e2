package recorded

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// conversation is the calls of one agent, in order.
type conversation struct {
	calls []*call
	// kin is an earlier conversation whose task this one shares.
	kin     *conversation
	spawned bool
	task    string
}

// lookBack bounds a search among the calls that came before, and so is the most conversations that can be told apart by guesswork.
const lookBack = 256

func latest[T any](all []T, fits func(T) bool) (found T) {
	for _, item := range slices.Backward(all[max(len(all)-lookBack, 0):]) {
		if fits(item) {
			return item
		}
	}
	return found
}

// group marks the side requests among calls in order of arrival, and puts the rest into conversations.
func group(calls []*call) (all []*conversation) {
	calls = slices.DeleteFunc(slices.Clone(calls), func(c *call) bool { return c.Side })
	links := linker{byInput: map[mark][]*call{}, byReply: map[mark][]*call{}}
	for _, c := range calls {
		links.add(c)
	}
	markLabels(calls)
	calls = slices.DeleteFunc(calls, func(c *call) bool { return c.Side })
	sessions := map[string]*conversation{}
	for i, c := range calls {
		var spawner *call
		if c.parent == nil && !c.compacted {
			if spawner = latest(calls[:i], c.isSpawnedBy); spawner == nil && !c.takesOver {
				c.in = c.resumes(calls[:i])
			}
		} else if c.parent != nil {
			c.in = c.parent.in
		}
		if c.in == nil {
			c.in = &conversation{kin: sessions[c.Session], spawned: spawner != nil || c.Subagent != ""}
			if all = append(all, c.in); spawner != nil {
				c.in.kin = spawner.in
			}
			if c.Session != "" {
				sessions[c.Session] = c.in
			}
		}
		c.in.calls = append(c.in.calls, c)
	}
	return all
}

func (c *call) sameAgent(other *call) bool {
	return c.Session == other.Session && c.Subagent == other.Subagent
}

// isEnd reports whether no turn of the work has gone on from the call.
func (c *call) isEnd() bool {
	return !slices.ContainsFunc(c.children, func(child *call) bool { return !child.Side })
}

// resumes finds the conversation that a call belongs to by the agent's own id, although it repeats none of its replies.
// It either asks again for the first, or has had its history replaced.
func (c *call) resumes(earlier []*call) *conversation {
	before := latest(earlier, func(other *call) bool {
		return c.Session != "" && c.sameAgent(other) && other.isEnd() && other == other.in.calls[len(other.in.calls)-1] &&
			(c.instructions() == other.instructions() || len(c.tools.Tools) > 0 && c.tools == other.tools)
	})
	if before == nil {
		return nil
	}
	c.compacted = c.last.chain != before.in.calls[0].last.chain
	return before.in
}

// isSpawnedBy reports whether the call's prompt is what another passed to a tool.
func (c *call) isSpawnedBy(other *call) bool {
	// An agent may also pass its own prompt to a tool, such as a search.
	return !c.last.opened && c.last.opening != other.last.opening &&
		slices.ContainsFunc(other.passed, func(text string) bool { return strings.HasSuffix(strings.TrimSpace(c.prompt()), text) })
}

// telling is the length from which a text that two calls share is no accident.
const telling = 12

// passedTexts returns the arguments of a reply's calls that could be prompts.
func passedTexts(reply *trace.Message) (texts []string) {
	for _, toolCall := range reply.Calls {
		for _, argument := range loose.Members([]byte(toolCall.Arguments)) {
			if text := strings.TrimSpace(loose.Maybe[string](argument)); len(text) >= telling {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// prompt is the user's message that ends the input, but for system messages. It is "" after a tool's result.
func (c *call) prompt() string {
	for t := c.last; t.message != nil && t.message.Role != trace.ToolResult && t.message.Role != trace.Assistant; t = t.before {
		if t.message.Role == trace.User {
			return t.message.Text
		}
	}
	return ""
}
