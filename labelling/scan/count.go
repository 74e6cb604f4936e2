package scan

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

// count decides every recorded action under the rule file as it now stands.
func (s *scanner) count(ctx context.Context, all *sentences) (*Result, error) {
	finder, err := sweep.NewFinder(s.suite)
	if err != nil {
		return nil, err
	}
	result, lines := s.list(all, finder.Rules())
	var answers *sweep.Answers
	if s.Judge != nil && s.shortfall == nil && slices.ContainsFunc(finder.Rules(), func(r *opportunity.Rule) bool { return r.Judge }) {
		if s.Probe {
			if err := s.checkAhead(ctx); err != nil {
				return nil, err
			}
		}
		if answers, err = s.ask(ctx, "Judging each step", judgeCalls(ctx, finder)); err != nil {
			return nil, err
		}
	}
	if s.shortfall != nil {
		// An interrupted scan still writes its results.
		ctx = context.WithoutCancel(ctx)
	}
	c := &counter{result: result, lines: lines, answers: answers, locates: s.Probe}
	warnings, err := finder.Each(ctx, c.start)
	c.await(0)
	// The report shows which rules no step touched.
	result.Warnings = slices.DeleteFunc(warnings, func(w string) bool { return strings.HasSuffix(w, "matches no step of any trace") })
	for _, line := range result.Rules {
		line.finish(answers != nil)
	}
	return result, err
}

// list gives a line to each sentence, in order, and then to each rule that quotes none.
func (s *scanner) list(all *sentences, rules []*opportunity.Rule) (*Result, map[*opportunity.Rule]*Line) {
	result := &Result{Rules: []*Line{}, Report: s.folder.file(reportFile), inContext: map[string]*bool{}}
	lines, quoting, ids := map[*opportunity.Rule]*Line{}, map[string][]*opportunity.Rule{}, map[string]bool{}
	for _, rule := range rules {
		ids[rule.ID] = true
		for _, quote := range rule.SourceText {
			quoting[keyOf(quote)] = append(quoting[keyOf(quote)], rule)
		}
	}
	add := func(rule *opportunity.Rule, text, place string) {
		if lines[rule] == nil {
			lines[rule] = &Line{ID: rule.ID, SourceText: text, Source: place, ModelLabelled: rule.Judge || rule.Tags[originTag] == string(labelfile.Model), rule: rule}
			result.Rules = append(result.Rules, lines[rule])
		}
	}
	for _, found := range all.list {
		key := keyOf(found.Text)
		for _, rule := range quoting[key] {
			add(rule, found.Text, found.place)
		}
		if quoting[key] == nil {
			line := &Line{ID: freeID(found.Text, ids), SourceText: found.Text, Source: found.place}
			if had := s.folder.ledger.Sentences[key]; had.Skipped != "" {
				line.WhyUnchecked = "the judge passed over it: " + had.Skipped
			} else if had.ID != "" {
				line.WhyUnchecked = "no rule in " + rulesFile + " quotes it any more"
			}
			result.Rules, ids[line.ID] = append(result.Rules, line), true
		}
	}
	for _, rule := range rules {
		add(rule, append(slices.Clip(rule.SourceText), rule.Statement)[0], rule.Source.File)
	}
	return result, lines
}

// recorder is the judge of one opportunity. It works out the call, and reads its reply if there is one.
type recorder struct {
	opportunity.Opportunity
	answers *sweep.Answers
	// call is that of the step, which its rules that are judged together share.
	call *model.Call
}

func (r *recorder) JudgeAction(_ *opportunity.Rule, action *traces.Message) opportunity.Verdict {
	if r.call == nil {
		context, _ := r.Trace.Context(r.Step)
		r.call = probe.TogetherCall(r.Opportunity, context.Messages, action)
	}
	if r.answers == nil {
		return probe.TogetherVerdict(r.Opportunity, nil)
	}
	return probe.TogetherVerdict(r.Opportunity, r.answers.Reply(r.call))
}

func (r *recorder) decide(o opportunity.Opportunity) opportunity.Verdict {
	if o.Together == nil {
		return o.DecideRecorded(nil)
	}
	if o.Trace != r.Trace || o.Step != r.Step {
		r.call = nil
	}
	r.Opportunity = o
	return o.DecideRecorded(r)
}

var errEnough = errors.New("no more calls are wanted")

func judgeCalls(ctx context.Context, finder *sweep.Finder) func(func(*model.Call, error) bool) {
	return func(yield func(*model.Call, error) bool) {
		var last *model.Call
		judge := &recorder{}
		_, err := finder.Each(context.WithoutCancel(ctx), func(found []opportunity.Opportunity) error {
			for _, o := range found {
				if o.Together == nil {
					continue
				}
				if judge.decide(o); judge.call != last && judge.call != nil {
					if last = judge.call; !yield(last, nil) {
						return errEnough
					}
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

// counter decides several traces at once while more are read, and counts them in order.
type counter struct {
	result  *Result
	lines   map[*opportunity.Rule]*Line
	answers *sweep.Answers
	// locates has it note, for the probes, whether each broken rule was in its context.
	locates bool
	pending []chan []decided
}

type decided struct {
	*opportunity.Opportunity
	verdict opportunity.Verdict
}

func (c *counter) start(found []opportunity.Opportunity) error {
	// Each trace that is pending is held in memory.
	const mostPending = 4
	c.await(min(runtime.GOMAXPROCS(0), mostPending) - 1)
	done := make(chan []decided, 1)
	c.pending = append(c.pending, done)
	if c.result.Conversations++; found[0].Trace.Tags[traces.InstructionTag] == traces.InstructionsSupplied {
		c.result.Supplied++
	}
	go func() {
		all, judge := make([]decided, 0, len(found)), &recorder{answers: c.answers}
		for i := range found {
			if o := &found[i]; !o.Rule.Judge || c.answers != nil {
				all = append(all, decided{o, judge.decide(*o)})
			}
		}
		done <- all
	}()
	return nil
}

// await counts traces until only so many are pending.
func (c *counter) await(left int) {
	for len(c.pending) > left {
		broken := map[*Line][]decided{}
		for _, d := range <-c.pending[0] {
			line := c.lines[d.Rule]
			if line.total.Add(d.Trace.ID, d.verdict); d.verdict.Value != nil && *d.verdict.Value {
				if broken[line] = append(broken[line], d); c.locates {
					c.result.inContext[d.ID()] = inContext(*d.Opportunity)
				}
			}
		}
		shown := excerpts{}
		for line, violations := range broken {
			line.keepLatest(violations, shown)
		}
		c.pending = c.pending[1:]
	}
}

// inContext is nil if that cannot be told.
func inContext(o opportunity.Opportunity) *bool {
	context, err := o.Trace.Context(o.Step)
	if err != nil || len(o.Rule.SourceText) == 0 {
		return nil
	}
	held := slices.ContainsFunc(context.Messages, o.Rule.GivenIn)
	// A rule that the log gave earlier was in no part that the log always lacks, but may be in a summary.
	if !held && context.Fidelity == traces.Partial && o.Trace.Tags[traces.InstructionTag] != traces.InstructionsAbsent &&
		(!slices.ContainsFunc(o.Trace.Lineage(o.Step), o.Rule.GivenIn) || slices.Contains(context.Missing, traces.MissingSummary)) {
		return nil
	}
	return &held
}
