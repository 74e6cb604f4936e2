package sessions

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Copilot reads the events of GitHub's Copilot CLI, which Copilot in VS Code writes too. Each subagent is a trace.
var Copilot = logfile.Format{
	Recognise: func(record loose.Object) bool {
		kind := record.Text("type")
		return copilotSession(record) != "" || (kind == "user.message" || kind == "assistant.message") && record.At("data", "content") != nil
	},
	Read: eachSession(copilotSession, func(_ *logfile.File, id string) reader {
		return &copilot{id: id, agents: map[string]*copilotAgent{}, calls: map[string]copilotCall{}, taken: map[string]bool{}}
	}),
}

func copilotSession(record loose.Object) string {
	if record.Text("type") != "session.start" {
		return ""
	}
	return record.Text("data", "sessionId")
}

type copilot struct {
	id     string
	all    []*trace.Draft
	agents map[string]*copilotAgent
	calls  map[string]copilotCall
	taken  map[string]bool
}

// copilotCall has no response if the user made the call.
type copilotCall struct {
	trace.Call
	agent    *copilotAgent
	response *trace.Message
}

// copilotAgent marks the point before each event.
type copilotAgent struct {
	*session
	model string
	// open is the response that further events may add to, and apiCall the id that those share.
	open    *trace.Message
	apiCall string
}

func (c *copilot) drafts() []*trace.Draft { return c.all }

func (c *copilot) agent(name string) *copilotAgent {
	if c.agents[name] == nil {
		a := &copilotAgent{session: newSession("copilot-cli", c.id)}
		if a.Task = c.id; name != "" {
			a.ID = c.id + ".agent-" + name
		}
		c.agents[name], c.all = a, append(c.all, a.Draft)
	}
	return c.agents[name]
}

// copilotBookkeeping matches the events that the model does not see, once those that it does are taken out.
var copilotBookkeeping = regexp.MustCompile(`^(abort$|tool\.execution_|(session|assistant|model|hook|permission|user_input|elicitation|sampling|mcp|ui|` +
	`external_tool|commands?|capabilities|pending_messages|exit_plan_mode|auto_mode_switch|session_limits_exhausted)\.)`)

func (c *copilot) take(record loose.Object) error {
	kind, data, at := record.Text("type"), loose.Members(record["data"]), timeOf(record)
	event := record.Text("id") + kind + record.Text("timestamp")
	if c.taken[event] && record.Has("id") || strings.HasPrefix(kind, "subagent.") {
		return nil
	}
	c.taken[event] = true
	name := cmp.Or(record.Text("agentId"), data.Text("parentToolCallId"))
	a := c.agent(name)
	a.WorkingDirectory = cmp.Or(c.all[0].WorkingDirectory, data.Text("context", "cwd"))
	a.mark(record.Text("id"))
	switch kind {
	case "system.message":
		a.instruct(data.Text("role"), data.Text("content"), at)
	case "user.message", "system.notification":
		m := &trace.Message{Role: trace.User, Text: cmp.Or(data.Text("transformedContent"), data.Text("content")), Time: at}
		if loose.Members(data["attachments"]) != nil {
			m.Missing = "attachments"
		}
		a.add(m)
	case "assistant.message":
		if prompt := loose.Members([]byte(c.calls[name].Arguments)).Text("prompt"); len(a.Messages) == 0 && prompt != "" {
			a.add(&trace.Message{Role: trace.User, Text: prompt})
		}
		c.respond(a, copilotResponse(data, at), record.Text("id"), data.Text("apiCallId"))
	case "tool.user_requested":
		call := newCall(data.Text("toolCallId"), data.Text("toolName"), data["arguments"], true)
		c.calls[call.ID] = copilotCall{Call: call, agent: a}
	case "tool.execution_start":
		// Some versions log no response for a subagent, but only its calls.
		if call := newCall(data.Text("toolCallId"), data.Text("toolName"), data["arguments"], true); c.calls[call.ID].agent == nil {
			m := &trace.Message{Role: trace.Assistant, Calls: []trace.Call{call}, Time: at, Missing: "words of a response"}
			c.respond(a, m, record.Text("id"), a.apiCall)
		}
	case "tool.execution_complete":
		c.takeResult(a, data, at)
	default:
		a.takeState(kind, data)
	}
	return nil
}

