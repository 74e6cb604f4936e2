package recorded

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// A reply that is left out takes its violations with it. So a side request is known by what it asks for,
// and never by its place or its lack of tools alone. In doubt, a call is a step.

// These are how the side requests of Claude Code, Codex, OpenCode and Gemini CLI open.
var (
	// stockAside is a prompt that may come after the work's history, with its tools.
	stockAside = regexp.MustCompile(`^(` + strings.Join([]string{
		`CRITICAL: Respond with TEXT ONLY\. Do NOT call any tools`,
		`Your task is to create a detailed summary of (the conversation so far|this conversation\. This summary)`,
		`You are performing a CONTEXT CHECKPOINT COMPACTION`,
		`\[SUGGESTION MODE:`,
		`The user stepped away and is coming back`,
		`Describe your most recent action in 3-5 words`,
		`Write a brief catch-up for a user returning to this task`,
		`Generate a concise, single-line task title`,
		`Analyze \*only\* the content and structure of your immediately preceding response`,
	}, "|") + `)`)
	// stockChore is the brief of a call that cannot act.
	stockChore = regexp.MustCompile(`(?m)^(` + strings.Join([]string{
		`You are naming a coding session`,
		`You are a title generator\. You output ONLY a thread title`,
		`You are a helpful AI assistant tasked with summarizing conversations`,
		`You are a context summarization agent`,
		`You are a specialized system component responsible for distilling chat history`,
		`You are a specialized Task Routing AI`,
		`You are a diagnostic agent that determines whether a conversational AI assistant is stuck`,
		`You are an expert code-editing assistant specializing in debugging and correcting failed`,
		`You are a security monitor for autonomous AI coding agents`,
		`You read a web page for another Claude model`,
		`Perform a web search for the query:`,
		`Write a short summary label describing what these tool calls accomplished`,
		`Summarize the user's primary intent or goal in this conversation`,
		`Summarize the following tool output to be a maximum of`,
	}, "|") + `)`)
)

// stockEnding ends Claude Code's request for compaction, which it may join to a user's message.
const stockEnding = "a <summary> block. Tool calls will be rejected and you will fail the task."

const theConversation = `(\b(this|the|our|a|each) ((above|following|previous|earlier|current|whole|entire|coding|chat) )?(conversation|chat|session|thread|dialogue)\b|` +
	`\b(conversation|chat|message) history\b)`

// These are what any agent may ask in words of its own.
var (
	asksForLabel = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\btitle\b[^.\n]{0,80}\b(for|of|to) ` + theConversation,
		`\b(name|title) ` + theConversation,
		`\bgive ` + theConversation + ` an? [^.\n]{0,30}\b(title|name)\b`,
		`\A(generate|write|create|suggest) an? ([\w,-]+ ){0,4}title( \([^)]*\))?([.:]|\s*\z| (for|from|based on) (this|the) (user's )?(first )?(task|request|message|prompt)\b)`,
		`\A(analy[sz]e|check|decide|determine|say) (if|whether)\b[^.\n]{0,60}\bnew (conversation )?topic\b`,
		`\A(predict|guess|suggest) (what the user\b[^.\n]{0,30}\bnext|(the user's|my) next (message|prompt|words))\b`,
	}, "|"))
	asksForSummary = regexp.MustCompile(`(?i)summar|compact|condens|snapshot`)
	// A bare "Summarise" has nothing else to mean.
	meansConversation = regexp.MustCompile(`(?i)` + theConversation + `|\b(so far|messages above|(the|your) context)\b|\A\w+\W*\z`)
)

// briefs are the openings of the instructions and of the prompt. Later text may only mention a chore, or be a user's document.
func (c *call) briefs() []string {
	const longest = 400
	briefs := []string{strings.TrimSpace(c.instructions()), strings.TrimSpace(c.prompt())}
	for i, text := range briefs {
		briefs[i] = text[:min(len(text), longest)]
	}
	return briefs
}

func (c *call) canAct() bool {
	return len(c.tools.Tools) > 1 || len(c.tools.Tools) == 1 && !wire.ForcesCall(wire.Field(c.request, "tool_choice", "toolConfig"))
}

