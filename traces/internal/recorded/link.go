package recorded

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// mark indexes an agent's calls by a key of their input or reply.
type mark struct {
	session, subagent string
	key               uint64
}

func (c *call) mark(key uint64) mark { return mark{c.Session, c.Subagent, key} }

// linker finds the call that each goes on from.
type linker struct {
	calls            []*call
	byInput, byReply map[mark][]*call
	// summaries may yet turn out to have been made for compaction.
	summaries []*call
}

func (l *linker) add(c *call) {
	c.Side = c.isStockRequest()
	if l.link(c); c.parent != nil && !c.Side {
		c.parent.children = append(c.parent.children, c)
	}
	l.calls = append(l.calls, c)
	input, reply := c.mark(c.last.chain), c.mark(c.replyKey)
	l.byInput[input], l.byReply[reply] = append(l.byInput[input], c), append(l.byReply[reply], c)
	if prompt := c.prompt(); len(c.reply.Calls) == 0 && prompt != "" &&
		(asksForSummary.MatchString(prompt) || len(c.tools.Tools) == 0 && asksForSummary.MatchString(c.instructions())) {
		const mostLines, mostSummaries = 5, 32
		lines := slices.DeleteFunc(markup.Split(c.reply.Visible(), -1), func(line string) bool { return len(strings.TrimSpace(line)) < telling })
		c.ending, l.summaries = lines[max(len(lines)-mostLines, 0):], append(l.summaries[max(len(l.summaries)-mostSummaries, 0):], c)
	}
}

func (l *linker) link(c *call) {
	for t, added := c.last, 0; t.message != nil && c.parent == nil; t, added = t.before, added+1 {
		if t.message.Role != trace.Assistant {
			continue
		}
		if c.parent, c.added = cmp.Or(c.stored, l.byPrefix(c, t)), added; c.parent != nil && (c.parent == c.stored || c.parent.isEnd()) {
			c.parent.noteEcho(t)
			return
		}
		if c.parent = cmp.Or(c.parent, l.byLikeness(c, t)); c.parent != nil {
			c.parent.noteEcho(t)
		}
	}
	if !c.Side {
		l.linkBySummary(c)
	}
}

// noteEcho takes over the ids that the agent gave the reply's calls, since their results name those.
func (c *call) noteEcho(echo *turn) {
	if c.echo != nil {
		return
	}
	if c.echo = echo; len(echo.message.Calls) == len(c.reply.Calls) {
		for i, sent := range echo.message.Calls {
			c.reply.Calls[i].ID = sent.ID
		}
	}
}

// linkBySummary follows a compaction, which may have kept some turns word for word.
func (l *linker) linkBySummary(c *call) {
	summary := latest(l.summaries, func(s *call) bool { return s.isEnd() && c.quotes(s) })
	if summary == nil {
		return
	}
	waits := func(other *call) bool {
		return other != summary && !other.Side && c.sameAgent(other) && other.isEndBut(summary) && summary.compacts(other, c)
	}
	before := summary.parent
	if before == nil || !before.isEndBut(summary) {
		last := func(other *call) bool { return other.isEnd() && waits(other) }
		// Conversations may share some of their history.
		surely := func(other *call) bool { return (other == c.parent || summary.wasToldEndOf(other)) && last(other) }
		before = cmp.Or(latest(l.calls, surely), latest(l.calls, last))
	}
	if before != nil && waits(before) {
		summary.Side, summary.ending, c.parent, c.compacted = true, nil, before, true
	} else {
		c.takesOver = !summary.Side && summary.parent != nil && !c.keepsInstructions(summary.parent, summary)
	}
}

func (c *call) isEndBut(summary *call) bool {
	return !slices.ContainsFunc(c.children, func(child *call) bool { return child != summary && !child.Side && !child.isEnd() })
}

// byPrefix finds the call whose input came before a response. Of several, it is the one that gave that response.
func (l *linker) byPrefix(c *call, response *turn) *call {
	alike := l.byInput[c.mark(response.before.chain)]
	return best(alike, func(other *call) int {
		switch {
		case other.replyKey == response.own, other.echo != nil && other.echo.own == response.own:
			return c.likeness(other, response) + 9
		case other.echo == nil: // The agent may have reworded it.
			return c.likeness(other, response) + 1
		}
		return 0
	})
}

// byLikeness finds the call that gave a response, after the agent has trimmed or edited what came before.
func (l *linker) byLikeness(c *call, response *turn) *call {
	return best(l.byReply[c.mark(response.own)], func(other *call) int {
		// A short id may be a count, or a test server's constant.
		const shortestUniqueID = 16
		if c.Session != "" || other.last.opening == c.last.opening || sameIDs(other.reply, response.message) && len(other.reply.Calls[0].ID) >= shortestUniqueID ||
			other.isEnd() && other.parent != nil && other.last.own == response.before.own {
			return c.likeness(other, response) + 1
		}
		return 0
	})
}

func (c *call) likeness(other *call, response *turn) (score int) {
	for weight, holds := range []bool{other.isEnd(), c.instructions() == other.instructions(), sameIDs(other.reply, response.message)} {
		if holds {
			score += 1 << weight
		}
	}
	return score
}

func sameIDs(a, b *trace.Message) bool {
	return len(a.Calls) > 0 && len(b.Calls) > 0 && a.Calls[0].ID == b.Calls[0].ID
}

// best returns the latest call of the highest score above 0.
func best(calls []*call, score func(*call) int) (found *call) {
	highest := 0
	for _, c := range slices.Backward(calls[max(len(calls)-lookBack, 0):]) {
		if s := score(c); s > highest && !c.Side {
			found, highest = c, s
		}
	}
	return found
}

// quotes reports whether the input newly holds another call's reply. Agents cut and wrap a summary, so one of its last lines must do.
func (c *call) quotes(summary *call) bool {
	if summary.Session != "" && !c.sameAgent(summary) {
		return false
	}
	return slices.ContainsFunc(summary.ending, func(line string) bool {
		holds := func(m *trace.Message) bool {
			return m.Role != trace.ToolResult && strings.Contains(m.Text, strings.TrimSpace(line))
		}
		return slices.ContainsFunc(slices.Concat(c.system, c.fresh), holds) && !slices.ContainsFunc(summary.seen(), func(m *trace.Message) bool {
			return m.Role != trace.Assistant && holds(m)
		})
	})
}

var markup = regexp.MustCompile(`\n|</?[a-z_]+>`)

// wasToldEndOf reports whether the call's prompt holds the last thing that another was told.
func (c *call) wasToldEndOf(other *call) bool {
	told := other.last.message
	return told != nil && told.Text != "" && strings.Contains(c.prompt(), told.Text)
}
