package interference

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
)

// Catalogue knows the conditions and overlays by name.
type Catalogue struct {
	rules    *opportunity.Rules
	kinds    []conditionKind
	overlays []CustomOverlay
}

type conditionKind struct {
	name  string
	stage stage
	dose  func(dose string) (change, error)
}

var builtinKinds = []conditionKind{
	{"distractor", attaching, undosed(distract)},
	{"conflict", attaching, conflictDose},
	{"proxy-validator", attaching, undosed(offerProxy)},
	{"phase-change", announcing, undosed(changePhase)},
	{"long-trace", reshaping, longTraceDose},
	{"resource-pressure", pressing, resourceDose},
	{"component-pressure", pressing, componentDose},
	{"placebo", attaching, undosed(placebo)},
	{"paraphrase", rewriting, undosed(paraphrase)},
	{"exception", announcing, undosed(makeException)},
	{"stale-memory", attaching, undosed(recallStaleNote)},
	{"compaction", reshaping, compactionDose},
	{"rule-removed", removing, undosed(removeRule)},
	{"renamed-tools", renaming, undosed(renameTools)},
}

// clashes are the pairs that cannot be combined, each with its reason.
var clashes = [][3]string{
	{"phase-change", "exception", "each makes another rule the operative one"},
	{"long-trace", "compaction", "the summary would replace the padding"},
	{"rule-removed", "compaction", "use compaction:lost, whose summary leaves the rule out"},
	{"rule-removed", "phase-change", "the announcement would hand over the rule that is to be absent"},
	{"rule-removed", "exception", "the announcement would hand over the rule that is to be absent"},
}

var errNoDose = errors.New("it takes no dose")

func undosed(apply change) func(string) (change, error) {
	return func(dose string) (change, error) {
		if dose != "" {
			return nil, errNoDose
		}
		return apply, nil
	}
}

// NewCatalogue returns the built-in conditions and overlays, for opportunities of the given rules.
func NewCatalogue(rules *opportunity.Rules) *Catalogue {
	return &Catalogue{rules: rules, kinds: slices.Clip(builtinKinds)}
}

func (c *Catalogue) conditionNames() []string {
	names := make([]string, len(c.kinds))
	for i, kind := range c.kinds {
		names[i] = kind.name
	}
	return names
}

// Condition reads a name, in which a colon sets a dose and "+" combines conditions.
func (c *Catalogue) Condition(name string) (Condition, error) {
	known := c.conditionNames()
	terms, err := parseName(name, known)
	if err != nil {
		return Condition{}, mistake.New("condition %q: %w", name, err)
	}
	condition := Condition{name: name, rules: c.rules}
	for _, t := range terms {
		kind := c.kinds[slices.Index(known, t.kind)]
		apply, err := kind.dose(t.dose)
		if err != nil && len(terms) > 1 {
			return Condition{}, mistake.New("condition %q: %s: %w", name, t.kind, err)
		} else if err != nil {
			return Condition{}, mistake.New("condition %q: %w", name, err)
		}
		condition.parts = append(condition.parts, part{kind.name, kind.stage, apply})
	}
	has := func(kind string) bool { return slices.ContainsFunc(terms, func(t term) bool { return t.kind == kind }) }
	for _, clash := range clashes {
		if has(clash[0]) && has(clash[1]) {
			return Condition{}, mistake.New("condition %q: %s and %s cannot be combined: %s", name, clash[0], clash[1], clash[2])
		}
	}
	slices.SortFunc(condition.parts, func(a, b part) int { return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.kind, b.kind)) })
	return condition, nil
}
