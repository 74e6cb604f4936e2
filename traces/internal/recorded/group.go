package recorded

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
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
	markSideRequests(calls)
	calls = slices.DeleteFunc(calls, func(c *call) bool { return c.Side })
	sessions := map[string]*conversation{}
	for i, c := range calls {
		var spawner *call
		if c.parent == nil && !c.compacted {
			if spawner = latest(calls[:i], c.isSpawnedBy); spawner == nil {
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

var namesChore = regexp.MustCompile(`(?i)\btitle\b|summar`)

// markSideRequests finds what an agent asks beside its work, and never goes on from.
func markSideRequests(calls []*call) {
	hasTools, works, instructed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	canAct := func(c *call) bool {
		return len(c.tools.Tools) > 1 || len(c.tools.Tools) == 1 && !wire.ForcesCall(wire.Field(c.request, "tool_choice", "toolConfig"))
	}
	for _, c := range calls {
		if !c.Side && (canAct(c) || c.parent != nil) {
			works[c.Session], instructed[c.instructions()] = true, true
			hasTools[c.Session], hasTools[""] = hasTools[c.Session] || len(c.tools.Tools) > 0, hasTools[""] || len(c.tools.Tools) > 0
		}
	}
	for _, c := range calls {
		switch {
		case c.Side || !c.isEnd():
		case c.parent == nil && !canAct(c): // A title, say.
			c.Side = hasTools[c.Session] && (c.Session != "" || !instructed[c.instructions()]) ||
				works[c.Session] && !instructed[c.instructions()] && namesChore.MatchString(c.instructions()+c.prompt())
		case c.parent != nil && canAct(c) && len(c.reply.Calls) == 0 && c.prompt() != "": // A question that the history did not keep.
			next := c.parent.children[len(c.parent.children)-1]
			c.Side = next.last.chain != c.last.chain
		}
	}
}
