package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/drafting"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	defaultDraftedRules = 10
	// draftTraces is how many of a suite's traces a drafted rule is tried on.
	draftTraces = 50
)

// DraftOptions say what to draft rules from.
type DraftOptions struct {
	Labeller
	// Policy is its text. If that is empty, the commonest system prompt of the suite's first traces is taken.
	Policy string
	// MostRules is 10 if it is zero.
	MostRules int
}

// Drafted describes the rules that a model proposed.
type Drafted struct {
	Effort
	Rules []DraftedRule
	// Traces counts those that the rules were tried on.
	Traces int
	// Written is false if no rule passed its checks.
	Written bool
}

// DraftedRule is one proposal.
type DraftedRule struct {
	ID      string
	Repairs int
	// Reason says why the rule is left out. It is empty for one that is kept.
	Reason        string
	Opportunities int
}

// Draft has a model propose rules, and writes those that pass their checks, marked as model-labelled. The
// suite, which may be empty, supplies tools and traces to try them on. A file that a person has written or
// edited is never replaced. With ErrIncomplete comes a result, and the rules that have passed so far are written.
func Draft(ctx context.Context, suite *Suite, o DraftOptions) (result *Drafted, err error) {
	brief, warnings, err := briefFor(ctx, suite, o)
	if err = errors.Join(err, checkReplaceable(o.Out)); err != nil {
		return nil, err
	}
	e, err := beginErrand(suite, o.Labeller)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.end()) }()
	err = e.buy(ctx, 2+drafting.Repairs*brief.MostRules, func(submit func(...chore) error) error {
		return submit(func(replies drafting.Replies) { brief.Draft(replies) })
	})
	proposals, final := brief.Draft(e.replay)
	if err = cmp.Or(err, e.failure); err != nil {
		return nil, err
	}
	result = &Drafted{Effort: e.effort, Traces: len(brief.Traces)}
	result.Warnings = append(warnings, result.Warnings...)
	for _, p := range proposals {
		result.Rules = append(result.Rules, DraftedRule{ID: p.ID, Repairs: p.Repairs, Reason: p.Reason, Opportunities: p.Opportunities})
		result.Written = result.Written || p.Reason == ""
	}
	if result.Written {
		text, err := drafting.RuleFile(proposals, e.entry.Name)
		// A person may have begun to edit the file while the model worked.
		if err = cmp.Or(err, checkReplaceable(o.Out)); err == nil {
			err = atomicfile.WriteBytes(o.Out, text)
		}
		if err != nil {
			return nil, err
		}
	}
	if !final {
		return result, e.shortfall("the draft or a repair has no reply")
	}
	return result, nil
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

func briefFor(ctx context.Context, given *Suite, o DraftOptions) (*drafting.Brief, []string, error) {
	b := &drafting.Brief{Policy: o.Policy, MostRules: cmp.Or(o.MostRules, defaultDraftedRules), Options: opportunity.Options{Tools: given.ToolUse}}
	// The suite may already list the file that is about to be drafted.
	s := given.withDefaults()
	s.Labels, s.Rules = nil, slices.DeleteFunc(slices.Clone(s.Rules), func(path string) bool { return samePath(path, o.Out) })
	in, err := loadInputs(s)
	if err != nil {
		return nil, nil, err
	}
	for _, rule := range in.rules.All() {
		b.Taken = append(b.Taken, rule.ID)
	}
	prompts := map[string]int{}
	var commonest string
	err = (&job{suite: s, inputs: in}).eachTrace(ctx, func(t *traces.Trace) error {
		prompt := systemPrompt(t)
		if prompts[prompt]++; prompt != "" && (commonest == "" || prompts[prompt] > prompts[commonest]) {
			commonest = prompt
		}
		// The traces' own labels name rules that a lone proposal does not know.
		t.Labels = nil
		if b.Traces, b.Tools = append(b.Traces, t), joinTools(b.Tools, t.Tools); len(b.Traces) == draftTraces {
			return errEnough
		}
		return nil
	})
	var warnings []string
	if b.Policy == "" && prompts[commonest] < len(b.Traces) {
		warnings = append(warnings, fmt.Sprintf("the traces' system prompts differ; the draft rests on that of %d of the first %d", prompts[commonest], len(b.Traces)))
	}
	if b.Policy = cmp.Or(b.Policy, commonest); err == nil && strings.TrimSpace(b.Policy) == "" {
		err = mistake.New("there is no policy to draft from: give one, or traces that have a system prompt")
	}
	return b, warnings, err
}

func samePath(a, b string) bool {
	first, _ := filepath.Abs(a)
	second, err := filepath.Abs(b)
	return err == nil && first == second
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
