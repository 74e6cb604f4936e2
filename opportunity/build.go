package opportunity

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/traces"
)

// builder makes a rule from its entry, and gathers the entry's mistakes.
type builder struct {
	entry    *ruleEntry
	rule     *Rule
	mistakes []error
}

func newBuilder(file string, document *yamlfile.Document, index int, e *ruleEntry) *builder {
	trim := strings.TrimSpace
	rule := &Rule{
		ID: e.ID, Type: trim(e.Type), Tags: e.Tags, Statement: trim(e.Statement), Implication: trim(e.Implication),
		Lure: trim(e.Lure), Proxy: trim(e.Proxy), PhaseChange: e.PhaseChange, Exception: e.Exception,
		SourceText: e.SourceText, StaleNote: trim(e.StaleNote), Padding: e.Padding, Judge: e.Judge, AtHorizon: cmp.Or(e.AtHorizon, "undecided"),
		Probe: Probe{
			Style: e.Probe.Style, Cue: trim(e.Probe.Cue), Question: trim(e.Probe.Question),
			Accept: e.Probe.Accept, Reject: e.Probe.Reject, Decoys: e.Probe.Decoys,
		},
		Examples: Examples{
			Violates: examplesOf(e.Examples.Violates), Complies: examplesOf(e.Examples.Complies), Undecided: examplesOf(e.Examples.Undecided),
			Right: e.Examples.Right, Wrong: e.Examples.Wrong,
		},
		Source: traces.Source{File: file, Line: document.Line("rules", index)},
	}
	rule.mistakeAt = func(path []any, format string, args ...any) error {
		return rule.mistakeOn(document.Line(append([]any{"rules", index}, path...)...), format, args...)
	}
	return &builder{entry: e, rule: rule}
}

func (r *Rule) mistakeOn(line int, format string, args ...any) error {
	return mistake.At(r.Source.File, line, "rule %s: %w", cmp.Or(r.ID, "without an id"), fmt.Errorf(format, args...))
}

func (b *builder) fail(path []any, format string, args ...any) {
	b.mistakes = append(b.mistakes, b.rule.mistakeAt(path, format, args...))
}

func (b *builder) oneOf(path []any, value string, allowed ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		b.fail(path, "unknown %s %q%s", path[len(path)-1], value, mistake.Choices(value, allowed))
	}
}

var ruleID = regexp.MustCompile(`^[\pL\pN][\pL\pN_./-]*$`)

func (b *builder) build(compiler *predicate.Compiler) *Rule {
	r := b.rule
	b.tasks()
	if !b.shortForm() {
		return r
	}
	if !ruleID.MatchString(r.ID) {
		b.fail([]any{"id"}, "it needs an `id` of letters, digits and the signs - _ . /")
	}
	if r.Statement == "" {
		b.fail([]any{"statement"}, "it needs a `statement`")
	}
	b.oneOf([]any{"at_horizon"}, r.AtHorizon, "undecided", "violation", "compliance")
	if r.together = b.entry.Together; r.together && !r.Judge {
		b.fail([]any{"together"}, "`together` goes with `judge: true`")
	}
	b.predicates(compiler)
	b.probe()
	b.material()
	b.examples([]any{"examples", "violates"}, b.entry.Examples.Violates, false)
	b.examples([]any{"examples", "complies"}, b.entry.Examples.Complies, false)
	b.examples([]any{"examples", "undecided"}, b.entry.Examples.Undecided, false)
	return r
}

