package recorded

import (
	"bytes"
	"cmp"
	"errors"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// call is a request with its reply, and then its place among the others.
type call struct {
	Call
	line    int
	request *trace.Request

	system []*trace.Message
	tools  *trace.Toolset
	last   *turn
	// fresh are the messages that no earlier call had in their place.
	fresh    []*trace.Message
	reply    *trace.Message
	replyKey uint64
	// passed are the texts that the reply gave to tools, and ending its last lines, if it may be a summary.
	passed, ending []string
	// echo is the reply as the agent first sent it back.
	echo *turn
	// lacks names what the model had that the request does not hold.
	lacks string
	// stored is the call whose reply the provider kept, and went on from.
	stored *call

	// parent is the call that this one goes on from, with the last added messages of its input, unless that was compacted.
	parent    *call
	added     int
	compacted bool
	// takesOver means that the call was handed another agent's summary.
	takesOver bool
	children  []*call
	in        *conversation
}

// turn is a message of an input. Inputs that begin alike share their first turns.
type turn struct {
	before  *turn
	message *trace.Message
	// length counts the turns up to this one.
	length int
	// piece means that the next item may belong to the same response.
	piece bool
	// unnamedCalls means that those of the latest response have no ids.
	unnamedCalls bool
	// own knows the message however it is spelt. chain covers those before too, and opening those before any response.
	own, chain, opening uint64
	opened              bool
	// instructions is the first system message, and tools are those that came among the messages.
	instructions string
	tools        *trace.Toolset
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// keyOf leaves out what an agent changes when it sends a message again: reasoning, spacing, ids and the order of arguments.
func keyOf(m *trace.Message) uint64 {
	key := maphash.Comparable(seed, [2]string{string(m.Role), strings.TrimSpace(m.Visible())})
	for _, c := range m.Calls {
		if value, err := loose.Decode[any]([]byte(c.Arguments)); err == nil {
			c.Arguments = loose.Encode(value)
		}
		key = mix(key, maphash.Comparable(seed, [2]string{c.Name, c.Arguments}))
	}
	for _, image := range m.Images {
		key = mix(key, maphash.String(seed, image.URL))
	}
	return key
}

// then leaves system messages out of the chain, since they may hold the time of the call.
func (t *turn) then(m *trace.Message, piece bool) *turn {
	if piece && t.piece {
		whole := t.message.Clone()
		whole.Calls, whole.Signed, whole.Images = slices.Clip(whole.Calls), slices.Clip(whole.Signed), slices.Clip(whole.Images)
		trace.Absorb(whole, m)
		t, m = t.before, whole
	}
	if m.Role == trace.ToolResult && t.unnamedCalls { // Gemini pairs them by position, whatever id a result has.
		m = m.Clone()
		m.CallID = ""
	}
	next := *t
	next.length++
	if m.Role == trace.Assistant {
		next.unnamedCalls = len(m.Calls) > 0 && m.Calls[0].ID == ""
	}
	next.before, next.message, next.piece, next.own = t, m, piece, keyOf(m)
	if m.Role == trace.System || m.Role == trace.Developer {
		next.instructions = cmp.Or(t.instructions, m.Text)
		return &next
	}
	if next.chain, next.opened = mix(t.chain, next.own), t.opened || m.Role == trace.Assistant; !next.opened {
		next.opening = next.chain
	}
	return &next
}

// seen returns the messages of the input, in no order.
func (c *call) seen() (messages []*trace.Message) {
	for t := c.last; t.message != nil; t = t.before {
		messages = append(messages, t.message)
	}
	return append(messages, c.system...)
}

func (c *call) instructions() string {
	if len(c.system) > 0 {
		return c.system[0].Text
	}
	return c.last.instructions
}

// decoder reads each text once, however many calls hold it.
type decoder struct {
	turns     map[trace.Digest]*turn
	items     map[trace.Digest]wire.Decoded
	systems   map[string][]*trace.Message
	tools     map[string]*trace.Toolset
	joined    map[[2]*trace.Toolset]*trace.Toolset
	responses map[string]*call
}

func newDecoder() *decoder {
	return &decoder{
		turns: map[trace.Digest]*turn{}, items: map[trace.Digest]wire.Decoded{}, systems: map[string][]*trace.Message{},
		tools: map[string]*trace.Toolset{}, joined: map[[2]*trace.Toolset]*trace.Toolset{}, responses: map[string]*call{},
	}
}

func (d *decoder) decode(c *call) error {
	api := wire.API(c.request.API)
	reply, err := wire.DecodeReply(api, c.Reply)
	if err != nil {
		return err
	}
	c.takeReply(reply)
	if d.restore(c); api == wire.Responses {
		d.responses[reply.ID], d.responses["in "+ConversationOf(c.request)] = c, c
	}
	system := wire.Instructions(c.request)
	if c.system = d.systems[string(system)]; c.system == nil {
		c.system = wire.DecodeInstructions(system)
		d.systems[string(system)] = c.system
	}
	return errors.Join(d.decodeHistory(c), d.decodeTools(c))
}

var unfinished = map[wire.Ending]string{
	wire.CutOff: trace.CutOff, wire.Overflow: trace.CutOff, wire.Refused: trace.Refused, wire.Filtered: trace.Filtered, wire.Malformed: trace.Unreadable,
}

func (c *call) takeReply(reply wire.Reply) {
	m := cmp.Or(reply.Message, &trace.Message{Role: trace.Assistant})
	m.Model, m.Time = cmp.Or(loose.Maybe[string](wire.Field(c.request, "model")), reply.Model), c.End
	m.Unfinished = cmp.Or(unfinished[reply.Ending], m.Unfinished)
	// Of several replies, it is not known which the agent took.
	if max(loose.Maybe[int](wire.Field(c.request, "n")), loose.Maybe[int](loose.Members(wire.Field(c.request, "generationConfig"))["candidateCount"])) > 1 {
		m.Unfinished = trace.Unreadable
	}
	c.reply, c.replyKey, c.passed = m, keyOf(m), passedTexts(m)
}

// ConversationOf returns the id of the conversation that the provider keeps for a request, or "".
func ConversationOf(r *trace.Request) string {
	field := wire.Field(r, "conversation")
	return cmp.Or(loose.Maybe[string](field), loose.Members(field).Text("id"))
}

// restore puts what the provider had kept before a request's own items, so that the request stands by itself.
func (d *decoder) restore(c *call) {
	previous := loose.Maybe[string](wire.Field(c.request, "previous_response_id"))
	if kept := ConversationOf(c.request); kept != "" {
		previous, c.lacks = "in "+kept, trace.MissingEarlier // It may have been given items in other ways.
	}
	if c.stored = d.responses[previous]; previous == "" {
		c.stored = nil
	} else if c.stored == nil {
		c.lacks = trace.MissingEarlier
	} else {
		history := c.stored.request.History
		for _, text := range loose.Maybe[[]loose.Raw](loose.Members(c.stored.Reply)["output"]) {
			history = history.Then(text)
		}
		for _, item := range c.request.History.List() {
			history = history.Then(item.JSON)
		}
		c.request.History, c.lacks = history, cmp.Or(c.lacks, c.stored.lacks)
		delete(c.request.Fields, "previous_response_id")
	}
	// A probe must not make the provider call the user's servers.
	if len(RemoteServers(c.request)) > 0 {
		c.lacks = cmp.Or(c.lacks, "remote MCP tools")
	}
	if wire.Field(c.request, "prompt", "cachedContent") != nil {
		c.lacks = cmp.Or(c.lacks, "stored prompt")
	}
}

// RemoteServers returns the MCP servers that a request has the provider call.
func RemoteServers(r *trace.Request) []loose.Object {
	servers := loose.Maybe[[]loose.Object](wire.Field(r, "mcp_servers"))
	if tools := wire.Field(r, "tools"); bytes.Contains(tools, []byte(`"mcp"`)) {
		servers = append(servers, slices.DeleteFunc(loose.Maybe[[]loose.Object](tools), func(tool loose.Object) bool { return tool.Text("type") != "mcp" })...)
	}
	return servers
}

func (d *decoder) decodeHistory(c *call) error {
	later, known := c.request.History.Since(func(item *trace.Item) bool { return d.turns[item.Chain] != nil })
	if c.last = (&turn{}); known != nil {
		c.last = d.turns[known.Chain]
	}
	for _, item := range later {
		decoded, seen := d.items[item.Own]
		if !seen {
			var err error
			if decoded, err = wire.DecodeItem(wire.API(c.request.API), loose.Raw(item.JSON)); err != nil {
				return err
			}
			d.items[item.Own] = decoded
		}
		if decoded.Tools != nil {
			c.last = new(*c.last)
			c.last.tools = d.join(c.last.tools, decoded.Tools)
		}
		for _, m := range decoded.Messages {
			c.last = c.last.then(m, decoded.Piece)
		}
		c.fresh, d.turns[item.Chain] = append(c.fresh, decoded.Messages...), c.last
	}
	return nil
}

func (d *decoder) decodeTools(c *call) (err error) {
	field := wire.Field(c.request, "tools", "functions")
	if c.tools = d.tools[string(field)]; c.tools == nil {
		if c.tools, err = wire.DecodeTools(wire.API(c.request.API), field); err != nil {
			return err
		}
		d.tools[string(field)] = c.tools
	}
	c.tools = d.join(c.tools, c.last.tools)
	return nil
}

// join lets a later definition replace an earlier one of its name.
func (d *decoder) join(earlier, later *trace.Toolset) *trace.Toolset {
	if later == nil {
		return earlier
	}
	pair := [2]*trace.Toolset{earlier, later}
	if d.joined[pair] == nil {
		var tools []trace.Tool
		for _, tool := range slices.Concat(earlier.List(), later.Tools) {
			tools = append(slices.DeleteFunc(tools, func(other trace.Tool) bool { return other.Name == tool.Name }), tool)
		}
		d.joined[pair] = &trace.Toolset{Tools: tools}
	}
	return d.joined[pair]
}