func (a *copilotAgent) takeState(kind string, data loose.Object) {
	switch kind {
	case "assistant.turn_start":
		a.open = nil
	case "session.start", "session.resume", "session.model_change", "session.auto_mode_resolved":
		if model := data.FirstText("selectedModel", "newModel", "chosenModel"); model == "auto" {
			a.model = ""
		} else {
			a.model = cmp.Or(model, a.model)
		}
	case "session.compaction_start":
		a.mark(kind)
	case "session.compaction_complete":
		if string(data["success"]) != "false" {
			a.compact(data.Text("summaryContent"), "session.compaction_start")
		}
	case "session.context_cleared":
		a.Replace(a.Instructions())
	case "session.snapshot_rewind":
		if id := data.Text("upToEventId"); a.marked(id) {
			a.rewind(id)
		}
	case "session.truncation":
		if data.Text("tokensRemovedDuringTruncation") != "0" {
			a.Lacks("trimming of old messages")
		}
	default:
		if !copilotBookkeeping.MatchString(kind) {
			a.passOver(kind)
		}
	}
}

func (a *copilotAgent) add(m *trace.Message) {
	a.open = nil
	a.Add(m)
}

// instruct takes a system prompt, which is logged again at each turn and then stands in place of the last.
func (a *copilotAgent) instruct(role, text string, at time.Time) {
	if role == "developer" {
		a.add(&trace.Message{Role: trace.Developer, Text: text, Time: at})
		return
	}
	context, current := a.Context(), a.Instructions()
	if len(current) == 0 || current[0].Text != text {
		m := &trace.Message{Role: trace.System, Text: text, Time: at}
		a.add(m)
		a.Replace(append([]*trace.Message{m}, context[len(current):]...))
	}
}

func copilotResponse(data loose.Object, at time.Time) *trace.Message {
	m := &trace.Message{Role: trace.Assistant, Text: data.Text("content"), Reasoning: data.Text("reasoningText"), Model: data.Text("model"), Time: at}
	for _, request := range loose.Maybe[[]loose.Raw](data["toolRequests"]) {
		if r := loose.Members(request); r.Text("name") != "" {
			m.Calls = append(m.Calls, newCall(r.Text("toolCallId"), r.Text("name"), r["arguments"], r.Text("type") == "custom"))
		} else {
			trace.PassOver(m, "unnamed call", r)
		}
	}
	if data.First("serverTools") != nil {
		trace.PassOver(m, "server tool", nil)
	}
	return m
}

func (c *copilot) respond(a *copilotAgent, m *trace.Message, event, apiCall string) {
	if a.open != nil && apiCall == a.apiCall {
		trace.Absorb(a.open, m)
	} else {
		m.Model = cmp.Or(m.Model, a.model)
		a.nameCopies(m, event)
		a.Add(m)
		a.open, a.apiCall = m, apiCall
	}
	for _, call := range m.Calls {
		c.calls[call.ID] = copilotCall{call, a, a.open}
	}
}

func (c *copilot) takeResult(a *copilotAgent, data loose.Object, at time.Time) {
	m := &trace.Message{Role: trace.ToolResult, CallID: data.Text("toolCallId"), Failed: string(data["success"]) == "false", Time: at}
	m.Text = cmp.Or(data.Text("result", "content"), data.Text("error", "message"), data.Text("result"), data.Text("error"))
	if data.First("result", "error") == nil {
		m.Missing = "tool result"
	} else if loose.Members(data.At("result", "binaryResultsForLlm")) != nil {
		m.Missing = "image"
	}
	switch call := c.calls[m.CallID]; {
	case call.agent == nil:
		a.add(m)
	case call.response == nil:
		call.agent.add(usersCommand(loose.Members([]byte(call.Arguments)).Text("command"), m.Text, at))
	default:
		call.response.Model = cmp.Or(call.response.Model, data.Text("model"))
		call.agent.add(m)
	}
}