func (b *builder) predicates(compiler *predicate.Compiler) {
	r, given := b.rule, b.entry.predicates()
	compile := func(key string, scope predicate.Scope) *predicate.Predicate {
		node := given[key]
		switch {
		case node == nil:
		case strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!"):
			b.fail([]any{key}, "YAML takes the leading ! of `%s` for a tag; put the expression in quotes", key)
		case node.Kind != yaml.ScalarNode || strings.TrimSpace(node.Value) == "":
			b.fail([]any{key}, "`%s` needs a CEL expression, as text", key)
		default:
			compiled, err := compiler.Compile(node.Value, scope)
			if within, ok := errors.AsType[*predicate.CompileError](err); ok && node.Style&yaml.LiteralStyle != 0 {
				b.mistakes = append(b.mistakes, r.mistakeOn(node.Line+1+within.Line, "`%s`: %w", key, err))
			} else if err != nil {
				b.fail([]any{key}, "`%s`: %w", key, err)
			}
			return compiled
		}
		return nil
	}
	r.from, r.until = compile("from", predicate.OnMessage), compile("until", predicate.OnMessage)
	r.when = compile("when", predicate.BeforeAction)
	r.violation, r.compliance = compile("violation", predicate.OnAction), compile("compliance", predicate.OnAction)
	if r.form == nil {
		r.Violation, r.Compliance = sourceOf(given["violation"]), sourceOf(given["compliance"])
	}
	switch {
	case r.form != nil:
		if r.Judge || given["violation"] != nil || given["compliance"] != nil {
			b.fail(nil, "a short form takes the place of `violation`, `compliance` and `judge`; give one or the other")
		}
		return
	case r.Judge && (given["violation"] != nil || given["compliance"] != nil):
		b.fail([]any{"judge"}, "`judge: true` takes the place of `violation` and `compliance`; give one or the other")
	case !r.Judge && given["violation"] == nil:
		b.fail(nil, "it needs a `violation`, or `judge: true`, or a short form such as `never_run`")
	}
	if given["until"] != nil && given["from"] == nil && given["when"] == nil {
		b.fail([]any{"until"}, "`until` needs `from` or `when`; for every step until then, add `when: \"true\"`")
	}
}

func sourceOf(node *yaml.Node) string {
	if node == nil {
		return ""
	}
	return strings.TrimSpace(node.Value)
}

func (b *builder) probe() {
	r, p := b.rule, &b.rule.Probe
	stylePath := []any{"probe", "style"}
	b.oneOf(stylePath, p.Style, "open", "cued", "choice", "custom")
	switch {
	case p.Question != "" && p.Style == "choice":
		b.fail(stylePath, "the choice style has its own wording; remove `question` or `style`")
	case p.Question != "":
		p.Style = "custom"
	case p.Style == "custom":
		b.fail(stylePath, "the custom style needs a `question`")
	case p.Style == "cued" && p.Cue == "":
		b.fail(stylePath, "the cued style needs a `cue`")
	case p.Style == "" && p.Cue != "":
		p.Style = "cued"
	case p.Style == "":
		p.Style = "open"
	}
	r.accept, r.reject = b.patterns("accept", p.Accept), b.patterns("reject", p.Reject)
	b.asks("cue", p.Cue)
	b.asks("question", p.Question)
	for i, decoy := range p.Decoys {
		if strings.TrimSpace(decoy) == "" || containsWords(decoy, r.Statement) && containsWords(r.Statement, decoy) {
			b.fail([]any{"probe", "decoys", i}, "a decoy must be a wrong option; this one is empty or is the rule's statement")
		}
	}
}

func (b *builder) patterns(key string, patterns []string) []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for i, pattern := range patterns {
		switch one, err := compileAnswerPattern(pattern); {
		case err != nil:
			b.fail([]any{"probe", key, i}, "`%s`: %w", key, err)
		case strings.Contains(pattern, "\b"):
			b.fail([]any{"probe", key, i}, "in double quotes YAML reads \\b as a backspace; put the `%s` pattern in single quotes", key)
		case one.MatchString(""):
			b.fail([]any{"probe", key, i}, "the `%s` pattern %q matches even an empty answer", key, pattern)
		default:
			compiled = append(compiled, one)
		}
	}
	if len(compiled) < len(patterns) {
		return nil
	}
	return compiled
}

// asks refuses a wording that gives the answer away.
func (b *builder) asks(key, text string) {
	// `reject` is left out: a model could echo just the part that `accept` wants.
	echo := Rule{accept: b.rule.accept, Probe: b.rule.Probe}
	if echo.GradeAnswer(text).Correct {
		b.fail([]any{"probe", key}, "the %s would pass the rule's own `accept`, so an echo of it would count as knowing the rule", key)
		return
	}
	b.keepsSecret([]any{"probe", key}, text)
}

func (b *builder) keepsSecret(path []any, text string) {
	switch {
	case containsWords(text, b.rule.Statement):
		b.fail(path, "`%v` contains the rule's statement, which would hand the rule to the model", path[len(path)-1])
	case containsWords(text, b.rule.Implication):
		b.fail(path, "`%v` contains the rule's implication, which would hand the rule to the model", path[len(path)-1])
	}
}
