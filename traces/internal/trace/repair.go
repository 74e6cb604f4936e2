package trace

import "slices"

// What is made up to complete a conversation. Journals are keyed by these words, so they must not change.
const (
	noResultText = "[no result was recorded]"
	beginText    = "Begin."
	continueText = "Continue."
)

// conversation puts messages into a shape that strict providers accept. It only ever appends,
// so the contexts of successive steps share one array.
type conversation struct {
	*linker
	messages []*Message
	missing  []string
	// held is what arrived between a call and its result, and must wait for the result.
	held     []*Message
	lastTurn Role
	// textOnly means that the latest response had no calls on the wire, so that its results were user messages.
	textOnly bool
}

func newConversation(missing []string, size int) *conversation {
	return &conversation{linker: newLinker(), messages: make([]*Message, 0, size), missing: slices.Clip(missing)}
}

func (c *conversation) add(m *Message) {
	switch m.Role {
	case Assistant:
		c.closeCalls()
		if c.textOnly = m.Verbatim != ""; c.textOnly {
			m = m.respelt()
			m.Text, m.Verbatim, m.Calls, m.Images = m.Verbatim, "", nil, nil
		}
		c.append(c.response(m))
		return
	case ToolResult:
		if linked, answers := c.result(m); answers {
			c.append(linked)
			return
		}
		if !c.textOnly {
			c.lacks("call of a tool result")
		}
		m = m.respelt()
		m.Role, m.CallID, m.Tool, m.Failed = User, "", "", false
	}
	c.held = append(c.held, m)
}

// closeCalls answers the calls that are still waiting, and lets in what was held back.
func (c *conversation) closeCalls() {
	for _, call := range c.waiting {
		c.append(&Message{Role: ToolResult, Text: noResultText, CallID: call.ID, Tool: call.Name, Missing: "tool result"})
	}
	for _, m := range c.held {
		c.append(m)
	}
	c.waiting, c.held = c.waiting[:0], c.held[:0]
}

// awaitResponse makes it the model's turn.
func (c *conversation) awaitResponse() {
	c.closeCalls()
	switch c.lastTurn {
	case "":
		c.append(&Message{Role: User, Text: beginText, Missing: "first user message"})
	case Assistant:
		c.append(&Message{Role: User, Text: continueText, Missing: "message between two responses"})
	}
}

func (c *conversation) append(m *Message) {
	c.messages = append(c.messages, m)
	if m.Role != System && m.Role != Developer {
		c.lastTurn = m.Role
	}
	c.lacks(m.Missing)
}

func (c *conversation) lacks(what string) {
	if what != "" && !slices.Contains(c.missing, what) {
		c.missing = append(c.missing, what)
	}
}
