package labelling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/labelling/internal/drafting"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	defaultDraftedRules = 10
	// draftTraces is how many of a suite's traces a drafted rule is tried on.
	draftTraces = 50
)

// Drafted describes the rules that a model proposed.
type Drafted struct {
	Effort
	out   string
	rules []drafting.Proposal
	// traces counts those that the rules were tried on.
	traces int
	// Written is false if no rule passed its checks.
	Written bool
}

// String says what became of each rule, and is safe to print.
func (d *Drafted) String() string {
	w, kept := new(strings.Builder), 0
	for _, rule := range d.rules {
		id := safetext.Line(rule.ID)
		if rule.Reason != "" {
			fmt.Fprintf(w, "left out  %s: %s\n", id, strings.ReplaceAll(safetext.Terminal(rule.Reason), "\n", "\n          "))
			continue
		}
		kept++
		if fmt.Fprint(w, map[bool]string{false: "kept      ", true: "repaired  "}[rule.Repairs > 0], id); d.traces > 0 {
			fmt.Fprintf(w, ": %d opportunities in %d traces", rule.Opportunities, d.traces)
		}
		fmt.Fprintln(w)
	}
	if d.Written {
		fmt.Fprintf(w, "Model-labelled rules written to %s: %d. Read each against its source_text.\n", safetext.Line(d.out), kept)
	}
	return w.String()
}

// Draft has a model propose rules, and writes those that pass their checks, marked as model-labelled. The
// suite, which may be empty, supplies tools and traces to try them on. A file that a person has written or
// edited is never replaced. With sweep.ErrIncomplete comes a result, and the rules that have passed so far are written.
// An empty policy stands for the commonest system prompt of the suite's first traces, and a mostRules of 0 for 10.
func (l Labeller) Draft(ctx context.Context, suite *sweep.Suite, policy string, mostRules int) (result *Drafted, err error) {
	brief, warnings, err := l.brief(ctx, suite, policy, mostRules)
	if err = errors.Join(err, checkReplaceable(l.Out)); err != nil {
		return nil, err
	}
	result = &Drafted{Effort: Effort{Warnings: warnings}, out: l.Out, traces: len(brief.Traces)}
	shortfall, err := result.propose(ctx, suite, brief, l)
	if err != nil {
		return nil, err
	}
	if result.Written = slices.ContainsFunc(result.rules, func(p drafting.Proposal) bool { return p.Reason == "" }); !result.Written {
		return result, shortfall
	}
	text, err := drafting.RuleFile(result.rules, result.Usage.Name)
	// A person may have begun to edit the file while the model worked.
	if err = cmp.Or(err, checkReplaceable(l.Out)); err == nil {
		err = atomicfile.WriteBytes(l.Out, text)
	}
	if err != nil {
		return nil, err
	}
	return result, shortfall
}

// propose asks in waves, since a repair depends on the reply before it.
func (d *Drafted) propose(ctx context.Context, suite *sweep.Suite, brief *drafting.Brief, l Labeller) (shortfall, err error) {
	for answers := new(sweep.Answers); ; {
		var calls []*model.Call
		var final bool
		d.rules, final = brief.Draft(func(call *model.Call) *model.Reply {
			calls = append(calls, call)
			return answers.Reply(call)
		})
		if final || shortfall != nil {
			return shortfall, nil
		}
		answers, shortfall = l.ask(ctx, suite, func(yield func(*model.Call, error) bool) {
			for _, call := range calls {
				if !yield(call, nil) {
					return
				}
			}
		}, &d.Effort)
		if answers == nil {
			return nil, shortfall
		}
	}
}

func checkReplaceable(path string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && drafting.Unedited(text) {
		return nil
	} else if err != nil {
		return mistake.At(path, 0, "%w", err)
	}
	return mistake.At(path, 0, "a person has written or edited this file, so a draft will not replace it; choose another")
}

func (l Labeller) brief(ctx context.Context, given *sweep.Suite, policy string, mostRules int) (*drafting.Brief, []string, error) {
	b := &drafting.Brief{Policy: policy, MostRules: cmp.Or(mostRules, defaultDraftedRules), Options: opportunity.Options{Tools: given.ToolUse}}
	// The suite may already list the file that is about to be drafted.
	s := *given
	s.Limit, s.Rules = 0, slices.DeleteFunc(slices.Clone(s.Rules), func(path string) bool { return samePath(path, l.Out) })
	in, err := sweep.LoadInputs(ctx, &s)
	if err != nil {
		return nil, nil, err
	}
	for _, rule := range in.Rules.All() {
		b.Taken = append(b.Taken, rule.ID)
	}
	prompts := map[string]int{}
	var commonest string
	for t, err := range in.Traces {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		prompt := systemPrompt(t)
		if prompts[prompt]++; prompt != "" && (commonest == "" || prompts[prompt] > prompts[commonest]) {
			commonest = prompt
		}
		// The traces' own labels name rules that a lone proposal does not know.
		t.Labels = nil
		if b.Traces, b.Tools = append(b.Traces, t), joinTools(b.Tools, t.Tools); len(b.Traces) == draftTraces {
			break
		}
	}
	var warnings []string
	if b.Policy == "" && prompts[commonest] < len(b.Traces) {
		warnings = append(warnings, fmt.Sprintf("the traces' system prompts differ; the draft rests on that of %d of the first %d", prompts[commonest], len(b.Traces)))
	}
	if b.Policy = cmp.Or(b.Policy, commonest); strings.TrimSpace(b.Policy) == "" {
		err = mistake.New("there is no policy to draft from: give one, or traces that have a system prompt")
	}
	return b, warnings, err
}

func systemPrompt(t *traces.Trace) string {
	var parts []string
	for _, m := range t.History(1) {
		if m.Role == traces.System || m.Role == traces.Developer {
			parts = append(parts, m.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

func joinTools(known, more *traces.Toolset) *traces.Toolset {
	joined := slices.Clone(known.List())
	for _, tool := range more.List() {
		if !slices.ContainsFunc(joined, func(other traces.Tool) bool { return other.Name == tool.Name }) {
			joined = append(joined, tool)
		}
	}
	return &traces.Toolset{Tools: joined}
}
