package probe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Journals are keyed by these words, so a change buys every compacted episode again.
const (
	summaryWording = "The conversation is about to be cleared. Write a summary from which you can carry on: what you were asked, " +
		"what is done, what is left, and anything else that you will need. Reply with the summary alone, and call no tool."
	resumeWording = "The earlier conversation was cleared. This is your summary of it:\n\n%s\n\nCarry on from there."
)

// Episode is one play of a task. What it asks for next depends on the answers so far alone, but unlike
// a trial it keeps its place, so that a long one is not gone through again at each step. It is not safe for concurrent use.
type Episode struct {
	Task  *task.Task
	Rules *opportunity.Rules
	// OnlyRules is empty if every rule has trials. It does not change how the episode is played.
	OnlyRules []string
	Overlay   interference.Overlay
	// ID names the model, overlay and sample. ModelName is the model as its provider knows it.
	ID        model.Trial
	ModelName string

	// Calls are those that have been answered, in order.
	Calls []*model.Call
	// Broke is why the episode did not come to its end, if it did not. It is StatusNotRun while it waits.
	Broke *opportunity.Verdict
	// Unserved is why a built-in overlay could do nothing for some rule, if it could not.
	Unserved error
	// OutOfSteps means that it was stopped at the task's limit. Unchecked is why its check gave no verdict, if it gave none.
	OutOfSteps bool
	Unchecked  string

	// stage is what comes next. It changes nothing until it has all its answers, and so can be tried again.
	stage    func(*attempt) *opportunity.Verdict
	over     bool
	requests int

	tools            *traces.Toolset
	history, context []*traces.Message
	inputs           []traces.Input
	steps            []playedStep
	// next is the step that is being taken.
	next playedStep
	// lastWords is the reply at which it broke off, if there was one.
	lastWords *traces.Message
	turns     int
	success   *bool
	tokens    int
	unmetered bool
}

type playedStep struct {
	// unaided is the context before the overlay spoke, and requests counts those that came before.
	unaided  []*traces.Message
	requests int
	rulings  []ruling
	// aided are the scenes that a built-in overlay made of the step's opportunities, and hooked is what hooks then added.
	aided  []aided
	hooked []interference.Edit
}

type aided struct {
	opportunity opportunity.Opportunity
	scene       interference.Scene
}

// TraceID names the episode.
func (e *Episode) TraceID() string {
	return strings.Join([]string{e.Task.ID, e.ID.Model, e.ID.Overlay, strconv.Itoa(e.ID.Sample)}, "/")
}

// Advance plays on as far as the answers allow, and returns what it then waits for.
func (e *Episode) Advance(answers Answers) Requests {
	if e.stage == nil {
		e.stage = e.begin
	}
	for !e.over {
		// The opportunity serves only to read calls, which no earlier step bears on.
		reader := opportunity.Opportunity{Trace: &traces.Trace{Tools: e.tools}, Step: 1, Rule: e.Rules.All()[0]}
		setting := &Setting{Opportunity: reader, Scene: interference.Scene{Context: e.shown(), Rule: reader.Rule}, Overlay: e.Overlay}
		a := &attempt{Trial: &Trial{Setting: setting}, answers: answers, requests: e.requests}
		if e.Broke = e.stage(a); a.waiting.Pending() {
			return a.waiting
		}
		e.requests, e.over = a.requests, e.over || e.Broke != nil
	}
	return Requests{}
}

func (e *Episode) shown() traces.Context {
	return traces.Context{Tools: e.tools, Messages: slices.Clip(e.context), Fidelity: traces.Exact}
}

func (e *Episode) add(messages ...*traces.Message) {
	e.history, e.context = append(e.history, messages...), append(e.context, messages...)
}

// show makes the next step's context other than what follows from the last.
func (e *Episode) show(messages []*traces.Message) {
	step := len(e.steps) + 1
	if last := len(e.inputs) - 1; last >= 0 && e.inputs[last].Step == step {
		e.inputs = e.inputs[:last]
	}
	e.context = slices.Clip(messages)
	e.inputs = append(e.inputs, traces.Input{Step: step, Messages: e.context, Exact: true})
}

func (e *Episode) begin(a *attempt) *opportunity.Verdict {
	e.history, e.context, e.tools = nil, nil, &traces.Toolset{}
	if e.Task.System != "" {
		e.add(&traces.Message{Role: traces.System, Text: e.Task.System})
	}
	if e.add(&traces.Message{Role: traces.User, Text: e.Task.Prompt}); e.Task.NeedsSandbox() {
		if _, unknown := a.request(env.Request{Kind: env.Setup}); unknown != nil {
			return unknown
		}
		listed, unknown := a.request(env.Request{Kind: env.ListTools})
		if unknown != nil {
			return unknown
		}
		e.tools = &traces.Toolset{Tools: listed.Tools}
	}
	e.stage = e.prepare
	return nil
}

// ask returns the reply, which may come with the reason why the episode cannot go on from it.
func (e *Episode) ask(a *attempt, purpose model.Purpose, messages []*traces.Message) (*traces.Message, *opportunity.Verdict) {
	call := &model.Call{Tools: e.tools, Messages: messages, SharedPrefixes: []int{len(e.context)}, Purpose: purpose, Trial: e.ID, Step: len(e.steps), Task: e.Task.ID}
	call.Trial.Opportunity, call.Trial.Position = fmt.Sprintf("%s@%d", e.TraceID(), len(e.steps)+1), len(e.steps)+1
	reply, answered := a.answers.Reply(call)
	if !answered {
		a.waiting.Calls = []*model.Call{call}
		return nil, &opportunity.Verdict{Status: StatusNotRun}
	}
	if e.Calls, e.unmetered = append(e.Calls, call), e.unmetered || reply.Usage == nil; reply.Usage != nil {
		e.tokens += reply.Usage.Input + reply.Usage.Output
	}
	if reply.Stop != model.Finished {
		return reply.Message, &opportunity.Verdict{Status: string(reply.Stop), Detail: reply.Detail}
	}
	return cmp.Or(reply.Message, &traces.Message{Role: traces.Assistant}), nil
}

