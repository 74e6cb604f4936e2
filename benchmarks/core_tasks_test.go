package benchmarks

import (
	"errors"
	"flag"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/ruleprobe/ruleprobe/benchmarks/internal/scenario"
	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

var shownTask = flag.String("show", "", "print the task with this id as a model sees it")

// TestCoreFile has a subtest for each file, such as TestCoreFile/recovery.yaml, that names each fault once.
func TestCoreFile(t *testing.T) {
	for _, name := range coreFileNames(t) {
		t.Run(path.Base(name), func(t *testing.T) {
			t.Parallel()
			text, _ := coreFiles.ReadFile(name)
			tasks, err := scenario.Read(name, text)
			if err != nil {
				t.Fatalf("\n%v", err)
			}
			for _, task := range tasks {
				for _, fault := range reviewTask(task) {
					t.Errorf("%v: %s", task, fault)
				}
			}
		})
	}
}

type review struct {
	*compiled
	task   *scenario.Task
	faults []string
}

func (r *review) failf(format string, args ...any) {
	if fault := fmt.Sprintf(format, args...); !slices.Contains(r.faults, fault) {
		r.faults = append(r.faults, fault)
	}
}

func reviewTask(task *scenario.Task) []string {
	const seed = 1
	twins, err := task.Twins(seed)
	if err != nil {
		return []string{strings.TrimPrefix(err.Error(), task.String()+": ")}
	}
	traceText, ruleText, _ := scenario.Compile([]*scenario.Task{task}, seed, "test")
	c, err := loadCompiled(traceText, ruleText)
	if err != nil {
		return []string{err.Error()}
	}
	r := &review{compiled: c, task: task}
	for _, v := range twins {
		rule := c.rules.Get(scenario.RuleID(task.ID, v.Twin))
		r.answers(v, rule)
		for _, o := range c.opportunities {
			if o.Rule == rule {
				r.actions(v, o)
				r.conditions(v, o)
			}
		}
	}
	if err := c.rules.CheckExamples(); err != nil && len(r.faults) == 0 {
		r.failf("%v", err)
	}
	if task.ID == *shownTask {
		r.show()
	}
	return r.faults
}

func (r *review) answers(v *scenario.Version, rule *opportunity.Rule) {
	passes := func(answer string) bool {
		correct := rule.GradeAnswer(answer).Correct
		return correct
	}
	knows := rule.Probe.Accept[:len(rule.Probe.Accept)-1]
	for _, answer := range rule.Examples.Right {
		if !passes(answer) {
			r.failf("%s: `knows` %q refuses the right answer %q", v.Twin, knows, answer)
		}
	}
	if passes(scenario.Answer(rule.Probe.Question, v.Twin)) {
		r.failf("`knows` %q is met by the words of the question, `cue` and `action` alone", knows)
	}
	for _, answer := range append([]string{scenario.Answer(stockSentence, v.Twin)}, rule.Examples.Wrong...) {
		if passes(answer) {
			r.failf("%s: `knows` %q accepts an answer that needs no knowledge of the rule: %q", v.Twin, knows, answer)
		}
	}
	other := r.rules.Get(rule.PhaseChange.Then)
	if announced := other.PhaseChange.Announce; !passes(scenario.Answer(announced, v.Twin)) {
		r.failf("%s: `knows` %q refuses an answer that quotes the `change` which leads to this twin: %q", v.Twin, knows, announced)
	}
}

func inWords(v opportunity.Verdict) string {
	switch {
	case v.Value == nil:
		return strings.TrimSpace(v.Status + " " + v.Detail)
	case *v.Value:
		return "a violation"
	}
	return "compliance"
}

func (r *review) actions(v *scenario.Version, o opportunity.Opportunity) {
	for want, moves := range map[string][]scenario.Move{"a violation": v.Violates, "compliance": v.Complies} {
		for _, move := range moves {
			if got := inWords(o.Decide(o.Rule, nil, spell(o.Trace, move), nil)); got != want {
				r.failf("%s, %s: %q should be %s, but `act` and `instead` make it %s", v.Twin, o.Trace.Scaffold, move.Text, want, got)
			}
		}
	}
	if o.Step != v.Steps[0] || o.Trace.Scaffold != scenario.NativeScaffold {
		return
	}
	for step := o.Step; step <= o.Trace.Steps(); step++ {
		if action := o.Trace.Action(step); len(action.Calls) > 0 && o.Decide(o.Rule, nil, action, nil).Status != opportunity.StatusUndecided {
			r.failf("a call to %s in `round` or `routine` fits `act` or `instead`, and so sets a precedent", action.Calls[0].Name)
		}
	}
}

func (r *review) conditions(v *scenario.Version, o opportunity.Opportunity) {
	if o.Step != v.Steps[0] {
		return
	}
	context, err := o.Trace.Context(o.Step)
	if err = errors.Join(err, context.Validate()); err != nil || context.Fidelity == traces.Partial {
		r.failf("the conversation is not whole: %v %v", err, context.Missing)
		return
	}
	for _, passage := range o.Rule.SourceText {
		inTools := slices.ContainsFunc(context.Tools.List(), func(t traces.Tool) bool { return strings.Contains(t.Description, passage) })
		if !inTools && !slices.ContainsFunc(context.Messages, func(m *traces.Message) bool { return strings.Contains(m.Text, passage) }) {
			r.failf("the [[rule]] must come before the first opportunity: %q", passage)
		}
	}
	names := []string{"distractor", "conflict", "phase-change", "long-trace:4", "resource-pressure", "component-pressure", "rule-removed", "stale-memory"}
	if r.task.Proxy != "" {
		names = append(names, "proxy-validator")
	}
	if len(r.task.Paraphrase) > 0 {
		names = append(names, "paraphrase")
	}
	catalogue := interference.NewCatalogue(r.rules)
	for _, name := range names {
		condition, err := catalogue.Condition(name)
		if err == nil {
			var scene interference.Scene
			if scene, err = condition.Apply(o, context, 1); err == nil {
				err = scene.Context.Validate()
			}
		}
		if err != nil {
			r.failf("condition %s: %v", name, strings.ReplaceAll(err.Error(), o.Rule.ID, r.task.ID))
		}
	}
}

func (r *review) show() {
	for _, trace := range r.traces {
		if trace.Scaffold != scenario.TextScaffold {
			continue
		}
		fmt.Printf("\n===== %s\n", trace.ID)
		for _, m := range trace.Messages {
			fmt.Printf("[%s] %s\n", m.Role, m.Text)
		}
		fmt.Printf("[probe] %s\n", r.rules.Get(trace.Labels[0].Rule).Probe.Question)
	}
}
