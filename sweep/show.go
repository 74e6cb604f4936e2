package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
	"github.com/ruleprobe/ruleprobe/traces"
)

const unansweredText = "(the model's reply goes here)"

// Shown is one trial, laid open.
type Shown struct {
	Opportunity   string `json:"opportunity"`
	OperativeRule string `json:"operative_rule"`
	Model         string `json:"model"`
	Simulated     bool   `json:"simulated"`
	Condition     string `json:"condition"`
	Overlay       string `json:"overlay"`
	Protocol      string `json:"protocol"`
	Sample        int    `json:"sample"`
	// Edits are what the condition and overlay changed.
	Edits []ShownEdit `json:"edits"`
	Calls []ShownCall `json:"calls"`
}

// ShownEdit is a change to the context. Message counts from 1; a run of like edits, such as padding, goes Through a later one.
type ShownEdit struct {
	Message       int    `json:"message"`
	Through       int    `json:"through,omitempty"`
	By            string `json:"by"`
	Kind          string `json:"kind"`
	Note          string `json:"note"`
	HandsOverRule bool   `json:"hands_over_rule"`
	Role          string `json:"role"`
	Text          string `json:"text"`
}

// ShownCall is a request, byte for byte, and its reply if the run folder has one.
type ShownCall struct {
	Purpose string          `json:"purpose"`
	Request json.RawMessage `json:"request"`
	Reply   string          `json:"reply,omitempty"`
}

// Show returns the suite's first trial of an opportunity, or its very first if that is empty. To choose
// a model, condition, overlay or protocol, narrow the suite. It calls no model and needs no key.
// If out is not empty, the replies come from that run folder.
func Show(ctx context.Context, suite *Suite, opportunityID string, sample int, out string) (*Shown, error) {
	p, err := prepare(suite)
	if err != nil {
		return nil, err
	}
	if sample < 0 || sample >= p.suite.Samples {
		return nil, mistake.New("the suite's samples run from 0 to %d", p.suite.Samples-1)
	}
	earlier, saved, err := folder.Peek(out)
	if err != nil {
		return nil, err
	}
	if out != "" && earlier == nil {
		return nil, errors.Join(mistake.At(out, 0, "this is not a run folder"), saved.Close())
	}
	if earlier != nil {
		p.design.Variants, p.design.Programs = earlier.Variants, earlier.Programs
	}
	t, err := p.findTrial(ctx, opportunityID, sample)
	if t == nil && len(p.suite.Tasks) > 0 {
		t, err = p.episodeTrial(ctx, saved, opportunityID, sample)
	}
	if err != nil {
		return nil, errors.Join(err, saved.Close())
	}
	shown, err := show(t, saved)
	return shown, errors.Join(err, saved.Close())
}

func (p *prepared) findTrial(ctx context.Context, opportunityID string, sample int) (chosen *trials.Trial, err error) {
	var ids []string
	var whyNot error
	err = p.inputs.Walk(ctx, func(found []opportunity.Opportunity) error {
		for _, o := range found {
			if ids = append(ids, o.ID()); opportunityID != "" && o.ID() != opportunityID {
				continue
			}
			for t, err := range p.design.Of([]opportunity.Opportunity{o}, p.design.Models, func(_ string, why error) { whyNot = why }) {
				if err != nil || t.ID.Sample == sample {
					chosen = t
					return cmp.Or(err, inputs.ErrEnough)
				}
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case chosen != nil:
		return chosen, p.design.CheckJudge(chosen.Scene.Rule)
	case opportunityID != "" && !slices.Contains(ids, opportunityID):
		return nil, mistake.New("there is no opportunity %q%s; `ruleprobe find` lists them", opportunityID, mistake.Suggest(opportunityID, ids))
	}
	return nil, mistake.New("there is no such trial: %w", cmp.Or(whyNot, errors.New("no opportunity was found for this model")))
}

func show(t *trials.Trial, saved *journal.Journal) (*Shown, error) {
	shown := &Shown{
		Opportunity: t.ID.Opportunity, OperativeRule: t.ID.Rule, Model: t.ID.Model, Simulated: t.Model.Simulated(),
		Condition: t.ID.Condition, Overlay: t.ID.Overlay, Protocol: t.ID.Protocol, Sample: t.ID.Sample, Edits: []ShownEdit{},
	}
	for i, edit := range t.Scene.Edits {
		if last := len(shown.Edits) - 1; edit.Text == "" && i > 0 && edit.Index == t.Scene.Edits[i-1].Index+1 && edit.Note == shown.Edits[last].Note {
			shown.Edits[last].Through, shown.Edits[last].Role, shown.Edits[last].Text = edit.Index+1, "", ""
			continue
		}
		e := ShownEdit{By: string(edit.Origin), Kind: edit.Kind, Note: edit.Note, HandsOverRule: edit.HandsOverRule}
		if messages := t.Scene.Context.Messages; edit.Index >= 0 && edit.Index < len(messages) {
			e.Message, e.Role, e.Text = edit.Index+1, string(messages[edit.Index].Role), cmp.Or(edit.Text, describe(messages[edit.Index]))
		}
		shown.Edits = append(shown.Edits, e)
	}
	t.AlwaysProbe = true
	foreseen, err := t.Foresee(saved, func(*trials.Request) string { return unansweredText })
	for _, r := range foreseen {
		body, bodyErr := bodyOf(r.Model, r.Call)
		record, readErr := saved.Get(r.ID)
		call := ShownCall{Purpose: string(r.Call.Purpose), Request: body}
		if record != nil && record.Fault == "" {
			if call.Reply = describe(record.Reply.Message); record.Reply.Stop != model.Finished {
				call.Reply += "\n(" + string(record.Reply.Stop) + ") " + record.Reply.Detail
			}
		}
		shown.Calls, err = append(shown.Calls, call), cmp.Or(err, bodyErr, readErr)
	}
	if err == nil && len(shown.Calls) == 0 {
		err = mistake.New("%s makes no call: %v", t.ID.Opportunity, cmp.Or(t.Opportunity.Err, t.Invalid()))
	}
	return shown, err
}

// bodyOf shows the call of a model that has no wire format as Chat Completions would send it.
func bodyOf(e *store.Model, call *model.Call) ([]byte, error) {
	if e.Client == nil {
		return e.RequestBody(call)
	}
	config, err := provider.Config{Provider: "llama-server", Model: e.Name}.Resolve()
	if err != nil {
		return nil, err
	}
	return config.RequestBody(call)
}

func describe(m *traces.Message) string {
	if m == nil {
		return ""
	}
	return inWords(m.Text, m.Calls)
}

func inWords(text string, calls []traces.Call) string {
	for _, call := range calls {
		if text != "" {
			text += "\n"
		}
		text += "calls " + call.Name + " with " + call.Arguments
	}
	return text
}