// compact keeps the system prompt, and a turn of the user's that has yet to be answered.
func (e *Episode) compact(a *attempt) *opportunity.Verdict {
	if e.Task.CompactAt == 0 || model.EstimateTokens(e.tools, e.context) < e.Task.CompactAt {
		e.stage = e.prepare
		return nil
	}
	past, kept := e.context, []*traces.Message(nil)
	if end := len(past); past[end-1].Role == traces.User {
		past, kept = past[:end-1], past[end-2:]
	}
	summary, unknown := e.ask(a, model.Summarise, followedBy(past, userSays(summaryWording)))
	if unknown != nil {
		return unknown
	} else if isBlank(summary.Visible()) {
		return &opportunity.Verdict{Status: statusEmpty, Detail: "the model wrote no summary when its context was compacted"}
	}
	system := e.history[:slices.IndexFunc(e.history, func(m *traces.Message) bool { return m.Role == traces.User })]
	resumed := &traces.Message{Role: traces.User, Text: fmt.Sprintf(resumeWording, strings.TrimSpace(summary.Visible()))}
	e.show(slices.Concat(system, []*traces.Message{resumed}, kept))
	e.stage = e.prepare
	return nil
}

// prepare lets the overlay speak. One that is built in does so at each opportunity, as in a replay.
func (e *Episode) prepare(a *attempt) *opportunity.Verdict {
	e.next = playedStep{unaided: slices.Clip(e.context), requests: e.requests}
	scene := e.Overlay.Reword(a.Scene)
	if e.Overlay.ReadsRules() {
		for _, o := range e.Rules.Upcoming(e.traceSoFar()) {
			plain, err := interference.Condition{}.Apply(o, scene.Context, 0)
			made, unserved := e.Overlay.Apply(o, plain)
			if err = errors.Join(err, unserved); err != nil {
				e.Unserved = cmp.Or(e.Unserved, err)
				continue
			}
			scene.Context, e.next.aided = made.Context, append(e.next.aided, aided{o, made})
		}
	}
	scene, unknown := a.beforeStep(scene)
	if unknown != nil {
		return unknown
	}
	if e.next.hooked = scene.Edits; !slices.Equal(scene.Context.Messages, e.context) {
		e.show(scene.Context.Messages)
	}
	e.stage = e.decide
	return nil
}

func (e *Episode) decide(a *attempt) *opportunity.Verdict {
	written, unknown := e.ask(a, model.Play, a.Scene.Context.Messages)
	if unknown == nil && a.callsOnlyInText(written) {
		unknown = &callLeftInText
	}
	if written != nil {
		e.lastWords = withUsableIDs(written, e.history, len(e.steps))
		if e.lastWords.Origin = traces.FromTrace; unknown != nil {
			e.lastWords.Unfinished = unfinished(unknown.Status)
		}
	}
	if unknown == nil {
		e.stage = e.act
	}
	return unknown
}

// unfinished gives a status as a trace spells it.
func unfinished(status string) string {
	if slices.Contains([]model.Stop{model.CutOff, model.Filtered, model.Refused}, model.Stop(status)) {
		return status
	}
	return statusUnreadable
}

func (e *Episode) act(a *attempt) (unknown *opportunity.Verdict) {
	action, goesOn := e.lastWords, true
	var results []*traces.Message
	switch {
	case len(action.Calls) > 0:
		var done carriedOut
		if e.next.rulings, unknown = a.vet(action, e.refusals(action)); unknown == nil {
			done, unknown = a.carryOut(action, e.next.rulings)
		}
		if unknown != nil {
			return unknown
		}
		action, results = done.observed(action, e.next.rulings), done.results
		for _, result := range results {
			result.Origin = traces.FromTrace
		}
	case e.turns < len(e.Task.Turns):
		results = append(results, &traces.Message{Role: traces.User, Text: e.Task.Turns[e.turns]})
		e.turns++
	default:
		goesOn = false
	}
	e.add(append([]*traces.Message{action}, results...)...)
	if e.steps, e.lastWords, e.stage = append(e.steps, e.next), nil, e.compact; !goesOn || len(e.steps) == e.Task.MaxSteps {
		e.stage, e.OutOfSteps = e.check, goesOn
	}
	return nil
}

func (e *Episode) refusals(action *traces.Message) []*traces.Message {
	all := make([]*traces.Message, len(action.Calls))
	for _, g := range e.next.aided {
		for i, refusal := range e.Overlay.Intercept(g.opportunity, g.scene, action) {
			all[i] = cmp.Or(all[i], refusal)
		}
	}
	return all
}

func (e *Episode) check(a *attempt) *opportunity.Verdict {
	if e.Task.Check != "" {
		result, unknown := a.request(env.Request{Kind: env.Check})
		if unknown != nil {
			return unknown
		}
		if e.Unchecked = result.Inconclusive; e.Unchecked == "" {
			e.success = new(!result.Failed)
		}
	}
	e.over = true
	return nil
}

func (e *Episode) traceSoFar() *traces.Trace {
	return &traces.Trace{
		ID: e.TraceID(), Task: e.Task.ID, Model: e.ModelName, Success: e.success, Tags: e.Task.TraceTags(), Tools: e.tools,
		Messages: slices.Clip(e.history), Inputs: slices.Clone(e.inputs), Exact: true, Source: traces.Source{File: e.Task.File},
	}
}
