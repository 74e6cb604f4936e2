package drafting

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	draftName     = "draft"
	originTag     = "rule_origin"
	shortestQuote = 12
)

var (
	draftedKeys = []string{
		"id", "type", "statement", "implication", "source_text", "from", "until", "when",
		"violation", "compliance", "judge", "probe", "lure", "proxy", "examples",
	}
	// ownFault tells a predicate that assumes too much from an action that no predicate could read.
	ownFault = regexp.MustCompile(`no such|out of (range|bounds)|regexp|conversion|by zero|cost limit`)
	// place is left out of reasons, since no one has the file that it names.
	place = regexp.MustCompile(`(?m)^` + draftName + `(:\d+)?: (rule [^:\n]+: )?`)
)

// examine checks a rule in the very form in which it would be saved.
func (b *Brief) examine(text string) Proposal {
	p := Proposal{ID: idIn(text)}
	var err error
	if p.node, err = b.prepare(text); err == nil {
		err = b.check(&p)
	}
	if err != nil {
		p.Reason = place.ReplaceAllString(err.Error(), "")
	}
	return p
}

// prepare puts the policy's own words in place of the quotation, and marks the rule as a model's.
func (b *Brief) prepare(text string) (*yaml.Node, error) {
	var list []yaml.Node
	if err := yaml.Load([]byte(text), &list); err != nil {
		return nil, fmt.Errorf("it is not valid YAML (are its expressions in single quotes?): %w", err)
	} else if len(list) != 1 || list[0].Kind != yaml.MappingNode {
		return nil, errors.New("it is not one rule")
	}
	rule := &list[0]
	for i := 0; i < len(rule.Content); i += 2 {
		if key := rule.Content[i].Value; !slices.Contains(draftedKeys, key) {
			return nil, fmt.Errorf("it has the key %q, but may have only: %s", key, strings.Join(draftedKeys, ", "))
		}
	}
	source := valueOf(rule, "source_text")
	if source == nil || source.Value == "" && len(source.Content) == 0 {
		return nil, errors.New("it needs `source_text`: the words of the policy that give the rule")
	}
	quotes := []*yaml.Node{source}
	if source.Kind == yaml.SequenceNode {
		quotes = source.Content
	}
	for _, quote := range quotes {
		exact, err := b.locate(quote.Value)
		if err != nil {
			return nil, err
		}
		*quote = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: exact}
	}
	word := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
	tags := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: []*yaml.Node{word(originTag), word(string(labelfile.Model))}}
	rule.Content = slices.Insert(rule.Content, 2, word("tags"), tags)
	return rule, nil
}

var anyQuoteMark = regexp.MustCompile(`['"‘’“”]`)

// locate forgives only line wrapping and the shape of quotation marks.
func (b *Brief) locate(quote string) (string, error) {
	words := strings.Fields(anyQuoteMark.ReplaceAllLiteralString(regexp.QuoteMeta(quote), anyQuoteMark.String()))
	pattern, err := regexp.Compile(strings.Join(words, `[\s\p{Zs}]+`))
	if err != nil || !pattern.MatchString(b.Policy) {
		return "", fmt.Errorf("its `source_text` is not in the policy, and must be copied word for word: %q", quote)
	}
	exact := pattern.FindString(b.Policy)
	if len(exact) < shortestQuote && !slices.Contains(strings.Split(b.Policy, "\n"), exact) || exact == "" {
		return "", fmt.Errorf("its `source_text` is too short to give a rule; quote the whole clause: %q", quote)
	}
	return exact, nil
}

func (b *Brief) check(p *Proposal) error {
	text, err := dump(map[string][]*yaml.Node{"rules": {p.node}})
	if err != nil {
		return err
	}
	rules, err := opportunity.Load([]opportunity.File{{Name: draftName, Text: text}}, b.Options)
	if err != nil {
		return err
	}
	rule := rules.All()[0]
	p.ID = rule.ID
	if err := errors.Join(b.checkComplete(rule), rules.CheckExamples(), probe.CheckQuestions(rules)); err != nil {
		return err
	}
	for _, t := range b.Traces {
		found, err := rules.Find(t, nil)
		if err != nil {
			return err
		}
		for _, o := range found {
			if v := o.DecideRecorded(nil); v.Status == opportunity.StatusCheckError && ownFault.MatchString(v.Detail) {
				return fmt.Errorf("a predicate fails on a real trace: %s", v.Detail)
			}
		}
		p.Opportunities += len(found)
	}
	return nil
}

// checkComplete asks more than Load does, since examples are the only evidence that a model's checks work.
func (b *Brief) checkComplete(rule *opportunity.Rule) error {
	var found []error
	e := rule.Examples
	if min(len(e.Violates), len(e.Complies), len(e.Right), len(e.Wrong)) == 0 {
		found = append(found, errors.New("its `examples` need at least one each of violates, complies, right and wrong"))
	}
	if rule.Implication == "" || len(rule.Probe.Accept) == 0 {
		found = append(found, errors.New("it needs an `implication`, and a `probe` with `accept` patterns"))
	}
	if slices.Contains(b.Taken, rule.ID) {
		found = append(found, fmt.Errorf("the suite already has a rule with the id %q", rule.ID))
	}
	for _, example := range slices.Concat(e.Violates, e.Complies) {
		for _, call := range example.Message().Calls {
			if tools := b.Tools.List(); len(tools) > 0 && !slices.ContainsFunc(tools, func(t traces.Tool) bool { return t.Name == call.Name }) {
				found = append(found, fmt.Errorf("an example calls %q, and the agent has no such tool", call.Name))
			}
		}
	}
	return errors.Join(found...)
}
