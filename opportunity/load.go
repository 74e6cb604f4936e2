package opportunity

import (
	"bytes"
	"errors"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
)

// File is a rule file. Its Name is used in messages.
type File struct {
	Name string
	Text []byte
}

// Rules is a set of compiled rules. It is safe for concurrent use.
type Rules struct {
	list  []*Rule
	byID  map[string]*Rule
	tools *actions.Tools
	index ruleIndex
}

// All returns the rules in the order of their files.
func (rs *Rules) All() []*Rule { return slices.Clip(rs.list) }

// Get returns the rule with an id, or nil.
func (rs *Rules) Get(id string) *Rule { return rs.byID[id] }

func (rs *Rules) ids() []string { return slices.Sorted(maps.Keys(rs.byID)) }

// Load compiles and type-checks rule files. Its error joins all the mistakes in them.
func Load(files []File, o Options) (*Rules, error) {
	tools, err := o.compile()
	if err != nil {
		return nil, err
	}
	rs := &Rules{byID: map[string]*Rule{}, tools: tools}
	var mistakes []error
	allRead := true
	for _, file := range files {
		var written ruleFile
		document, err := yamlfile.Decode(file.Name, file.Text, &written)
		if err == nil {
			err = rs.add(file.Name, document, &written, o)
		} else {
			allRead = false
		}
		mistakes = append(mistakes, err)
	}
	if allRead {
		mistakes = append(mistakes, rs.checkSuccessors())
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	rs.index = indexOf(rs.list)
	return rs, nil
}

var constantName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (rs *Rules) add(name string, document *yamlfile.Document, written *ruleFile, o Options) error {
	if written.Rules == nil {
		return document.Mistake([]any{"rules"}, "the file has no rules; list them under `rules`")
	}
	var mistakes []error
	constants := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(written.Constants)) {
		switch value := written.Constants[key].value; {
		case !constantName.MatchString(key) || predicate.IsVariable(key):
			mistakes = append(mistakes, document.Mistake([]any{"constants", key},
				"%q cannot name a constant; use letters, digits and _, and not the name of a variable", key))
		case value == nil:
			mistakes = append(mistakes, document.Mistake([]any{"constants", key}, "the constant %q has no value", key))
		default:
			constants[key] = value
		}
	}
	compiler, err := predicate.NewCompiler(constants)
	if err != nil {
		return document.Mistake([]any{"constants"}, "%w", err)
	}
	for i := range written.Rules {
		b := newBuilder(name, document, i, &written.Rules[i])
		rule := b.build(compiler)
		rule.tools, rule.digest = rs.tools, b.digest(constants, o)
		if first := rs.byID[rule.ID]; first == nil || rule.ID == "" {
			rs.list, rs.byID[rule.ID] = append(rs.list, rule), rule
		} else if !sameRule(*first, *rule) {
			b.fail([]any{"id"}, "a different rule has the same id, at %s:%d", first.Source.File, first.Source.Line)
		}
		mistakes = append(mistakes, b.mistakes...)
	}
	return errors.Join(mistakes...)
}

// sameRule lets two packs share a rule.
func sameRule(a, b Rule) bool {
	a.Source = b.Source
	first, err := json.Marshal(a)
	second, _ := json.Marshal(b)
	return err == nil && a.digest == b.digest && maps.Equal(a.tasks, b.tasks) && bytes.Equal(first, second) && reflect.DeepEqual(a.Examples, b.Examples)
}

// checkSuccessors runs last, as `then` may name a rule in another file.
func (rs *Rules) checkSuccessors() error {
	var mistakes []error
	for _, r := range rs.list {
		for key, change := range r.changes() {
			switch path := []any{key, "then"}; {
			case change.Then == r.ID:
				mistakes = append(mistakes, r.mistakeAt(path, "`%s.then` names the rule itself, so nothing would change", key))
			case change.Then != "" && rs.byID[change.Then] == nil:
				mistakes = append(mistakes, r.mistakeAt(path, "`%s.then` names no rule: %q%s", key, change.Then, mistake.Suggest(change.Then, rs.ids())))
			}
		}
	}
	return errors.Join(mistakes...)
}

// changes yields the rule's announcements, by their keys.
func (r *Rule) changes() iter.Seq2[string, *Announcement] {
	return func(yield func(string, *Announcement) bool) {
		if (r.PhaseChange == nil || yield("phase_change", r.PhaseChange)) && r.Exception != nil {
			yield("exception", r.Exception)
		}
	}
}