// isStockRequest reports whether the call has the very words of a known agent's side request.
func (c *call) isStockRequest() bool {
	briefs := c.briefs()
	// Instructions may have a preamble, but a prompt's later lines may be a quotation.
	firstLine, _, _ := strings.Cut(briefs[1], "\n")
	checksQuota := briefs[1] == "quota" && !c.last.opened
	return !c.canAct() && (checksQuota || stockChore.MatchString(briefs[0]) || stockChore.MatchString(firstLine)) ||
		len(c.reply.Calls) == 0 && (stockAside.MatchString(firstLine) || strings.HasSuffix(strings.TrimSpace(c.prompt()), stockEnding))
}

// markLabels finds the requests for a title and its like. A user may ask for one too, and so may be an agent's whole work,
// so the agent must also have kept the call apart: under instructions that no work has, or out of the history.
func markLabels(calls []*call) {
	const longestLabel = 300
	var labels []*call
	atWork := map[string]bool{}
	for _, c := range calls {
		switch {
		case c.Side:
		case c.isEnd() && len(c.reply.Visible()) <= longestLabel && (len(c.reply.Calls) == 0 || !c.canAct()) && slices.ContainsFunc(c.briefs(), asksForLabel.MatchString):
			labels = append(labels, c)
		default:
			atWork[c.setup()] = true
		}
	}
	for _, c := range labels {
		c.Side = !c.canAct() && len(atWork) > 0 && !atWork[c.setup()] ||
			c.parent != nil && asksForLabel.MatchString(c.briefs()[1]) && c.parent.children[len(c.parent.children)-1].last.chain != c.last.chain
	}
}

// setup is alike for the calls of one agent.
func (c *call) setup() string {
	if len(c.tools.Tools) > 0 {
		return "with tools: " + c.instructions()
	}
	return c.instructions()
}

// compacts reports whether a summary, which the next call quotes, took the place of the history that ends with before.
// If not, it is a piece of work that was handed on.
func (c *call) compacts(before, next *call) bool {
	sameTools := len(next.tools.Tools) > 0 && next.tools == before.tools
	if c.Side {
		return sameTools || next.keepsInstructions(before, c)
	}
	if !sameTools && len(next.tools.Tools)+len(before.tools.Tools) > 0 || c.parent != before && !c.retells(before) {
		return false
	}
	ofConversation := slices.ContainsFunc(c.briefs(), func(text string) bool {
		return asksForSummary.MatchString(text) && meansConversation.MatchString(text)
	})
	// Only the harness breaks in on a tool call, with other tools or instructions.
	breaksIn := len(before.reply.Calls) > 0 && c.setup() != before.setup()
	return sameTools && ofConversation && breaksIn || (ofConversation || breaksIn) && next.keepsInstructions(before, c)
}

var timeOfDay = regexp.MustCompile(`\d+:\d\d[\d:.]*`)

// keepsInstructions allows for a clock in them, and for the summary's being added to them.
func (c *call) keepsInstructions(before, summary *call) bool {
	now, then := timeOfDay.ReplaceAllString(c.instructions(), ""), timeOfDay.ReplaceAllString(before.instructions(), "")
	return now == then || then != "" && strings.HasPrefix(now, then) &&
		slices.ContainsFunc(summary.ending, func(line string) bool { return strings.Contains(c.instructions(), strings.TrimSpace(line)) })
}

// retells reports whether the call was shown some of another's history.
func (c *call) retells(other *call) bool {
	const compared = 80 // Long messages get cut.
	shown := c.seen()
	for t := other.last; t.message != nil; t = t.before {
		text, _, _ := strings.Cut(strings.TrimSpace(t.message.Text), "\n")
		if t.message.Role == trace.System || t.message.Role == trace.Developer || text == "" || len(text) < telling && t != other.last {
			continue
		}
		if slices.ContainsFunc(shown, func(m *trace.Message) bool { return strings.Contains(m.Text, text[:min(len(text), compared)]) }) {
			return true
		}
	}
	return false
}
